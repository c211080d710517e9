"""What people take on, ask for and decide, in a transcript or in the prose of notes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from handoff_voice.connectors.meetings import wording
from handoff_voice.connectors.meetings.action_items import (
    PEOPLE,
    ActionItem,
    Basis,
    due_in,
    is_among,
    is_name,
    marked,
    prefix_of,
    terms_of,
    tidied,
)

_LONGEST_SENTENCE = 400
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b[MD][rs]\.)(?<!\.\.) |; "
    r"|,? (?:and|but) (?=(?:then )?I(?:'ll| will) )"
)
_HESITATION = re.compile(r"(?i),? \b(?:u+[mh]+|erm?)\b,?|, (?:you know|like),|\.\.\.(?= [a-z])")
_SOFT = (
    r"(?:(?:also|just|then|definitely|probably|maybe|really|actually|quickly|still|please|go ahead"
    r" and|make sure (?:to|i)|try (?:to|and)) ){0,3}(?P<what>\w.*)"
)
_I_WILL = re.compile(
    rf"(?i)\b(?P<how>i'll|i will|i(?:'m| am) (?:going to|gonna)|i can|let me) {_SOFT}"
)
_WE_SHOULD = re.compile(
    r"(?i)(?:\b(?:(?P<who>we|i|someone|somebody)(?:'ll| will| also| still| really| probably)*"
    r" (?:should|needs? to|ha(?:ve|s) to|ought to|must|might(?: want to)?|could)|we'll|we will"
    r"|it would be (?:good|great|nice) to|can (?:someone|somebody|anyone)|let's)|^needs? to)"
    rf" {_SOFT}"
)
_THEY_WILL = re.compile(
    rf"(?:^|[,;:] |\b(?:[Ss]o|[Aa]nd|[Tt]hen|that|[Mm]aybe|think) )(?!Maybe|So\b|And\b|Then)"
    rf"(?P<who>{PEOPLE})(?:'ll| will| is going to| agreed to| offered to"
    rf"| needs to| might| to) {_SOFT}"
)
_ASKED = re.compile(
    rf"(?:\b(?P<who>{PEOPLE}),? )?\b(?i:(?:can|could|would|will) you|please) {_SOFT}"
)
_TAIL = re.compile(rf"(?:, (?:please|okay|ok|right|thanks|then|(?P<who>{PEOPLE})))*[?.! ]*$")
_TAKES_IT = re.compile(
    r"(?i)\b(?:i'll|i will|i can|let me) (?:do|take|handle|own|take care of|get on|pick)"
    r" (?:it|that|this)(?: one| on| up)?(?=\W*$| by | today| tomorrow| this | next )"
    r"|\b(?:will do|on it|leave (?:it|that) with me)\W*$"
)
_YES = re.compile(r"(?i)(?:yes|yeah|yep|sure|ok|okay|of course|absolutely|no problem|can do)\b")
_NO = re.compile(r"(?i)no\b(?! problem| worries)|.*\b(?:can't|cannot|won't|already|no need)\b")
_CONDITIONAL = re.compile(r"(?i)\b(?:if|unless|whether|suppose|imagine|said|says)\b")


class Turn(NamedTuple):
    speaker: str
    """Empty for the prose of notes."""
    words: str


@dataclass
class Heard:
    actions: list[ActionItem] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)


def listen(turns: Sequence[Turn], people: Collection[str]) -> Heard:
    heard = Heard()
    offer: tuple[int, str] | None = None  # The turn and speaker of work that waits for a taker.
    previous = ""
    for number, turn in enumerate(turns):
        for sentence in _sentences(turn):
            if offer and number - offer[0] > 2:
                offer = None
            action = _action_in(sentence, turn.speaker, people)
            answer = _answer(heard.actions[-1], offer[1], turn, sentence, action) if offer else None
            if answer is not None:
                heard.actions[-1:] = answer
                # A bare "Sure." is often followed by when.
                offer = offer if answer and not answer[0].due else None
            elif action:
                if len(action.terms) < 2:  # "I'll send it" needs what came before it.
                    action = replace(action, quote=f"{previous} {action.quote}".strip())
                heard.actions.append(action)
                offer = None if action.clear or not turn.speaker else (number, turn.speaker)
            elif wording.DECIDED.search(sentence) and not _is_open(sentence):
                heard.decisions.append(tidied(sentence))
            previous = sentence
    return heard


def _sentences(turn: Turn) -> list[str]:
    sentences = _SENTENCE_END.split(_HESITATION.sub("", turn.words))
    # Automatic captions may have no full stops at all.
    return [
        part[:_LONGEST_SENTENCE]
        for each in sentences
        for part in (re.split(r"(?i) (?=i'll |i will )", each) if _runs_on(each) else [each])
        if part
    ]


def _runs_on(sentence: str) -> bool:
    return len(sentence) > _LONGEST_SENTENCE


def _is_open(sentence: str) -> bool:
    return bool("?" in sentence or wording.HEDGE.search(sentence) or _CONDITIONAL.search(sentence))


def _answer(
    offered: ActionItem, asker: str, turn: Turn, sentence: str, own: ActionItem | None
) -> list[ActionItem] | None:
    """What becomes of work that waits for a taker, or None if the sentence is no answer to it."""
    asked = offered.basis in ("unconfirmed", "committed") and turn.speaker != asker
    addressed = asked and (not offered.owner or is_among(offered.owner, [turn.speaker]))
    if addressed and not own and not offered.clear and _NO.match(sentence):
        return []
    restated = own and own.owner == turn.speaker and set(own.terms) <= set(offered.terms)
    takes = (restated or _TAKES_IT.search(sentence)) and (addressed or not offered.clear)
    if not (takes or (addressed and not own and _YES.match(sentence))):
        return None
    taken = replace(
        offered,
        basis="hedged" if wording.HEDGE.search(sentence) else "committed",
        owner=turn.speaker,
        due=due_in(sentence) or offered.due,
        quote=f"{offered.quote} {sentence}",
    )
    return [taken]


def _action_in(sentence: str, speaker: str, people: Collection[str]) -> ActionItem | None:
    if prefix := prefix_of(sentence, people):
        owner = next(filter(None, prefix.groups()), "")
        owner = speaker or owner if owner == "me" else owner
        return replace(marked(sentence[prefix.end() :], people, owner), quote=sentence)
    for pattern in (_I_WILL, _ASKED, _THEY_WILL, _WE_SHOULD):
        for found in _matches(pattern, sentence):
            tail = _TAIL.search(found["what"])
            called = tail["who"] if tail and is_among(tail["who"] or "", people) else ""
            keep = not tail or (tail["who"] and not called)
            what = (
                found["what"].rstrip("?.! ") if keep or not tail else found["what"][: tail.start()]
            )
            due = due_in(what) or due_in(sentence)
            reading = _reading(found, speaker, called, people, dated=bool(due))
            if reading and _is_work(what, loosely=bool(due) and reading[1] == "committed"):
                owner, basis = reading
                doubted = _CONDITIONAL.search(sentence[: found.start()])
                if pattern is not _ASKED and (doubted or wording.HEDGE.search(sentence)):
                    basis = "hedged"
                return ActionItem(tidied(what), basis, owner, due, sentence)
    return None


def _matches(pattern: re.Pattern[str], sentence: str) -> list[re.Match[str]]:
    """Also those that overlap, as in "I'll be brief, I'll send the deck"."""
    matches, start = [], 0
    while found := pattern.search(sentence, start):
        matches.append(found)
        start = found.start("what")
    return matches


def _is_work(what: str, *, loosely: bool) -> bool:
    """With a deadline, any verb will do: every trade has its own."""
    if wording.SMALL_TALK.search(what) or not terms_of(what):
        return False
    if wording.RUNNING_IT.match(what):
        return bool(wording.WORK_AFTER_ALL.match(what))
    if wording.STARTS_WITH_WORK.match(what):
        return " " in what and not _TAKES_IT.search(f"I'll {what}")
    ready = re.match(r"have .{1,80} (?:ready|done|finished|out|to you)\b", what)
    return loosely and bool(ready or not wording.NO_WORK.search(what))


def _reading(
    found: re.Match[str], speaker: str, called: str, people: Collection[str], *, dated: bool
) -> tuple[str, Basis] | None:
    """Whose it is and how sure, or None where this form is no action item."""
    who = found.groupdict().get("who") or ""
    if found.re is _ASKED:
        name = next((each for each in who.split(", ") if is_among(each, people)), called)
        return (name, "unconfirmed") if speaker else None
    if found.string.endswith("?") and found.re is not _WE_SHOULD:
        return None
    if found.re is _I_WILL:
        # "Let me check" and "I can send it" are mostly said of the moment, or as an offer.
        how = found["how"].lower()
        if how == "let me" and not dated and not re.search("follow up|get back", found["what"]):
            return None
        return speaker or "I", "hedged" if how == "i can" and not dated else "committed"
    if found.re is _WE_SHOULD:
        if found[0].lower().startswith("let's") and not dated:
            return None
        return (speaker or "I", "hedged") if who.lower() == "i" else ("", "unowned")
    if not is_name(who) or who in ("I", "We") or wording.NOBODY.search(who):
        return None
    if is_among(who, people) or who.startswith("@"):
        return who.replace("@", ""), "committed"
    # "Prices will change" has the same form, so a stranger's work needs an object.
    if not re.match(rf"{wording.WORK} (?:the|an?|our|his|her|their|up|with|out)\b", found["what"]):
        return None
    return who, "committed" if dated and not people else "unconfirmed"
