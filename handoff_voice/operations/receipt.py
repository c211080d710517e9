"""What was done alone since the last receipt, grouped in the ways that it can be taken back."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import Field

from handoff_voice.domain.base import Value
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.rules import Rule
from handoff_voice.operations.activity import ActionView, action_view, done_alone
from handoff_voice.runs.context import Context

_ID = "receipt"
_SHORTEST, _LONGEST = timedelta(days=1), timedelta(days=7)
_STILL_CURRENT = timedelta(hours=12)
"""For this long after its notification, the receipt covers all that the notification counted."""
_DONE = {
    "archive": "archived",
    "ticket": "filed as tickets",
    "reply": "answered with a draft",
    "leave": "left in the inbox",
    "move": "moved",
    "flag": "flagged",
    "snooze": "snoozed",
    "label": "labelled",
    "call": "sent to a tool",
}


class ShowReceipt(Value):
    days: int | None = Field(default=None, ge=1, le=366)


class Line(ActionView):
    run: str


class Group(Value):
    id: str
    name: str
    at: datetime
    standing: int
    """How many of its actions have not been taken back."""


class Receipt(Value):
    since: datetime
    summary: str
    actions: list[Line]
    runs: list[Group]
    rules: list[Group]


def receipt(context: Context, request: ShowReceipt) -> Receipt:
    since = context.now() - timedelta(days=request.days) if request.days else _start(context)
    entries = [e for e in done_alone(context, since) if e.stands or e.state == "undone"]
    workflows = context.workflow_names({entry.workflow for entry in entries})
    rules = context.store.get_many(Rule, {entry.rule for entry in entries if entry.rule})
    by_run: dict[str, list[Entry]] = {}
    by_rule: dict[str, list[Entry]] = {}
    for entry in entries:
        by_run.setdefault(entry.cause, []).append(entry)
        if entry.rule:
            by_rule.setdefault(entry.rule, []).append(entry)
    return Receipt(
        since=since,
        summary=_summary(entries),
        actions=[Line(**action_view(entry).model_dump(), run=entry.cause) for entry in entries],
        runs=[
            _group(id, workflows.get(group[0].workflow, "A removed workflow"), group)
            for id, group in by_run.items()
        ],
        rules=[
            _group(id, rules[id].reading if id in rules else "A forgotten rule", group)
            for id, group in by_rule.items()
        ],
    )


def is_owed(context: Context, due: datetime) -> bool:
    """Whether something was done alone before that time that no receipt has told of."""
    last = context.store.get(Memo, _ID)
    told = datetime.fromisoformat(last.through) if last else due - _LONGEST
    if told > context.now() + _SHORTEST:  # The clock was ahead, and has been put right.
        told = due - _SHORTEST
    return told < due and any(e.stands and e.at <= due for e in done_alone(context, told))


def hand_over(context: Context) -> Receipt:
    """The receipt, for its daily notification. The next one starts from now."""
    given = receipt(context, ShowReceipt())
    context.store.put(Memo(id=_ID, text=given.since.isoformat(), through=context.now().isoformat()))
    return given


def _start(context: Context) -> datetime:
    now, last = context.now(), context.store.get(Memo, _ID)
    start = now - _LONGEST
    if last:
        told = datetime.fromisoformat(last.through)
        start = max(
            start, datetime.fromisoformat(last.text) if now - told < _STILL_CURRENT else told
        )
    return min(start, now - _SHORTEST)


def _group(id: str, name: str, entries: Sequence[Entry]) -> Group:
    return Group(id=id, name=name, at=entries[-1].at, standing=sum(e.stands for e in entries))


def _summary(entries: Sequence[Entry]) -> str:
    counts = Counter(
        _DONE.get(entry.action.kind, entry.action.done_wording.lower())
        if entry.stands
        else "taken back"
        for entry in entries
    )
    parts = [
        "1 filed as a ticket" if (words, count) == (_DONE["ticket"], 1) else f"{count} {words}"
        for words, count in counts.most_common()
    ]
    return f"Handled alone: {', '.join(parts)}." if parts else "Nothing was handled alone."
