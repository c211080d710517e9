"""Cuts an utterance into the parts of the grammar."""

import re

from handoff_voice.assistant.answers import slots
from handoff_voice.assistant.answers.mishearings import mended
from handoff_voice.assistant.answers.settling import Part, settle
from handoff_voice.assistant.notation import Grammar, Matcher, Utterance, word_set
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.intents import Intent

PHRASES: tuple[str, ...] = (
    "archive it", "please archive that", "don't archive it", "archive them", "archive all of them",
    "always archive these", "archive", "file a ticket", "make a ticket", "create a task",
    "turn it into a ticket", "ticket", "draft a reply", "write back", "don't reply", "reply",
    "leave it", "keep it in my inbox", "do nothing", "leave", "move it to a folder", "flag it",
    "mark it as important", "snooze it until tomorrow", "remind me", "next", "skip this one",
    "later", "not now", "read it to me", "why", "say that again", "undo", "undo that",
    "put it back", "all of them", "the second one", "go ahead", "do it", "sounds good",
    "that's enough", "yes please", "no thanks", "hand it off", "yes", "no", "stop",
)  # fmt: skip
"""What a recogniser should favour. The refusals keep "don't" from being heard as "then"."""

COMMONEST: tuple[str, ...] = (
    "yes", "no", "stop", "leave it", "draft a reply", "file a ticket", "don't archive it",
    "archive it",
)  # fmt: skip

_GRAMMAR = Grammar(
    "handoff_voice.assistant.answers",
    {
        "folder": slots.folder,
        "named_folder": slots.named_folder,
        "dictation": slots.dictation,
        "clause": slots.clause,
        "response": slots.response,
        "aside": slots.aside,
        "colon": slots.colon,
        "end": slots.end,
        "number": slots.number,
        "count": slots.count,
        "ordinal": slots.ordinal,
        "nth": slots.ordinal,
        "clock": slots.clock,
    },
)
# Where two cover the same words, the earlier one is meant.
_PARTS = (
    "refusal", "correction", "command", "decide", "bare_yes", "no", "ever", "okay", "polite",
    "filler", "but", "remark",
)  # fmt: skip
_DICTATED = ("clause", "response")
LONGEST = 4000
_MOST_PARTS = 24
_SECOND_THOUGHT = re.compile(
    r"\b(no wait|wait no|no no|no actually|actually no|no sorry|(scratch|strike|cancel) that"
    r"|never ?mind|on second thoughts?|(actually|wait) (?=dont|just|archive|leave|flag|snooze))"
)
_HANGING = word_set("and so just then well hmm oh but")
_GRUNT = re.compile(r"(?i)\buh[ -]?uh\b")


def understand(text: str) -> Intent | None:
    """The meaning of a typed or recognised answer, or None where it would take a guess."""
    return _read(text)[0]


def is_complete(text: str) -> bool:
    """Whether this is a whole answer, after which the turn may end without a long wait."""
    intent, open_ended = _read(text)
    return intent is not None and not open_ended


def check_length(text: str) -> None:
    """For a caller that can say why, where `understand` would only give None."""
    if len(text) > LONGEST:
        raise BadInput(
            f"An answer has at most {LONGEST:,} characters, so nothing was changed. Shorten it."
        )


def _read(text: str, second_thoughts: int = 0) -> tuple[Intent | None, bool]:
    if len(text) > LONGEST or second_thoughts > _MOST_PARTS:
        return None, False
    # Mending comes second, so that dictated words and folder names stay as they were said.
    for wording in dict.fromkeys((text, mended(text))):
        utterance = Utterance(wording)
        if parts := _split(Matcher(_GRAMMAR, utterance), len(utterance.words), 0, 0, set()):
            break
    else:
        return None, False
    # "And do that" is how "undo that" is misheard, and "uh-uh" is a no that looks like hesitation.
    if utterance.keys[:2] == ["and", "do"] or _GRUNT.search(text):
        return None, False
    last = parts[-1]
    if "dictation" in last.tags:
        dictated = Utterance(last.tags["dictation"])
        spoken = " ".join(dictated.keys)
        if retraction := _SECOND_THOUGHT.search(spoken):
            at = dictated.words[spoken.count(" ", 0, retraction.start())].start
            intent, open_ended = _read(dictated.text[at:], second_thoughts + 1)
            return (None if intent and intent.name == "no" else intent), open_ended
    open_ended = (
        "open" in last.tags
        or utterance.keys[-1] in _HANGING
        or utterance.ending.endswith(("..", "…", ",", "—"))
    )
    return settle(parts, utterance), open_ended


def _split(matcher: Matcher, size: int, at: int, depth: int, dead: set[int]) -> list[Part] | None:
    """Cover the words from `at` with parts, preferring long ones."""
    if at == size:
        return []
    if at in dead or depth == _MOST_PARTS:
        return None
    options = [(end, kind, tags) for kind in _PARTS for end, tags in matcher.match(kind, at)]
    for end, kind, tags in sorted(options, key=lambda option: -option[0]):
        if (rest := _split(matcher, size, end, depth + 1, dead)) is not None:
            marks = {"dictation" if key in _DICTATED else key: value for key, value in tags}
            return [Part(kind, marks), *rest]
    dead.add(at)
    return None
