"""A record's YAML, in which times and hashes stay text."""

import re
from typing import Any

import yaml

from handoff_voice.domain.plain_yaml import Unreadable, Where, front_matter, read_yaml
from handoff_voice.packets.records.findings import Fault

_TRUTH = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Malformed(Exception):
    def __init__(self, message: str, fix: str, line: int | None = None) -> None:
        super().__init__(message)
        self.fault = Fault(message, fix, line)


def split(text: str) -> tuple[str, str]:
    """The front matter, from the file's first line, and the body."""
    try:
        return front_matter(text, "the fields that `handoff packet new record` writes")
    except Unreadable as error:
        raise _malformed(error, text if "never ends" in error.problem else "") from None


def fields_of(text: str) -> dict[str, Any]:
    return fields_and_lines(text)[0]


def fields_and_lines(text: str) -> tuple[dict[str, Any], dict[Where, int]]:
    try:
        fields, lines = read_yaml(text.replace("\N{NO-BREAK SPACE}", " "), _typed)
    except Unreadable as error:
        raise _malformed(error, "\n".join(text.split("\n")[: error.line])) from None
    if not isinstance(fields, dict):
        raise Malformed("There are no fields.", "Write one `name: value` on each line.", 1)
    return fields, lines


def as_yaml(fields: dict[str, Any]) -> str:
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)


def _typed(word: str) -> object:
    return int(word) if _NUMBER.fullmatch(word) else _TRUTH.get(word, word)


def _malformed(error: Unreadable, before: str) -> Malformed:
    names = re.findall(r"^ *([a-z_]+):", before, re.MULTILINE)
    near = f", in or after the field {names[-1]}" if names else ""
    return Malformed(f"It cannot be read{near}: {error.problem}.", error.fix, error.line)
