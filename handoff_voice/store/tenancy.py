"""Who has the database open, so that it is never replaced or erased under a process that does.

The lock is SQLite's own, on an empty file beside the database. That is the one shared lock that
works on every system, and it still works when the database cannot be opened.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from handoff_voice.store.trouble import StoreLocked, trouble_with

PATIENCE = 30.0


def tenancy_file(database: Path) -> Path:
    return database.with_name(f"{database.name}.users")


def join(database: Path) -> sqlite3.Connection:
    """Until what is returned is closed, or the process dies."""
    busy = "Handoff is being restored or erased. Try again when that has ended."
    return _locked(database, busy, "BEGIN", "SELECT 1 FROM sqlite_master")


@contextmanager
def alone_with(database: Path) -> Iterator[None]:
    busy = (
        "Handoff is still at work in another process, such as a run, a chat or an agent's"
        " `handoff mcp`. Nothing was changed. End it, and try again."
    )
    with closing(_locked(database, busy, "PRAGMA journal_mode = OFF", "BEGIN EXCLUSIVE")):
        yield


def _locked(database: Path, busy: str, *statements: str) -> sqlite3.Connection:
    try:
        lock = sqlite3.connect(
            tenancy_file(database), PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            for statement in statements:
                lock.execute(statement).fetchall()
        except BaseException:
            lock.close()
            raise
    except sqlite3.Error as error:
        trouble = trouble_with(tenancy_file(database), error)
        raise (StoreLocked(busy) if isinstance(trouble, StoreLocked) else trouble) from error
    return lock
