"""Erasing everything of Handoff's, and nothing else."""

import keyring
import pytest
from keyring.backend import KeyringBackend
from platformdirs import user_cache_path

from handoff_voice.cli.main import run
from handoff_voice.cloud.link import Link, save_link
from handoff_voice.daemon.instance import Address, write_address
from handoff_voice.desktop.tray_icon import TrayState, draw
from handoff_voice.domain.connections import Connection
from handoff_voice.runs.context import Context
from handoff_voice.store.home import Home
from orb_ui import place
from tests.support.daemon import Handoff
from tests.test_keeping.rig import ME, WORKFLOW

THEIRS = [
    "notes.txt",
    "backups/taxes.zip",
    "tickets/concert-0123456789ab.md",
    "drafts/novel-01234567.eml",
    "locks/combination",
    "samples/0123456789ab/drum.wav",
    "uploads/photo.jpg",
]


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def put(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine = 1")


@pytest.fixture
def cache(tmp_path):
    folder = user_cache_path("handoff", appauthor=False)
    assert folder.is_relative_to(tmp_path)
    put(folder, ["whisper-base-int8-v1/model.bin", "stock-replies-v1/a.npz", "mine.txt"])
    return folder


def test_only_handoffs_own_files_go_and_only_once_that_is_confirmed(desk, cache, scratch_user):
    handoff, folder = desk.handoff, desk.home.path
    desk.ask("Budget")
    desk.run()
    handoff("settings", "key", "groq", stdin="gsk_key")
    handoff("settings", "set", "start_at_login", "true")
    with desk.context() as context:
        save_link(context, Link(name="mine", region="eu-west-1"))
    handoff("backup")
    desk.spoil("entry")
    handoff("restore")
    write_address(desk.home, Address(1, 1, "token"))
    place.remember(folder / "window.json", 1, 1)
    draw(TrayState()).save(folder / "icon.png")
    put(folder, [*THEIRS, "handoff.log", "handoff.old.log", "log-outline.jsonl"])
    mail, before = files_in(desk.maildir), files_in(folder)

    status, warning = desk.refusal("erase")
    assert (status, "--yes" in warning, "eu-west-1" in warning) == (2, True, True)
    assert set(files_in(folder)) >= set(before)
    assert "every workspace" in desk.refusal("erase", "--yes", "--workspace", "default")[1]

    erased = handoff("erase", "--yes")

    assert (files_in(folder), files_in(desk.maildir)) == (sorted(THEIRS), mail)
    assert str(folder / "notes.txt") in erased["left"]
    assert "cloud destroy --name mine" in erased["aws"]
    assert (len(files_in(cache)), str(cache) in erased["shared"]) == (3, True)
    assert all((scratch_user / name).is_relative_to(cache) for name in files_in(scratch_user))


def test_files_that_only_share_a_name_with_handoffs_stay(tmp_path):
    names = ["daemon.json", "icon.png", "open.html", "secrets.json", "settings.toml", "window.json"]
    put(tmp_path / "project", names)
    Handoff(tmp_path / "project")("erase", "--yes")
    assert files_in(tmp_path / "project") == names


@pytest.mark.posix
def test_link_is_not_followed(tmp_path):
    put(tmp_path / "elsewhere", ["0123456789ab"])
    handoff = Handoff(tmp_path / "state")
    handoff("sample", "add")
    (handoff.home.path / "uploads").symlink_to(tmp_path / "elsewhere")
    handoff("erase", "--yes")
    assert (
        [each.name for each in handoff.home.path.iterdir()],
        files_in(tmp_path / "elsewhere"),
    ) == (
        ["uploads"],
        ["0123456789ab"],
    )


class Ring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.saved, self.locked = {}, False

    def get_password(self, service, username):
        return self.saved.get((service, username))

    def set_password(self, service, username, password):
        self.saved[service, username] = password

    def delete_password(self, service, username):
        if self.locked:
            raise keyring.errors.KeyringLocked
        self.saved.pop((service, username), None)


@pytest.mark.linux
def test_usual_folder_takes_its_keyring_entries_and_models_with_it(
    desk, cache, tmp_path, monkeypatch
):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := Ring())
    home = Home.find()
    assert home.path.is_relative_to(tmp_path)
    assert run(["connect", "maildir", str(desk.maildir), "--me", ME]) == 0
    assert run(["build", "Archive newsletters and ask me about anything unsure."]) == 0
    assert run(["workspaces", "add", "Work"]) == 0
    context = Context.open(home)
    notes = Connection(id="notes", variables=("KEY",))
    (work := context.within("work")).store.put(notes)
    work.secrets.set(notes.variable_name("KEY"), "secret")
    for name in (context.mailboxes()[0].id, "anthropic", f"webhook:{WORKFLOW}"):
        context.secrets.set(name, "secret")
    context.store.close()
    assert run(["backup"]) == 0
    home.database_file.write_bytes(b"")
    ring.set_password("another program", "anthropic", "theirs")

    ring.locked = True
    assert run(["erase", "--yes"]) == 1
    assert (len(ring.saved), len(files_in(home.path / "backups"))) == (5, 1)
    ring.locked = False
    assert run(["erase", "--yes"]) == 0

    assert list(ring.saved.values()) == ["theirs"]
    assert (home.database_file.exists(), files_in(cache)) == (False, ["mine.txt"])
