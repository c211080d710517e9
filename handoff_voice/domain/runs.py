"""One run of a workflow."""

from datetime import datetime
from typing import Any, Literal

from handoff_voice.domain.base import Record, Value

RunStatus = Literal["running", "done", "needs_you", "failed"]
Cause = Literal["request", "schedule", "new_mail", "folder", "webhook"]


class RunSummary(Record):
    workflow: str
    template: str = "inbox"
    started: datetime
    cause: Cause = "request"
    late: bool = False
    due: datetime | None = None
    """The occurrence of its schedule that it is for."""
    missed: int = 0
    """Earlier occurrences, which passed during a sleep or a stop, that it stands in for."""
    status: RunStatus = "running"
    items: int = 0
    handled: int = 0
    asked: int = 0
    held: int = 0
    passed: int = 0
    """No business of this workflow's: outside its orders, or in another workflow's hands."""
    older: int = 0
    """Mail from before the first run that has not been taken."""
    problems: tuple[str, ...] = ()
    error: str | None = None
    retryable: bool = False
    model_trouble: str | None = None
    """Why it went on without the hosted model."""


class SavedGraph(Value):
    version: str
    interrupt: str
    state: dict[str, Any]


class Run(RunSummary):
    graph: SavedGraph | None = None

    def completed(self) -> "Run":
        return self.but(status="failed" if self.error else "done", graph=None)
