"""Finds the schedule inside a longer sentence.

A stretch of schedule words counts only if it says when to run: "weekly newsletters" and
"mail from Monday" describe mail instead.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from scheduler.english.dates import DAY, MONTH
from scheduler.english.stretches import Stretch, stretches, without
from scheduler.english.words import simplify
from scheduler.errors import EXAMPLE, ScheduleError
from scheduler.parsing import parse_schedule
from scheduler.schedule import Schedule

_PART = "morning|afternoon|evening|night"
_PERIOD = rf"(?:minute|hour|day|week|month|quarter|year|weekday|weekend|{_PART}|{DAY}|{MONTH})\b"
_EVERY = re.compile(
    r"\bevery\b|\btimes (?:a|an|per) |(?:th (?:\w+ )?|end )of (?:a )?(month|quarter)"
)
_CLOCK = re.compile(r"\bat \d|\d[ap]m\b|\d:\d\d")
_ONE_DAY = re.compile(
    rf"\bto(?:day at|morrow|night)|^in (?:\d+|an?) |^(?:next|this|on) (?:{DAY}|{_PART}|{MONTH}|\d)"
)
_QUALIFIER = re.compile(
    r"starting|except|excluding|but|only|for (?:next|\d)|(?:from|between|during) \d\S* (?:to|and) "
)
# Said of a schedule, yet not readable as one.
_ATTEMPT = re.compile(
    rf"\bevery (?:(?:few|several|other|-?[\d:]+\w*) )+(?:{_PERIOD}|sec|s\b)"
    r"|\bevery (?:so often|now and|2th(?: and|$))|\b(?:bi|semi ?(?:to )?)monthly(?: and|$)"
)
# Left just after a schedule, or just before it, these would change its meaning.
_TRAILING = re.compile(
    r"(?:and )?(?:(?:at|until|starting|ending|between|from|to|or|before|after|by)(?: at| on)? "
    rf"(?:-?\d|half|{DAY}\b|{MONTH}\b|dawn|dusk|sunrise|sunset|lunch|breakfast|dinner|work)"
    rf"|(?:except|excluding|but not|unless|not)\b(?: \S+){{0,4}} (?:holidays?|vacation|{_PERIOD})"
    rf"|until |starting |(?:\S+ ){{1,2}}time(?: and|$)|ist\b|(?:utc|gmt)\S|{DAY}\b)"
    r"|(?!1th)\d|at (?!least|most|1 times)|ish\b"
)
_LEADING = re.compile(r"\b(?:not|never|except|other|every|before|after|\d+th)$")
_ADVERB = re.compile(r"(?i)(the )?(\w+-?\w*ly|everyday)\W*")
# After one of these, a date or time describes the mail or what is done with it.
_DESCRIBING = re.compile(
    r"(?i)about|from|since|until|till|for|before|after|by|due|dated|sent|received|arrived?s?|comes?"
    r"|came|meetings?|calls?|than|of|a|an|my|our|their|his|her|any|all|that|says?|mentions?"
)
# A sender or a topic: "from Every Day Foods".
_NAME = re.compile(r"(?:from|about) Every [A-Z][a-z]+(?<![a-z]day)$")
_ARRIVING = re.compile(r"(?i)\b(?:arriv\w+|comes?|sent|sends|gets?|received?)(?: in| me)?$")
_SETTING_UP = re.compile(r"(?i)\b(?:set up|create|run|do|schedule|start|want) an?$")
_DEFERRING = re.compile(r"(?i)\b(?:snooze|hold|keep|leave|wait|reply|say|saying|tell)\b")
_VERB = re.compile(
    r"(?i)and|then|please|to|i|you|triage|check|go|look|sort|archive|file|move|run|read|review"
    r"|clean|clear|tidy|scan|process|send|tell|give|draft|flag|ask|summari[sz]e|turn|make|handle|do"
)


@dataclass(frozen=True)
class Found:
    schedule: Schedule
    rest: str
    """The sentence without its schedule."""


def find_schedule(sentence: str, *, now: datetime | None = None) -> Found | None:
    """None if the sentence has no schedule; ScheduleError if it has one that cannot be read."""
    words = tuple(sentence.split())
    if cron := _cron(words):
        expression = " ".join(cron.text.split()[-5:]).strip("'\"`,.:")
        return Found(parse_schedule(expression, now=now), without(words, [cron]))
    taken = _choose([each for each in stretches(words) if not each.quoted])
    _refuse_leftovers(words, taken)
    if not taken:
        return None
    schedule = parse_schedule(", ".join(each.text for each in taken), now=now)
    return Found(schedule, without(words, taken))


def _cron(words: tuple[str, ...]) -> Stretch | None:
    for start in range(len(words) - 4):
        text = " ".join(words[start : start + 5])
        if "*" in text and re.fullmatch(r"['\"`]?(?:[\d*][\d*,/-]* ){3}\S+ \S+", text):
            first = start
            while first and words[first - 1].lower().strip(":") in ("at", "on", "cron", "schedule"):
                first -= 1
            return Stretch(words, first, start + 5)
    return None


def _choose(found: list[Stretch]) -> list[Stretch]:
    """The main stretch, with any that complete it: "Every weekday, triage my inbox at eight"."""
    candidates = [each for each in found if _says_when(each)]
    if not candidates:
        return []
    main = max(candidates, key=lambda each: (bool(_EVERY.search(each.plain)), _repeats(each)))
    taken = [main]
    for other in found:
        if other is main:
            continue
        if _qualifies(other):
            taken.append(other)
        elif other not in candidates or _DEFERRING.search(other.lead_up):
            continue
        elif _completes(other, main):
            taken.append(other)
        elif re.search(r"\bevery\b", other.plain) or (other.before == "" and _repeats(other)):
            raise ScheduleError(
                f"That has two schedules, {main.text.strip(',.')!r} and "
                f"{other.text.strip(',.')!r}. Set up one chore for each."
            )
    return sorted(taken, key=lambda each: each.start)


def _repeats(stretch: Stretch) -> bool:
    text, plural = simplify(stretch.text)
    return plural or bool(_EVERY.search(text) or re.search(f"{DAY} to {DAY}", text))


def _says_when(stretch: Stretch) -> bool:
    text, after = stretch.plain, stretch.after
    stands_alone = not after or bool(_VERB.fullmatch(after))
    describes = _DESCRIBING.fullmatch(stretch.before) or _ARRIVING.search(stretch.lead_up)
    if _ADVERB.fullmatch(stretch.text):
        # Before a noun it is an adjective: "weekly newsletters", but "set up a weekly sweep".
        if _SETTING_UP.search(stretch.lead_up):
            return True
        return stands_alone and not describes and not stretch.text.lower().startswith("the ")
    if _NAME.match(f"{stretch.before} {stretch.text}".strip()) or _NAME.match(stretch.text):
        return False
    if _EVERY.search(text):
        # "Check what has arrived every hour" runs hourly; "the report that comes every Monday" not.
        relative = re.search(r"(?i)\b(?:that|which|I) \w+(?: in| me)?$", stretch.lead_up)
        return not (relative and _ARRIVING.search(stretch.lead_up))
    if describes or re.match(
        rf"from (?!{DAY} to)|after|until|to |for|starting|except|not|but", text
    ):
        return False
    if _repeats(stretch):
        return stands_alone or stretch.start == 0 or bool(_CLOCK.search(text))
    if _DEFERRING.search(stretch.lead_up):
        return False
    if _CLOCK.search(text):
        return stands_alone or text.startswith(("at ", "on "))
    return bool(_ONE_DAY.search(text)) and (not stretch.lead_up or not after)


def _completes(other: Stretch, main: Stretch) -> bool:
    """One gives the days and the other the time of day."""

    def kinds(stretch: Stretch) -> tuple[bool, bool]:
        text = stretch.plain
        interval = re.search(r"every (?:\d+ )?(?:minute|hour)", text)
        days = re.search(
            rf"\b(?:day|week|month|year|to(?:morrow|night)|{DAY}\b)|\dth|every (?:{_PART})", text
        )
        return bool(days), bool(interval or _CLOCK.search(text))

    return {kinds(other), kinds(main)} == {(True, False), (False, True)}


def _qualifies(stretch: Stretch) -> bool:
    """A start, an end or an exception that stands apart from the rest of its schedule."""
    if stretch.before and _DEFERRING.search(stretch.lead_up.rsplit(",", 1)[-1]):
        return False
    if stretch.plain.startswith("until"):
        return True
    return bool(_QUALIFIER.match(stretch.plain)) and (not stretch.after or stretch.start == 0)


def _refuse_leftovers(words: tuple[str, ...], taken: list[Stretch]) -> None:
    edges = [0, *(edge for each in taken for edge in (each.start, each.end)), len(words)]
    for index, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
        text = simplify(" ".join(words[start:end]))[0]
        previous = taken[index - 1] if index else None
        around = None
        if _ATTEMPT.search(text):
            around = words[start:end]
        elif previous and _runs_on(previous, text):
            around = words[previous.start : min(end, start + 4)]
        if index < len(taken) and taken[index].before and _LEADING.search(text):
            around = words[max(start, end - 2) : taken[index].end]
        if around:
            raise ScheduleError(f"I cannot read the schedule in {' '.join(around)!r}. {EXAMPLE}")


def _runs_on(stretch: Stretch, following: str) -> bool:
    if re.search(r"(?i)(?<!\.m)[.!?]$", stretch.text):
        return False
    # "Every week they ate" is a misheard "every weekday at eight".
    if stretch.plain == "every week" and stretch.after.lower() in ("they", "that", "date"):
        return True
    return bool(_TRAILING.match(following if stretch.after else f"and {following}"))
