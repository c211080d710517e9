"""Letting old history go.

What stops a thing from being done twice stays for good: the ledger, each item's decision and each
webhook's delivery, without their text. So does all that is unfinished, and all that was learned.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice

from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.reports import Report
from handoff_voice.domain.runs import Run
from handoff_voice.domain.timelines import Timeline
from handoff_voice.domain.usage import Usage
from handoff_voice.store.protocol import R, every
from handoff_voice.store.sqlite import SqliteStore

_AT_ONCE = 500


def cutoff_for(days_of_use: Sequence[date], keep: int, now: datetime) -> datetime | None:
    """Counted in days of use, the last of which is today, so a wrong date costs one day."""
    if not 0 < keep < len(days_of_use):
        return None
    return min(_start_of(days_of_use[-keep - 1]), now - timedelta(days=keep))


def trim_history(store: SqliteStore, cutoff: datetime, now: datetime) -> int:
    """Returns how many records went or lost their text. Safe to cut off, and to repeat."""
    return _Trimming(store, cutoff, now).trim()


class _Trimming:
    def __init__(self, store: SqliteStore, cutoff: datetime, now: datetime) -> None:
        self._store, self._cutoff, self._now = store, cutoff, now

    def trim(self) -> int:
        store = self._store
        entries = self._old(Entry, lambda entry: entry.at)
        past = set(entries)
        # An old question may have been answered yesterday.
        live = {e.decision for e in every(store, Entry) if not (e.id in past and _has_ended(e))}
        decisions = [id for id in self._old(Decision, lambda d: d.at) if id not in live]
        # Tallies, set-up and the cloud each go on from a workflow's last run.
        last = set({run.workflow: run.id for run in every(store, Run)}.values())
        runs = [id for id in self._old(Run, lambda run: run.started) if id not in last]

        def trim_entry(entry: Entry) -> bool:
            is_due = bool(entry.text) and _has_ended(entry) and entry.decision not in live
            return is_due and store.swap(entry, entry.but(text=""))

        def trim_decision(decision: Decision) -> bool:
            item = decision.item
            bare = item.but(text="", hint=item.hint and item.hint.but(text=""))
            is_due = decision.state in ("settled", "closed") and bare != item
            return is_due and store.swap(decision, decision.but(item=bare))

        def drop_run(run: Run) -> bool:
            if run.status not in ("done", "failed"):
                return False
            store.delete(Timeline, run.id)
            return store.delete(Run, run.id)

        def drop_report(report: Report) -> bool:
            lines = store.get_many(Entry, [line.task for line in report.lines]).values()
            is_due = report.state == "delivered" and all(map(_has_ended, lines))
            return is_due and store.delete(Report, report.id)

        usage = self._old(Usage, lambda each: _start_of(date.fromisoformat(each.day)))
        return (
            self._each(Entry, entries, trim_entry)
            + self._each(Decision, decisions, trim_decision)
            + self._each(Run, runs, drop_run)
            + self._each(Report, self._old(Report, lambda report: report.at), drop_report)
            + self._each(Usage, usage, lambda each: store.delete(Usage, each.id))
        )

    def _old(self, kind: type[R], stamp: Callable[[R], datetime]) -> list[str]:
        """By their order as well as their dates, which a wrong clock may have given them."""
        ids: list[str] = []
        old = 0
        for record in every(self._store, kind):
            if self._cutoff <= stamp(record) <= self._now + timedelta(days=1):
                break
            ids.append(record.id)
            old = len(ids) if stamp(record) < self._cutoff else old
        return ids[:old]

    def _each(self, kind: type[R], ids: Sequence[str], change: Callable[[R], bool]) -> int:
        """Each is read again in the transaction that changes it."""
        rest, changed = iter(ids), 0
        while some := list(islice(rest, _AT_ONCE)):
            with self._store.together():
                changed += sum(map(change, self._store.get_many(kind, some).values()))
        return changed


def _has_ended(entry: Entry) -> bool:
    return entry.state in ("done", "gone", "failed", "undone")


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)
