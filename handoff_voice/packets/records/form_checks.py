"""Checks that need only the record."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ValidationError

from handoff_voice.domain.errors import nearest_or_all
from handoff_voice.packets.records.fields import FORMS, HEADINGS, Checkout, Checkpoint, FrontMatter
from handoff_voice.packets.records.findings import Fault
from handoff_voice.packets.records.markdown import Section
from handoff_voice.packets.records.record import Record
from handoff_voice.packets.records.targets import is_filler
from handoff_voice.packets.records.words import alike, count_distinct, count_words, vocabulary

_NESTED: dict[object, type[BaseModel]] = {"checkpoint": Checkpoint, "workspace": Checkout}
_UNKNOWN = "extra_forbidden"
_FIXES = {
    "string_type": "Write it as text, in quotes.",
    "list_type": "Write it as a list, or [] if there is nothing.",
    "model_type": "Write its fields below it, indented.",
    "string_pattern_mismatch": "Fill it in.",
}


def wrong_fields(record: Record) -> Iterator[Fault]:
    if record.malformed:
        yield record.malformed
        return
    for error in _errors(record):
        place, kind = error["loc"] or ("name",), error["type"]
        field, form = ".".join(map(str, place)), FORMS.get(place[-1])
        if kind == "missing":
            fix = f"Add it, as {form}." if form else "Add it."
            yield Fault(f"The field {field} is missing.", fix, record.line_of(*place))
        elif kind != _UNKNOWN:
            said = error["msg"].removeprefix("Value error, ")
            why = f" {said}." if place == ("sections",) else ""
            fix = f"Write {form}." if form else _FIXES.get(kind, f"{said}.")
            fix = fix.replace("Input should be", "Write")
            yield Fault(f"The field {field} is not valid.{why}", fix, record.line_of(*place))


def unknown_fields(record: Record) -> Iterator[Fault]:
    for error in _errors(record):
        if error["type"] == _UNKNOWN:
            place = error["loc"]
            known = (_NESTED[place[0]] if len(place) > 1 else FrontMatter).model_fields
            message = f"The format has no field {'.'.join(map(str, place))}."
            fix = f"Remove or rename it. {nearest_or_all(str(place[-1]), known)}"
            yield Fault(message, fix, record.line_of(*place))


def wrong_headings(record: Record) -> Iterator[Fault]:
    sections, order = record.required_sections, list(HEADINGS)
    counts = Counter(each.heading for each in sections)
    for heading in HEADINGS:
        if not counts[heading]:
            fix = f'Write the line "# {heading}" exactly, and outside any code fence.'
            yield Fault(f'The heading "{heading}" is missing.', fix)
        elif counts[heading] > 1:
            yield Fault(f'The heading "{heading}" is there more than once.', "Merge the sections.")
    for first, second in pairwise(each for each in sections if counts[each.heading] == 1):
        if order.index(first.heading) > order.index(second.heading):
            fix = f'Put it before "{first.heading}".'
            yield Fault(f'The heading "{second.heading}" is out of order.', fix, second.line)


def hollow_sections(record: Record) -> Iterator[Fault]:
    for section in filter(is_hollow, record.required_sections):
        fix = f'{HEADINGS[section.heading]} Say it in six words or more, or write "none — REASON".'
        yield Fault(f'"{section.heading}" says too little.', fix, section.line)


def is_hollow(section: Section) -> bool:
    if excused := re.search(r"(?is)\A\s*none\s*[—–-]+\s*(.*)", section.text):
        return is_filler(excused[1]) or not vocabulary(excused[1]) - {"reason"}
    return count_distinct(section.text) < 6 or not vocabulary(section.prose)


def repeated_sections(record: Record) -> Iterator[Fault]:
    return repeats(list({each.heading: each for each in record.required_sections}.values()))


def repeats(sections: list[Section]) -> Iterator[Fault]:
    texts = {at: each.text for at, each in enumerate(sections) if not is_hollow(each)}
    earliest: dict[int, int] = {}
    for first, second in alike(texts):
        earliest.setdefault(second, first)
    for second, first in sorted(earliest.items()):
        message = f'"{sections[second].heading}" repeats "{sections[first].heading}".'
        yield Fault(message, "Say in each only what belongs there.", sections[second].line)


def thin_objective(record: Record) -> Iterator[Fault]:
    if (objective := record.string("objective")) is not None and count_words(objective) < 4:
        fix = "Say what should be true when the task is done."
        yield Fault("The field objective is under four words.", fix, record.line_of("objective"))


def unnamed_writer(record: Record) -> Iterator[Fault]:
    if not re.search(r"Source\sSession:|@\[[^\[\]\s][^\[\]\n]*\]", record.body):
        fix = 'Add the line "Source Session: ID" below the front matter.'
        yield Fault("The body does not name its writer.", fix)


def _errors(record: Record) -> list[Any]:
    try:
        FrontMatter.model_validate(record.fields)
    except ValidationError as error:
        return error.errors(include_input=False)
    return []
