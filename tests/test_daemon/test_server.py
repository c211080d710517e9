import asyncio
import http.client
import json
import socket
import threading

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from handoff_voice.daemon.server import (
    MAX_ANSWERED_BYTES,
    MAX_FRAME_BYTES,
    MAX_UNSENT_FRAMES,
    Server,
)
from handoff_voice.domain.errors import BadInput
from tests.support.waiting import free_port, wait_until

TOKEN = "s3cret-Token_"
OFFER = ["handoff.v1", f"token.{TOKEN}"]


class Running:
    """A server on a loop of its own, with a few operations to call."""

    def __init__(self, port=0):
        self.calls = []
        self.finished = []
        self.gate = threading.Event()
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()
        self.server = Server(TOKEN, self.handle)
        self.port = self.wait_for(self.server.start(port))

    async def handle(self, op, args, send_event):
        self.calls.append(op)
        match op:
            case "refuse":
                raise BadInput("No such workflow. List them with: handoff workflows")
            case "crash":
                raise KeyError("a private detail")
            case "unprintable":
                return {"confidence": float("nan")}
            case "report":
                await asyncio.to_thread(send_event, {"step": 1})
                send_event({"step": 2})
            case "hold":
                await asyncio.to_thread(self.gate.wait)
                send_event({"late": True})
                self.finished.append(op)
        return args

    def wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(60)

    def broadcast(self, event):
        self.loop.call_soon_threadsafe(self.server.broadcast, event)

    def connect(self, host="127.0.0.1", offer=OFFER, **options):
        # The name goes in the Host header only; the connection is always to this server.
        line = socket.create_connection(("127.0.0.1", self.port))
        return connect(f"ws://{host}:{self.port}/ws", sock=line, subprotocols=offer, **options)

    def get(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.gate.set()
        self.wait_for(self.server.close())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


@pytest.fixture
def running():
    with Running() as server:
        yield server


def send(client, op, number=1, **args):
    client.send(json.dumps({"id": number, "op": op, "args": args}))


def receive(client):
    return json.loads(client.recv(60))


def ask(client, op, **args):
    send(client, op, **args)
    return receive(client)


def refusal(running, **options):
    with pytest.raises(InvalidStatus) as refused, running.connect(**options):
        pass
    return refused.value.response.status_code


def test_request_gets_its_result_and_the_token_is_not_echoed(running):
    with running.connect() as client:
        assert ask(client, "echo", text="héllo") == {"id": 1, "result": {"text": "héllo"}}
        assert client.subprotocol == "handoff.v1"


def test_it_listens_on_loopback_only(running):
    listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == running.port] == ["127.0.0.1"]


def test_wanted_port_is_used_and_a_taken_one_gives_way():
    wanted = free_port()
    with Running(wanted) as first, Running(wanted) as second:
        assert first.port == wanted != second.port
        assert second.get("/")[0] == 200


@pytest.mark.parametrize(
    "offer", [None, ["handoff.v1"], ["handoff.v1", "token."], ["handoff.v1", f"token.{TOKEN}x"]]
)
def test_upgrade_without_the_token_is_refused(running, offer):
    assert refusal(running, offer=offer) == 401


def test_upgrade_for_another_protocol_version_is_refused(running):
    assert refusal(running, offer=["handoff.v2", f"token.{TOKEN}"]) == 400


@pytest.mark.parametrize(
    "origin", ["https://news.example", "null", "http://127.0.0.1", "http://127.0.0.1:1"]
)
def test_another_web_page_is_refused_even_with_the_token(running, origin):
    assert refusal(running, origin=origin) == 403
    assert running.get("/", Origin=origin)[0] == 403


def test_name_rebound_to_loopback_is_refused_even_with_the_token(running):
    host = f"rebound.example:{running.port}"
    assert refusal(running, host="rebound.example", origin=f"http://{host}") == 403
    assert refusal(running, host="rebound.example") == 403
    assert running.get("/", Host=host)[0] == 403


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_own_page_is_let_in(running, host):
    with running.connect(host=host, origin=f"http://{host}:{running.port}") as client:
        assert ask(client, "echo") == {"id": 1, "result": {}}


def test_page_is_served_with_a_strict_policy(running):
    status, headers, body = running.get("/?from=bookmark")
    assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert b"<title>Handoff</title>" in body
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/../__init__.py", "/%2e%2e/__init__.py", "/absent.js", "//"])
def test_only_the_pages_own_files_are_served(running, path):
    assert running.get(path)[0] == 404


def test_oversized_request_is_refused_in_words_and_the_connection_lives(running):
    frame = '{"id": 7, "op": "echo"}'
    with running.connect() as client:
        client.send(frame.ljust(MAX_FRAME_BYTES + 1))
        refused = receive(client)
        assert (refused["id"], refused["kind"]) == (7, "BadInput")
        assert "at most 1 MB" in refused["error"]
        client.send(frame.ljust(MAX_FRAME_BYTES))
        assert receive(client) == {"id": 7, "result": {}}
    assert running.calls == ["echo"]


def test_frame_too_large_to_read_closes_that_connection_only(running):
    with running.connect() as client, running.connect() as other:
        with pytest.raises(ConnectionClosed):
            ask(client, "big", text="x" * MAX_ANSWERED_BYTES)
        assert ask(other, "echo") == {"id": 1, "result": {}}
    assert running.calls == ["echo"]


@pytest.mark.parametrize(
    "frame",
    ["", "[1]", '{"id": 1}', '{"op": "echo", "args": 3}', b"\xff\xfe\xfd", "[" * 100_000],
    ids=range(6),
)
def test_malformed_frame_gets_one_line_and_the_connection_lives(running, frame):
    with running.connect() as client:
        client.send(frame)
        assert receive(client)["kind"] == "BadInput"
        assert ask(client, "echo") == {"id": 1, "result": {}}


def test_known_failure_keeps_its_words_and_kind(running):
    with running.connect() as client:
        assert ask(client, "refuse") == {
            "id": 1,
            "error": "No such workflow. List them with: handoff workflows",
            "kind": "BadInput",
        }


@pytest.mark.parametrize("op", ["crash", "unprintable"])
def test_bug_is_logged_and_the_caller_gets_a_generic_line(running, caplog, op):
    with running.connect() as client:
        answer = ask(client, op)
    assert answer["kind"] == "HandoffError" and "private" not in answer["error"]
    assert f"The operation '{op}' failed" in caplog.text


def test_progress_reaches_only_its_caller_and_before_the_result(running):
    with running.connect() as client, running.connect() as watcher:
        ask(watcher, "subscribe")
        send(client, "report", number=7)
        assert [receive(client) for _ in range(3)] == [
            {"id": 7, "event": {"step": 1}},
            {"id": 7, "event": {"step": 2}},
            {"id": 7, "result": {}},
        ]
        assert ask(watcher, "echo") == {"id": 1, "result": {}}


def test_broadcast_reaches_only_subscribers(running):
    with running.connect() as client, running.connect() as watcher:
        ask(watcher, "subscribe")
        running.broadcast({"type": "changed"})
        assert receive(watcher) == {"event": {"type": "changed"}}
        assert ask(client, "echo") == {"id": 1, "result": {}}


def test_slow_request_does_not_hold_up_the_next(running):
    with running.connect() as client:
        send(client, "hold", number=1)
        send(client, "echo", number=2)
        assert receive(client)["id"] == 2


def test_request_carries_on_when_its_caller_leaves(running):
    with running.connect() as client:
        send(client, "hold")
        wait_until(lambda: running.calls, "the request starts")
    running.gate.set()
    assert wait_until(lambda: running.finished, "the request ends") == ["hold"]


def test_subscriber_that_falls_far_behind_is_cut_off(running):
    async def burst():
        for _ in range(MAX_UNSENT_FRAMES + 1):
            running.server.broadcast({"type": "level", "level": 0.5})

    with running.connect() as watcher:
        ask(watcher, "subscribe")
        running.wait_for(burst())
        with pytest.raises(ConnectionClosed):
            while True:
                receive(watcher)


def test_request_under_way_is_answered_before_the_server_closes(running):
    with running.connect() as client:
        send(client, "hold")
        wait_until(lambda: running.calls, "the request starts")
        closing = asyncio.run_coroutine_threadsafe(running.server.close(), running.loop)
        running.gate.set()
        assert [receive(client), receive(client)][1] == {"id": 1, "result": {}}
        closing.result(60)
