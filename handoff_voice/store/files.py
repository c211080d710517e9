"""Reading and writing small text files."""

import codecs
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import TypeVar

from handoff_voice.domain.base import new_id
from handoff_voice.domain.errors import BadInput

T = TypeVar("T")

LARGEST_TEXT = 400_000_000
"""Bytes, above every format's own limit: a film named by mistake is not read into memory."""
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()


def when_free(act: Callable[..., T], *arguments: object) -> T:
    """Windows refuses to replace, rename or delete a file that anyone has open, such as a virus
    scanner, and to open one that is being replaced. Either is usually over in a moment."""
    for pause in _PAUSES:
        try:
            return act(*arguments)
        except PermissionError:
            sleep(pause)
    return act(*arguments)


def read_bytes(path: Path) -> bytes:
    try:
        return when_free(path.read_bytes)
    except OSError as error:
        # Windows calls a folder a matter of permission.
        cause = "Is a directory" if os.path.isdir(path) else error.strerror  # noqa: PTH112
        raise BadInput(f"Cannot read {path}: {cause}. Check the path.") from error


def read_text(path: Path) -> str:
    with suppress(OSError):
        if path.stat().st_size > LARGEST_TEXT:
            raise BadInput(f"{path} is over {LARGEST_TEXT // 10**6} MB. Check the path.")
    return decoded(read_bytes(path))


def decoded(data: bytes) -> str:
    """Text as any editor saves it: UTF-8 or UTF-16, with or without a mark, or Windows-1252."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_private(path: Path, text: str) -> None:
    """Only the owner can read the result, and a crash leaves the old file or the new one."""
    _write_whole(path, text, 0o600)


def write_shared(path: Path, text: str) -> None:
    """As `write_private`, but with the permissions that the file has, or that a new one gets."""
    if path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
        _write_whole(path, text, mode)
        path.chmod(mode)
    else:
        _write_whole(path, text, 0o666)


def put_in_place(finished: Path, path: Path) -> None:
    """Even after a power cut, `path` is what it was or all of the new file."""
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    when_free(finished.replace, path)
    # Windows cannot open a folder, and some file systems cannot flush one.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _write_whole(path: Path, text: str, mode: int) -> None:
    name = path.with_name(f".{path.name}.{new_id()}")
    handle = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        when_free(name.replace, path)
    finally:
        name.unlink(missing_ok=True)
