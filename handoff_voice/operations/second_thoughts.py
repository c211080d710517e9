"""Whether words take back the last answer, as "no wait, ticket it" does."""

import re

from handoff_voice.domain.actions import ANSWER
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.intents import Intent
from handoff_voice.operations.place import Place, still_open
from handoff_voice.runs.answering import undo_entries
from handoff_voice.runs.context import Context

_FILLER = r"(?:(?:oh|um+|uh+|er+|ah|hm+)\W+)*"
_SECOND_THOUGHT = re.compile(
    rf"\W*{_FILLER}(no\W+wait|wait\W+no|i meant|scratch that|oops|on second thought)", re.IGNORECASE
)
_HESITATION = re.compile(
    rf"\W*{_FILLER}(no|wait|actually|sorry|hang on|hold on|i mean|don'?t|do not)\b", re.IGNORECASE
)
_LONGEST_HESITATION = 5
"""In words. Longer speech that is not understood takes nothing back."""


def taken_back(
    context: Context, text: str, intent: Intent | None, place: Place, *, amends: bool
) -> list[Decision]:
    """Undoes the last answer if this corrects it, and returns what that reopened."""
    if not may_correct(text, place, amends=amends):
        return []
    entries = context.store.find(Entry, cause=place.answer, newest_first=True)
    # Any words can answer an agent, so any can correct that answer.
    was_free = any(entry.action == ANSWER for entry in entries)
    is_free = was_free and (amends or bool(_SECOND_THOUGHT.match(text)))
    if not _corrects(text, intent, is_free=is_free):
        return []
    undone = undo_entries(context, entries, ask_again=True)
    if kept := [entry for entry in undone if entry.stands and entry.action.needs_words]:
        raise HandoffError(kept[0].detail)
    return still_open(context, tuple(entry.decision for entry in reversed(undone)))


def may_correct(text: str, place: Place, *, amends: bool) -> bool:
    hesitates = _HESITATION.match(text) and (amends or not place.decisions)
    return bool(place.answer and (_SECOND_THOUGHT.match(text) or hesitates))


def _corrects(text: str, intent: Intent | None, *, is_free: bool) -> bool:
    if intent is None:
        return is_free or not (len(text.split()) > _LONGEST_HESITATION or _is_request(text))
    if is_free and intent.name in ("yes", "select"):
        return True
    return intent.name in ("decide", "no") and not (intent.position or intent.everything)


def _is_request(text: str) -> bool:
    """As "don't run until Monday" is, which only starts like a second thought."""
    from handoff_voice.assistant.requests import read_requests

    return any(not request.corrects for request in read_requests(text))
