"""A look into the database that changes nothing, even if it is damaged, older or newer."""

import re
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from handoff_voice.store.kinds import KINDS, table_name
from handoff_voice.store.migrations import MIGRATIONS, lineage, schema_version
from handoff_voice.store.protocol import R

_TABLES = sorted(re.findall(r"CREATE TABLE (\w+)", str(MIGRATIONS)))
_LONGEST_LEAP = 1 << 24


class Survey:
    """Each method but `salvage` may raise `sqlite3.Error`."""

    def __init__(self, path: Path | None) -> None:
        """With no path, of one that holds nothing."""
        uri = f"{path.absolute().as_uri()}?mode=ro" if path else "file::memory:"
        self._db = sqlite3.connect(uri, uri=True)
        self.missed = False
        """Whether `salvage` has had to leave something out."""

    def schema(self) -> int:
        return schema_version(self._db)

    def lineage(self) -> int:
        return lineage(self._db)

    def counts(self) -> dict[str, int]:
        return {
            table: self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in self._tables()
        }

    def newest(self, table: str, kind: type[R], limit: int = -1) -> list[R]:
        if table not in self._tables():
            return []
        rows = self._db.execute(f"SELECT body FROM {table} ORDER BY seq DESC LIMIT ?", [limit])
        return [kind.model_validate_json(body) for (body,) in rows]

    def is_sound(self) -> bool:
        """Reads all of it. SQLite's own check does not look inside a record."""
        if self._db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        tables = self._tables()
        if tables and self.schema() == len(MIGRATIONS):
            for table in tables:
                deque(self.salvage(KINDS[table]), maxlen=0)
            return not self.missed
        # Another version's records need not fit this one's models.
        garbled = "SELECT 1 FROM {} WHERE NOT json_valid(body)"
        return bool(self.schema() and tables) and not any(
            self._db.execute(garbled.format(table)).fetchone() for table in tables
        )

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, in one file."""
        # Asked first, because a copy waits for a lock without end.
        self._db.execute("BEGIN")
        try:
            self._tables()
            path.touch(mode=0o600)
            with closing(sqlite3.connect(path)) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                self._db.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
        finally:
            self._db.rollback()

    def salvage(self, kind: type[R]) -> Iterator[R]:
        """Every record that can be read, in order. It leaps over pages that cannot."""
        table, last, leap = table_name(kind), 0, 1
        query = f"SELECT seq, CAST(body AS BLOB) FROM {table} WHERE seq > ? ORDER BY seq"
        while leap <= _LONGEST_LEAP:
            try:
                # Otherwise SQLite refuses all of a file that has lost its end.
                self._db.execute("PRAGMA writable_schema = ON")
                if table not in self._tables():
                    return
                for seq, body in self._db.execute(query, [last]):
                    if seq > last:
                        last, leap = seq, 1
                    try:
                        yield kind.model_validate_json(body)
                    except ValueError:
                        self.missed = True
                return
            except (sqlite3.Error, UnicodeError):
                self.missed = True
                last, leap = last + leap, leap * 2

    def close(self) -> None:
        self._db.close()

    def _tables(self) -> list[str]:
        present = {name for (name,) in self._db.execute("SELECT name FROM sqlite_master")}
        return [table for table in _TABLES if table in present]
