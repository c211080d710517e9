"""Where the conversation has got to. It is stored, so that any process can carry it on."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import ValidationError

from handoff_voice.domain.actions import Action
from handoff_voice.domain.base import Value
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.intents import Intent, Proposal
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.workflows import Chore, Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions

_ID = "place"
_REMEMBERED = timedelta(seconds=60)
_ASIDE_REMEMBERED = timedelta(minutes=5)


class Before(Value):
    """Records as they were before the last turn changed them."""

    workflows: tuple[Workflow, ...] = ()
    rules: tuple[Rule, ...] = ()


class Place(Value):
    version: Literal[1] = 1
    at: datetime | None = None
    decisions: tuple[str, ...] = ()
    """As they were put to the person. An item that joins the question later is not among them."""
    spoken: bool = False
    """Whether they were put in words, rather than only shown."""
    by_hand: bool = False
    """The last answer was a click or a command."""
    reply: str = ""
    answer: str = ""
    """The cause of the entries that the last turn made, for a correction to take back."""
    offer: Action | None = None
    """What "yes" would do, instead of the suggestion."""
    aside: bool = False
    """The last turn was about something other than the batch, so "yes" is no answer to that."""
    chore: Chore | None = None
    """One that waits for the answer to a question about it."""
    request: str = ""
    """One that waits for a yes, or for the name of a workflow."""
    proposals: tuple[Proposal, ...] = ()
    assisted: bool = False
    """The hosted assistant spoke last."""
    before: Before | None = None
    workflow: str = ""
    rule: str = ""
    """What "it" and "that rule" mean."""
    draft: str = ""
    """The entry of a blank draft, for which dictation was offered."""
    dictating: bool = False
    wanted: Action | None = None
    """The action whose words are being dictated or confirmed."""
    heard: str = ""
    """Those words, as they were read back."""


def load_place(context: Context) -> Place:
    """After a pause, only the question on show is remembered."""
    memo = context.store.get(Memo, _ID)
    try:
        place = Place.model_validate_json(memo.text) if memo else Place()
    except ValidationError:
        return Place()
    aside = place.aside or bool(place.draft)
    kept = _ASIDE_REMEMBERED if aside or place.wanted else _REMEMBERED
    # Ahead of now, it can only be that the clock was put back.
    fresh = place.at and abs(context.now() - place.at) < kept
    return place if fresh else Place(decisions=place.decisions, aside=aside)


def about_a_workflow(intent: Intent, place: Place) -> bool:
    """Whether "move it to mornings" or "push it back" may mean the one just spoken of."""
    moves = intent.action is not None and intent.action.kind in ("move", "snooze")
    return moves and place.aside and bool(place.workflow)


def save_place(context: Context, place: Place) -> None:
    context.store.put(Memo(id=_ID, text=place.but(at=context.now()).model_dump_json()))


def still_open(context: Context, ids: tuple[str, ...]) -> list[Decision]:
    found = context.store.get_many(Decision, ids)
    return [found[id] for id in ids if id in found and found[id].state in ("pending", "held")]


def question_on_show(context: Context) -> list[Decision]:
    """The question that the person was last shown, or else the first."""
    questions = pending_questions(context)
    shown = set(load_place(context).decisions)
    marked = (each for each in questions if any(decision.id in shown for decision in each))
    return next(marked, questions[0] if questions else [])


def ids_of(decisions: list[Decision]) -> tuple[str, ...]:
    return tuple(decision.id for decision in decisions)
