"""Deciding what is waiting, with a click or on behalf of a spoken answer."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from handoff_voice.assistant import phrasing
from handoff_voice.domain.actions import ANSWER, CALL, Action
from handoff_voice.domain.agents import host_with_id
from handoff_voice.domain.base import Nothing, Value, new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import Changed
from handoff_voice.operations.choices import answer_named, fitted, lacking_words
from handoff_voice.operations.place import Place, ids_of, question_on_show, save_place, still_open
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions
from handoff_voice.runs.replies import as_sentence, written_reply


class Decide(Value):
    decisions: tuple[str, ...] = Field(min_length=1)
    action: str
    always: bool = False
    words: str = Field(default="", max_length=4000)
    """A packet's next action, or an answer for an agent."""


class WriteReplies(Value):
    decisions: tuple[str, ...]


class Allow(WriteReplies):
    cause: str


class Decided(Value):
    applied: list[str]
    reply: str


class Select(Value):
    decision: str | None = None
    """None for the question on show."""


class Settled(NamedTuple):
    entries: list[Entry]
    """Those that were carried out."""
    reply: str


def select(context: Context, request: Select) -> Nothing:
    """Makes it the question that a spoken answer is about."""
    question = question_of(context, request.decision) if request.decision else None
    save_place(context, Place(decisions=ids_of(question or question_on_show(context))))
    context.emit(Changed())
    return Nothing()


def decide(context: Context, request: Decide) -> Decided:
    decisions = still_open(context, request.decisions)
    following = question_after(context, decisions)
    action = answer_named(request.action)
    settled = settle(context, decisions, action, always=request.always, words=request.words)
    save_place(context, Place(decisions=ids_of(following), answer=cause_of(settled), by_hand=True))
    context.emit(Changed())
    return Decided(applied=[entry.decision for entry in settled.entries], reply=settled.reply)


def settle(
    context: Context,
    decisions: Sequence[Decision],
    action: Action,
    *,
    always: bool = False,
    words: str = "",
    cause: str | None = None,
) -> Settled:
    """Applies one answer. Raises if it could be carried out for none of the decisions."""
    # Here, so that listing what is pending does not load the judge.
    from handoff_voice.operations.running import close_runs_unless_daemon_will
    from handoff_voice.runs.answering import apply_answer, close_twins

    until = None
    if action.kind == "snooze":
        from handoff_voice.assistant.snoozing import snooze_until

        if (until := snooze_until(words, context.now().astimezone())) is None:
            raise BadInput(f'I cannot tell when "{words}" is. Try "snooze it until Monday".')
    cause, ended = cause or new_id(), []
    decisions = list({_message(each): each for each in decisions}.values())
    action, decisions = fitted(action, decisions)
    if action.kind == "answer":
        action, words = ANSWER, action.folder or words
    if question := lacking_words(action, words):
        raise BadInput(question)
    always = always and not (action.needs_words or any(d.item.takes(ANSWER) for d in decisions))
    if action == CALL:
        args = {"decisions": [each.id for each in decisions], "cause": cause}
        ended = [Entry.model_validate(each) for each in perform(context, "allow", args)]
    else:
        for text, alike in _by_text(context, decisions, action, words).items():
            ended += apply_answer(
                context, alike, action, cause=cause, always=always, text=text, until=until
            )
    done = [entry for entry in ended if entry.stands]
    answered = {entry.decision for entry in done}
    close_twins(context, [each for each in decisions if each.id in answered])
    close_runs_unless_daemon_will(context)
    failures = [entry.detail for entry in ended if entry.state == "failed"]
    if failures and not done:
        raise HandoffError(failures[0])
    if not done:
        return Settled([], phrasing.ALREADY_DEALT_WITH)
    hint = decisions[0].item.hint
    unapproved = always and action.reaches_others and not (hint and hint.approved)
    hosted = any(host_with_id(entry.workflow) for entry in done)
    unapproved = unapproved or (always and hosted)
    always = always and not unapproved
    reply = phrasing.confirmation(action, len(done), always=always, until=until, mail=not hint)
    if action == CALL and hosted:
        reply = "I've told the program to go ahead."
    if any(entry.state == "queued" for entry in done):
        reply = phrasing.passed_on(always=always)
    reply = f"{reply} {phrasing.STILL_ASKING}" if unapproved else reply
    return Settled(done, f"{reply} {failures[0]}" if failures else reply)


def _message(decision: Decision) -> tuple[str, str]:
    return decision.account, decision.item.key


def allow(context: Context, request: Allow) -> list[Entry]:
    """An operation of its own, since a tool call loads what the daemon keeps out of its process."""
    from handoff_voice.runs.answering import apply_answer

    calls = [each for each in still_open(context, request.decisions) if each.item.takes(CALL)]
    return apply_answer(context, calls, CALL, cause=request.cause)


def write_replies(context: Context, request: WriteReplies) -> dict[str, str]:
    return {
        each.id: written_reply(context, each) for each in still_open(context, request.decisions)
    }


def _by_text(
    context: Context, decisions: Sequence[Decision], action: Action, words: str
) -> dict[str, list[Decision]]:
    if action.needs_words:
        return {words.strip(): list(decisions)}
    if action.kind != "reply":
        return {"": list(decisions)}
    if words or context.settings.model == "none":
        return {as_sentence(words): list(decisions)}
    written = perform(context, "write_replies", {"decisions": [each.id for each in decisions]})
    groups: dict[str, list[Decision]] = {}
    for decision in decisions:
        groups.setdefault(written.get(decision.id, ""), []).append(decision)
    return groups


def cause_of(settled: Settled) -> str:
    return settled.entries[0].cause if settled.entries else ""


def question_of(context: Context, decision: str) -> list[Decision]:
    """All that is asked together with that decision. Empty once it is answered."""
    together = (each for each in pending_questions(context) if decision in ids_of(each))
    return next(together, None) or still_open(context, (decision,))


def question_after(context: Context, decisions: Sequence[Decision]) -> list[Decision]:
    """The next one round the batch, leaving these messages out."""
    ids, passed = set(ids_of(list(decisions))), set(map(_message, decisions))
    questions = pending_questions(context)
    at = next((n for n, each in enumerate(questions) if ids & set(ids_of(each))), 0)
    in_turn = questions[at:] + questions[:at]
    others = ([d for d in each if _message(d) not in passed] for each in in_turn)
    return next(filter(None, others), [])
