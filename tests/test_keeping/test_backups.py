"""Making backups, and refusing one that cannot be trusted."""

import json
import sqlite3
import stat
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from handoff_voice.operations.registry import perform
from handoff_voice.store import backups
from handoff_voice.store.survey import Survey
from handoff_voice.store.trouble import StoreDamaged
from tests.support.daemon import Handoff
from tests.test_core.test_released_formats import FIXTURES

NOON = datetime(2030, 3, 1, 12, tzinfo=UTC)


def test_one_backup_a_day_is_kept_for_a_week_whatever_the_clock_says(desk):
    desk.handoff("backup")
    days = [NOON + timedelta(days=n) for n in range(9)]
    for day in days:
        assert desk.housekeep(day)["backup"]
        assert desk.housekeep(day + timedelta(minutes=5))["backup"] is None
    future, past = NOON.replace(year=2090), NOON.replace(year=1975)
    for day in (future, days[-1], future, past, days[-1], past):
        desk.housekeep(day)

    *daily, manual = desk.backups()
    wanted = [past, future, *reversed(days[-5:])]
    assert daily == [("daily", str(day.astimezone().date())) for day in wanted]
    assert manual[0] == "manual"


def test_daemon_starts_a_worker_for_housekeeping_only_when_it_is_due(desk):
    started = []

    def worker(name, args, emit):
        started.append(name)
        return desk.housekeep(NOON)

    with desk.context(now=lambda: NOON, worker=worker) as context:
        made = [perform(context, "housekeep", {})["backup"] for _ in range(2)]

    assert (started, list(map(bool, made))) == (["housekeep"], [True, False])


def test_damaged_database_displaces_no_backup(desk):
    desk.housekeep(NOON)
    desk.spoil("entry_by_cause")
    with pytest.raises(StoreDamaged, match="handoff restore"):
        desk.housekeep(NOON + timedelta(days=1))
    assert len(desk.backups()) == 1


def test_older_database_is_backed_up_as_it_was_and_a_crash_leaves_no_false_backup(
    tmp_path, monkeypatch
):
    handoff = Handoff(tmp_path / "state")
    with closing(sqlite3.connect(handoff.home.database)) as db:
        db.executescript((FIXTURES / "format-1.sql").read_text("utf-8"))

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as killed:
        killed.setattr(backups, "put_in_place", die)
        killed.setattr(backups.shutil, "rmtree", lambda *_, **__: None)
        assert handoff.attempt("pending").status == 1
    assert handoff("backup", "--list") == []
    assert list((handoff.home.path / "backups").rglob("packed"))

    waiting = handoff("pending")

    (made,) = handoff("backup", "--list")
    assert list((handoff.home.path / "backups").iterdir()) == [Path(made["file"])]
    old = backups.unpack(Path(made["file"]), tmp_path / "old.db")
    with closing(Survey(old.database)) as db:
        assert (made["reason"], db.schema()) == ("upgrade", 1)
    assert handoff("restore")["asking"] == []
    assert handoff("pending") == waiting != []


@pytest.mark.posix
def test_backup_is_private_holds_no_secret_and_replaces_no_file(desk, tmp_path):
    desk.handoff("settings", "key", "groq", stdin="gsk_canary")
    for words in ([], [tmp_path], [tmp_path / "mine.zip"]):
        file = Path(desk.handoff("backup", *words)["file"])
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        with zipfile.ZipFile(file) as archive:
            assert not any(b"canary" in archive.read(name) for name in archive.namelist())
    assert "already exists" in desk.refusal("backup", file)[1]
    assert "Cannot write" in desk.refusal("backup", tmp_path / "absent" / "mine.zip")[1]


def test_file_that_cannot_be_trusted_is_refused_and_nothing_changes(desk, tmp_path):
    good = Path(desk.handoff("backup", tmp_path)["file"])
    with zipfile.ZipFile(good) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest, database = json.loads(members["manifest.json"]), members["handoff.db"]
    packed, file = good.read_bytes(), tmp_path / "given.zip"
    middle = len(packed) // 2

    def zipped(changes):
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in (members | changes).items():
                archive.writestr(name, data)
        return file.read_bytes()

    cases = [
        (b"", "not a Handoff backup"),
        (database, "not a Handoff backup"),
        (packed[:middle], "cut short"),
        (zipped({"manifest.json": '{"format": 1}'}), "not a Handoff backup"),
        (zipped({"manifest.json": json.dumps(manifest | {"format": 2})}), "newer Handoff"),
        (zipped({"handoff.db": database[:60] + b"\0\0\1\0" + database[64:]}), "newer Handoff"),
        (packed[:middle] + bytes(64) + packed[middle + 64 :], "is damaged"),
        (zipped({"handoff.db": database[:8192]}), "is damaged"),
        (zipped({"handoff.db": database.replace(b'{"id":"inbox', b'!"id":"inbox')}), "is damaged"),
        (zipped({"handoff.db": b""}), "is damaged"),
    ]
    before = desk.database.read_bytes()
    for data, cause in cases:
        file.write_bytes(data)
        status, error = desk.refusal("restore", file)
        assert (status, cause in error) == (2, True), error
    assert "Cannot read" in desk.refusal("restore", tmp_path / "absent")[1]
    assert "There is no backup" in desk.refusal("restore")[1]
    assert desk.database.read_bytes() == before
