"""The store on a laptop."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from handoff_voice.domain.base import Record
from handoff_voice.domain.entries import Entry
from handoff_voice.store import tenancy
from handoff_voice.store.kinds import table_name
from handoff_voice.store.migrations import (
    MIGRATIONS,
    begin_lineage,
    lineage,
    migrate,
    schema_version,
)
from handoff_voice.store.protocol import R
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.trouble import damaged, needing_room, trouble_with
from handoff_voice.store.words import filter_word, index_text, words_in

PATIENCE = 30.0
"""Seconds to wait for another writer."""
_LONGEST_JOURNAL = 4 << 20


class SqliteStore:
    def __init__(self, path: Path | None, *, spare: bool = False) -> None:
        """With no path it lives in memory. A spare one is a copy that nobody else knows of."""
        self._path = path or Path(":memory:")
        self._lock = threading.RLock()
        self._upserts: dict[type[Record], tuple[str, list[str]]] = {}
        shared = path is not None and not spare
        with self._using(), ExitStack() as opened:
            if shared:
                opened.enter_context(closing(tenancy.join(self._path)))
                self._refuse_if_emptied()
            self._db = sqlite3.connect(
                self._path, PATIENCE, isolation_level=None, check_same_thread=False
            )
            opened.enter_context(closing(self._db))
            self._db.create_function("index_text", 1, index_text)
            # The ledger's intent must be on disk before the service is called.
            self._db.execute("PRAGMA synchronous = FULL")
            self._db.execute(f"PRAGMA journal_size_limit = {_LONGEST_JOURNAL}")
            # What is deleted or trimmed must not stay readable in the file's free space.
            self._db.execute("PRAGMA secure_delete = ON")
            if not shared:
                with self.together():
                    migrate(self._db)
            elif not self._is_current():
                self._upgrade()
            self._opened = opened.pop_all()

    def _refuse_if_emptied(self) -> None:
        """SQLite would take it for a new one, delete its journal, and all would be done again."""
        is_empty = not (self._path.exists() and self._path.stat().st_size)
        if is_empty and Shelf(self._path.parent).backups():
            raise damaged(self._path, "empty or missing")

    def _is_current(self) -> bool:
        """A crash can come between a migration and the change of journal, and so can a restore."""
        journal = self._db.execute("PRAGMA journal_mode").fetchone()[0]
        is_migrated = schema_version(self._db) == len(MIGRATIONS)
        return is_migrated and journal == "wal" and bool(lineage(self._db))

    def _upgrade(self) -> None:
        from filelock import FileLock

        # Changing the journal mode does not wait for other connections, as a transaction does.
        with needing_room(self._path.parent), FileLock(f"{self._path}.lock"):
            version = schema_version(self._db)
            if version <= len(MIGRATIONS) and not lineage(self._db):
                self.begin_lineage()
            if 0 < version < len(MIGRATIONS):
                from handoff_voice.store.backups import back_up
                from handoff_voice.store.home import Home

                back_up(Home(self._path.parent), "upgrade", datetime.now(UTC), self._path)
            with self.together():
                migrate(self._db)
            self._db.execute("PRAGMA journal_mode = WAL")

    def begin_lineage(self) -> None:
        """From now on, it does not claim to know what followed any earlier backup."""
        with self._using():
            begin_lineage(self._db)

    def get(self, kind: type[R], id: str) -> R | None:
        return self.get_many(kind, [id]).get(id)

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]:
        query = f"SELECT body FROM {table_name(kind)} WHERE id IN (SELECT value FROM json_each(?))"
        return {record.id: record for record in self._read(kind, query, [json.dumps(list(ids))])}

    def find(
        self,
        kind: type[R],
        *,
        limit: int | None = None,
        newest_first: bool = False,
        after: str = "",
        **fields: str,
    ) -> list[R]:
        table = table_name(kind)
        where, values = _where(fields)
        if after:
            where += f" AND seq {'<' if newest_first else '>'} (SELECT seq FROM {table} WHERE id=?)"
            values.append(after)
        order = "DESC" if newest_first else "ASC"
        query = f"SELECT body FROM {table} WHERE {where} ORDER BY seq {order} LIMIT ?"
        return self._read(kind, query, [*values, -1 if limit is None else limit])

    def search(
        self, text: str, *, limit: int | None = None, after: str = "", **fields: str
    ) -> list[Entry]:
        terms = [f'"{word}"*' for word in words_in(text)]
        terms += [f'"{filter_word(name, value)}"' for name, value in fields.items()]
        if not terms:
            return self.find(Entry, newest_first=True, limit=limit, after=after)
        older = "AND rowid < coalesce((SELECT seq FROM entry WHERE id = ?), 0)" if after else ""
        query = (
            "SELECT body FROM entry WHERE seq IN (SELECT rowid FROM entry_words WHERE"
            f" entry_words MATCH ? {older} ORDER BY rowid DESC LIMIT ?) ORDER BY seq DESC"
        )
        values = [" ".join(terms), after] if after else [" ".join(terms)]
        return self._read(Entry, query, [*values, -1 if limit is None else limit])

    def count(self, kind: type[Record], **fields: str) -> int:
        where, values = _where(fields)
        with self._using():
            query = f"SELECT count(*) FROM {table_name(kind)} WHERE {where}"
            return int(self._db.execute(query, values).fetchone()[0])

    def put(self, *records: Record) -> None:
        with self.together():
            self._write_all(records)

    def swap(self, old: R | None, new: R, *also: Record) -> bool:
        with self.together():
            if self.get(type(new), new.id) != old:
                return False
            self._write_all([new, *also])
            return True

    def delete(self, kind: type[Record], id: str) -> bool:
        with self.together():
            if kind is Entry:
                words = "DELETE FROM entry_words WHERE rowid = (SELECT seq FROM entry WHERE id = ?)"
                self._db.execute(words, [id])
            return bool(
                self._db.execute(f"DELETE FROM {table_name(kind)} WHERE id = ?", [id]).rowcount
            )

    def scratch(self) -> "SqliteStore":
        copy = SqliteStore(None)
        with self._using():
            self._db.backup(copy._db)
        return copy

    def close(self) -> None:
        with self._using():
            self._opened.close()

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is written within it, or none. Other writers wait, so keep it short."""
        with self._using():
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield

    def _read(self, kind: type[R], query: str, values: list[str | int]) -> list[R]:
        # Closed at once, or the error would keep the read open for as long as it is held.
        with self._using(), closing(self._db.execute(query, values)) as rows:
            try:
                return [kind.model_validate_json(body) for (body,) in rows]
            except ValidationError as error:
                raise damaged(self._path) from error

    def _write_all(self, records: Sequence[Record]) -> None:
        for record in records:
            self._write(record)
        if any(isinstance(record, Entry) for record in records):
            # New ones only, and all at once: a trigger would write a piece of index for each.
            last = self._db.execute("SELECT rowid FROM entry_words ORDER BY rowid DESC LIMIT 1")
            self._db.execute(
                "INSERT INTO entry_words (rowid, words)"
                " SELECT seq, index_text(body) FROM entry WHERE seq > ?",
                last.fetchone() or [0],
            )

    def _write(self, record: Record) -> None:
        kind = type(record)
        statement, fields = self._upserts.get(kind) or self._upsert(kind)
        values = [getattr(record, field) for field in fields]
        self._db.execute(statement, [*values, record.model_dump_json()])

    def _upsert(self, kind: type[Record]) -> tuple[str, list[str]]:
        """The statement that writes such a record, and the fields that have columns."""
        table = table_name(kind)
        columns = [row[1] for row in self._db.execute(f"PRAGMA table_info({table})")]
        fields = [name for name in columns if name not in ("seq", "body")]
        names = [*fields, "body"]
        changes = ", ".join(f"{name} = excluded.{name}" for name in names if name != "id")
        self._upserts[kind] = (
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
            f" ON CONFLICT (id) DO UPDATE SET {changes}",
            fields,
        )
        return self._upserts[kind]

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise trouble_with(self._path, error) from error


def _where(fields: dict[str, str]) -> tuple[str, list[str | int]]:
    return " AND ".join(f"{name} = ?" for name in fields) or "1", list(fields.values())
