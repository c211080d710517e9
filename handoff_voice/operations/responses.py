"""What each understood answer does, and what Handoff says back."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace

from handoff_voice.assistant import phrasing
from handoff_voice.connectors.mail.folders import existing_target
from handoff_voice.domain.actions import ANSWER, ARCHIVE, HANDOFF, LEAVE, Action
from handoff_voice.domain.base import new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.events import Call
from handoff_voice.domain.intents import Intent, IntentName, Proposal
from handoff_voice.domain.workflows import Chore
from handoff_voice.operations.activity import Undo, undo
from handoff_voice.operations.choices import fitted, lacking_words
from handoff_voice.operations.deciding import question_after, settle
from handoff_voice.operations.place import Before, Place, question_on_show
from handoff_voice.runs.context import Context
from handoff_voice.runs.destinations import project_for
from handoff_voice.runs.questions import pending_questions
from handoff_voice.runs.replies import is_blank


@dataclass(frozen=True)
class Turn:
    context: Context
    intent: Intent
    about: list[Decision]
    place: Place
    spoken: bool = False
    gone: bool = False
    """What the person means was dealt with meanwhile. Their answer is not for the next one."""


@dataclass(frozen=True)
class Response:
    reply: str
    about: list[Decision] = field(default_factory=list)
    """What the next answer will be about."""
    asks: bool = True
    entries: list[Entry] = field(default_factory=list)
    outcome: str = ""
    """The reply without the question that follows it."""
    own: bool = False
    """The reply holds nothing from the mail."""
    calls: tuple[Call, ...] = ()
    """The tools that the hosted assistant used for it."""
    choosing: bool = False
    """It asks which workflow is meant."""
    # These are kept for the next turn, as `Place` describes.
    offer: Action | None = None
    chore: Chore | None = None
    request: str = ""
    proposals: tuple[Proposal, ...] = ()
    assisted: bool = False
    before: Before | None = None
    workflow: str = ""
    rule: str = ""
    draft: str = ""
    dictating: bool = False
    wanted: Action | None = None
    heard: str = ""


CARRIED = frozenset(each.name for each in fields(Response) if each.name in Place.model_fields)
"""What a response hands on to the next turn."""


def respond(turn: Turn) -> Response:
    intent = turn.intent
    if intent.position or intent.everything:
        chosen = _chosen(turn)
        if not chosen and ((count := len(pending_questions(turn.context))) or turn.about):
            return Response(f"{phrasing.opening(count)} Which one do you mean?", turn.about)
        turn = replace(turn, about=chosen, gone=False)
    if not turn.about and intent.name not in ("stop", "undo", "why", "repeat", "later"):
        if turn.gone:
            return move_on(phrasing.ALREADY_DEALT_WITH, question_on_show(turn.context))
        return Response(phrasing.NOTHING_WAITING)
    return _RESPONSES[intent.name](turn)


def _chosen(turn: Turn) -> list[Decision]:
    questions, position = pending_questions(turn.context), turn.intent.position
    if position:
        index = position - 1 if position > 0 else position
        return questions[index] if -len(questions) <= index < len(questions) else []
    # Asked about a group, "all of them" is that group and not the whole batch.
    return turn.about if len(turn.about) > 1 else [d for each in questions for d in each]


def _decide(turn: Turn) -> Response:
    action = turn.intent.action
    assert action is not None
    meant, about = fitted(action, turn.about)
    if meant == ANSWER and len(about) > 1:
        return move_on(phrasing.ONE_BY_ONE, about[:1])
    if meant == HANDOFF:
        project_for(turn.context, about[0])
    if question := lacking_words(meant, turn.intent.words):
        return Response(question, about, wanted=meant, dictating=True)
    if action.kind == "move" and not turn.about[0].item.hint:
        known = _known_folder(turn, action)
        # A misheard name would otherwise become a folder.
        if known is None and turn.spoken and turn.place.offer != action:
            return Response(phrasing.new_folder(action.folder), turn.about, offer=action)
        action = known or action
    return _apply(turn, {action: turn.about})


def _known_folder(turn: Turn, action: Action) -> Action | None:
    context, decision = turn.context, turn.about[0]
    try:
        with context.mailbox(context.everywhere.account(decision.account)) as mailbox:
            folder = existing_target(mailbox.folders(), action)
    except HandoffError:
        if context.owns(decision.workflow):
            raise
        return None  # An answer for the cloud needs no connection to be taken.
    if folder is None:
        return None
    return {"archive": ARCHIVE, "inbox": LEAVE}.get(folder.role, action.but(folder=folder.name))


def _yes(turn: Turn) -> Response:
    if len(turn.about) == 1 and turn.about[0].item.takes(ANSWER):
        return Response(phrasing.question(turn.about), turn.about)
    agreed: dict[Action, list[Decision]] = {}
    sweeping = len({decision.question for decision in turn.about}) > 1
    for decision in turn.about:
        action = turn.place.offer or decision.suggestion
        # What reaches other people needs a yes of its own.
        if action and not (sweeping and action.reaches_others):
            agreed.setdefault(action, []).append(decision)
    if sweeping and not agreed and any(each.suggestion for each in turn.about):
        return move_on(phrasing.ONE_BY_ONE, question_on_show(turn.context))
    # A bare yes cannot stand for several suggestions that were never read out.
    if not agreed or (len(agreed) > 1 and not turn.intent.everything):
        return Response(phrasing.WHAT_TO_DO, turn.about)
    return _apply(turn, agreed)


def _no(turn: Turn) -> Response:
    """Where the only other choice is to leave it, a no is a whole answer."""
    hint, suggestion = turn.about[0].item.hint, turn.about[0].suggestion
    one_question = len({decision.question for decision in turn.about}) == 1
    if hint and hint.action == ANSWER:
        return Response(phrasing.question(turn.about), turn.about)
    if hint and one_question and set(hint.actions) - {suggestion} == {LEAVE}:
        return _apply(turn, {LEAVE: turn.about})
    return Response(phrasing.WHAT_INSTEAD, turn.about)


def _apply(turn: Turn, actions: dict[Action, list[Decision]]) -> Response:
    context, intent, cause = turn.context, turn.intent, new_id()
    following = question_after(context, [d for group in actions.values() for d in group])
    results = [
        settle(context, group, action, always=intent.always, words=intent.words, cause=cause)
        for action, group in actions.items()
    ]
    # A sweeping answer passes over what it does not fit.
    following = following or (question_on_show(context) if intent.everything else [])
    response = move_on(" ".join(result.reply for result in results), following)
    entries = [entry for result in results for entry in result.entries]
    if len(entries) == 1 and is_blank(entries[0]):
        offer = f"{response.outcome} {phrasing.OFFER_DICTATION}"
        response = replace(response, reply=offer, draft=entries[0].id)
    return replace(response, entries=entries)


def move_on(outcome: str, following: list[Decision]) -> Response:
    rest = phrasing.question(following) if following else phrasing.ALL_DONE
    return Response(f"{outcome} {rest}", following, outcome=outcome)


def _next(turn: Turn) -> Response:
    if following := question_after(turn.context, turn.about):
        return Response(phrasing.question(following), following)
    return Response(f"{phrasing.ONLY_QUESTION} {phrasing.WHAT_TO_DO}", turn.about)


def _undo(turn: Turn) -> Response:
    result = undo(turn.context, Undo())
    question = question_on_show(turn.context)
    if not (result.undone and question):
        return Response(result.reply, turn.about, asks=False)
    # An answer just given needs no naming: its question follows.
    plain = turn.place.answer and result.undone == [
        entry.id for entry in turn.context.store.find(Entry, cause=turn.place.answer)
    ]
    done = plain and result.reply != phrasing.TAKING_BACK
    return move_on(phrasing.TAKEN_BACK if done else result.reply, question)


def _why(turn: Turn) -> Response:
    if turn.about and not turn.intent.past and (ruling := turn.about[0].ruling):
        return move_on(ruling.verdict.why, turn.about)
    latest = turn.context.store.find(Entry, newest_first=True, limit=1)
    reply = phrasing.explanation(latest[0]) if latest else "I have not done anything yet."
    return Response(reply, turn.about, asks=False)


def _read(turn: Turn) -> Response:
    text = phrasing.reading(turn.about[0].item)
    if wanted := turn.place.wanted:
        asked = f"{text} {lacking_words(wanted, '')}"
        return Response(asked, turn.about, wanted=wanted, dictating=True)
    return Response(f"{text} {phrasing.WHAT_TO_DO}", turn.about, outcome=text)


def _repeat(turn: Turn) -> Response:
    place = turn.place
    question = phrasing.question(turn.about) if turn.about else phrasing.NOTHING_WAITING
    kept = {name: getattr(place, name) for name in ("offer", "wanted", "heard", "dictating")}
    return Response(place.reply or question, turn.about, **kept)


_RESPONSES: dict[IntentName, Callable[[Turn], Response]] = {
    "decide": _decide,
    "yes": _yes,
    "no": _no,
    "stop": lambda turn: Response("", turn.about, asks=False),
    "later": lambda turn: Response(phrasing.LATER, turn.about, asks=False),
    "select": lambda turn: Response(phrasing.question(turn.about), turn.about),
    "next": _next,
    "undo": _undo,
    "why": _why,
    "read": _read,
    "repeat": _repeat,
}
