"""Runs whose process died. A run holds its workflow's lock, so one without it has no process."""

from handoff_voice.domain.runs import Run
from handoff_voice.runs.context import Context


def run_lock(workflow: str) -> str:
    return f"run-{workflow}"


def cut_off_runs(context: Context) -> list[Run]:
    store = context.store
    running = (run for run in store.find(Run, status="running") if context.owns(run.workflow))
    free = [run.id for run in running if not context.home.is_locked(run_lock(run.workflow))]
    # Read again: it may have ended just before its lock was looked at.
    return [run for run in store.get_many(Run, free).values() if run.status == "running"]


def close_cut_off(context: Context, run: Run) -> None:
    why = "It was cut off. The next run takes over what it had not finished."
    context.store.swap(run, run.but(error=why, retryable=True).completed())
