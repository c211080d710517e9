"""Letting old history go."""

import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.reports import Report
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.runs import Run
from handoff_voice.domain.timelines import Timeline
from handoff_voice.domain.usage import Amount, DayUsage, Usage
from handoff_voice.domain.verdicts import Lesson
from handoff_voice.runs.usage import record
from handoff_voice.store.retention import trim_history
from handoff_voice.store.sqlite import SqliteStore
from tests.test_keeping.rig import WORKFLOW

NOW = datetime.now(UTC)


@pytest.fixture
def used(desk):
    desk.handoff("settings", "set", "history_days", "2")
    desk.ask("Budget")
    desk.run()
    desk.letter("Lunch", body="Still waiting.")
    desk.letter("Visit", "kim@other.example.net", "It taught something.")
    desk.run()
    desk.answer("always leave these", "Visit")
    desk.run()
    return desk


def days_pass(desk, *days):
    return [desk.housekeep(NOW + timedelta(days=day)) for day in days]


def test_old_history_goes_but_not_what_waits_or_was_learned_and_nothing_looks_new(used):
    taken = Delivery(id="d", workflow=WORKFLOW, at=NOW, body="", state="taken")
    told = Report(
        id="told", workflow=WORKFLOW, at=NOW, title="", lines=(), destination="", state="delivered"
    )
    with used.context() as context:
        record(context, "judge", "groq", Amount(calls=1), "run")
        context.store.put(taken, told, told.but(id="untold", state="untold"))
        kept = [context.store.find(kind) for kind in (Lesson, Rule, Delivery, DayUsage)]
    weeks = used.handoff("overview")["weeks"]
    with used.context() as context:
        context.store.delete(Memo, "tallies")

    *early, late, last = days_pass(used, 0, 1, 2, 3, 4)

    assert [each["trimmed"] for each in early[:2]] == [0, 0]
    assert early[2]["trimmed"] + late["trimmed"] + last["trimmed"]
    with used.context() as context:
        store = context.store
        assert all(kept) and kept == [store.find(k) for k in (Lesson, Rule, Delivery, DayUsage)]
        texts = {each.item.subject: each.item.text for each in store.find(Decision)}
        assert texts == {"Budget": "", "Visit": "", "Lunch": "Still waiting."}
        assert [run.status for run in store.find(Run)] == ["needs_you", "done"]
        assert {each.id for each in store.find(Timeline)} <= {run.id for run in store.find(Run)}
        assert ([each.id for each in store.find(Report)], store.find(Usage)) == (["untold"], [])
        for memo in store.find(Memo):
            if memo.id.startswith("cursor:"):
                store.delete(Memo, memo.id)
    with zipfile.ZipFile(used.handoff("backup")["file"]) as archive:
        assert b"review it by Thursday" not in archive.read("handoff.db")
    assert used.handoff("overview")["weeks"] == weeks
    assert (used.run("--older")["items"], used.asks_filed()) == (0, 1)
    ticket = next(each for each in used.handoff("activity") if each["subject"] == "Budget")
    assert used.handoff("undo", ticket["id"])["undone"] and used.asks_filed() == 0


def test_wrong_date_counts_as_one_day_and_the_setting_can_keep_everything(used):
    assert not any(each["trimmed"] for each in days_pass(used, 0, 20_000, 0, 20_000, 0))
    used.handoff("settings", "set", "history_days", "0")
    assert not any(each["trimmed"] for each in days_pass(used, 1, 2, 3, 4))


def test_unfinished_action_and_a_late_answer_keep_their_text(used):
    late = NOW + timedelta(days=100)
    with used.context() as context:
        ticket, answer = context.store.find(Entry)
        context.store.put(ticket.but(state="intended"), answer.but(at=late))
        trim_history(context.store, late - timedelta(days=1), late)
        assert context.store.get(Entry, ticket.id).text
        assert all(each.item.text for each in context.store.find(Decision))


def test_record_that_a_wrong_clock_dated_is_as_old_as_its_neighbours():
    store, ages = SqliteStore(None), {"a": 100, "ahead": -9000, "b": 99, "c": 2, "behind": 9000}
    for id, days in (ages | {"last": 1}).items():
        store.put(Run(id=id, workflow="w", started=NOW - timedelta(days=days), status="done"))
    trim_history(store, NOW - timedelta(days=90), NOW)
    assert [run.id for run in store.find(Run)] == ["c", "behind", "last"]
