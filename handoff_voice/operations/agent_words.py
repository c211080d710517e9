"""What some words mean when the question is an agent's."""

import re

from handoff_voice.domain.actions import HANDOFF, Action
from handoff_voice.domain.asking import options_of
from handoff_voice.domain.intents import Intent
from handoff_voice.domain.items import Item

_NUMBERS = ("one", "two", "three", "four", "five", "six")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_LITERAL = re.compile(r"(?is)\s*answer\s*:\s*(\S.*?)\s*")
_NAVIGATES = re.compile(r"(?i)\b(question|message|e-?mail|mail|item|go|skip|jump|show|open)\b")
_GOES_ON = re.compile(r"(?i)\b(continue|carry on|keep going)\b")
_SEND = re.compile(r"((yes|yeah|yep|ok|okay|sure|please) )*send( it| that)?( please)?")
_DO_NOT_SEND = re.compile(r"((no|nope|please) )*(don['’]?t|do not) send( it| that)?( please)?")
_PAUSE = re.compile(
    r"((oh|um+|uh+|er+|ah|hm+|no|wait|sorry|actually|hang on|hold on|let me (see|think))\W*)+"
)
_TO_AN_ASSISTANT = re.compile(
    r"((hey|hi|ok|okay|so|and|please) )*(hand ?off|jarvis|(what|who|where|which|how|why)\b"
    r"|when (is|are|do|does|did|will)\b|(can|could|would|will|did|do|are|have) you\b"
    r"|(is|are) there\b|(do|did|have|am|can) i\b|(tell|show|remind|read|give|wake|get) me\b)"
)
_VERBS = """add adjust analy[sz]e audit bisect build bump change check clean compare convert correct
    create debug delete deploy diagnose disable document draft enable ensure extend extract figure
    find finish fix handle implement improve install investigate look make measure merge migrate
    move optimi[sz]e patch port prepare profile raise rebase reduce refactor release remove rename
    repair replace reproduce rerun resolve restore revert review rewrite roll run simplify speed
    split summari[sz]e support test trace track translate update upgrade use validate verify work
    write"""
_WORK = re.compile(
    rf"((please|just|first|to|it should) )*({'|'.join(_VERBS.split())})\b(?!.*\bm[ey]\b)"
)
_EVERYDAY = re.compile(
    r"\b(hand ?off|jarvis|yourself|voice|volume|louder|quieter|microphone|speaker|hotkey|setting"
    r"|notification|backup|history|inbox|calendar|reminder|timer|alarm|weather|music|shopping)s?\b"
)


def literal(text: str) -> str:
    """What follows "answer:", which is never a command."""
    match = _LITERAL.fullmatch(text)
    return match[1] if match else ""


def chosen(item: Item, text: str, intent: Intent | None) -> str:
    """The option that this names, or a yes or no where there are no options."""
    options, said = options_of(item), _plain(text)
    if named := [option for option in options if _plain(option) == said]:
        return text.strip() if text.strip() in options else named[0]
    picked = intent and intent.name == "select" and not _NAVIGATES.search(text) and intent.position
    for at, option in enumerate(options):
        counted = (f"option {_NUMBERS[at]}", f"option {at + 1}", f"the {_ORDINALS[at]} option")
        if said in counted or picked == at + 1:
            return option
    if intent and intent.name in ("yes", "no") and not (intent.everything or intent.position):
        plain = [option for option in options if _plain(option) == intent.name]
        return plain[0] if plain else "" if options else intent.name.capitalize()
    return ""


def is_command(text: str, intent: Intent | None) -> bool:
    """ "Keep it" and "continue" are commands for a message, but answers for an agent."""
    if intent is None or intent.position or intent.everything:
        return intent is not None
    if intent.name == "next":
        return not _GOES_ON.search(text)
    if intent.action is None or intent.action.kind in ("answer", "reply", "snooze", "handoff"):
        return True
    return intent.action.kind == "leave" and "leave" in text.casefold()


def consent(text: str, intent: Intent | None) -> bool | None:
    """The answer to "Shall I send that?", if this is one."""
    name, said = intent.name if intent else None, _plain(text)
    if name == "yes" or _SEND.fullmatch(said):
        return True
    return False if name == "no" or _DO_NOT_SEND.fullmatch(said) else None


def may_be_an_aside(text: str, wanted: Action, item: Item) -> bool:
    """Of dictated words. No list holds every request, so a next action must look like work."""
    said = _plain(text)
    if _PAUSE.fullmatch(said) or _TO_AN_ASSISTANT.match(said):
        return True
    if wanted != HANDOFF:
        return False
    # "Check the weather" begins as work does. It is work only if the message is about that.
    known = f"{item.subject} {item.text}".casefold()
    return not _WORK.match(said) or any(word not in known for word in _EVERYDAY.findall(said))


def _plain(text: str) -> str:
    """Only what a recogniser adds is dropped: "C++" is not "C"."""
    return " ".join(re.sub(r"[-,]|[.!?]+\s*$", " ", text.casefold()).split())
