"""Turns that carry the person's own words: a packet's next action, or an answer for an agent.

An agent acts on what it is told, so speech that nobody asked for is read back before it is sent.
"""

from handoff_voice.assistant import phrasing
from handoff_voice.domain.actions import ANSWER, HANDOFF, REPLY, Action
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.intents import Intent
from handoff_voice.domain.items import Item
from handoff_voice.operations.agent_words import (
    chosen,
    consent,
    is_command,
    literal,
    may_be_an_aside,
)
from handoff_voice.operations.choices import lacking_words
from handoff_voice.operations.place import Place, question_on_show, still_open
from handoff_voice.operations.responses import Response, Turn, move_on, respond
from handoff_voice.runs.context import Context

_CONTROLS = ("stop", "undo", "later", "next", "repeat", "read", "why")


def hear_own_words(
    context: Context,
    text: str,
    intent: Intent | None,
    place: Place,
    about: list[Decision],
    *,
    named: str | None,
    amends: bool,
) -> Response | None:
    """None if the turn is something else. `named` is the decision whose card is on show."""
    if place.draft or place.chore or place.request or place.proposals:
        return None
    if place.wanted and (not named or named in place.decisions):
        # Words for a question that has gone must not fall on another.
        about = still_open(context, place.decisions)
        if response := _hear_awaited(context, text, intent, place, place.wanted, about):
            return response
    if not (len(about) == 1 and about[0].item.takes(ANSWER)):
        return None
    if words := literal(text):
        return _give(context, ANSWER, words, about)
    choice = chosen(about[0].item, text, intent)
    was_put = named or (place.spoken and place.reply not in ("", phrasing.LATER))
    if place.aside and (not named or place.assisted):
        return None
    if intent and intent.name in ("yes", "no") and (place.aside or (amends and place.answer)):
        # It may be for what was said before this question.
        return None
    if was_put and choice:
        return _give(context, ANSWER, choice, about)
    if choice and not intent:
        return _read_back(ANSWER, choice, about)
    if (
        text
        and not is_command(text, intent)
        and (intent or (was_put and not _is_for_handoff(context, text)))
    ):
        return _read_back(ANSWER, text, about)
    return None


def as_answer(item: Item, text: str, intent: Intent | None, *, named: bool) -> Intent | None:
    """For a typed answer to an agent's question. `named`: the person said which question."""
    words = literal(text) or chosen(item, text, intent)
    if not (words or is_command(text, intent)):
        words, intent = text.strip() if named else "", None
    return Intent(name="decide", action=ANSWER, words=words) if words else intent


def _hear_awaited(
    context: Context,
    text: str,
    intent: Intent | None,
    place: Place,
    wanted: Action,
    about: list[Decision],
) -> Response | None:
    """After a request for words, or after they were read back."""
    name = intent.name if intent else None
    if place.heard and (agrees := consent(text, intent)) is not None:
        return _give(context, wanted, place.heard if agrees else "", about)
    is_for_agent = wanted == ANSWER and len(about) == 1
    if is_for_agent and (words := literal(text) or chosen(about[0].item, text, intent)):
        return _give(context, ANSWER, words, about)
    if name in ("undo", "no"):
        return move_on(phrasing.NOT_CHANGED, about or question_on_show(context))
    if (
        intent
        and intent.words
        and intent.action in (wanted, ANSWER if wanted == HANDOFF else REPLY)
    ):
        return _give(context, wanted, intent.words, about)
    if name in (*_CONTROLS, "decide") and (wanted == HANDOFF or is_command(text, intent)):
        return None
    if place.heard and _is_for_handoff(context, text):
        return None
    is_doubtful = about and (
        place.heard
        or may_be_an_aside(text, wanted, about[0].item)
        or _is_for_handoff(context, text)
    )
    if is_doubtful and not lacking_words(wanted, text):
        return _read_back(wanted, text, about)
    return _give(context, wanted, text, about)


def _is_for_handoff(context: Context, text: str) -> bool:
    # An answer about a message is the common case, and must not wait for these imports.
    from handoff_voice.operations.addressee import is_for_handoff

    return is_for_handoff(context, text)


def _read_back(action: Action, words: str, about: list[Decision]) -> Response:
    return Response(phrasing.read_back(words), about, wanted=action, heard=words)


def _give(context: Context, action: Action, words: str, about: list[Decision]) -> Response:
    intent = Intent(name="decide", action=action, words=words)
    return respond(Turn(context, intent, about, Place(), gone=not about))
