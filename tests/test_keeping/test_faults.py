"""A locked, full or damaged database, each told with its own fix."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.domain.notes import Memo
from handoff_voice.operations.doctor import storage_checks
from handoff_voice.store import sqlite
from handoff_voice.store.trouble import StoreFull, StoreLocked, StoreTrouble, error_named


def checked(desk, days=0):
    found = storage_checks(desk.home, datetime.now(UTC) + timedelta(days=days))
    return {each.check: each.fix for each in found if each.status != "ok"}


def test_database_that_another_program_holds_is_named_and_the_run_can_be_made_later(
    desk, monkeypatch
):
    monkeypatch.setattr(sqlite, "PATIENCE", 0)
    desk.ask("Budget")
    with closing(sqlite3.connect(desk.database, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "Another program has locked" in desk.refusal("run", "inbox-triage")[1]
        assert "Another program has locked" in checked(desk)["database"]
    assert (desk.run()["handled"], desk.asks_filed()) == (1, 1)


def test_locked_and_full_are_worth_a_retry_in_another_process_too():
    for kind in (StoreLocked, StoreFull):
        error = error_named(kind.__name__, "Text.")
        assert type(error) is kind and isinstance(error, Unavailable)
    assert not isinstance(error_named("StoreDamaged", "Text."), Unavailable)


def test_write_with_no_room_stores_nothing_and_works_once_there_is(desk):
    with desk.context() as context:
        store, records = context.store, [Memo(id="small"), Memo(id="large", text="x" * 10**6)]
        store._db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(StoreFull, match="Free some space"):
            store.put(*records)
        assert store.get(Memo, "small") is None
        store._db.execute("PRAGMA max_page_count = 1000000")
        store.put(*records)
        assert store.get(Memo, "small")


def test_full_disk_keeps_the_old_settings_secrets_and_backups(desk, monkeypatch):
    desk.handoff("settings", "set", "signature", "Old")
    desk.handoff("settings", "key", "groq", stdin="gsk_old")
    desk.handoff("backup")

    def files():
        found = (path for path in desk.home.path.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in found if "handoff.db" not in path.name}

    def no_room(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = files()
    monkeypatch.setattr(os, "fsync", no_room)
    assert "is full" in desk.refusal("settings", "set", "signature", "New")[1]
    assert "is full" in desk.handoff.attempt("settings", "key", "groq", stdin="gsk_new").err
    assert "is full" in desk.refusal("backup")[1]
    assert "is full" in desk.refusal("restore")[1]
    assert files() == before


HARM = {
    "header": lambda data: b"not a database" + data[14:],
    "end": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "record": lambda data: data.replace(b'"name":"Inbox', b'"nome":"Inbox'),
    "text": lambda data: data.replace(b'"name":"Inbox', b'"name":"\xffnbox'),
}


def test_each_kind_of_damage_is_left_as_it_is_and_a_restore_ends_it(desk):
    desk.handoff("backup")
    for name, harm in HARM.items():
        desk.database.write_bytes(damaged := harm(desk.database.read_bytes()))

        status, error = desk.refusal("workflows")

        assert (status, error.endswith("handoff restore"), "nbox" in error) == (1, True, False), (
            name
        )
        assert desk.database.read_bytes() == damaged
        result = desk.handoff.attempt("doctor", "--json")
        assert result.status == 1
        assert {"check": "database", "status": "failed", "fix": error} in result.json, name
        desk.handoff("restore")
        assert desk.handoff("workflows")[0]["name"] == "Inbox triage"


def test_doctor_finds_hidden_damage_little_room_and_a_bad_or_old_backup(desk, monkeypatch):
    backup = Path(desk.handoff("backup")["file"])
    assert checked(desk) == {}
    assert "The last backup is from" in checked(desk, days=8)["backup"]
    backup.write_bytes(backup.read_bytes()[:-50])
    desk.spoil("entry_by_cause")
    assert desk.handoff("workflows")
    tight = shutil.disk_usage(backup)._replace(free=20_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: tight)

    found = checked(desk)

    assert "is damaged" in found["database"] and "cannot be used" in found["backup"]
    assert "Only 20 MB" in found["free space"]
    tight = tight._replace(free=0)
    assert [each.status for each in storage_checks(desk.home, datetime.now(UTC))] == ["failed"] * 2


def test_no_room_for_the_daily_backup_is_not_taken_for_a_store_that_fails(desk, monkeypatch):
    usage = shutil.disk_usage(desk.home.path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(HandoffError, match="no room for the daily backup") as raised:
        desk.housekeep(datetime.now(UTC))
    assert not isinstance(raised.value, StoreTrouble)
