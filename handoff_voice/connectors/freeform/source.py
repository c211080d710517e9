"""A free-form workflow as a source: its items are the agent's held calls and its report."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from handoff_voice.connectors.freeform.guidance import agent_of, guidance
from handoff_voice.connectors.freeform.held import COULD_CHANGE, held_item
from handoff_voice.connectors.freeform.inputs import Input, Taken, arrivals
from handoff_voice.connectors.freeform.options import FreeForm
from handoff_voice.connectors.freeform.setbacks import Setbacks
from handoff_voice.connectors.freeform.toolset import Toolset
from handoff_voice.connectors.freeform.trace import Step
from handoff_voice.connectors.mail.headers import one_line, without_controls
from handoff_voice.connectors.protocol import Outcome, Page, Task
from handoff_voice.connectors.stamps import stamp, unstamp
from handoff_voice.connectors.template import Kit, ReadOnly
from handoff_voice.connectors.tools.calls import NO_UNDO, OUTCOME_UNKNOWN, Call
from handoff_voice.domain.actions import CALL, REPORT, TICKET
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.items import Hint, Item
from handoff_voice.domain.workflows import Workflow

if TYPE_CHECKING:
    from strands.models import Model

    from handoff_voice.connectors.freeform.turn import Work

_LONGEST_LINE = 200
_REMEMBERED = 20
_SLOTS_KEPT = 200
_LONGEST_KEPT = 40_000


class Occasion(BaseModel):
    """One input, or one slot of the schedule, and what has come of it so far."""

    id: str = ""
    evidence: list[str] = Field(default_factory=list)
    reports: list[str] = Field(default_factory=list)
    calls: list[Call] = Field(default_factory=list)


class _Memory(Taken):
    timed: Occasion = Field(default_factory=Occasion)
    instruction: str = ""
    slots: list[str] = Field(default_factory=list)
    """Those before the current one."""
    strikes: dict[str, int] = Field(default_factory=dict)

    def reach(self, slot: str, instruction: str) -> bool:
        """Whether it is a new slot. One that comes round again means that the clock was changed."""
        is_new = slot not in (*self.slots, self.timed.id)
        if is_new:
            self.slots = [*self.slots, self.timed.id][-_SLOTS_KEPT:]
        if is_new or instruction != self.instruction:
            self.timed = Occasion(id=slot if is_new else self.timed.id)
        self.instruction = instruction
        return is_new


class FreeFormSource(ReadOnly):
    def __init__(self, options: FreeForm, kit: Kit) -> None:
        self._options, self._kit = options, kit
        self._agent = agent_of(kit.store, kit.workflow)
        self._guidance = guidance(kit.store, self._agent)
        # Told something else, it may well have something new to say on the same occasion.
        self._told = self._guidance + options.instruction

    def fetch(self, cursor: str | None, *, older: bool = False) -> Iterator[Page]:
        workflow, memory = self._kit.workflow, _Memory.model_validate(unstamp(cursor))
        assert workflow
        if cursor is None:
            self._model()  # Said now, and not when the first input arrives.
        problems: list[str] = []
        troubles: list[HandoffError] = []

        def page(items: Sequence[Item] = ()) -> Page:
            told, problems[:] = list(problems), []
            return Page(items, stamp(**memory.model_dump(mode="json")), problems=told)

        with ExitStack() as stack:
            tools, setbacks, arrived = self._toolset(stack), Setbacks(memory.strikes), False
            for given in arrivals(self._kit, workflow, memory, problems, troubles):
                arrived = True
                yield page(self._deal_with(workflow, tools, given, setbacks))
                if setbacks.is_outage:
                    raise setbacks.errors[given.id]
            setbacks.forget_the_rest()
            is_new = memory.reach(self._slot(workflow), derived_id(self._told))
            has_inputs = arrived or workflow.webhook or workflow.watch or workflow.on_new_mail
            is_due = not has_inputs or (workflow.timing and is_new)
            yield page(self._run(workflow, tools, memory.timed, None) if is_due else ())
        if left := [*setbacks.errors.values(), *troubles]:
            raise left[0]

    def perform(self, tasks: Sequence[Task]) -> list[Outcome]:
        with ExitStack() as stack:
            tools = self._toolset(stack)
            return [self._make(tools, task) for task in tasks]

    def undo(self, task: Task) -> Outcome:
        return Outcome("failed", detail=NO_UNDO)

    def _toolset(self, stack: ExitStack) -> Toolset:
        return Toolset(self._options, self._agent, self._kit, stack)

    def _make(self, tools: Toolset, task: Task) -> Outcome:
        if task.action != CALL or not task.item.locator:
            return super().perform([task])[0]
        call = Call.from_locator(task.item.locator)
        if task.retry:
            return Outcome("failed", detail=f"{call.name} was interrupted. {OUTCOME_UNKNOWN}")
        try:
            tools.server(call.server).tool(call.tool)
        except HandoffError as error:
            return Outcome("failed", detail=f"{call.name} was not called. {error}")
        try:
            result = tools.call(call)
        except HandoffError as error:
            return Outcome("failed", detail=f"{OUTCOME_UNKNOWN} {error}")
        said = one_line(result.text)[:_LONGEST_LINE]
        if not result.ok:
            return Outcome(
                "failed", detail=f'{call.name} failed, with "{said}". Leave it, or retry.'
            )
        return Outcome("done", detail=said)

    def _model(self) -> "Model":
        if (model := self._kit.model()) is None:
            raise BadInput(
                "A free-form workflow needs a hosted model."
                " Choose one with: handoff settings set model PROVIDER"
            )
        return model

    def _slot(self, workflow: Workflow) -> str:
        """The same for every run from one occurrence until the next."""
        now = self._kit.now()
        if not (timing := workflow.timing):
            return f"day {now.astimezone().date()}"
        from scheduler import Schedule

        upcoming = next(Schedule(timing.expression, timing.zone, "").after(now), None)
        return f"before {upcoming.timestamp():.0f}" if upcoming else f"after {timing.expression}"

    def _work(
        self,
        tools: Toolset,
        given: Input | None,
        earlier: Sequence[str],
        steps: list[Step] | None = None,
    ) -> "Work":
        from handoff_voice.connectors.freeform.turn import do_chore

        return do_chore(
            self._model(),
            tools.offered(),
            tools.call,
            guidance=self._guidance,
            instruction=self._options.instruction,
            now=self._kit.now().astimezone(),
            given=given,
            earlier=earlier,
            steps=steps,
        )

    def _deal_with(
        self, workflow: Workflow, tools: Toolset, given: Input, setbacks: Setbacks
    ) -> list[Item]:
        # What fails here would fail for any input.
        self._model()
        tools.offered()
        try:
            items = self._run(workflow, tools, Occasion(id=given.id), given)
        except HandoffError as error:
            setbacks.failed(given, error)
            return []
        given.take()
        return items + [self._given_up(workflow, *each) for each in setbacks.worked()]

    def _given_up(self, workflow: Workflow, given: Input, error: HandoffError) -> Item:
        """A question that holds the input, which may be nowhere else."""
        given.take()
        hint = Hint(
            action=REPORT,
            others=(TICKET,),
            certainty="ask",
            why=f"It kept failing while other inputs worked. {error}",
            topic="Inputs that kept failing",
        )
        key, subject = derived_id(given.id, "given up"), one_line(given.title)[:_LONGEST_LINE]
        text = without_controls(given.text[:_LONGEST_KEPT])
        return self._item(key, hint, workflow.name, subject, text)

    def _run(
        self, workflow: Workflow, tools: Toolset, occasion: Occasion, given: Input | None
    ) -> list[Item]:
        proposed = (call.wording for call in occasion.calls[-_REMEMBERED:])
        work = self._work(tools, given, [*occasion.reports[-_REMEMBERED:], *proposed])
        # A model never words a thing twice alike, so what it read says whether anything is new.
        news = not work.evidence.issubset(occasion.evidence)
        occasion.evidence = sorted(work.evidence.union(occasion.evidence))
        about = one_line(given.title)[:_LONGEST_LINE] if given else ""
        calls = self._calls(workflow, occasion, work, about, news=news)
        words = without_controls(work.words).strip()
        if not words or (occasion.reports and (not news or words in occasion.reports)):
            return calls
        key = derived_id(occasion.id, self._told, str(len(occasion.reports)))
        occasion.reports.append(words)
        hint = Hint(action=REPORT, certainty="clear", why="You asked for it.", topic="Its reports")
        return [*calls, self._item(key, hint, workflow.name, about or "Report", words)]

    def _calls(
        self, workflow: Workflow, occasion: Occasion, work: "Work", about: str, *, news: bool
    ) -> list[Item]:
        items, earlier = [], list(occasion.calls)
        for call in work.held:
            approval = next((each for each in self._options.approved if each.covers(call)), None)
            why = COULD_CHANGE
            if approval and not news and any(each.name == call.name for each in earlier):
                approval, why = None, "An earlier run made a call like it, and nothing is new."
            # A second delivery may well want an approved call again, but not a second question.
            waits = ("pending",) if approval else ("new", "pending", "held")
            if call in earlier or call.locator in self._locators(workflow, waits):
                continue
            occasion.calls.append(call)
            key, now = derived_id(occasion.id, call.locator), self._kit.now()
            items.append(held_item(call, key, now, approval=approval, why=why, about=about))
        return items

    def _locators(self, workflow: Workflow, states: Sequence[str]) -> set[str]:
        return {
            decision.item.locator
            for state in states
            for decision in self._kit.store.find(Decision, workflow=workflow.id, state=state)
        }

    def _item(self, key: str, hint: Hint, place: str, subject: str, text: str) -> Item:
        now = self._kit.now()
        return Item(key=key, sender=place, subject=subject, text=text, received=now, hint=hint)
