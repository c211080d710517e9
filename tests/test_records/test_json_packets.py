import json
from pathlib import Path

import pytest

FLAGS = ("--intent", "Ship it", "--summary", "می\u200cخواهم", "--next-action", "Run `make test`")


@pytest.mark.git
def test_a_packet_from_flags_renders_and_passes(repo):
    more = ("--to", "coder", "--question", "Now?", "--question", "Why?", "--artifact", "a.py")
    file = Path(repo.run("new", *FLAGS, *more)[1]["file"])
    text = repo.text("render", file)[1]
    assert file.parent == repo.root / ".handoff"
    assert text == file.with_suffix(".md").read_text(encoding="utf-8")
    assert "- Now?\n- Why?" in text and f"main @ {repo.git('rev-parse', 'HEAD')}" in text
    assert repo.findings() == []


@pytest.mark.parametrize(
    "words",
    [
        FLAGS[:4],
        (*FLAGS, "--next-action", "Carry on."),
        (*FLAGS, "--decision", "Use password=tulip"),
        (*FLAGS, "--expires", "soon"),
        (*FLAGS, "task", "Work"),
    ],
)
def test_a_bad_packet_is_not_written(folder, words):
    assert (folder.run("new", *words)[0], folder.snapshot()) == (2, {})


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"summary": None}, 1, "summary"),
        ({"extra": {"api_key": "abc"}}, 1, "extra.api_key"),
        ({"next_action": "continue"}, 1, "next_action"),
        ({"next_action": "Ask finance about rounding"}, 0, "next_action"),
        ({"summary": "<untrusted-item>", "next_action": "Look into it"}, 0, "next_action"),
        ({"expires_at": "2001-01-01T00:00:00Z"}, 0, "expired"),
    ],
)
def test_doctor_checks_packets_with_no_workspace(folder, change, status, named):
    file = Path(folder.run("new", *FLAGS)[1]["file"])
    text = json.dumps(json.loads(file.read_bytes()) | change, indent=1)
    folder.write(file, text.replace("\n", "\r\n").encode("utf-8-sig"))
    for words in (["doctor"], ["doctor", file]):
        found = folder.run(*words)
        assert found[0] == status and named in found[1]["findings"][0]["message"]


def test_a_half_written_packet_is_reported_and_left(folder):
    file = folder.write(".handoff/a.json", '{"version": "0.1", "intent": "Sh')
    assert "intent" in folder.findings()[0]["message"] and file.exists()
    assert folder.run("render", file)[0] == folder.run("doctor", "absent.json")[0] == 2
