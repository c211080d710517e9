"""One record as it was written, however badly."""

from pathlib import Path, PurePosixPath
from typing import Any, Self

from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.plain_yaml import Where
from handoff_voice.packets.files import LONGEST
from handoff_voice.packets.records.fields import HEADINGS
from handoff_voice.packets.records.findings import Fault
from handoff_voice.packets.records.front_matter import Malformed, fields_and_lines, split
from handoff_voice.packets.records.markdown import Section, sections_of
from handoff_voice.store.files import read_text


class Record:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self.name = PurePosixPath(file).stem
        self.is_history = False
        """A later record replaces it, or its task is closed."""
        self.malformed: Fault | None = None
        self.fields: dict[Any, Any] = {}
        self._lines: dict[Where, int] = {}
        head = self.body = ""
        try:
            head, self.body = split(text)
            self.fields, self._lines = fields_and_lines(head)
        except Malformed as error:
            self.malformed = error.fault
        self.sections = sections_of(self.body, first_line=head.count("\n") + 1)

    @classmethod
    def read(cls, path: Path, file: str) -> Self:
        try:
            return cls(file, small_text(path))
        except Malformed as error:
            record = cls(file, "")
            record.malformed = error.fault
            return record

    @property
    def required_sections(self) -> list[Section]:
        return [each for each in self.sections if each.heading in HEADINGS]

    def string(self, *place: str) -> str | None:
        return found if isinstance(found := self._at(place), str) else None

    def strings(self, *place: str) -> list[str]:
        found = self._at(place)
        return [each for each in found if isinstance(each, str)] if isinstance(found, list) else []

    def line_of(self, *place: str | int) -> int | None:
        """Of the field, or else of the nearest that it would stand in."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines[place] if place else None

    def _at(self, place: tuple[str, ...]) -> object:
        found: object = self.fields
        for name in place:
            found = found.get(name) if isinstance(found, dict) else None
        return found


def small_text(path: Path) -> str:
    try:
        if path.stat().st_size > LONGEST:
            raise Malformed(f"It is over {LONGEST:,} bytes.", "Move logs to files, and cite them.")
        return read_text(path)
    except (OSError, BadInput):
        raise Malformed("It cannot be read.", "Check its permissions.") from None
