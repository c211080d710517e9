"""Which workflows are due, and what happens when a run that nobody asked for fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import scheduler
from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.domain.runs import Cause, Run
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import close_cut_off, cut_off_runs
from handoff_voice.runs.notices import report, trouble_key
from handoff_voice.runs.occurrences import (
    conclude,
    follow_clock_back,
    next_occurrence,
    owed_run,
    report_failure,
    skip,
)
from handoff_voice.store.trouble import StoreTrouble

log = logging.getLogger(__name__)

Perform = Callable[[str, dict[str, Any]], Awaitable[Any]]

_FIRST_RETRY = timedelta(seconds=15)
_LONGEST_RETRY = timedelta(minutes=15)
_QUIET_ATTEMPTS = 6
"""About eight minutes for the network and the keyring to come up after waking. Attempts are
counted, not minutes, so that closing the lid again does not use them up."""
_GLANCE = timedelta(seconds=2)
"""At a run whose process outlived the last daemon, and tells this one nothing."""
_RUNS_AT_ONCE = 4
"""After a long sleep every workflow is due, and each run's process holds over 100 MB."""


@dataclass
class _Setback:
    attempts: int
    retry_at: datetime
    told: bool = False
    """The same trouble can come in other words each time."""


class Timetable:
    """Runs on the daemon's loop. `tick` is what `scheduler.keep_time` calls."""

    def __init__(self, context: Context, perform: Perform, wake: asyncio.Event) -> None:
        self._context, self._perform, self._wake = context, perform, wake
        self._running: dict[str, asyncio.Task[None]] = {}
        self._setbacks: dict[str, _Setback] = {}
        self._places = asyncio.Semaphore(_RUNS_AT_ONCE)
        self._prompted: dict[str, Cause] = {}
        self._inherited: set[str] = set()

    def mail_arrived(self, account: str) -> None:
        for workflow in self._context.store.find(Workflow):
            waits = workflow.active and workflow.on_new_mail
            if waits and any(each.id == account for each in self._context.mailboxes_of(workflow)):
                self.prompt(workflow.id, "new_mail")

    def prompt(self, workflow: str, cause: Cause) -> None:
        """It runs once more, however often this is called meanwhile."""
        self._prompted[workflow] = cause
        self._wake.set()

    async def tick(self, now: datetime) -> datetime | None:
        self._take_over_cut_off_runs(now)
        times: list[datetime | None] = []
        for workflow in self._context.store.find(Workflow):
            if workflow.id not in self._inherited and not self._inherit(workflow, now):
                times.append(now + _GLANCE)
            idle = workflow.active and workflow.id not in self._running
            if idle and self._context.owns(workflow.id):
                try:
                    times.append(
                        self._consider(follow_clock_back(self._context, workflow, now), now)
                    )
                except scheduler.ScheduleError as error:
                    text = f"{workflow.name} cannot run. {error}"
                    report(self._context, trouble_key(workflow.id), text)
        return min(filter(None, times), default=None)

    async def idle(self) -> None:
        await asyncio.gather(*self._running.values())

    def _take_over_cut_off_runs(self, now: datetime) -> None:
        for run in cut_off_runs(self._context):
            workflow = self._context.store.get(Workflow, run.workflow)
            if workflow and (not workflow.active or workflow.is_paused(now)):
                error = f"It was cut off. Finish it with: handoff run {workflow.id}"
                report_failure(self._context, workflow, error)
            elif workflow and run.cause != "schedule":  # An occurrence is still owed.
                self._prompted.setdefault(workflow.id, run.cause)
            close_cut_off(self._context, run)

    def _inherit(self, workflow: Workflow, now: datetime) -> bool:
        """Takes on the retry that the last daemon owed. False while its run goes on."""
        if workflow.active and not workflow.is_paused(now) and self._context.owns(workflow.id):
            for run in self._context.store.find(
                Run, workflow=workflow.id, newest_first=True, limit=1
            ):
                if run.status == "running":
                    return False
                if run.error and run.retryable and run.cause != "schedule":
                    self._prompted.setdefault(workflow.id, run.cause)
        self._inherited.add(workflow.id)
        return True

    def _consider(self, workflow: Workflow, now: datetime) -> datetime | None:
        """Starts it if it is due. Returns when to look at it again."""
        if workflow.pause and workflow.is_paused(now):
            return workflow.pause.until
        setback = self._setbacks.get(workflow.id)
        # Further off than any wait that is set, it can only be that the clock was put back.
        if setback and now < setback.retry_at <= now + _LONGEST_RETRY:
            return setback.retry_at
        owed, upcoming = owed_run(workflow, now), next_occurrence(workflow, now, not_before=now)
        if owed and owed.skipped:
            self._setbacks.pop(workflow.id, None)
            skip(self._context, workflow, owed)
        elif owed:
            self._start(workflow, "schedule", owed)
        elif workflow.id in self._prompted:
            self._start(workflow, self._prompted[workflow.id], None)
        return upcoming

    def _start(self, workflow: Workflow, cause: Cause, owed: scheduler.Due | None) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            del self._running[workflow.id]
            if not task.cancelled() and task.exception():
                log.error("Running %s failed", workflow.id, exc_info=task.exception())
                self._try_again(workflow, cause)
            self._wake.set()

        self._prompted.pop(workflow.id, None)
        task = self._running[workflow.id] = asyncio.create_task(self._run(workflow, cause, owed))
        task.add_done_callback(finished)

    async def _run(self, workflow: Workflow, cause: Cause, owed: scheduler.Due | None) -> None:
        request = {"workflow": workflow.id, "cause": cause, "late": bool(owed and owed.late)}
        if owed:
            request |= {"due": owed.at.isoformat(), "missed": owed.missed}
        try:
            async with self._places:
                run = await self._perform("run", request)
        except StoreTrouble:
            # The daemon tells of that itself, once for all workflows.
            self._try_again(workflow, cause)
            return
        except HandoffError as error:
            run = {"error": str(error), "retryable": isinstance(error, Unavailable)}
        if run["error"] and run["retryable"]:
            setback = self._try_again(workflow, cause)
            if setback.attempts >= _QUIET_ATTEMPTS and not setback.told:
                report_failure(self._context, workflow, run["error"])
                setback.told = True
            return
        self._setbacks.pop(workflow.id, None)
        conclude(self._context, workflow, owed, run["error"])

    def _try_again(self, workflow: Workflow, cause: Cause) -> _Setback:
        if cause != "schedule":
            self._prompted[workflow.id] = cause
        earlier = self._setbacks.get(workflow.id)
        attempts = earlier.attempts + 1 if earlier else 1
        wait = min(_FIRST_RETRY * 2 ** min(attempts - 1, 10), _LONGEST_RETRY)
        told = bool(earlier and earlier.told)
        self._setbacks[workflow.id] = _Setback(attempts, self._context.now() + wait, told)
        return self._setbacks[workflow.id]
