"""Going back to a backup, with nothing done twice."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from handoff_voice.domain.cloud import Placement
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.store import tenancy
from handoff_voice.store.doubt import WARNING
from handoff_voice.store.shelf import KEPT
from tests.support.daemon import Handoff
from tests.test_keeping.rig import ME, WORKFLOW


@pytest.fixture
def busy(desk):
    """After the backup, one ticket was filed unasked and one on an answer."""
    desk.letter("Lunch")
    desk.letter("Visit", "kim@other.example.net")
    desk.run()
    desk.backup = desk.handoff("backup")["file"]
    desk.ask("Budget")
    desk.run()
    desk.answer("file a ticket", "Lunch")
    assert desk.asks_filed() == 2
    return desk


def test_set_up_goes_back_while_what_was_done_stays_done_and_can_be_undone(busy):
    handoff, tomorrow = busy.handoff, datetime(2090, 1, 1, tzinfo=UTC)
    handoff("settings", "set", "signature", "Later")
    handoff("workflows", "set", WORKFLOW, "--name", "Renamed")
    with busy.context() as context:
        context.store.put(context.workflow(WORKFLOW).but(scheduled_through=tomorrow))
    busy.letter("Later", "lee@third.example.net")
    later = handoff("build", "Archive newsletters and ask me about anything unsure.", "--run")
    assert later["workflow"]["id"] != WORKFLOW and "Later" in busy.pending()
    done = handoff("activity")

    restored = handoff("restore")

    assert (restored["file"], restored["asking"]) == (busy.backup, [])
    assert [each["name"] for each in handoff("workflows")] == ["Inbox triage"]
    assert handoff("settings")["signature"] is None
    assert [each["id"] for each in handoff("activity")] == [each["id"] for each in done]
    assert list(busy.pending()) == ["Visit"]
    assert (busy.run()["handled"], busy.asks_filed()) == (0, 2)
    with busy.context() as context:
        assert context.workflow(WORKFLOW).scheduled_through == tomorrow
    assert handoff("undo")["undone"] and busy.asks_filed() == 1

    handoff("restore", restored["replaced"])

    assert handoff("workflows")[0]["name"] == "Renamed"
    assert handoff("settings")["signature"] == "Later"
    assert handoff("activity")[0]["state"] == "undone"


def test_removed_workflow_comes_back_with_its_questions(busy):
    busy.handoff("workflows", "remove", WORKFLOW)
    assert busy.handoff("restore")["asking"] == [WORKFLOW]
    assert list(busy.pending()) == ["Visit"]
    assert (busy.run()["items"], busy.asks_filed()) == (0, 2)


@pytest.mark.parametrize("spoiled", ["entry", "decision", "workflow"])
def test_what_can_be_read_of_a_damaged_database_is_not_done_again(busy, spoiled):
    busy.spoil(spoiled)
    damaged = busy.database.read_bytes()

    restored = busy.handoff("restore")

    assert (Path(restored["replaced"]) / "handoff.db").read_bytes() == damaged
    assert list(busy.pending()) == ["Visit"]
    assert (busy.run()["items"], busy.asks_filed()) == (0, 2)
    if spoiled != "entry":
        assert busy.handoff("undo")["undone"] and busy.asks_filed() == 1


def test_question_that_was_lost_with_the_database_is_asked_again(busy):
    busy.letter("Later", "lee@third.example.net")
    busy.run()
    busy.spoil("decision")

    busy.handoff("restore")

    assert busy.run()["handled"] == 0
    assert (sorted(busy.pending()), busy.asks_filed()) == (["Later", "Visit"], 2)


def test_damage_that_is_still_json_is_not_backed_up_and_can_be_restored_from(busy):
    with closing(sqlite3.connect(busy.database)) as db, db:
        db.execute("UPDATE decision SET body = replace(body, '\"pending\"', '\"pendinf\"')")
    assert "handoff restore" in busy.refusal("backup")[1]

    assert busy.handoff("restore")["file"] == busy.backup
    assert list(busy.pending()) == ["Visit"]


def test_mailbox_that_was_disconnected_since_stays_so(busy):
    busy.handoff("disconnect", ME)
    busy.handoff("restore")
    assert busy.handoff("accounts") == []
    assert [each["active"] for each in busy.handoff("workflows")] == [False]


def test_trying_many_backups_keeps_what_the_first_try_replaced(desk, monkeypatch):
    monkeypatch.setitem(KEPT, "restore", 1)
    desk.handoff("backup")
    first, second = (Path(desk.handoff("restore")["replaced"]) for _ in range(2))
    assert first.exists()

    desk.handoff("backup")
    assert (first.exists(), second.exists()) == (False, True)


def test_later_backup_stands_in_for_a_database_that_is_gone(busy):
    busy.handoff("backup")
    broken = Path(busy.handoff("backup")["file"])
    broken.write_bytes(broken.read_bytes()[:100])
    busy.database.unlink()
    assert "handoff restore" in busy.refusal("pending")[1]

    busy.handoff("restore", Path(busy.backup).name)

    assert list(busy.pending()) == ["Visit"]
    assert (busy.run()["items"], busy.asks_filed()) == (0, 2)
    assert busy.handoff("restore")["skipped"] == [str(broken)]


def test_what_may_have_been_done_since_the_backup_is_asked_about_and_later_mail_is_not(busy):
    busy.database.unlink()
    for ticket in (busy.home.path / "tickets").glob("*.md"):
        ticket.unlink()  # As a tracker that cannot be searched for what Handoff filed.
    assert busy.handoff("restore")["asking"] == [WORKFLOW]

    assert (busy.run()["handled"], busy.asks_filed()) == (0, 0)
    assert WARNING in busy.pending()["Budget"]["why"]

    with busy.context() as context:  # Mail is dated to the second.
        doubt = context.store.get(Memo, f"doubt:{WORKFLOW}")
        context.store.put(doubt.but(through="2000-01-01T00:00:00+00:00"))
    busy.ask("Roadmap")
    assert (busy.run()["handled"], busy.asks_filed()) == (1, 1)


def test_what_was_unfinished_in_the_backup_is_asked_about_if_its_end_is_unknown(desk, tmp_path):
    desk.ask("Budget")
    desk.letter("Lunch")
    desk.run()
    with desk.context() as context:
        (entry,) = context.store.find(Entry)
        context.store.put(entry.but(state="intended"))
    file = desk.handoff("backup", tmp_path)["file"]
    desk.handoff("undo", entry.id)
    desk.run()
    for ticket in (desk.home.path / "tickets").glob("*.md"):
        ticket.unlink()
    desk.handoff = Handoff(tmp_path / "another computer")
    desk.home = desk.handoff.home
    assert desk.handoff("pending") == []  # Its database is sound, and knows nothing.

    assert desk.handoff("restore", file)["asking"] == [WORKFLOW]

    desk.run()
    assert desk.asks_filed() == 0
    warned = {subject: each["why"].count(WARNING) for subject, each in desk.pending().items()}
    assert warned == {"Budget": 1, "Lunch": 1}


def test_workflow_stays_where_it_has_moved_since(desk):
    here = desk.handoff("backup")["file"]
    placement = Placement(id=WORKFLOW, state="cloud", computer="desk", move="m", moves=1)
    with desk.context() as context:
        moved = context.workflow(WORKFLOW).but(name="As the cloud has it")
        context.store.put(placement, moved, Memo(id=f"following:{WORKFLOW}"))
    there = desk.handoff("backup")["file"]

    desk.handoff("restore", here)
    with desk.context() as context:
        assert (context.store.find(Placement), context.store.find(Workflow)) == (
            [placement],
            [moved],
        )
        context.store.delete(Placement, WORKFLOW)

    desk.handoff("restore", there)
    with desk.context() as context:
        assert context.owns(WORKFLOW)


def test_daemon_is_stopped_first_and_any_other_process_is_waited_for(desk, monkeypatch):
    desk.housekeep(datetime.now(UTC))
    desk.handoff("workflows", "set", WORKFLOW, "--name", "Renamed")
    with monkeypatch.context() as impatient, desk.context():
        impatient.setattr(tenancy, "PATIENCE", 0)
        for words in (["restore"], ["erase", "--yes"]):
            assert "still at work in another process" in desk.refusal(*words)[1]
    assert desk.handoff("workflows")[0]["name"] == "Renamed"

    with desk.handoff.daemon() as daemon:
        assert desk.handoff("restore")["stopped"]
        assert daemon.process.wait() == 0
    assert desk.handoff("workflows")[0]["name"] == "Inbox triage"
