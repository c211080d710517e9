"""A write to GitHub or Slack happens once, wherever its connection fails."""

import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import pytest

from handoff_voice.connectors import api
from handoff_voice.connectors.protocol import Task
from handoff_voice.domain.actions import TICKET
from handoff_voice.domain.errors import Unavailable
from tests.support.waiting import wait_until
from tests.support.web_service import Reply, WebService
from tests.test_contract.test_contract import ITEM, deliver, fetch, perform, report_of
from tests.test_contract.worlds import outlet_slack, source_pulls, tracker_github


def _acting(world, task):
    return lambda retry: perform(world, replace(task, retry=retry))


@contextmanager
def ticket(tmp_path):
    with tracker_github.world(tmp_path) as world:
        yield world, _acting(world, Task("task-1", TICKET, ITEM))


@contextmanager
def nudge(tmp_path):
    with source_pulls.world(tmp_path) as world:
        world.service.add_pull("acme/api", "Slow", labels=["bug"], reviewers=["sam"])
        world.service.pass_days(4)
        [item], _ = fetch(world)
        yield world, _acting(world, Task("task-1", item.hint.action, item))


@contextmanager
def label(tmp_path):
    with source_pulls.world(tmp_path) as world:
        world.service.add_pull("acme/api", "fix: crash")
        [item], _ = fetch(world)
        yield world, _acting(world, Task("task-1", item.hint.action, item))


@contextmanager
def report(tmp_path):
    with outlet_slack.world(tmp_path) as world:
        yield world, lambda retry: deliver(world, report_of("Launch"), retry=retry)


@pytest.mark.parametrize("acted", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("fault", ["cut", "stall", "busy gateway"])
@pytest.mark.parametrize("write", [ticket, nudge, label, report])
def test_write_that_fails_is_unknown_and_its_retry_looks_first(
    write, fault, acted, tmp_path, monkeypatch
):
    ended, writes = threading.Event(), []
    with write(tmp_path) as (world, act):
        before, usual = world.snapshot(), world.service.reply_to
        faults = [fault]

        def reply_to(request):
            if request.method != "POST" or request.path.endswith("chat.update"):
                return usual(request)
            if not faults or acted:
                writes.append(usual(request))
            if not faults:
                return writes[-1]
            if faults.pop() == "stall":
                ended.wait()
            return Reply("", 503, {"Retry-After": "0"}) if fault == "busy gateway" else None

        world.service.reply_to = reply_to
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(api, "TIMEOUT_SECONDS", 0.25 if fault == "stall" else 30)
            try:
                act(retry=False)
            finally:
                ended.set()
        wait_until(lambda: not faults, "the service has met the write")
        assert act(retry=True).status == "done"
        assert (len(writes), world.snapshot() != before) == (1, True)


def test_reply_that_trickles_for_ever_is_given_up(monkeypatch):
    class Trickling(WebService):
        def finish_request(self, request, client_address):
            with suppress(OSError):
                request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                for _ in range(300):
                    request.sendall(b" ")
                    threading.Event().wait(0.01)
                request.recv(65_536)

    monkeypatch.setattr(api, "_LONGEST_REPLY_SECONDS", 0.05)
    with Trickling() as service:
        client = api.Api("Slack", service.url, dict, reconnect="")
        with closing(client), pytest.raises(Unavailable, match="Cannot reach Slack"):
            client.request("GET", "/")
