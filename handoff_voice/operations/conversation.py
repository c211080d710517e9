"""A turn of conversation, spoken or typed: an answer, a correction or an aside."""

from dataclasses import replace
from datetime import datetime

from handoff_voice.assistant import phrasing
from handoff_voice.assistant.answers import check_length, understand
from handoff_voice.domain.actions import ANSWER, CALL
from handoff_voice.domain.asking import AGENTS
from handoff_voice.domain.base import Value
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import Changed, Reply
from handoff_voice.domain.intents import Intent
from handoff_voice.operations.activity import undo_decision
from handoff_voice.operations.agent_words import is_command
from handoff_voice.operations.deciding import question_of
from handoff_voice.operations.own_words import as_answer, hear_own_words
from handoff_voice.operations.place import (
    Place,
    about_a_workflow,
    ids_of,
    load_place,
    question_on_show,
    save_place,
    still_open,
)
from handoff_voice.operations.registry import perform
from handoff_voice.operations.responses import CARRIED, Response, Turn, respond
from handoff_voice.operations.second_thoughts import may_correct, taken_back
from handoff_voice.operations.transcript import record
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions

_ON_SCREEN = "What should I do with the one on screen?"
_LOOKED_AT = 1000


class Prompt(Value):
    discreet: bool = False
    """Says nothing from the mail, since others may be in the room. The card is on screen."""


class Answer(Value):
    text: str
    decision: str | None = None


class Say(Answer):
    amends: bool = False
    """It followed the last turn so closely that it may be a correction of it."""
    spoken: bool = False
    began: datetime | None = None
    """The person was already speaking by then, so cannot mean what came up later."""


class Said(Value):
    heard: str = ""
    reply: str
    applied: list[str]
    listen: bool = False
    """Whether the reply asks something."""
    dictation: bool = False
    """Whether what is said next is taken down word for word."""
    intent: str | None = None


def prompt(context: Context, request: Prompt) -> Said:
    """Opens the batch."""
    if context.store.count(Decision, state="pending", account=AGENTS.id):
        perform(context, "review_questions", {})
    question = question_on_show(context)
    reply = phrasing.NOTHING_WAITING
    if question:
        count = len(pending_questions(context))
        asked = _ON_SCREEN if request.discreet else phrasing.question(question)
        reply = f"{phrasing.opening(count)} {asked}"
    return _conclude(context, "", None, Response(reply, question), spoken=True)


def answer(context: Context, request: Answer) -> Said:
    """One answer about one item, whatever the conversation has got to."""
    intent = understand(request.text)
    for each in (
        still_open(context, (request.decision,)) if request.decision else _first_decision(context)
    ):
        if each.item.takes(ANSWER):
            intent = as_answer(each.item, request.text, intent, named=bool(request.decision))
    if intent is None:
        check_length(request.text)
        raise BadInput(
            f"I did not understand {request.text!r}, so nothing was changed."
            ' Try "archive it", "file a ticket", "draft a reply" or "leave it".'
        )
    if request.decision is None:
        about = _first_decision(context)
        allows = intent.name == "yes" or intent.action == CALL
        if allows and _is_bare(intent) and _is_one_call_of_several(context, about):
            raise BadInput(
                "Several calls are waiting, and none can be undone, so none was made."
                " Name one with --decision ID. See the ids with: handoff pending"
            )
    elif context.store.get(Decision, request.decision) is None:
        raise BadInput(f"There is no decision {request.decision!r}. See: handoff pending")
    elif intent.name == "undo":
        reply = undo_decision(context, request.decision).reply
        return Said(heard=request.text, reply=reply, applied=[], intent=intent.name)
    elif intent.everything:
        about = question_of(context, request.decision)
    else:
        about = still_open(context, (request.decision,))
    turn = Turn(context, intent, about, Place(), gone=bool(request.decision and not about))
    response = respond(turn)
    if response.wanted:
        raise BadInput(f"{response.reply} {phrasing.how_to_give(response.wanted)}")
    save_place(context, Place(by_hand=True))
    applied = [entry.decision for entry in response.entries]
    return Said(
        heard=request.text,
        reply=response.outcome or response.reply,
        applied=applied,
        intent=intent.name,
    )


def say(context: Context, request: Say) -> Said:
    text, place, intent = request.text.strip(), load_place(context), understand(request.text)
    if not may_correct(request.text, place, amends=request.amends):
        about, named = _subject(context, request, place)[0], request.decision
        own = hear_own_words(
            context, text, intent, place, about, named=named, amends=request.amends
        )
        if own:
            # What is only read back may have come from a television.
            return _conclude(context, text, None if own.heard else "dictate", own, spoken=True)
    offered = place.draft and not (intent and intent.name == "decide")
    if not offered and (
        corrected := taken_back(context, request.text, intent, place, amends=request.amends)
    ):
        is_for_agent = corrected[0].item.takes(ANSWER)
        if intent and intent.name == "decide" and (not is_for_agent or is_command(text, intent)):
            response = respond(Turn(context, intent, corrected, place, spoken=request.spoken))
        else:
            response = Response(f"{phrasing.TAKEN_BACK} {phrasing.WHAT_INSTEAD}", corrected)
        return _conclude(context, text, intent.name if intent else "undo", response, spoken=True)
    if heard := _hear_aside(context, text, intent, place):
        return _conclude(context, text, *heard, spoken=True, earlier=place)
    about, gone = _subject(context, request, place)
    if intent and place.aside and (intent.name in ("yes", "no") or about_a_workflow(intent, place)):
        # They may be answering what was said since. So the question is put again first.
        question = question_on_show(context)
        reply = phrasing.question(question) if question else phrasing.NOTHING_WAITING
        return _conclude(context, text, intent.name, Response(reply, question), spoken=True)
    if intent and intent.name == "stop" and not (request.spoken or place.spoken):
        return _conclude(context, text, "stop", Response(phrasing.HOW_TO_PAUSE), spoken=False)
    if intent and not (about or gone) and _is_bare(intent) and (first := _first_decision(context)):
        opening = phrasing.opening(max(len(pending_questions(context)), 1))
        response = Response(f"{opening} {phrasing.question(first)}", first)
        return _conclude(context, text, intent.name, response, spoken=True)
    if intent:
        turn = Turn(context, intent, about, place, spoken=request.spoken, gone=gone)
        response = respond(turn)
        if (place.draft or place.aside) and response.entries:
            # Something else was said in place of this message's question, or since.
            meant = phrasing.messages([entry.subject for entry in response.entries])
            response = replace(response, reply=f"I took that to mean {meant}. {response.reply}")
        return _conclude(context, text, intent.name, response, spoken=True)
    return _again(context, text, place, about)


def _hear_aside(
    context: Context, text: str, intent: Intent | None, place: Place
) -> tuple[str, Response] | None:
    # An answer about a message is the common case, and must not wait for these imports.
    if intent and not (place.aside or place.draft or place.before):
        return None
    from handoff_voice.operations.asides import hear_aside

    return hear_aside(context, text, intent, place)


def _again(context: Context, heard: str, place: Place, about: list[Decision]) -> Said:
    """What was not understood leaves the conversation where it was, and is not kept."""
    asks = bool(place.chore or place.draft or (about and not place.aside))
    reply = phrasing.NOT_UNDERSTOOD
    if place.chore:
        from handoff_voice.operations.chores import question_of_chore

        reply += f" {question_of_chore(context, place.chore)}"
    elif place.draft:
        reply += f" {phrasing.OFFER_DICTATION}"
    elif asks:
        reply += f" {phrasing.WHAT_TO_DO}"
    save_place(context, place.but(decisions=ids_of(about), answer="", proposals=(), request=""))
    context.emit(Reply(text=reply))
    return Said(heard=heard, reply=reply, applied=[], listen=asks)


def _subject(context: Context, request: Say, place: Place) -> tuple[list[Decision], bool]:
    """What "it" means, and whether that has been dealt with since it was asked about."""
    if request.decision:
        about = question_of(context, request.decision)
        return about, not about
    if place.by_hand and place.at and request.began and place.at > request.began:
        return [], True
    if about := still_open(context, place.decisions):
        return about, False
    if place.decisions and (place.spoken or _answered_since(context, place, request.began)):
        return [], True
    # Nothing has been put to the person, so they cannot mean a whole group, or choose among calls.
    first = _first_decision(context)
    return [] if _is_one_call_of_several(context, first) else first, False


def _answered_since(context: Context, place: Place, began: datetime | None) -> bool:
    """A click moves the place on only once it has been carried out."""
    if not (began and (shown := context.store.get(Decision, place.decisions[0]))):
        return False
    entries = context.store.find(Entry, item=shown.item.key, account=shown.account)
    return any(entry.at > began or entry.state == "intended" for entry in entries)


def _is_bare(intent: Intent) -> bool:
    """Whether it is about a question, and does not say which."""
    about_none = intent.name in ("stop", "later", "undo") or intent.past
    return not (about_none or intent.position or intent.everything)


def _is_one_call_of_several(context: Context, first: list[Decision]) -> bool:
    if not (first and first[0].item.takes(CALL)):
        return False
    waiting = context.store.find(
        Decision, state=first[0].state, newest_first=True, limit=_LOOKED_AT
    )
    return sum(each.item.takes(CALL) for each in waiting) > 1


def _first_decision(context: Context) -> list[Decision]:
    if questions := pending_questions(context):
        return questions[0][:1]
    return context.store.find(Decision, state="held", newest_first=True, limit=1)


def _conclude(
    context: Context,
    heard: str,
    intent: str | None,
    response: Response,
    *,
    spoken: bool,
    earlier: Place | None = None,
) -> Said:
    """`earlier` is given for a turn that may have left the batch."""
    place = Place(
        **{name: getattr(response, name) for name in CARRIED},
        decisions=ids_of(response.about),
        spoken=spoken,
        answer=response.entries[0].cause if response.entries else "",
    )
    if earlier and not (response.about or response.entries):
        place = place.but(
            aside=True,
            decisions=earlier.decisions,
            spoken=False,
            workflow=place.workflow or earlier.workflow,
        )
    save_place(context, place)
    if response.reply:
        record(context, heard, response)
    context.emit(Changed())
    if response.reply:
        context.emit(Reply(text=response.reply))
    asked = place.chore or place.request or place.proposals or place.draft
    asked_freely = place.assisted and place.reply.endswith("?")
    return Said(
        heard=heard,
        reply=response.reply,
        applied=[entry.decision for entry in response.entries],
        listen=response.asks and bool(response.about or asked or asked_freely),
        dictation=response.dictating,
        intent=intent,
    )
