"""A small notation for grammars over spoken words, and the matcher that reads it.

    order = archive [<it>] (now | please) {always} {kind=archive}

A rule runs on over indented lines, and `#` starts a comment line.
`[...]` is optional, `<it>` is another rule or a slot, `{...}` tags the match (with the
place, if no value is given), `,` needs a pause and `~` forbids one. `move+` is also
"moves" and "moving".

Regular expressions would need every rule pasted into every other, which is
slow to compile, and they keep only one reading of an ambiguous phrase.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

Tags = tuple[tuple[str, str], ...]
Readings = list[tuple[int, Tags]]

_WORD = re.compile(r"\w+(?:(?:['’@/&+]|(?<![ap])\.(?=[a-z0-9])|(?<=\d):(?=\d))\w+)*|[^\s\w]|\n")
_DEEPEST = 30
_PAUSES = frozenset(",.;:!?…—–()\n")
_HESITATION = re.compile(r"u+[mh]+|e+r+m?")
_SILENT = frozenset("-\"'“”‘’`*#")
_ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+-]*@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w-])[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|io|co|uk|example)\b"
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True)
class Word:
    key: str
    """In lower case and without apostrophes, which recognisers and typists drop at will."""
    start: int
    end: int
    after: str
    """The punctuation between the word before and this one."""


class Utterance:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        self.words: list[Word] = []
        pause, at, hesitating = "", 0, False
        while found := _WORD.search(self.text, at):
            found = _ADDRESS.match(self.text, found.start()) or found
            at, token = found.end(), found[0]
            if token in _PAUSES or (token == "-" and self.text[at - 2 : at + 1].strip() == "-"):
                pause += token
            elif _HESITATION.fullmatch(token.lower()):
                hesitating = True
            elif token not in _SILENT:
                key = token.casefold().replace("'", "").replace("’", "")
                # The commas in "don't, um, archive it" belong to the "um".
                pause = re.sub(r",|\.\.\.|…", "", pause) if hesitating else pause
                self.words.append(Word(key, found.start(), at, pause))
                pause, hesitating = "", False
        self.ending = pause + "…" * hesitating
        self.keys = [word.key for word in self.words]

    def said(self, start: int, end: int) -> str:
        """Words `start` to `end`, as they were written."""
        return self.text[self.words[start].start : self.words[end - 1].end] if end > start else ""

    def pause_before(self, index: int) -> bool:
        return index >= len(self.words) or bool(self.words[index].after)


Slot = Callable[[Utterance, int], Iterable[tuple[int, str]]]
"""Free text: yields each place where it could end, with its value."""

_Choice = tuple[tuple["str | _Choice", ...], ...]


def _parse(tokens: Iterator[str], closer: str) -> _Choice:
    choices: list[list[str | _Choice]] = [[]]
    for token in tokens:
        if token == closer:
            break
        if token == "|":
            choices.append([])
        elif token == "(":
            choices[-1].append(_parse(tokens, ")"))
        elif token == "[":
            choices[-1].append((*_parse(tokens, "]"), ()))
        else:
            choices[-1].append(token)
    return tuple(tuple(choice) for choice in choices)


@cache
def _verb_forms(verb: str) -> tuple[str, ...]:
    """With some that are not English, such as "moveing", which do no harm."""
    stem = verb.removesuffix("e")
    third = (f"{verb}s", f"{stem}es", f"{verb.removesuffix('y')}ies")
    return (verb, *third, f"{stem}ing", f"{verb}{verb[-1]}ing")


@dataclass(frozen=True)
class Grammar:
    package: str
    """The package that holds english.grammar."""
    slots: Mapping[str, Slot]

    @cached_property
    def rules(self) -> dict[str, _Choice]:
        text = (resources.files(self.package) / "english.grammar").read_text(encoding="utf-8")
        return {
            name: _parse(iter(re.findall(r"[][()|]|[^][()|\s]+", source)), "")
            for name, source in re.findall(r"(?m)^(\w+) =(.*(?:\n .*)*)", text)
        }


class _TooDeep(Exception):
    """Holds the rule and the place that would have to be matched next."""


class Matcher:
    """One grammar over one utterance. Each rule is tried once at each word."""

    def __init__(self, grammar: Grammar, utterance: Utterance) -> None:
        self._grammar = grammar
        self._utterance = utterance
        self._keys = [*utterance.keys, ""]
        self._known: dict[tuple[str, int], Readings] = {}
        self._depth = 0

    def match(self, name: str, at: int) -> Readings:
        """Where the rule can end, longest first. Of equals, the first in the grammar is kept."""
        # A list is a rule that ends in itself. A long one is read from its far end, in stages.
        waiting = [(name, at)]
        while waiting:
            self._depth = 0
            try:
                self._match(*waiting[-1])
                waiting.pop()
            except _TooDeep as deep:
                waiting.append(deep.args)
        return self._known[name, at]

    def _match(self, name: str, at: int) -> Readings:
        if (name, at) not in self._known:
            if slot := self._grammar.slots.get(name):
                found: Readings = [
                    (end, ((name, said),)) for end, said in slot(self._utterance, at)
                ]
            elif self._depth == _DEEPEST:
                raise _TooDeep(name, at)
            else:
                self._depth += 1
                found = self._choose(self._grammar.rules[name], at)
                self._depth -= 1
            self._known[name, at] = sorted(found, key=lambda reading: -reading[0])
        return self._known[name, at]

    def _choose(self, choices: _Choice, at: int) -> Readings:
        found: dict[int, Tags] = {}
        for parts in choices:
            # Most choices fail on their first word, and this spares them the general walk.
            first = parts[0] if parts else None
            if isinstance(first, str) and first.isalnum() and first != self._keys[at]:
                continue
            readings: Readings = [(at, ())]
            for part in parts:
                readings = [
                    (end, tags + more)
                    for start, tags in readings
                    for end, more in self._step(part, start)
                ]
                if not readings:
                    break
            for end, tags in readings:
                found.setdefault(end, tags)
        return list(found.items())

    def _step(self, part: "str | _Choice", at: int) -> Readings:
        if not isinstance(part, str):
            return self._choose(part, at)
        if part == self._keys[at]:
            return [(at + 1, ())]
        if part[0] == "<":
            return self._match(part[1:-1], at)
        if part[0] == "{":
            key, _, value = part[1:-1].partition("=")
            return [(at, ((key, value or str(at)),))]
        if part[-1] == "+" and self._keys[at] in _verb_forms(part[:-1]):
            return [(at + 1, ())]
        if part in ",~" and self._utterance.pause_before(at) == (part == ","):
            return [(at, ())]
        return []
