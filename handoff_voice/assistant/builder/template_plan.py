"""Reads a sentence that sets up a template: each clause is the template's, or any workflow's."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import scheduler
from handoff_voice.assistant.builder.clauses import Clause, split
from handoff_voice.assistant.builder.notes import Notes
from handoff_voice.assistant.builder.plan import MOST_CHARACTERS, timing_in, try_sentence
from handoff_voice.assistant.notation import Utterance
from handoff_voice.connectors.registry import FREE_FORM, TEMPLATES, template_named
from handoff_voice.domain.workflows import Timing

_LONGEST_SETTING = 60
"""In words. Cutting a clause takes time quadratic in its length."""
_QUOTED = r'"[^"]*"|“[^”]*”'
_PATH = rf"(?P<path>{_QUOTED}|(?:~|[A-Za-z]:)?[/\\]\S+)"
_BREAK = re.compile(
    rf"(?i){_QUOTED}|(?P<cut>(?:[,;.!?]+(?=\s|$)|\n|\s(?:and|then)(?=\s))(?:\s+(?:and|then)\b)*)"
)
# "In acme/api" beside a schedule would be taken for a mistyped time zone.
_REPOSITORY = re.compile(
    r"(?i)(?<!\S)(?!(?:africa|america|asia|australia|europe|pacific|atlantic|indian|etc|us)/)"
    r"([a-z][\w.-]*)/"
)
_MASK = "xslashx"
_SETTING_UP = re.compile(r"(?i)^(?:please )?(?:set ?up|start|create|run|do) (?:(?:an?|the|my) )?")
_ADDRESSES = re.compile(rf"{_QUOTED}|\S*[/\\#]\S*")
_MAIL = re.compile(
    r"(?i)\b(?:e-?mails?|mail|inbox|newsletters?|notifications|receipts|invitations|archive[ds]?)\b"
)
_THE_REPORT = (
    r"(?:it|them|that|(?:(?:the|a|my|one|each|any) )?(?:reports?|digest|summary|results?|changes))"
)
_SEND = r"(?:post|send|write|save|put|report|append|add|log)"
_PLACE = (
    rf"(?:slack )?(?:channel )?(?P<channel>#[\w.-]+)(?: (?:on|in) slack)?"
    rf"|(?P<me>me (?:on|in) slack)|(?:(?:the|a) file )?{_PATH}"
)
_REPORTED = re.compile(rf"(?i){_SEND}(?: {_THE_REPORT})? (?:(?:to|in|into) )?(?:{_PLACE})")
_ENDS_REPORTED = re.compile(rf"(?i)(?P<rest>(?:{_SEND}|tell)\b.+?) to (?:{_PLACE})")
_POSTED_IN = re.compile(rf"(?i)(?P<rest>post .*\bof .*#.+?) in (?:{_PLACE})")
_REFUSAL = re.compile(r"(?i)\b(?:don['’]?t|not|never)\b")
_HOW_OFTEN = re.compile(r"(?i)\b(?:hourly|daily|weekly|monthly)\b")
_NOTIFIED = re.compile(r"(?i)(?:notify me|(?:send|show|give)(?: me)? a notification)")
_WHEN = r"(?i)(?:(?:run(?: it)?|also) )*(?:when(?:ever)?|on|for|every time|each time)"
_HOOKED = re.compile(
    rf"{_WHEN} (?:(?:a|an|the|its|my|each|every) )?web ?hook"
    r"(?: (?:fires|arrives|comes(?: in)?|is called|call|delivery))?"
)
_WATCHED = re.compile(
    rf"{_WHEN} (?:(?:a|each|every|new) )*files? "
    rf"(?:(?:is|are) )?(?:(?:lands?|appears?|arrives?|changes?|dropped|added) )?(?:in|to) {_PATH}"
)


@dataclass
class TemplatePlan:
    template: str
    timing: Timing | None = None
    options: dict[str, Any] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    """Of the workflow, such as `webhook` and `report_to`."""
    marks: dict[str, str] = field(default_factory=dict)
    unhonoured: list[str] = field(default_factory=list)
    understood: int = 0
    """How many words the template itself took."""
    question: str | None = None

    @property
    def activate(self) -> bool:
        return "activate" in self.marks and "inactive" not in self.marks


def read_template_sentence(sentence: str, servers: Collection[str]) -> TemplatePlan | None:
    """None if it is about mail, or about nothing known. `servers` are the connected ones."""
    if len(sentence) > MOST_CHARACTERS:
        return None
    cued = [n for n, each in TEMPLATES.items() if each.cue and re.search(each.cue, sentence, re.I)]
    named = [name for name in servers if re.search(rf"(?i)\b{re.escape(name)}\b", sentence)]
    if not (cued or named):
        return None
    try:
        timing, rest = timing_in(_REPOSITORY.sub(rf"\1{_MASK}", sentence))
        rest, trouble = rest.replace(_MASK, "/"), None
    except scheduler.ScheduleError as error:
        timing, rest, trouble = None, sentence, f"{error} Say it again with when it should run."
    plans = [_read(name, rest) for name in cued]
    best = max(plans, key=lambda plan: plan.understood, default=None)
    if named and (best is None or best.unhonoured or not best.understood):
        best = _free_form(rest, named) or best
    if best is None:
        return None
    if not timing and (adjective := _HOW_OFTEN.search(_ADDRESSES.sub("", rest))):
        timing = timing_in(adjective[0])[0]  # As in "a daily digest".
    if not (trouble or best.understood) and _ADDRESSES.search(" ".join(best.unhonoured)):
        trouble = f'Can you say it more like this? "{template_named(best.template).example}"'
    best.timing, best.question = timing, trouble
    return None if _is_for_mail(sentence, best) else best


def _is_for_mail(sentence: str, plan: TemplatePlan) -> bool:
    """As "archive newsletters and post a summary to Slack" is."""
    free = plan.template == FREE_FORM
    unread = [plan.options["instruction"]] if free else plan.unhonoured
    names_mail = any(_MAIL.search(_ADDRESSES.sub("", words)) for words in unread)
    if names_mail and (mail := try_sentence(sentence)) and mail.usable:
        return True
    return not (free or plan.understood or plan.question)


def _read(name: str, sentence: str) -> TemplatePlan:
    plan, template = TemplatePlan(name), template_named(name)
    doubted, refusing = set[str](), False
    for said in _clauses(sentence):
        # In "don't label and nudge", the refusal may reach the second word or not.
        unclear, refusing = refusing and " " not in said, bool(_REFUSAL.search(said))
        if _take_general(plan, said, reports=template.reports):
            continue
        ending = _ENDS_REPORTED.fullmatch(said) or _POSTED_IN.fullmatch(said)
        ending = ending if template.reports else None
        own = _SETTING_UP.sub("", ending["rest"] if ending else said)
        heard = {} if own.lower() == template.name.lower() else template.hear(own)
        if heard is None and (ending or own != said):
            heard = template.hear(own.partition(" ")[2] if ending else said)
        if heard is None:
            plan.unhonoured.append(said)
            continue
        plan.understood += len(said.split())
        if ending:
            plan.fields["report_to"] = _destination(ending)
        for option, value in heard.items():
            known = plan.options.get(option)
            if isinstance(known, list | tuple) and isinstance(value, list | tuple):
                value = list(dict.fromkeys([*known, *value]))
            if unclear or known not in (None, value):
                doubted.add(option)
            plan.options[option] = value
    for option in template.consents:
        if plan.options.get(option) is True and (plan.unhonoured or option in doubted):
            del plan.options[option]
    return plan


def _free_form(sentence: str, servers: Collection[str]) -> TemplatePlan | None:
    """What is not about when it runs or where it reports is the model's instruction."""
    plan, instruction = TemplatePlan(FREE_FORM), sentence
    for said in _clauses(sentence):
        # "Post it to #news" may be the very thing that a tool is chosen for.
        if _take_general(plan, said, reports="slack" not in servers or "#" not in said):
            instruction = re.sub(rf"(?:,? (?:and|then) )?{re.escape(said)}[,;.]?", "", instruction)
    instruction = " ".join(instruction.split()).strip(" ,;")
    tool = rf"\b(?:{'|'.join(map(re.escape, servers))})(?:\.[\w-]+)?\b"
    one = rf"(?:the |my )?{tool}(?: (?:tools?|server))?"
    chosen = re.findall(rf"(?i)\b(?:use|using|with|via) {one}(?:(?:,? and |, ){one})*", instruction)
    tools = [_spelled(each) for each in re.findall(tool, " ".join(chosen), re.IGNORECASE)]
    plan.options = {"instruction": instruction, "tools": list(dict.fromkeys(tools))}
    return plan if tools else None


def _spelled(tool: str) -> str:
    server, dot, name = tool.partition(".")
    return server.lower() + dot + name


def _take_general(plan: TemplatePlan, said: str, *, reports: bool) -> bool:
    if reports and (found := _REPORTED.fullmatch(said)):
        plan.fields["report_to"] = _destination(found)
    elif reports and _NOTIFIED.fullmatch(said):
        plan.fields["report_to"] = "notification"
    elif _HOOKED.fullmatch(said):
        plan.fields["webhook"] = True
    elif plan.template == FREE_FORM and (found := _WATCHED.fullmatch(said)):
        plan.fields["watch"] = found["path"].strip('"“”')
    elif len(Utterance(said).words) > _LONGEST_SETTING:
        return False
    else:
        notes = Notes(said)
        for clause in _cut(said):
            notes.take(clause)
        if notes.unhonoured or notes.drafts or notes.protected or _is_triage(said, notes):
            return False
        plan.marks |= notes.marks
        plan.fields |= notes.limits
        plan.fields |= {"on_new_mail": True} if "on_new_mail" in notes.marks else {}
        plan.fields |= {"name": notes.marks["title"]} if "title" in notes.marks else {}
    return True


@lru_cache(maxsize=256)
def _cut(said: str) -> tuple[Clause, ...]:
    """Each template that the sentence may mean asks about the same words."""
    return tuple(split(said, unread_schedule=False))


def _is_triage(said: str, notes: Notes) -> bool:
    return bool(_MAIL.search(said)) and "on_new_mail" not in notes.marks


def _destination(found: re.Match[str]) -> str:
    if found["path"]:
        return "file:" + found["path"].strip('"“”')
    return f"slack:{found['channel'] or 'me'}"


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    cuts = [found.span() for found in _BREAK.finditer(sentence) if found["cut"]]
    for end, following in [*cuts, (len(sentence), 0)]:
        if said := " ".join(sentence[start:end].split()).strip(","):
            yield said
        start = following
