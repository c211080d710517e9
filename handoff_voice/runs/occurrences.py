"""Giving each occurrence of a schedule one run or one reported skip, wherever the workflow runs."""

from datetime import datetime, timedelta

import scheduler
from handoff_voice.domain.workflows import Timing, Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.notices import report, resolve, trouble_key
from handoff_voice.store.protocol import update

_LONGEST_SLIP = timedelta(hours=26)
"""As far as a wrong time zone can put a clock ahead."""


def schedule_of(timing: Timing) -> scheduler.Schedule:
    return scheduler.Schedule(timing.expression, timing.zone, timing.reading)


def owed_run(workflow: Workflow, now: datetime) -> scheduler.Due | None:
    if not workflow.timing:
        return None
    minutes = workflow.late_limit_minutes
    limit = timedelta(minutes=minutes) if minutes else None
    return scheduler.due(schedule_of(workflow.timing), _through(workflow, now), now, limit)


def next_occurrence(
    workflow: Workflow, now: datetime, *, not_before: datetime | None = None
) -> datetime | None:
    """The first that has had no run. It may be past."""
    if not workflow.timing:
        return None
    through = _through(workflow, now)
    return next(schedule_of(workflow.timing).after(max(through, not_before or through)), None)


def skip(context: Context, workflow: Workflow, owed: scheduler.Due) -> None:
    earlier = {0: "", 1: " So was 1 earlier run."}.get(
        owed.missed, f" So were {owed.missed} earlier runs."
    )
    text = (
        f"{workflow.name} was due on {owed.at:%A %d %B at %H:%M}, but was more than"
        f" {workflow.late_limit_minutes} minutes late, so it was skipped.{earlier}"
        f" Run it now with: handoff run {workflow.id}"
    )
    report(context, f"skipped:{workflow.id}", text)
    _mark(context, workflow, owed.at)


def conclude(
    context: Context, workflow: Workflow, owed: scheduler.Due | None, error: str | None
) -> None:
    """After a run that nobody asked for, and that is not to be tried again."""
    if error:
        report_failure(context, workflow, error)
    else:
        resolve(context, f"skipped:{workflow.id}")
    # Only now, so that a run that is cut off is still owed. Running twice repeats nothing.
    if owed:
        _mark(context, workflow, owed.at)


def follow_clock_back(context: Context, workflow: Workflow, now: datetime) -> Workflow:
    """A clock that was a year ahead for a moment must not stop the schedule for a year."""
    through = workflow.scheduled_through
    if through is None or through - now <= _LONGEST_SLIP:
        return workflow
    text = (
        f"This computer's clock went back to {now.astimezone():%d %B %Y}, and schedules now follow"
        " it. If that date is wrong, set the clock."
    )
    report(context, "clock", text)
    context.store.swap(workflow, moved := workflow.but(scheduled_through=now))
    return moved


def report_failure(context: Context, workflow: Workflow, error: str) -> None:
    report(context, trouble_key(workflow.id), f"{workflow.name} could not run. {error}")


def _through(workflow: Workflow, now: datetime) -> datetime:
    return workflow.owed_after(workflow.scheduled_through or now)


def _mark(context: Context, workflow: Workflow, at: datetime) -> None:
    def marked(old: Workflow) -> Workflow:
        return old.but(scheduled_through=max(at, old.scheduled_through or at))

    update(context.store, Workflow, workflow.id, marked)
