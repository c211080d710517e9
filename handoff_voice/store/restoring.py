"""Putting a backup in the database's place.

The new database is built and checked beside the old one, which is kept. A crash leaves the old, the
new, or none, and with none Handoff asks for a restore.
"""

import itertools
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from handoff_voice.domain.base import Value
from handoff_voice.domain.errors import BadInput
from handoff_voice.store.backups import Unpacked, pack, shelve, unpack, workroom
from handoff_voice.store.carrying import Carrying
from handoff_voice.store.files import put_in_place, when_free
from handoff_voice.store.home import Home
from handoff_voice.store.migrations import MIGRATIONS
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.survey import Survey
from handoff_voice.store.tenancy import alone_with
from handoff_voice.store.trouble import StoreDamaged, trouble_with

DAMAGED = "handoff-damaged-"
DATABASE_ENDINGS = ("", "-wal", "-shm", "-journal")


class Restored(Value):
    file: str
    made: datetime
    replaced: str | None
    """A backup of what was there, or the folder of a damaged database. None if there was none."""
    asking: list[str]
    """The workflows that may have done more than is known, and ask about what they next find."""
    skipped: list[str]
    """Newer backups that could not be used."""


def restore(home: Home, file: Path | None, now: datetime, make_way: Callable[[], None]) -> Restored:
    """With no file, the newest that is sound. `make_way` is called once that has been checked."""
    with workroom(home) as room:
        skipped: list[str] = []
        file, backup = _chosen(home, file, room / "restored.db", skipped)
        make_way()
        with alone_with(home.database_file):
            keepsake = _packed_if_sound(home, room, now)
            with closing(SqliteStore(backup.database, spare=True)) as store:
                carrying = Carrying(store)
                whole = bool(keepsake) and _follows(home.database_file, backup.database)
                if not whole:
                    _take_later_backup(home, file, backup, room, carrying)
                whole = _take(home.database_file, carrying) and whole
                asking = [workflow.id for workflow in carrying.finish(now, whole=whole)]
            replaced = shelve(home, keepsake, "restore", now) if keepsake else _set_aside(home)
            _replace(home, backup, room)
    return Restored(
        file=str(file),
        made=backup.manifest.made,
        replaced=replaced and str(replaced),
        asking=asking,
        skipped=skipped,
    )


def _chosen(home: Home, file: Path | None, into: Path, skipped: list[str]) -> tuple[Path, Unpacked]:
    shelf = Shelf(home.path)
    if file is not None:
        is_shelved = not file.exists() and (shelf.folder / file).exists()
        file = (shelf.folder / file if is_shelved else file).absolute()
        return file, unpack(file, into)
    # Restoring twice must not bring back what the first one replaced.
    for each in sorted(shelf.backups(), key=lambda each: each.reason == "restore"):
        try:
            return each.path, unpack(each.path, into)
        except BadInput:
            skipped.append(str(each.path))
    state = "No backup can be used" if skipped else "There is no backup"
    raise BadInput(f"{state} in {shelf.folder}. Name one with: handoff restore FILE")


def _packed_if_sound(home: Home, room: Path, now: datetime) -> Path | None:
    if not _exists(home.database_file):
        return None
    try:
        return pack(home, room, "restore", now)
    except StoreDamaged:
        return None


def _follows(database: Path, earlier: Path) -> bool:
    """A database that was begun afresh is sound, but knows nothing of what came before it."""
    try:
        with closing(Survey(database)) as one, closing(Survey(earlier)) as other:
            return one.schema() <= len(MIGRATIONS) and 0 != one.lineage() == other.lineage()
    except sqlite3.Error as error:
        raise trouble_with(database, error) from error


def _take_later_backup(
    home: Home, file: Path, backup: Unpacked, room: Path, carrying: Carrying
) -> None:
    """The newest knows some of what the database no longer does."""
    shelved = [each.path for each in Shelf(home.path).backups()]
    for path in itertools.takewhile(lambda path: path != file, shelved):
        with suppress(BadInput):
            later = unpack(path, room / "later.db")
            if file in shelved or later.manifest.made > backup.manifest.made:
                _take(later.database, carrying)
            return


def _take(database: Path, carrying: Carrying) -> bool:
    """Whether all of it could be read."""
    # A blank one has nothing to give, but is taken too: no record is then known to be current.
    with closing(Survey(database if _exists(database) else None)) as later:
        carrying.take(later)
        return not later.missed


def _exists(database: Path) -> bool:
    return database.exists() and database.stat().st_size > 0


def _set_aside(home: Home) -> Path | None:
    files = [Path(f"{home.database_file}{ending}") for ending in DATABASE_ENDINGS]
    if not any(map(_exists, files)) and not home.settings_file.exists():
        return None
    folders = (Shelf(home.path).folder / f"{DAMAGED}{number}" for number in itertools.count(1))
    folder = next(each for each in folders if not each.exists())
    folder.mkdir(mode=0o700)
    with suppress(FileNotFoundError):
        shutil.copy(home.settings_file, folder)
    for file in filter(Path.exists, files):
        when_free(file.rename, folder / file.name)
    return folder


def _replace(home: Home, backup: Unpacked, room: Path) -> None:
    if backup.settings is None:
        home.settings_file.unlink(missing_ok=True)
    else:
        (room / "settings").touch(mode=0o600)
        (room / "settings").write_bytes(backup.settings)
        put_in_place(room / "settings", home.settings_file)
    # The database first: without its journal it would look whole, and lack the last actions.
    for ending in DATABASE_ENDINGS:
        with suppress(FileNotFoundError):
            when_free(Path(f"{home.database_file}{ending}").unlink)
    put_in_place(backup.database, home.database_file)
