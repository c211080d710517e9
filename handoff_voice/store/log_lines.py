"""A log record as text, with no secret and no word of a message.

Nothing is scrubbed out: only what is known to be safe is put in. Any error can quote its input, as
pydantic's do and a server's may, so an error is given by its type and its place. A library can put
anything in a record, so its records are given by their place alone.
"""

import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress

from handoff_voice.store.log_outline import outline_of, type_name
from handoff_voice.store.trouble import StoreTrouble

_WITHHELD = "(withheld)"
_OWN_CODE = ("handoff_voice/", "speech/", "scheduler/", "orb_ui/")
_NAME = re.compile(r"[\w.:/-]{1,64}", re.ASCII)
"""An id, an operation, a model or a type."""


class LineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        outline = outline_of(record)
        words = f"{outline.level} at {outline.source}"
        if outline.source.startswith(_OWN_CODE) and isinstance(record.msg, str):
            given = () if isinstance(record.args, Mapping) else record.args or ()
            with suppress(TypeError, ValueError):
                words = record.msg % tuple(map(_safe, given))
        lines = [f"{self.formatTime(record)} {record.process} {outline.logger}: {words}"]
        for failure in outline.exceptions:
            lines += [f"  {failure.type}", *(f"    {frame}" for frame in failure.frames)]
        if record.exc_info and isinstance(record.exc_info[1], StoreTrouble | OSError):
            lines.append(f"  {_safe(record.exc_info[1])}")
        return "\n".join(lines)


def _safe(value: object) -> object:
    if isinstance(value, StoreTrouble):
        return str(value)
    if isinstance(value, OSError) and isinstance(value.errno, int) and value.errno > 0:
        return f"{type_name(value)}: {os.strerror(value.errno)}"
    if isinstance(value, BaseException):
        cause = value.__cause__
        is_told = cause is not None and cause.__cause__ is None
        return type_name(value) + (f", from {_safe(cause)}" if is_told else "")
    is_name = isinstance(value, str) and _NAME.fullmatch(value)
    return value if is_name or value is None or isinstance(value, int | float) else _WITHHELD
