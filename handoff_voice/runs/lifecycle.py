"""Starting a run, and closing one whose questions are all answered."""

import gc
import logging
from contextlib import closing
from datetime import datetime

from handoff_voice.domain.base import new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.events import Changed
from handoff_voice.domain.runs import Cause, Run, SavedGraph
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import close_cut_off, run_lock
from handoff_voice.runs.notices import problems_key, report, resolve, trouble_key
from handoff_voice.runs.placement import check_may_run
from handoff_voice.runs.progress import Progress
from handoff_voice.runs.timeline import node, recording, resuming

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_LOOKED_BACK = 5

log = logging.getLogger(__name__)


def start_run(
    context: Context,
    workflow: Workflow,
    *,
    cause: Cause = "request",
    late: bool = False,
    due: datetime | None = None,
    missed: int = 0,
    older: bool = False,
) -> Run:
    """A second run of the same workflow waits for the first, and then finds nothing new."""
    with context.home.lock(run_lock(workflow.id)):
        check_may_run(context, workflow)
        for cut_off in context.store.find(Run, status="running", workflow=workflow.id):
            close_cut_off(context, cut_off)
        if due and (had := _run_already_had(context, workflow, due)):
            return had
        run = Run(
            id=new_id(),
            workspace=workflow.workspace,
            workflow=workflow.id,
            template=workflow.template,
            started=context.now(),
            cause=cause,
            late=late,
            due=due,
            missed=missed,
        )
        deliveries = context.store.find(Delivery, workflow=workflow.id, state="waiting")
        with closing(Progress(context, workflow, run)) as progress:
            progress.save()
            try:
                with recording(progress):
                    _run_graph(progress, older)
            except BaseException as error:
                why = f"The run stopped: {str(error) or type(error).__name__}"
                progress.run = progress.run.but(error=why).completed()
                raise
            finally:
                progress.save()
                context.emit(Changed())
        if progress.run.error is None:
            context.store.put(*(each.but(state="taken", body="") for each in deliveries))
    _tell(context, workflow, progress.run)
    close_answered_runs(context)
    return progress.run


def _run_already_had(context: Context, workflow: Workflow, due: datetime) -> Run | None:
    """Whoever started it died before noting that it had ended."""
    latest = context.store.find(Run, workflow=workflow.id, newest_first=True, limit=_LOOKED_BACK)
    alike = (run for run in latest if run.due == due and run.started <= context.now())
    return next((run for run in alike if run.error is None), None)


def answered_runs(context: Context) -> list[Run]:
    waiting = (r for r in context.store.find(Run, status="needs_you") if context.owns(r.workflow))
    return [r for r in waiting if not context.store.count(Decision, run=r.id, state="pending")]


def close_answered_runs(context: Context) -> None:
    """Resumes their graphs. The answers are already applied, so this needs no model."""
    for run in answered_runs(context):
        progress = Progress(context, context.workflow(run.workflow), run)
        try:
            with resuming(progress):
                _resume_graph(progress)
        except Exception:
            log.warning("The saved graph of run %s cannot be resumed.", run.id, exc_info=True)
        progress.run = progress.run.completed()
        progress.save()


def _run_graph(progress: Progress, older: bool) -> None:
    # Importing Strands and reading mail make many objects and few cycles.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with node(progress, "start"):
        from handoff_voice.runs.graph import GRAPH_VERSION, build_graph
        from handoff_voice.runs.tracing import follow_tracing_setting

        follow_tracing_setting(progress.context)
        graph = build_graph(progress, older=older)
    if interrupts := graph(progress.workflow.name).interrupts:
        state = graph.serialize_state()
        saved = SavedGraph(version=GRAPH_VERSION, interrupt=interrupts[0].id, state=state)
        progress.run = progress.run.but(status="needs_you", graph=saved)


def _resume_graph(progress: Progress) -> None:
    with node(progress, "resume"):
        from strands.types.interrupt import InterruptResponse, InterruptResponseContent

        from handoff_voice.runs.graph import GRAPH_VERSION, build_graph

    saved = progress.run.graph
    if saved and saved.version == GRAPH_VERSION:
        graph = build_graph(progress)
        graph.deserialize_state(saved.state)
        response = InterruptResponse(interruptId=saved.interrupt, response="answered")
        graph([InterruptResponseContent(interruptResponse=response)])


def _tell(context: Context, workflow: Workflow, run: Run) -> None:
    if run.error is None:
        resolve(context, trouble_key(workflow.id))
    if run.problems:
        report(context, problems_key(workflow.id), f"{workflow.name}: {run.problems[0]}")
    elif run.error is None:
        resolve(context, problems_key(workflow.id))
