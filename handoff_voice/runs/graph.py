"""The Strands graph of a run: trigger, executor, one interrupt for the batch, completer."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

from strands.hooks import BeforeNodeCallEvent, HookProvider, HookRegistry
from strands.multiagent import GraphBuilder
from strands.multiagent.base import MultiAgentBase, MultiAgentResult, Status
from strands.multiagent.graph import Graph

from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.events import NodeEvent
from handoff_voice.runs.progress import Progress
from handoff_voice.runs.questions import raise_questions
from handoff_voice.runs.timeline import node
from handoff_voice.runs.trigger import fetch_new_items
from handoff_voice.store.doubt import Doubt

GRAPH_VERSION = "1"
"""Raise it when the nodes change, so that state saved by the old graph is not resumed."""

_LONGEST_RUN_SECONDS = 6 * 3600


def build_graph(progress: Progress, *, older: bool = False) -> Graph:
    context, workflow = progress.context, progress.workflow

    async def trigger() -> None:
        fetch_new_items(progress, older=older)

    async def executor() -> None:
        if progress.reachable() and context.store.count(
            Decision, state="new", workflow=workflow.id
        ):
            from handoff_voice.runs.executor import Executor

            await Executor(progress).judge_new_items()
        if not progress.run.error:
            Doubt(context.store, workflow).caught_up()
        # However mail arrives, questions wait for the workflow's own times.
        if progress.reachable() and not (progress.run.cause == "new_mail" and workflow.timing):
            progress.add(asked=raise_questions(context, workflow, progress.run.id))
        progress.add(held=context.store.count(Decision, run=progress.run.id, state="held"))

    async def completer() -> None:
        progress.run = progress.run.completed()

    builder = GraphBuilder()
    for step in (trigger, executor, completer):
        builder.add_node(_Step(progress, step), step.__name__)
    builder.add_edge("trigger", "executor")
    builder.add_edge("executor", "completer")
    builder.set_entry_point("trigger")
    builder.set_max_node_executions(4)
    builder.set_execution_timeout(_LONGEST_RUN_SECONDS)
    builder.set_hook_providers([_BatchInterrupt(progress)])
    return builder.build()


class _Step(MultiAgentBase):
    """A node of plain code."""

    def __init__(self, progress: Progress, work: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self.id = work.__name__
        self._progress = progress
        self._work = work

    async def invoke_async(self, *args: Any, **kwargs: Any) -> MultiAgentResult:
        emit, run = self._progress.context.emit, self._progress.run.id
        emit(NodeEvent(run=run, node=self.id, state="started"))
        started = time.monotonic()
        with node(self._progress, self.id):
            await self._work()
        ms = round((time.monotonic() - started) * 1000)
        emit(NodeEvent(run=run, node=self.id, state="finished", ms=ms))
        return MultiAgentResult(status=Status.COMPLETED, execution_time=ms)


class _BatchInterrupt(HookProvider):
    """Stops before the completer, so that the pause depends on no model calling a tool."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def register_hooks(self, registry: HookRegistry, **kwargs: Any) -> None:
        registry.add_callback(BeforeNodeCallEvent, self._pause)

    def _pause(self, event: BeforeNodeCallEvent) -> None:
        # On resuming, this runs again from the top, so it must change nothing.
        if event.node_id == "completer" and self._progress.run.asked:
            event.interrupt("batch", reason={"asked": self._progress.run.asked})
