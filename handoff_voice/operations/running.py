"""Running a workflow, and keeping up with the mailbox between runs."""

from contextlib import closing, suppress
from dataclasses import replace

from pydantic import AwareDatetime, Field

from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput, Elsewhere
from handoff_voice.domain.runs import Cause, Run, RunSummary
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.packets import review_questions
from handoff_voice.operations.updates import notice_upgrade
from handoff_voice.runs.context import Context
from handoff_voice.runs.errands import finish_errands
from handoff_voice.runs.lifecycle import answered_runs, close_answered_runs, start_run
from handoff_voice.runs.rule_titles import title_rules
from handoff_voice.runs.upkeep import tend_accounts


class RunWorkflow(Value):
    workflow: str
    dry_run: bool = False
    older: bool = False
    """Also take the mail from before the first run."""
    cause: Cause = "request"
    late: bool = False
    due: AwareDatetime | None = None
    missed: int = 0


class Foreseen(Value):
    sender: str
    subject: str
    action: str
    alone: bool
    why: str


class Rehearsal(RunSummary):
    would: list[Foreseen]


class ListRuns(Value):
    limit: int = Field(default=20, ge=1, lt=2**63)
    after: str = ""
    """The last of the page before."""


class RunLine(RunSummary):
    name: str | None
    """Its workflow's, unless that has been removed."""


def run(context: Context, request: RunWorkflow) -> RunSummary:
    workflow = context.workflow(request.workflow)
    if not context.accounts(workflow):
        raise BadInput(
            f"{workflow.name} reads no mailbox. Connect one, then run:"
            f" handoff workflows set {workflow.id} --account ADDRESS"
        )
    if request.dry_run:
        return _rehearse(context, workflow, request.older)
    how = request.model_dump(exclude={"workflow", "dry_run"})
    try:
        return _summary(start_run(context, workflow, **how))
    except Elsewhere:
        from handoff_voice.cloud.asking import run_in_cloud

        return _summary(run_in_cloud(context, workflow, older=request.older))


def runs(context: Context, request: ListRuns) -> list[RunLine]:
    return run_lines(context, context.store.find(Run, newest_first=True, **request.model_dump()))


def run_lines(context: Context, found: list[Run]) -> list[RunLine]:
    names = context.workflow_names({run.workflow for run in found})
    return [RunLine(**dict(_summary(run)), name=names.get(run.workflow)) for run in found]


def close_runs(context: Context, request: Nothing) -> Nothing:
    close_answered_runs(context)
    title_rules(context)
    return Nothing()


def close_runs_unless_daemon_will(context: Context) -> None:
    """Resuming a graph loads Strands, which the daemon keeps out of its own process."""
    if context.worker is None and answered_runs(context):
        close_runs(context, Nothing())


def tend(context: Context, request: Nothing) -> Nothing:
    """Finishes what was cut off, ends snoozes, and drops questions dealt with elsewhere."""
    notice_upgrade(context)
    try:
        # Broken settings are reported by whatever else needs them.
        with suppress(BadInput):
            review_questions(context, request)
        # Those that a pull brought back while their mailbox could not be reached.
        finish_errands(context)
    finally:
        try:
            tend_accounts(context, context.store.find(Account))
        finally:
            close_runs_unless_daemon_will(context)
    return Nothing()


def _rehearse(context: Context, workflow: Workflow, older: bool) -> Rehearsal:
    with closing(context.store.scratch()) as store:
        done = start_run(replace(context, store=store, rehearsal=True), workflow, older=older)
        would = [
            Foreseen(
                sender=decision.item.sender,
                subject=decision.item.subject,
                action=decision.ruling.verdict.action.label,
                alone=decision.ruling.outcome == "alone",
                why=decision.ruling.verdict.why,
            )
            for decision in store.find(Decision, run=done.id)
            if decision.ruling
        ]
    return Rehearsal(**_summary(done).model_dump(), would=would)


def _summary(run: Run) -> RunSummary:
    return RunSummary(**run.model_dump(exclude={"graph"}))
