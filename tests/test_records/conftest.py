import json
import os
import subprocess

import pytest

from handoff_voice.cli.main import run
from handoff_voice.packets.records.conformance import (
    EXAMPLE_COMMIT,
    EXAMPLE_FILE,
    EXAMPLE_PATHS,
    example,
)


class Repo:
    def __init__(self, root, capsys):
        self.root, self.capsys, self.record = root, capsys, root / EXAMPLE_FILE

    def git(self, *words):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        done = subprocess.run(["git", *who, *words], cwd=self.root, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Work")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def edit(self, old, new):
        text = self.record.read_text(encoding="utf-8")
        assert old in text
        self.write(self.record, text.replace(old, new))

    def supersede(self, text=None):
        text = text or self.good
        return self.write(self.record.with_stem("H-20260302-002"), text.replace("2-001", "2-002"))

    def text(self, *words):
        status = run(["packet", *map(str, words)])
        return status, self.capsys.readouterr().out

    def run(self, *words):
        status, printed = self.text(*words, "--json")
        return status, json.loads(printed)

    def findings(self, *words):
        return self.run(*(words or ["doctor"]))[1]["findings"]

    def checks(self, *words):
        return {each["check"] for each in self.findings(*words)}

    def snapshot(self):
        paths = self.root.rglob("*")
        return {p: p.is_file() and (p.read_bytes(), p.stat().st_mtime_ns) for p in paths}


@pytest.fixture
def folder(tmp_path, monkeypatch, capsys):
    """Empty, and the current one."""
    root = tmp_path.resolve() / "shop"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("HANDOFF_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    yield Repo(root, capsys)
    assert not (tmp_path / "state").exists()


@pytest.fixture
def repo(folder):
    """A repository with the skill's example as its one record."""
    folder.git("init", "--initial-branch", "main")
    for name in EXAMPLE_PATHS:
        folder.write(name, "text\n")
    folder.run("init")
    folder.run("new", "task", "Round invoice totals")
    folder.commit()
    folder.good = example().replace(EXAMPLE_COMMIT, folder.git("rev-parse", "HEAD"))
    folder.write(folder.record, folder.good)
    return folder
