"""Webhooks and watched folders, through the real daemon."""

import hashlib
import hmac
import socket
from contextlib import suppress

import httpx2
import pytest

from handoff_voice.daemon.webhooks import MAX_BODY_BYTES
from handoff_voice.operations.webhooks import receive
from handoff_voice.runs.context import Context
from tests.support.model_service import model_service
from tests.support.waiting import free_port, wait_until


class Hook:
    def __init__(self, handoff, workflow):
        handoff("settings", "set", "webhook_port", free_port())
        handoff("workflows", "set", workflow, "--schedule", "")
        handoff("workflows", "resume", workflow)
        shown = handoff("workflows", "webhook", workflow)
        self.url, self.secret = shown["url"], shown["secret"]

    def post(self, body=b'{"n": 1}', *, url=None, bearer=True, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Authorization": f"Bearer {self.secret}"} if bearer else {}

        def attempt():
            with suppress(httpx2.ConnectError):
                return httpx2.post(url or self.url, content=body, headers=headers, trust_env=False)

        reply = wait_until(attempt, "the daemon listens")
        return reply.status_code, reply.json()["status"]

    def signature(self, body):
        return "sha256=" + hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()


def ended_runs(handoff, cause):
    return [r for r in handoff("runs") if r["cause"] == cause and r["status"] != "running"]


def test_empty_or_repeated_delivery_costs_no_model_call(handoff, monkeypatch):
    with model_service("anthropic") as service:
        service.use(monkeypatch)
        handoff.env |= service.environment()
        service.always("The build broke.")
        id = handoff("templates", "use", "freeform", "instruction=Say what happened")["id"]
        hook = Hook(handoff, id)
        with handoff.daemon():
            for nothing in (b"", b" \r\n", b"{}", b"[]", b"null"):
                assert hook.post(nothing) == (200, "empty")
            assert hook.post(b'{"build": "red"}') == (202, "accepted")
            wait_until(lambda: ended_runs(handoff, "webhook"), "it has run")
            assert hook.post(b'{"build": "red"}') == (200, "repeated")
            assert handoff("run", id)["items"] == 0
    [request] = service.requests
    assert "red" in request.prompt
    assert len(handoff("reports")) == 1


def test_delivery_needs_its_own_workflows_secret(shop):
    hook = Hook(shop.handoff, shop.id)
    other = shop.handoff("templates", "use", "prices", f"pages={shop.page}?other")["id"]
    elsewhere = shop.handoff("workflows", "webhook", other)
    with shop.handoff.daemon() as daemon:
        assert hook.post(bearer=False) == (401, "refused")
        assert hook.post(url=elsewhere["url"]) == (401, "refused")
        assert hook.post(url=f"{hook.url}-not") == (401, "refused")
        assert hook.post(origin="https://page.example") == (403, "refused")
        assert hook.post(bearer=False, x_hub_signature_256=hook.signature(b"2")) == (401, "refused")
        assert hook.post(b"x" * (MAX_BODY_BYTES + 1)) == (413, "refused")
        assert hook.secret not in repr(daemon.call("workflows"))
        shop.handoff("workflows", "webhook", shop.id, "--rotate")
        assert hook.post() == (401, "refused")
        hook.secret = elsewhere["secret"]
        assert hook.post(url=elsewhere["url"]) == (409, "off")
    assert not ended_runs(shop.handoff, "webhook")


def test_signed_delivery_runs_once_and_a_key_tells_twins_apart(shop):
    hook = Hook(shop.handoff, shop.id)
    signed = {"bearer": False, "x_hub_signature_256": hook.signature(b"push")}
    shop.price(90)
    with shop.handoff.daemon():
        assert hook.post(iter([b"pu", b"sh"]), **signed) == (202, "accepted")
        assert hook.post(b"push", idempotency_key="new", **signed) == (200, "repeated")
        assert [hook.post(idempotency_key=key)[0] for key in "aba"] == [202, 202, 200]
        wait_until(shop.reported, "the change is reported")


def test_delivery_outlives_the_daemon_that_accepted_it(shop):
    hook = Hook(shop.handoff, shop.id)
    context = Context.open(shop.handoff.home)
    assert receive(context, shop.id, {"authorization": f"Bearer {hook.secret}"}, b"1") == "accepted"
    context.store.close()
    with shop.handoff.daemon():
        wait_until(lambda: ended_runs(shop.handoff, "webhook"), "it has run")


def test_taken_port_is_told_with_the_fix_and_another_is_used_at_once(shop):
    Hook(shop.handoff, shop.id)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        shop.handoff("settings", "set", "webhook_port", taken.getsockname()[1])
        with shop.handoff.daemon():
            [notice] = wait_until(shop.notices, "it is told")
            assert "handoff settings set webhook_port" in notice
            assert Hook(shop.handoff, shop.id).post(b"") == (200, "empty")
            wait_until(lambda: not shop.notices(), "the notice has gone")


def test_file_in_a_watched_folder_starts_a_run(shop, tmp_path):
    (folder := tmp_path / "drop").mkdir()
    shop.set("--watch", folder, "--schedule", "")
    shop.handoff("workflows", "resume", shop.id)
    with shop.handoff.daemon():
        wait_until(lambda: ended_runs(shop.handoff, "folder"), "it has caught up")
        shop.price(90)
        (folder / "note.txt").write_text("Look again.")
        wait_until(lambda: len(ended_runs(shop.handoff, "folder")) > 1, "it has run again")
    assert shop.reported()
    assert len(ended_runs(shop.handoff, "folder")) == 2


@pytest.mark.parametrize(("name", "fix"), [("missing", "Make it"), ("", "would read that back")])
def test_folder_that_cannot_be_watched_is_refused(shop, tmp_path, name, fix):
    refused = shop.handoff.attempt("workflows", "set", shop.id, "--watch", tmp_path / name)
    assert (refused.status, fix in refused.err) == (2, True)
