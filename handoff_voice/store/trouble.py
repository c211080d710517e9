"""What can be wrong with the state folder itself, each with its own fix.

No message here quotes a record, so each can be logged and shown without the database.
"""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff_voice.domain import errors
from handoff_voice.domain.errors import HandoffError, Unavailable

LEAST_ROOM = 10_000_000
"""A small write can succeed on a disk that is still too full for a run."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEXT_TO_NOTHING = 1 << 20


class StoreTrouble(HandoffError):
    """Nothing can be stored, not even a notice of this."""


class StoreLocked(StoreTrouble, Unavailable):
    """Another program holds the database."""


class StoreFull(StoreTrouble, Unavailable):
    """The disk has no room."""


class StoreDamaged(StoreTrouble):
    """Trying again will not help."""


class StoreTooNew(StoreTrouble):
    """A newer Handoff wrote it."""


def error_named(kind: str, message: str) -> HandoffError:
    """The error that another process raised: one of these, or one of the domain's."""
    kinds: list[type[StoreTrouble]] = [StoreTrouble, *StoreTrouble.__subclasses__()]
    known = {each.__name__: each for each in kinds}
    return known[kind](message) if kind in known else errors.error_named(kind, message)


def full(folder: Path) -> StoreFull:
    return StoreFull(
        f"The disk that holds {folder} is full. Nothing is lost. Free some space, and try again."
    )


def damaged(database: Path, how: str = "damaged") -> StoreDamaged:
    from handoff_voice.store.shelf import Shelf

    if Shelf(database.parent).backups():
        fix = "Bring back the last backup with: handoff restore"
    else:
        fix = "There is no backup here. Name one with `handoff restore FILE`, or move it away."
    return StoreDamaged(f"The database {database} is {how}. {fix}")


def trouble_with(database: Path, error: sqlite3.Error) -> StoreTrouble:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
        return StoreLocked(
            f"Another program has locked the database {database}. Nothing is lost. Close that"
            " program, such as a database browser or a backup tool, and try again."
        )
    # Python's own error for text that is not UTF-8 has no code, and quotes the text.
    garbled = not code and isinstance(error, sqlite3.OperationalError)
    if garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return damaged(database)
    # With no room for a journal or its index, SQLite says only that it could not write or open.
    vague = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    if code == sqlite3.SQLITE_FULL or (vague and _has_no_room(database.parent)):
        return full(database.parent)
    return StoreTrouble(
        f"Cannot use the database {database}: {error}. Check that the file is Handoff's own, that"
        " you may write to it and its folder, and that the disk is sound."
    )


@contextmanager
def needing_room(folder: Path) -> Iterator[None]:
    """Around writing a file there."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            named = error.filename if isinstance(error.filename, str) else ""
            raise full(Path(named).parent if named else folder) from error
        raise


def _has_no_room(folder: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(folder).free < _NEXT_TO_NOTHING
    return False
