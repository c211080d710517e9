"""A mail server that stalls or is cut off, in the middle of a change."""

import threading
from datetime import UTC, datetime

import pytest

from handoff_voice.connectors.imap import connection
from handoff_voice.domain.errors import Unavailable
from handoff_voice.operations.registry import perform
from tests.support.inbox import WORKFLOW, Inbox
from tests.support.proxy import cutting_proxy


@pytest.fixture
def proxy(server):
    with cutting_proxy(server.port) as running:
        yield running


@pytest.fixture
def inbox(server, proxy, tmp_path):
    made = Inbox(server, tmp_path, port=proxy.port)
    made.newsletter("One")
    made.newsletter("Two")
    made.letter("Hello")
    made.first_run = made.handoff.build()["run"]["id"]
    return made


@pytest.mark.parametrize("cut", ["cut_before", "cut_after"])
def test_answer_to_a_server_that_stalls_is_kept_and_done_once(inbox, proxy, monkeypatch, cut):
    over = threading.Event()
    proxy.on_cut = over.wait
    getattr(proxy, cut)(b"APPEND")
    with monkeypatch.context() as patch:
        patch.setattr(connection, "READ_SECONDS", 1)
        result = inbox.handoff.attempt("answer", "reply that it works")
    over.set()
    assert "timed out" in result.err
    assert "will finish it" in result.err

    assert inbox.handoff("pending", "--refresh") == []
    assert inbox.subjects("Drafts") == ["Re: Hello"]


def test_undo_that_is_cut_off_is_finished_whole_and_leaves_no_hidden_copy(inbox, proxy):
    proxy.cut_before(b"UID EXPUNGE")
    with inbox.context() as context, pytest.raises(Unavailable, match="will finish it"):
        perform(context, "undo", {"run": inbox.first_run})

    inbox.handoff("pending", "--refresh")

    assert (inbox.subjects(), inbox.subjects("Archive")) == (["Hello", "One", "Two"], [])


def test_move_that_is_cut_off_leaves_no_hidden_copy(inbox, proxy):
    proxy.cut_before(b"UID EXPUNGE")
    assert inbox.handoff.attempt("answer", "archive it").status == 1

    inbox.handoff("pending", "--refresh")

    assert (inbox.subjects(), inbox.subjects("Archive")) == ([], ["Hello", "One", "Two"])


def test_occurrence_whose_run_outlived_its_daemon_gets_no_second_run(inbox):
    request = {"workflow": WORKFLOW, "cause": "schedule", "due": datetime.now(UTC).isoformat()}
    with inbox.context() as context:
        first, again = (perform(context, "run", request)["id"] for _ in range(2))
        other = perform(context, "run", request | {"due": "2020-01-01T08:00:00Z"})["id"]
    assert first == again != other
