"""The records that only a workflow's owner writes, and so that move with it."""

from collections.abc import Iterator, Sequence

from handoff_voice.domain.base import Record
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.reports import Report
from handoff_voice.domain.runs import Run
from handoff_voice.domain.timelines import Timeline
from handoff_voice.domain.verdicts import Lesson
from handoff_voice.store.protocol import Store, oldest_pages

KINDS: tuple[type[Record], ...] = (Decision, Entry, Lesson, Report, Run, Timeline)

_MEMOS = ("cursor", "studied", "learner", "asked")


def history_of(store: Store, workflow: str) -> Iterator[Sequence[Record]]:
    """A page of one kind at a time, each kind in its order. No page is empty."""
    yield from oldest_pages(store, Decision, workflow=workflow)
    yield from oldest_pages(store, Lesson, workflow=workflow)
    # SQLite does not index these two by workflow.
    for entries in oldest_pages(store, Entry):
        yield from filter(None, [[each for each in entries if each.workflow == workflow]])
    for reports in oldest_pages(store, Report):
        yield from filter(None, [[each for each in reports if each.workflow == workflow]])
    for runs in oldest_pages(store, Run, workflow=workflow):
        yield runs
        yield from filter(None, [[*store.get_many(Timeline, [run.id for run in runs]).values()]])
    yield from ([memo] for memo in store.find(Memo) if owner_of_memo(memo.id) == workflow)


def owner_of_memo(id: str) -> str | None:
    purpose, workflow, *_ = [*id.split(":"), ""]
    return workflow if purpose in _MEMOS else None
