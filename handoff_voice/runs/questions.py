"""Which unsure items are put to the person, so that Handoff never nags."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from handoff_voice.domain.agents import host_with_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.events import Changed
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.store.protocol import newest_pages

LARGEST_QUESTION = 200
"""In items, the newest. Every turn of conversation reads all that is asked."""
_PAGE = 500
_WORTH_ASKING = timedelta(days=4)
"""Long enough to span a weekend. An older held item stays listed and is not brought up."""

_Key = tuple[str, str]


class _Held(NamedTuple):
    id: str
    is_check: bool
    priority: float


def pending_questions(context: Context) -> list[list[Decision]]:
    """The batch, in the order that it is asked."""
    questions: dict[str, list[Decision]] = {}
    for decision in context.store.find(Decision, state="pending"):
        if not (host_with_id(decision.workflow) and _closed_if_abandoned(context, decision)):
            questions.setdefault(decision.question, []).append(decision)
    return sorted(questions.values(), key=_priority, reverse=True)


def _closed_if_abandoned(context: Context, decision: Decision) -> bool:
    """A program that was killed could not take its question back."""
    from handoff_voice.connectors.freeform.host import is_awaited, remove_lock

    if is_awaited(context.home, decision.item):
        return False
    if context.store.swap(decision, decision.but(state="closed")):
        context.emit(Changed())
    remove_lock(context.home, decision.item)
    return True


def raise_questions(context: Context, workflow: Workflow, run: str) -> int:
    """Makes held items pending, as far as today's allowance goes. Returns how many."""
    store, now = context.store, context.now()
    today = now.astimezone().date().isoformat()
    blank = Memo(id=f"asked:{workflow.id}", workspace=workflow.workspace, text="0", through=today)
    tally = store.get(Memo, blank.id) or blank
    asked_today = int(tally.text) if tally.through == today else 0
    waiting: dict[_Key, list[Decision]] = {}
    for decision in store.find(Decision, state="pending", workflow=workflow.id):
        waiting.setdefault(_key(decision), []).append(decision)
    # Counting what still waits keeps the badge from growing over a holiday.
    allowance = workflow.questions_per_day - max(asked_today, len(waiting))
    groups = _held_groups(context, workflow)
    raised = 0
    for key, group in sorted(groups.items(), key=lambda each: _claim(each[1]), reverse=True):
        already = waiting.get(key, [])
        if not already and allowance <= 0:
            continue
        checks_first = sorted(group, key=lambda each: each.is_check)[::-1]
        chosen = {each.id for each in checks_first[: max(0, LARGEST_QUESTION - len(already))]}
        found = store.get_many(Decision, chosen)
        held = [found[each.id] for each in group if each.id in found]
        held = [decision for decision in held if decision.state == "held"]
        if held and not already:
            allowance -= 1
            asked_today += 1
        count = blank.but(text=str(asked_today))
        for decision in held:
            question = already[0].question if already else held[0].id
            asked = decision.but(state="pending", question=question, run=run)
            raised += store.swap(decision, asked, count)
    return raised


def _held_groups(context: Context, workflow: Workflow) -> dict[_Key, list[_Held]]:
    """Oldest first. Only outlines are kept, since a whole mailbox may be held."""
    outlines = [
        (_key(each), _Held(each.id, _is_check(each), _priority([each])))
        for each in _recently_held(context, workflow)
    ]
    groups: dict[_Key, list[_Held]] = {}
    for key, held in reversed(outlines):
        groups.setdefault(key, []).append(held)
    return groups


def _recently_held(context: Context, workflow: Workflow) -> Iterator[Decision]:
    """Newest first. Those of past months are not even read."""
    since = context.now() - _WORTH_ASKING
    for page in newest_pages(context.store, Decision, _PAGE, state="held", workflow=workflow.id):
        yield from (decision for decision in page if decision.at > since)
        if page[-1].at <= since:
            return


def _key(decision: Decision) -> _Key:
    """One question has one suggestion, which a "yes" applies to all of its items."""
    ruling = decision.ruling
    if ruling and ruling.group:
        return ruling.group, ruling.verdict.action.label
    return decision.id, ""


def _is_check(decision: Decision) -> bool:
    return bool(decision.ruling and decision.ruling.outcome == "spot_check")


def _priority(group: Sequence[Decision]) -> float:
    return max(decision.ruling.priority if decision.ruling else 0 for decision in group)


def _claim(group: Sequence[_Held]) -> tuple[bool, float, int]:
    """Spot checks go first: they are few, and without them the error is not measured."""
    return any(each.is_check for each in group), max(each.priority for each in group), len(group)
