"""The hook that every tool call passes. Only what it lets through reaches the ledger."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from strands import Agent
from strands.hooks import BeforeToolCallEvent, HookProvider, HookRegistry
from strands.models import Model
from strands.tools.executors import SequentialToolExecutor
from strands.tools.tools import PythonAgentTool
from strands.types.tools import ToolResult, ToolResultContent, ToolSpec, ToolUse

from handoff_voice.connectors.excerpts import visible
from handoff_voice.domain.actions import LEAVE, Action
from handoff_voice.domain.items import Item
from handoff_voice.domain.timelines import Stopwatch
from handoff_voice.domain.verdicts import Ruling, Verdict
from handoff_voice.domain.workflows import Workflow
from handoff_voice.judgement.judge import Judge

ACTING_TOOL = "act"
_LONGEST_REASON = 400


class Gate(HookProvider):
    """For one chunk of items. The model chooses an action; every fact comes from the items."""

    def __init__(self, workflow: Workflow, judge: Judge, *, asking: bool) -> None:
        self._workflow = workflow
        self._for_mail = _by_label(workflow.actions)
        self._judge = judge
        self._shown: Mapping[str, Item] = {}
        self._rulings: dict[str, Ruling] = {}
        self.passed: set[str] = set()
        """The items for which the acting tool ran."""
        self.asking = asking
        """Whether the batch has a question, which is the cheapest time for a spot check."""

    def register_hooks(self, registry: HookRegistry, **kwargs: Any) -> None:
        registry.add_callback(BeforeToolCallEvent, self._check)

    async def hear(
        self, model: Model, items: Mapping[str, Item], instructions: str, listing: str
    ) -> None:
        """Gives an agent one reply in which to judge these items, and no others."""

        def act(use: ToolUse, **_: Any) -> ToolResult:
            self.passed.update(use["input"]["judgements"])
            done: ToolResultContent = {"text": "Entered in the ledger."}
            return {"toolUseId": use["toolUseId"], "status": "success", "content": [done]}

        self._shown = items
        agent = Agent(
            model=model,
            tools=[PythonAgentTool(ACTING_TOOL, _spec(), act)],
            hooks=[self],
            system_prompt=instructions,
            tool_executor=SequentialToolExecutor(),
            callback_handler=None,
        )
        # A second turn would pay for every message again, only to hear "Done".
        await agent.invoke_async(listing, limits={"turns": 1})

    def unjudged(self, items: Mapping[str, Item]) -> dict[str, Item]:
        return {id: item for id, item in items.items() if id not in self._rulings}

    def ruling(self, id: str) -> Ruling:
        """An item that no model mentioned is asked about."""
        return self._rulings.get(id) or _ask("The model gave no judgement on it.")

    def _check(self, event: BeforeToolCallEvent) -> None:
        """Rules on each judgement, and leaves the tool only the ids of the items that passed."""
        if event.tool_use["name"] != ACTING_TOOL:
            event.cancel_tool = f"The only tool is {ACTING_TOOL}."
            return
        sure, watch = [], Stopwatch("tool", ACTING_TOOL, "gate")
        for given in _judgements(event.tool_use["input"]):
            id = str(given.get("item"))
            if id in self._shown and id not in self._rulings:
                ruling = self._rulings[id] = self._rule(self._shown[id], given)
                if ruling.outcome == "alone":
                    sure.append(id)
                else:
                    self.asking = True
        event.tool_use["input"] = {"judgements": sure}
        watch.stop(items=len(sure), ending="done" if sure else "held")
        if not sure:
            event.cancel_tool = "Left untouched: the person will be asked."

    def _rule(self, item: Item, given: dict[str, Any]) -> Ruling:
        offered = _by_label(self._workflow.offers(item)) if item.hint else self._for_mail
        action = offered.get(str(given.get("action")).strip().casefold())
        if action is None:
            return _ask("The model chose something that this workflow may not do.")
        verdict = Verdict(
            action=action,
            confidence=_confidence(given.get("confidence")),
            why=_one_line(given.get("why")),
            basis="model",
        )
        return self._judge.rule_on(item, verdict, asking=self.asking)


def _by_label(actions: Iterable[Action]) -> dict[str, Action]:
    return {action.label.casefold(): action for action in actions}


def _spec() -> ToolSpec:
    """One call takes many judgements: a call costs Strands more than a judgement costs to make."""
    fields = {
        "item": {"type": "string", "description": "The message's id."},
        "action": {"type": "string", "description": "One of the workflow's actions."},
        "confidence": {
            "type": "number",
            "description": "The chance, from 0 to 1, that the person would do the same.",
        },
        "why": {"type": "string", "description": "The reason, in one plain sentence."},
    }
    judgement = {"type": "object", "properties": fields, "required": list(fields)}
    listed = {"type": "array", "description": "One for each message.", "items": judgement}
    schema = {"type": "object", "properties": {"judgements": listed}, "required": ["judgements"]}
    return {
        "name": ACTING_TOOL,
        "description": "Say what to do with each message.",
        "inputSchema": {"json": schema},
    }


def _judgements(given: object) -> list[dict[str, Any]]:
    """The input is as the model wrote it: perhaps one judgement alone, or the list as text."""
    listed = given.get("judgements", given) if isinstance(given, dict) else given
    if isinstance(listed, str):
        with suppress(ValueError, RecursionError):
            listed = json.loads(listed)
    each = listed if isinstance(listed, list) else [listed]
    return [judgement for judgement in each if isinstance(judgement, dict)]


def _ask(why: str) -> Ruling:
    verdict = Verdict(action=LEAVE, confidence=None, why=why, basis="model")
    return Ruling(outcome="ask", verdict=verdict)


def _one_line(given: object) -> str:
    return visible(given)[:_LONGEST_REASON] if isinstance(given, str) else ""


def _confidence(given: object) -> float | None:
    if isinstance(given, bool) or not isinstance(given, int | float | str):
        return None
    try:
        value = float(given)
    except (ValueError, OverflowError):
        return None
    return value if math.isfinite(value) and 0 <= value <= 1 else None
