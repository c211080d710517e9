"""Whether words that could be for an agent were meant for Handoff."""

import re

from handoff_voice.assistant.builder import try_sentence
from handoff_voice.assistant.builder.template_plan import read_template_sentence
from handoff_voice.assistant.requests import read_requests
from handoff_voice.connectors.registry import FREE_FORM
from handoff_voice.operations.naming import workflows_meant
from handoff_voice.operations.place import Place
from handoff_voice.operations.templates import connected_servers
from handoff_voice.runs.context import Context

_NEED_NO_NAME = ("run", "pause", "resume")
_ABOUT_A_WORKFLOW = (*_NEED_NO_NAME, "switch_off", "remove", "reschedule", "amend", "drop")
_PRONOUN = re.compile(r"(?i)\b(it|that|this|them)\b")
_FEWEST_CHORE_WORDS = 4


def is_for_handoff(context: Context, text: str) -> bool:
    return _is_request(context, text) or _is_chore(context, text)


def _is_request(context: Context, text: str) -> bool:
    """ "Run the tests" and "turn it off" only sound like requests about a workflow."""
    for request in read_requests(text):
        if request.kind not in _ABOUT_A_WORKFLOW or request.everything:
            return True
        if request.what not in ("", "the") and workflows_meant(context, request, Place()):
            return True
        if request.kind in _NEED_NO_NAME and not (request.what or _PRONOUN.search(text)):
            return True
    return False


def _is_chore(context: Context, text: str) -> bool:
    """ "The pull request" and "use fetch" only name what a chore could be about."""
    if chosen := read_template_sentence(text, connected_servers(context)):
        if chosen.template == FREE_FORM:
            return bool(chosen.timing or chosen.fields)
        is_whole = chosen.timing or (chosen.options and not chosen.unhonoured)
        return bool(is_whole) and chosen.understood >= _FEWEST_CHORE_WORDS
    plan = try_sentence(text)
    return bool(plan and plan.usable and (plan.timing or plan.on_new_mail or not plan.unhonoured))
