"""The one reader of YAML: text to lists, dicts and scalars, within the stated limits.

It builds from the parser's events, so it stops at a limit before the library has recursed or
multiplied anything.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

Where = tuple[str | int, ...]
Scalar = Callable[[str], object]
"""What an unquoted word stands for."""

DEEPEST = 30
MOST_VALUES = 500_000
MOST_REPEATED_VALUES, MOST_REPEATED_CHARACTERS = 20_000, 1_000_000
"""What aliases may add, in all."""

_LONG = 100_000
"""Characters, beyond which the parser in Python takes seconds."""
_NULL = ("", "~", "null", "Null", "NULL")
_CORE = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_CORE + name for name in ("str", "int", "bool", "null", "seq", "map"))}
_TAGS |= {_CORE + "float", _CORE + "timestamp"}
_OPENING = re.compile(r"\s*^---[^\S\n]*$", re.MULTILINE)
_CLOSING = re.compile(r"^---[^\S\n]*$", re.MULTILINE)
_TOO_DEEP = f"it is nested too deeply, at over {DEEPEST} levels", "Check brackets and indentation."
_QUOTE = "put quotes round text that holds : or # or starts with one of * & ! @ `"


class Unreadable(Exception):
    """`problem` can follow a colon, and `fix` is a sentence."""

    def __init__(self, line: int, problem: str, fix: str) -> None:
        super().__init__(f"{problem}. {fix}")
        self.line, self.problem, self.fix = line, problem, fix


def read_yaml(
    text: str, scalar: Scalar = str, *, ignore_tags: bool = False
) -> tuple[Any, dict[Where, int]]:
    """The data, and the line that each part stands on. Names are always text."""
    # The parser in C is fast, but the one in Python says better what is wrong.
    loader = yaml.CSafeLoader if len(text) > _LONG and yaml.__with_libyaml__ else yaml.SafeLoader
    reader = _Reader(yaml.parse(text, loader), scalar, ignore_tags)
    try:
        return reader.document(), reader.lines
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed far from where it was opened.
        opened = re.search("quoted|flow|key", error.context or "")
        mark = (error.context_mark if opened else None) or error.problem_mark
        line = mark.line + 1 if mark else 1
        if "nesting depth" in str(error.problem):  # The parser in C reads ahead.
            raise Unreadable(line, *_TOO_DEEP) from None
        fix = _fix("".join(text.split("\n", line)[line - 1 : line]).lstrip(" "), str(error.problem))
        raise Unreadable(line, f"this is not YAML ({error.problem})", fix) from None
    except yaml.reader.ReaderError:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise Unreadable(line, "there is a control character", "Save it as plain text.") from None
    except (ValueError, OverflowError):
        problem = "a name or a value has an escape that is no character"
        raise Unreadable(reader.line, problem, "Type the character itself.") from None


def front_matter(text: str, fields: str) -> tuple[str, str]:
    """The front matter, from the text's first line, and the body. `fields` says what belongs."""
    if not (opening := _OPENING.match(text)):
        fix = f"Start with a line of ---, then {fields}, then --- again."
        raise Unreadable(1, "the front matter is missing", fix)
    if not (closing := _CLOSING.search(text, opening.end())):
        fix = "Put a line of --- after the fields, or let its writer finish."
        raise Unreadable(text.count("\n", 0, opening.end()) + 1, "the front matter never ends", fix)
    return text[: closing.start()], text[closing.end() :]


def _fix(line: str, problem: str) -> str:
    if line.startswith("\t") or "'\\t'" in problem:
        return "Use spaces, not tabs."
    if line.startswith("```"):
        return "Remove the lines of ``` that it was copied with."
    return f"Check the indentation, and {_QUOTE}."


class _Weighed(NamedTuple):
    """A value, and how large it is with its aliases written out."""

    data: Any
    values: int
    characters: int
    levels: int


class _Reader:
    def __init__(self, events: Iterator[Any], scalar: Scalar, ignore_tags: bool) -> None:
        self._events, self._scalar, self._ignore_tags = events, scalar, ignore_tags
        self._anchors: dict[str, _Weighed] = {}
        self._repeated_values = self._repeated_characters = 0
        self.line = 1
        self.lines: dict[Where, int] = {}

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = self._next()
                if isinstance(first, yaml.ScalarEvent) and first.value in _NULL:
                    continue
                if self.lines:
                    raise self._fault("a second document starts", "Keep one.")
                found = self._value(first, ()).data
        return found

    def _next(self) -> Any:
        event = next(self._events)
        self.line = event.start_mark.line + 1
        return event

    def _fault(self, problem: str, fix: str) -> Unreadable:
        return Unreadable(self.line, problem, fix)

    def _value(self, event: Any, where: Where) -> _Weighed:
        self.lines.setdefault(where, self.line)
        if len(self.lines) > MOST_VALUES:
            raise self._fault(f"it holds over {MOST_VALUES:,} values", "Split it into several.")
        if isinstance(event, yaml.AliasEvent):
            return self._repeated(str(event.anchor), where)
        if not (self._ignore_tags or event.tag in _TAGS):
            raise self._fault("a value starts with a tag", f"Remove it, or {_QUOTE}.")
        if isinstance(event, yaml.ScalarEvent):
            found = _Weighed(self._word(event), 1, len(event.value), 0)
        else:
            self._check_depth(len(where) + 1)
            found = self._collection(isinstance(event, yaml.MappingStartEvent), where)
        if event.anchor:
            self._anchors[event.anchor] = found
        return found

    def _word(self, event: yaml.ScalarEvent) -> object:
        if event.style or event.tag == _CORE + "str":
            return _whole_letters(event.value)
        return None if event.value in _NULL else self._scalar(event.value)

    def _collection(self, is_mapping: bool, where: Where) -> _Weighed:
        found: dict[str | int, object] = {}
        values, characters, levels = 1, 0, 0
        while not isinstance(event := self._next(), yaml.CollectionEndEvent):
            step: str | int = len(found)
            if is_mapping:
                if not isinstance(event, yaml.ScalarEvent):
                    raise self._fault("a name must be one word", "Follow it with a colon.")
                if (step := _whole_letters(event.value)) in found:
                    raise self._fault(f"{' '.join(step.split())} is given twice", "Keep one.")
                self.lines[(*where, step)] = self.line
                characters += len(step)
                event = self._next()
            part = self._value(event, (*where, step))
            found[step] = part.data
            values, characters = values + part.values, characters + part.characters
            levels = max(levels, part.levels)
        data = found if is_mapping else list(found.values())
        return _Weighed(data, values, characters, levels + 1)

    def _repeated(self, name: str, where: Where) -> _Weighed:
        if (found := self._anchors.get(name)) is None:
            problem = f"*{name} is an alias of nothing, or nested in what it names"
            raise self._fault(problem, "If it is text, put quotes round it.")
        self._check_depth(len(where) + found.levels)
        self._repeated_values += found.values
        self._repeated_characters += found.characters
        if self._repeated_values > MOST_REPEATED_VALUES:
            too_much = f"{MOST_REPEATED_VALUES:,} values"
        elif self._repeated_characters > MOST_REPEATED_CHARACTERS:
            too_much = f"{MOST_REPEATED_CHARACTERS:,} characters"
        else:
            return found
        raise self._fault(f"its aliases repeat over {too_much}", "Write out what is needed.")

    def _check_depth(self, levels: int) -> None:
        if levels > DEEPEST:
            raise self._fault(*_TOO_DEEP)


def _whole_letters(text: str) -> str:
    """JSON escapes an emoji as two halves. A half alone could not be stored: a ValueError."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
