"""A YAML file that a person wrote, whose mistakes are pointed out by their line."""

import unicodedata
from copy import copy
from typing import Self

from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.plain_yaml import Unreadable, Where, read_yaml

LONGEST = 200_000_000
"""Characters. A workspace's export holds all that its workflows have learned."""


class Document:
    """Every scalar stays text, so that `no`, `8:30` and `007` are what the person wrote."""

    def __init__(self, text: str, name: str, *, longest: int = LONGEST) -> None:
        self._name = name
        self._within: Where = ()
        if len(text) > longest:
            raise BadInput(f"{name} is over {longest:,} characters. Start from an export.")
        try:
            self.data, self._lines = read_yaml(tidied(text), ignore_tags=True)
        except Unreadable as error:
            raise mistake(name, error.line, str(error)) from error

    def part(self, *where: str | int) -> Self:
        """What stands there, as a document that still knows its lines."""
        part = copy(self)
        part._within += where
        for step in where:
            part.data = part.data[step]
        return part

    def error(self, where: Where, text: str) -> BadInput:
        where = self._within + where
        while where and where not in self._lines:
            where = where[:-1]
        return mistake(self._name, self._lines[where] if where else 1, text)


def mistake(file: str, line: int, words: str) -> BadInput:
    return BadInput(f"{file}, line {line}: {words}")


def tidied(text: str) -> str:
    """As pasted from a web page, or typed on a Mac. Mail is matched in the composed form."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
