"""The database, the secrets and the settings file."""

import sqlite3
import stat
from contextlib import closing

import keyring
import pytest
from keyring.backends import fail

from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.notes import Memo
from handoff_voice.store import migrations, sqlite
from handoff_voice.store.secrets import FileSecrets, KeyringSecrets
from handoff_voice.store.settings import load_settings, save_setting
from handoff_voice.store.sqlite import SqliteStore


def test_swap_writes_only_over_what_was_read(tmp_path):
    one, other = SqliteStore(tmp_path / "db"), SqliteStore(tmp_path / "db")
    old = Memo(id="m")
    assert one.swap(None, old)
    assert other.swap(old, old.but(text="first"))

    assert not one.swap(old, old.but(text="second"), Memo(id="also"))
    assert one.find(Memo) == [old.but(text="first")]


def test_records_are_paged_in_either_direction():
    store = SqliteStore(None)
    store.put(*(Memo(id=id) for id in "dcba"))
    assert [memo.id for memo in store.find(Memo, after="c")] == ["b", "a"]
    assert [memo.id for memo in store.find(Memo, after="b", newest_first=True)] == ["c", "d"]


def add_migration(monkeypatch, *statements):
    longer = [*migrations.MIGRATIONS, list(statements)]
    monkeypatch.setattr(migrations, "MIGRATIONS", longer)
    monkeypatch.setattr(sqlite, "MIGRATIONS", longer)


def test_migration_keeps_the_records_and_an_older_version_refuses_the_result(tmp_path, monkeypatch):
    SqliteStore(tmp_path / "db").put(Memo(id="m"))
    with monkeypatch.context() as newer:
        add_migration(newer, "CREATE TABLE later (x)")
        assert SqliteStore(tmp_path / "db").find(Memo) == [Memo(id="m")]

    with pytest.raises(HandoffError, match="Upgrade Handoff"):
        SqliteStore(tmp_path / "db")


def test_failed_migration_leaves_the_old_database_whole(tmp_path, monkeypatch):
    SqliteStore(tmp_path / "db").put(Memo(id="m"))
    with monkeypatch.context() as newer, pytest.raises(HandoffError):
        add_migration(newer, "DROP TABLE memo", "NOT SQL")
        SqliteStore(tmp_path / "db")

    assert SqliteStore(tmp_path / "db").find(Memo) == [Memo(id="m")]


def test_damaged_database_is_named_and_left_as_it_is(handoff):
    handoff.home.database.write_bytes(b"not a database" * 100)

    result = handoff.attempt("pending")

    assert (result.status, "handoff.db" in result.err) == (1, True)
    assert handoff.home.database.read_bytes() == b"not a database" * 100


@pytest.mark.posix
def test_only_their_owner_can_read_the_secrets_and_the_database(handoff):
    handoff("settings", "key", "groq", stdin="gsk_" + "x" * 52)
    for path in (handoff.home.path / "secrets.json", handoff.home.database):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_password_is_in_the_secrets_file_and_not_in_the_database(inbox):
    home = inbox.handoff.home
    assert f'"{inbox.server.password}"' in (home.path / "secrets.json").read_text("utf-8")
    with closing(sqlite3.connect(home.database)) as db:
        assert f'"{inbox.server.password}"' not in "".join(db.iterdump())


def test_secrets_fall_back_to_the_file_where_there_is_no_keyring(tmp_path):
    keyring.set_keyring(fail.Keyring())
    KeyringSecrets(FileSecrets(tmp_path / "secrets")).set("account", "hunter2")
    assert KeyringSecrets(FileSecrets(tmp_path / "secrets")).get("account") == "hunter2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_load_as_any_editor_saves_them_and_keep_their_comments(tmp_path, encoding):
    path = tmp_path / "settings.toml"
    path.write_bytes("# mine\r\ntickets_folder = 'Büro'\r\n".encode(encoding))

    save_setting(path, "muted", "yes")

    settings = load_settings(path)
    assert (settings.tickets_folder, settings.muted) == ("Büro", True)
    assert "# mine" in path.read_text("utf-8")


def test_environment_overrides_the_file(tmp_path, monkeypatch):
    (tmp_path / "s").write_text("muted = false")
    monkeypatch.setenv("HANDOFF_MUTED", "1")
    assert load_settings(tmp_path / "s").muted


@pytest.mark.parametrize(
    ("text", "hint"), [("mutd = true", "Did you mean muted"), ("\nmuted true", "line 2")]
)
def test_mistake_in_the_settings_is_named(tmp_path, text, hint):
    (tmp_path / "s").write_text(text)
    with pytest.raises(BadInput, match=hint):
        load_settings(tmp_path / "s")


def test_settings_pasted_with_no_break_spaces_are_read_and_a_value_keeps_its_own(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("\xa0signature\xa0=\xa0'A\xa0=\xa0B'\n", "utf-8")
    assert load_settings(path).signature == "A\xa0=\xa0B"
