from datetime import timedelta

from handoff_voice.domain.actions import ARCHIVE
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.items import Item
from handoff_voice.domain.verdicts import Ruling, Verdict
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import LARGEST_QUESTION, pending_questions, raise_questions
from handoff_voice.store.home import Home
from handoff_voice.store.sqlite import SqliteStore


def test_of_a_long_held_list_the_recent_are_asked_about_oldest_first(tmp_path):
    context = Context(Home.find(tmp_path), SqliteStore(None))
    now, place = context.now(), {"workflow": "w", "account": "a", "run": "r", "state": "held"}
    times = [now - timedelta(days=30)] * 700 + [now] * 1200
    context.store.put(
        *(Decision(id=str(n), at=at, item=Item(key=str(n)), **place) for n, at in enumerate(times))
    )

    assert raise_questions(context, Workflow(id="w", name="Triage"), "r") == 10
    asked = context.store.find(Decision, state="pending")
    assert [int(decision.id) for decision in asked] == list(range(700, 710))


def test_question_about_a_huge_group_takes_its_spot_checks_and_the_newest(tmp_path):
    context, workflow = Context(Home.find(tmp_path), SqliteStore(None)), Workflow(id="w", name="W")
    place = {"workflow": "w", "account": "a", "run": "r", "state": "held", "at": context.now()}
    verdict = Verdict(action=ARCHIVE, confidence=0.5, why="", basis="rule")
    for n in range(700):
        ruling = Ruling(outcome="ask" if n else "spot_check", verdict=verdict, group="list")
        context.store.put(Decision(id=str(n), item=Item(key=str(n)), ruling=ruling, **place))

    assert [raise_questions(context, workflow, "r") for _ in range(2)] == [LARGEST_QUESTION, 0]
    (question,) = pending_questions(context)
    assert [int(each.id) for each in question] == [0, *range(701 - LARGEST_QUESTION, 700)]
