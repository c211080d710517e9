"""Making a backup, and checking one before it is used.

A backup is a zip file of a manifest, the database and the settings. It holds no secret. It is built
under a fixed scratch name and renamed when whole, so a crash leaves nothing that passes for one,
and the next backup clears what it did leave.
"""

import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from handoff_voice.domain.base import Value
from handoff_voice.domain.errors import BadInput
from handoff_voice.store.files import put_in_place
from handoff_voice.store.home import Home
from handoff_voice.store.installation import installed_version
from handoff_voice.store.migrations import MIGRATIONS
from handoff_voice.store.shelf import Reason, Shelf
from handoff_voice.store.survey import Survey
from handoff_voice.store.trouble import damaged, full, needing_room, trouble_with

SCRATCH = ".handoff-unfinished"
_FORMAT = 1
_MANIFEST, _DATABASE, _SETTINGS = "manifest.json", "handoff.db", "settings.toml"
_SMALL = 1 << 20
"""The most that is read of the manifest or the settings."""
_SPARE = 4 << 20
"""A backup must not take the room that the ledger needs."""


class _Stamp(Value):
    """What every format's manifest will have."""

    kind: Literal["handoff backup"]
    format: int


class Manifest(_Stamp):
    made: datetime
    reason: str
    version: str
    """Handoff's."""


class Unpacked(Value):
    manifest: Manifest
    database: Path
    settings: bytes | None


@contextmanager
def workroom(home: Home) -> Iterator[Path]:
    """An empty folder beside the backups, for one process at a time."""
    room = Shelf(home.path).folder / SCRATCH
    with needing_room(home.path), home.lock("backups"):
        room.parent.mkdir(mode=0o700, exist_ok=True)
        shutil.rmtree(room, ignore_errors=True)
        room.mkdir(mode=0o700, exist_ok=True)
        try:
            yield room
        finally:
            shutil.rmtree(room, ignore_errors=True)


def back_up(home: Home, reason: Reason, now: datetime, database: Path | None = None) -> Path:
    """Others may write meanwhile. A damaged database is refused, so it displaces no backup."""
    with workroom(home) as room:
        return shelve(home, pack(home, room, reason, now, database), reason, now)


def back_up_to(home: Home, file: Path, now: datetime) -> None:
    """To a file of the person's, which is theirs to remove."""
    part = file.with_name(f".{file.name}.unfinished")
    with workroom(home) as room:
        packed = pack(home, room, "manual", now)
        try:
            with needing_room(file.parent):
                part.unlink(missing_ok=True)
                part.touch(mode=0o600, exist_ok=False)
                shutil.copyfile(packed, part)
                put_in_place(part, file)
        finally:
            part.unlink(missing_ok=True)


def pack(
    home: Home, room: Path, reason: Reason, now: datetime, database: Path | None = None
) -> Path:
    database, copy, packed = database or home.database, room / "copy.db", room / "packed"
    # Packed, it is rarely a quarter of its size.
    if shutil.disk_usage(room).free < database.stat().st_size * 1.5 + _SPARE:
        raise full(home.path)
    try:
        with closing(Survey(database)) as original:
            original.copy_to(copy)
        with closing(Survey(copy)) as copied:
            if not copied.is_sound():
                raise damaged(database)
    except sqlite3.Error as error:
        raise trouble_with(database, error) from error
    manifest = Manifest(
        kind="handoff backup", format=_FORMAT, made=now, reason=reason, version=installed_version()
    )
    packed.touch(mode=0o600)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Each is given a fixed date: zip has none before 1980, and the clock may be wrong.
        with archive.open(_MANIFEST, "w") as member:
            member.write(manifest.model_dump_json(indent=2).encode())
        with copy.open("rb") as source, archive.open(_DATABASE, "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member)
        with suppress(FileNotFoundError):
            settings = home.settings_file.read_bytes()
            with archive.open(_SETTINGS, "w") as member:
                member.write(settings)
    copy.unlink()
    return packed


def shelve(home: Home, packed: Path, reason: Reason, now: datetime) -> Path:
    shelf = Shelf(home.path)
    path = shelf.next_path(reason, now.astimezone().date())
    put_in_place(packed, path)
    # Trying one backup after another must not push out what the first try replaced.
    if reason != "restore":
        shelf.thin(reason)
        shelf.thin("restore")
    return path


def unpack(file: Path, database: Path) -> Unpacked:
    """Writes its database to that path. Raises BadInput unless all of it can be trusted."""
    broken = BadInput(f"The backup {file} is damaged. Choose another: handoff backup --list")
    with _opened(file) as archive:
        try:
            manifest = _manifest(file, archive)
            if archive.getinfo(_DATABASE).file_size > shutil.disk_usage(database.parent).free:
                raise full(database.parent)
            settings = _small(archive, _SETTINGS) if _SETTINGS in archive.namelist() else None
            database.touch(mode=0o600)
            with archive.open(_DATABASE) as member, database.open("wb") as to:
                shutil.copyfileobj(member, to)
            with closing(Survey(database)) as unpacked:
                if unpacked.schema() > len(MIGRATIONS):
                    raise _too_new(file)
                if not unpacked.is_sound():
                    raise broken
        # RuntimeError is zipfile's for a method or a password that it does not have.
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
            raise broken from error
        except (ValidationError, sqlite3.Error) as error:
            raise broken from error
    return Unpacked(manifest=manifest, database=database, settings=settings)


def _opened(file: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise _foreign(file) from error
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Check the path.") from error


def _manifest(file: Path, archive: zipfile.ZipFile) -> Manifest:
    try:
        text = _small(archive, _MANIFEST)
        stamp = _Stamp.model_validate_json(text)
    except (KeyError, ValidationError) as error:
        raise _foreign(file) from error
    if stamp.format > _FORMAT:
        raise _too_new(file)
    return Manifest.model_validate_json(text)


def _small(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _SMALL:
        raise KeyError(name)
    return archive.read(name)


def _foreign(file: Path) -> BadInput:
    return BadInput(
        f"{file} is not a Handoff backup, or is cut short. See those here: handoff backup --list"
    )


def _too_new(file: Path) -> BadInput:
    return BadInput(f"The backup {file} was made by a newer Handoff. Upgrade Handoff to use it.")
