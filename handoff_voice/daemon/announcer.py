"""When Handoff speaks up unasked: once a batch, once a trouble, once a day, and never on a call."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple, Protocol

from handoff_voice.daemon.bulletins import (
    Request,
    batch_bulletin,
    receipt_bulletin,
    release_bulletin,
    report_bulletin,
    trouble_bulletin,
)
from handoff_voice.daemon.troubles import unless_store_fails
from handoff_voice.desktop.notifications import Bulletin
from handoff_voice.desktop.surroundings import Surroundings
from handoff_voice.domain.agents import workbench_with_id
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.hours import read_hours, read_time
from handoff_voice.domain.notes import Memo, Notice
from handoff_voice.domain.releases import Release
from handoff_voice.domain.reports import Report
from handoff_voice.operations.receipt import hand_over, is_owed
from handoff_voice.operations.updates import mark_told, untold_release
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions
from handoff_voice.store.protocol import update
from handoff_voice.store.settings import Settings

LATER = timedelta(hours=1)
AWAY_SECONDS = 300
_GLANCES = (timedelta(seconds=5), timedelta(seconds=30))
_DAY = timedelta(days=1)


class Stage(Protocol):
    settings: Settings

    @property
    def working(self) -> bool: ...

    @property
    def conversing(self) -> bool: ...

    def show_batch(self) -> None: ...

    def ask(self, *, read_aloud: bool) -> None: ...

    def notify(self, topic: str, bulletin: Bulletin | None) -> None: ...


class _Owed(NamedTuple):
    batch: list[list[Decision]]
    trouble: list[Notice]
    reports: list[Report]
    receipt: bool
    release: Release | None
    question: bool


class Announcer:
    """Runs on the daemon's loop. `tick` is what `scheduler.keep_time` calls."""

    def __init__(
        self,
        context: Context,
        stage: Stage,
        look_around: Callable[[], Awaitable[Surroundings]],
        request: Request,
        zone: tzinfo | None = None,
    ) -> None:
        """With no zone, hours follow the laptop."""
        self._context, self._stage, self._zone = context, stage, zone
        self._look_around, self._request = look_around, request
        self.wake = asyncio.Event()
        self.held_because: str | None = None
        self.owes_question = False
        self._announced: set[str] = set()
        self._on_notification: str | None = None
        self._receipt_settled: datetime | None = None
        self._waiting_since: datetime | None = None

    def later(self) -> None:
        """The batch is presented afresh in an hour, even if the daemon restarts meanwhile."""
        self._context.store.put(Memo(id="later", through=(self._context.now() + LATER).isoformat()))
        self._announced.clear()
        self.owes_question = False
        self._withdraw()
        self.wake.set()

    def seen(self) -> None:
        """The person has called up the batch, so it needs no announcing."""
        with unless_store_fails("Marking the batch as seen"):
            self._announced |= {each[0].question for each in pending_questions(self._context)}
            self._end_later()
        self.wake.set()

    async def tick(self, now: datetime) -> datetime | None:
        self.held_because, settings = None, self._stage.settings
        if any(self._owed(now)):
            quiet = read_hours(settings.quiet_hours)
            if quiet and quiet.include(now.astimezone(self._zone).time()):
                self.held_because = "these are your quiet hours"
                return self._last(quiet.end, now) + _DAY
            surroundings = await self._look_around()
            if surroundings.busy:
                self.held_because = surroundings.busy.value
                return self._glance(now)
            # Read again, since the person may have answered while the system was being asked.
            self._present(self._owed(now), surroundings)
        if not self.owes_question:
            self._waiting_since = None
        receipt_time = read_time(settings.receipt_time)
        times = [
            self._glance(now) if self.owes_question else None,
            self._later_ends(now),
            None if receipt_time is None else self._last(receipt_time, now) + _DAY,
        ]
        return min(filter(None, times), default=None)

    def _glance(self, now: datetime) -> datetime:
        """Less often as the wait goes on, since a screen may stay locked all night."""
        self._waiting_since = self._waiting_since or now
        soonest, latest = _GLANCES
        return now + min(max((now - self._waiting_since) / 4, soonest), latest)

    def _owed(self, now: datetime) -> _Owed:
        store, stage = self._context.store, self._stage
        batch = pending_questions(self._context)
        waiting = {question[0].question for question in batch}
        if self._on_notification not in waiting:
            self._withdraw()
        if not batch:
            self.owes_question = False
            self._end_later()
        # Whoever tries an agent has its questions in front of them.
        waiting -= {each[0].question for each in batch if workbench_with_id(each[0].workflow)}
        # Workflows that run at the same hour make one batch.
        is_new = waiting - self._announced and not (stage.working or self._later_ends(now))
        told = (store.get(Memo, "told") or Memo(id="told")).text.split()
        return _Owed(
            batch if is_new else [],
            [notice for notice in self._troubles() if _mark(notice) not in told],
            store.find(Report, state="untold"),
            self._receipt_is_due(now),
            untold_release(self._context) if stage.settings.check_for_updates else None,
            self.owes_question and not stage.conversing,
        )

    def _present(self, owed: _Owed, surroundings: Surroundings) -> None:
        stage, settings = self._stage, self._stage.settings
        if owed.batch:
            self._announced |= {question[0].question for question in owed.batch}
            self._on_notification = owed.batch[0][0].question
            stage.show_batch()
            stage.notify("batch", batch_bulletin(owed.batch, self._request))
            self.owes_question = settings.announce and not settings.muted
        if owed.trouble:
            told = " ".join(map(_mark, self._troubles()))
            self._context.store.put(Memo(id="told", text=told))
            texts = [notice.text for notice in owed.trouble]
            stage.notify("trouble", trouble_bulletin(texts, self._request))
        for report in owed.reports:
            update(self._context.store, Report, report.id, lambda old: old.but(state="delivered"))
            if report.lines:
                stage.notify(f"report {report.workflow}", report_bulletin(report, self._request))
        if owed.receipt:
            summary = hand_over(self._context).summary
            stage.notify("receipt", receipt_bulletin(summary, self._request))
        if owed.release:
            mark_told(self._context, owed.release)
            stage.notify("release", release_bulletin(owed.release, self._request))
        idle = surroundings.idle_seconds
        # An empty room is not spoken to, or listened to.
        if self.owes_question and not stage.conversing and (idle or 0) < AWAY_SECONDS:
            self.owes_question = False
            stage.ask(read_aloud=settings.read_aloud and idle is not None)

    def _withdraw(self) -> None:
        if self._on_notification:
            self._on_notification = None
            self._stage.notify("batch", None)

    def _troubles(self) -> list[Notice]:
        return [notice for notice in self._context.store.find(Notice) if not notice.dismissed]

    def _end_later(self) -> None:
        # Read first, since deleting waits for every other writer.
        if self._context.store.get(Memo, "later"):
            self._context.store.delete(Memo, "later")

    def _later_ends(self, now: datetime) -> datetime | None:
        memo = self._context.store.get(Memo, "later")
        end = datetime.fromisoformat(memo.through) if memo else now
        # Much further off than an hour, it can only be that the clock was put back.
        return end if now < end <= now + 2 * LATER else None

    def _receipt_is_due(self, now: datetime) -> bool:
        hour = read_time(self._stage.settings.receipt_time)
        if hour is None or (due := self._last(hour, now)) == self._receipt_settled:
            return False
        if is_owed(self._context, due):
            return True
        self._receipt_settled = due
        return False

    def _last(self, hour: time, now: datetime) -> datetime:
        """The latest time that the clock showed that hour."""
        local = now.astimezone(self._zone)
        today = datetime.combine(local.date(), hour, local.tzinfo)
        return today if today <= now else today - _DAY


def _mark(notice: Notice) -> str:
    return derived_id(notice.id, notice.at.isoformat())
