"""Figures by week. Runs and lessons are folded in once, so a view reads only what is new.

The tallies are a cache: they are folded again from the start if they cannot be read.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from handoff_voice.domain.decisions import Decision, decision_id
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.runs import Run
from handoff_voice.domain.verdicts import Lesson
from handoff_voice.domain.workflows import Workflow
from handoff_voice.judgement.track_record import Counts
from handoff_voice.runs.context import Context
from handoff_voice.store.protocol import Store, newest_pages

WEEKS_KEPT = 53
_ID = "tallies"
_AT_ONCE = 500


class Tally(BaseModel):
    questions: int = 0
    asked: int = 0
    """Items. Like ones are put to the person as one question."""
    judged: int = 0
    handled: int = 0
    counts: Counts = Field(default_factory=Counts)
    """Without a workflow that had gone before it was counted: its corrections went with it."""


class Tallies(BaseModel):
    version: Literal[1] = 1
    last_run: str = ""
    running: list[str] = []
    """Runs up to the last whose counts are not final yet."""
    last_lessons: dict[str, str] = {}
    """By workflow, since removing one deletes its lessons."""
    handled: Counter[str] = Field(default_factory=Counter)
    """By workflow."""
    weeks: dict[date, Tally] = {}

    def week_of(self, moment: datetime) -> Tally:
        return self.weeks.setdefault(monday_of(moment), Tally())


def monday_of(moment: datetime) -> date:
    day = moment.astimezone().date()
    return day - timedelta(days=day.weekday())


def current_tallies(context: Context) -> Tallies:
    """Counts and cursors are swapped in together, so two viewers count nothing twice."""
    store = context.everywhere.store
    oldest = monday_of(context.now()) - timedelta(weeks=WEEKS_KEPT - 1)
    while True:
        memo, tallies = store.get(Memo, _ID), Tallies()
        with suppress(ValidationError):
            tallies = Tallies.model_validate_json(memo.text if memo else "")
        workflows = [workflow.id for workflow in store.find(Workflow)]
        if not (_fold_runs(store, tallies, workflows) or _fold_lessons(store, tallies, workflows)):
            return tallies
        tallies.weeks = {week: each for week, each in tallies.weeks.items() if week >= oldest}
        store.swap(memo, Memo(id=_ID, text=tallies.model_dump_json()))


def recount(store: Store) -> None:
    """After runs were deleted."""
    store.delete(Memo, _ID)


def _fold_runs(store: Store, tallies: Tallies, workflows: Sequence[str]) -> bool:
    """Whether there was anything to fold."""
    new = store.find(Run, after=tallies.last_run, limit=_AT_ONCE)
    runs = [*store.get_many(Run, tallies.running).values(), *new]
    ended = [run for run in runs if run.status != "running"]
    tallies.running = [run.id for run in runs if run.status == "running"]
    tallies.last_run = new[-1].id if new else tallies.last_run
    for run in ended:
        week = tallies.week_of(run.started)
        week.questions += _questions(store, run)
        week.asked += run.asked
        week.judged += run.items - run.passed
        week.handled += run.handled
        if run.workflow in workflows:
            week.counts.alone += run.handled
            tallies.handled[run.workflow] += run.handled
    return bool(new or ended)


def _questions(store: Store, run: Run) -> int:
    """A question has the id of its first item. Undoing what was done alone asks nothing."""
    pages = newest_pages(store, Decision, _AT_ONCE, run=run.id) if run.asked else ()
    firsts = [each for page in pages for each in page if each.question == each.id]
    return min(run.asked, sum(not d.ruling or d.ruling.outcome != "alone" for d in firsts))


def _fold_lessons(store: Store, tallies: Tallies, workflows: Sequence[str]) -> bool:
    for workflow in workflows:
        last = tallies.last_lessons.get(workflow, "")
        # It has gone if the workflow was removed, and another was given its name.
        last = last if last and store.get(Lesson, last) else ""
        if lessons := store.find(Lesson, workflow=workflow, after=last, limit=_AT_ONCE):
            tallies.last_lessons[workflow] = lessons[-1].id
            _reveal(store, tallies, lessons)
            return True
    return False


def _reveal(store: Store, tallies: Tallies, lessons: Sequence[Lesson]) -> None:
    """A mistake counts in the week that it was made, however late it comes to light."""
    telling = [
        (decision_id(lesson.workflow, lesson.account, lesson.item), lesson, lesson.ruling)
        for lesson in lessons
        if lesson.ruling and lesson.ruling.outcome != "ask"
    ]
    decisions = store.get_many(Decision, [id for id, _, _ in telling])
    runs = store.get_many(Run, {decision.run for decision in decisions.values()})
    for id, lesson, ruling in telling:
        run = runs.get(decisions[id].run) if id in decisions else None
        tallies.week_of(run.started if run else lesson.at).counts.revealed(
            ruling,
            right=lesson.action == ruling.verdict.action,
            times=-1 if lesson.source == "retracted" else 1,
        )
