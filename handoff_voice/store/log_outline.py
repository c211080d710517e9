"""The log's outline: when, where and what kind of failure, and none of its words.

It is written beside the log, from each record itself. The log also names workflows and accounts,
and one from an older Handoff can quote mail.
"""

import logging
import site
import sys
import sysconfig
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from handoff_voice.domain.base import Value
from handoff_voice.store.home import Home
from handoff_voice.store.installation import PACKAGE

_ELSEWHERE = "elsewhere"
_MOST_FRAMES, _MOST_EXCEPTIONS = 40, 8

_Name = Annotated[str, Field(pattern=r"^[\w.]+$")]
_Place = Annotated[str, Field(pattern=rf"^({_ELSEWHERE}|\w[\w./-]*:\d+ in [\w.<>]+)$")]


class Failure(Value):
    type: _Name
    frames: list[_Place]
    """The innermost is last."""


class Outline(Value):
    format: Literal[1] = 1
    at: datetime
    level: _Name
    logger: _Name
    source: _Place
    exceptions: list[Failure]
    """The one that was logged, and then its causes."""


class OutlineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return outline_of(record).model_dump_json()


def outline_of(record: logging.LogRecord) -> Outline:
    error = record.exc_info[1] if record.exc_info else None
    # Unchecked, since a failure here would be logged. Reading checks it.
    return Outline.model_construct(
        at=datetime.fromtimestamp(int(record.created), UTC),
        level=record.levelname,
        logger=_module_within(record.name),
        source=_place(record.pathname, record.lineno, record.funcName),
        exceptions=[_failure(each) for each in islice(_chain(error), _MOST_EXCEPTIONS)],
    )


def outline_file(home: Home) -> Path:
    return home.path / "log-outline.jsonl"


def turned_over(log: Path) -> Path:
    return log.with_suffix(f".old{log.suffix}")


def latest_outlines(home: Home, count: int) -> list[Outline]:
    """Oldest first. A line that a crash cut short, or of a later format, is left out."""
    lines: deque[bytes] = deque(maxlen=count)
    for path in (turned_over(outline_file(home)), outline_file(home)):
        with suppress(FileNotFoundError), path.open("rb") as file:
            lines.extend(file)
    outlines = []
    for line in lines:
        with suppress(ValidationError):
            outlines.append(Outline.model_validate_json(line))
    return outlines


def type_name(error: BaseException) -> str:
    """Of its nearest class that installed code defines, since one can be named from data."""
    for kind in type(error).__mro__:
        module = sys.modules.get(kind.__module__)
        if getattr(module, kind.__name__, None) is kind and _is_installed(kind.__module__):
            return f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")
    return _ELSEWHERE


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """It has no end if the causes form a ring."""
    waiting = deque([error])
    while waiting:
        if (error := waiting.popleft()) is not None:
            yield error
            waiting.append(error.__cause__ or error.__context__)
            if isinstance(error, BaseExceptionGroup):
                waiting.extend(error.exceptions)


def _failure(error: BaseException) -> Failure:
    steps = deque(traceback.walk_tb(error.__traceback__), maxlen=_MOST_FRAMES)
    frames = [_place(at.f_code.co_filename, line, at.f_code.co_name) for at, line in steps]
    return Failure.model_construct(type=type_name(error), frames=frames)


def _place(file: str, line: int | None, function: str) -> str:
    within = _within_package(file)
    return f"{within}:{line or 0} in {function}" if within else _ELSEWHERE


def _module_within(logger: str) -> str:
    """A library may end a logger's name with a host or an account."""
    while logger and not _is_installed(logger):
        logger = logger.rpartition(".")[0]
    return logger or _ELSEWHERE


def _is_installed(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return module in sys.builtin_module_names or bool(file and _within_package(file))


def _within_package(file: str) -> str | None:
    """None for a file that is no part of Handoff, of Python or of an installed package."""
    path = Path(file)
    root = next((root for root in _roots() if path.is_relative_to(root)), None)
    return path.relative_to(root).as_posix() if root and ".." not in path.parts else None


@cache
def _roots() -> list[Path]:
    """The deepest first, since packages are installed within Python's folder or a checkout."""
    named = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return sorted({PACKAGE.parent, *map(Path, named)}, key=lambda root: -len(root.parts))
