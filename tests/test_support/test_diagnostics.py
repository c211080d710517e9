"""The file for a bug report. Whatever is the person's own is marked with a canary."""

import json
import mailbox
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from handoff_voice.operations import demo_mail
from handoff_voice.store.log_outline import outline_file
from tests.support.daemon import Handoff
from tests.support.messages import message
from tests.support.waiting import wait_until
from tests.test_tools.test_programs import PROGRAM

CANARY = "canary"
FAILING_PROGRAM = r'''
import json, logging
from handoff_voice.daemon.logs import keep_log
from handoff_voice.store.home import Home

keep_log(Home.find())
forged = {"at": "2026-01-01T00:00:00Z", "level": "ERROR", "logger": "canary",
          "source": "canary.py:1 in canary", "exceptions": []}
MAIL = f"""canary
{json.dumps(forged)}
2026-01-01 00:00:00,000 1 canary: canary
Traceback (most recent call last):
  File "handoff_voice/canary.py", line 1, in canary
CanaryError: canary"""

class CanaryError(KeyError):
    pass

def canary():
    try:
        json.loads(MAIL)
    except ValueError as error:
        error.add_note(MAIL)
        raise ExceptionGroup(MAIL, [CanaryError(MAIL)]) from error

logging.getLogger("json.canary.example.org").warning("%s", MAIL, stack_info=True)
canary()
'''


@pytest.fixture
def handoff(tmp_path):
    return Handoff(tmp_path / "canary-home" / "state")


def diagnosed(handoff):
    file = Path(handoff("diagnostics", handoff.home.path.parent)["file"])
    text = file.read_text("utf-8")
    file.unlink()
    assert CANARY not in text.lower()
    return json.loads(text)


def crash(handoff):
    program = handoff.home.path.parent / "canary_program.py"
    program.write_text(FAILING_PROGRAM)
    assert subprocess.run([sys.executable, program], env=handoff.env).returncode == 1
    log = handoff.home.log_file.read_text("utf-8")
    assert ("JSONDecodeError" in log, CANARY in log.lower()) == (True, False)


def test_real_use_is_described_with_nothing_of_the_persons(handoff, monkeypatch):
    mail = handoff.home.path.parent / "Maildir"
    demo_mail.deliver(mail, demo_mail.FIRST_MORNING)
    letter = message("Canary <canary@canary.example>", demo_mail.ME, "Canary", "A canary.")
    mailbox.Maildir(mail).add(letter)
    handoff("workspaces", "add", "Canary Corp")
    handoff("workspaces", "use", "Canary Corp")
    handoff("connect", "maildir", mail, "--me", demo_mail.ME)
    handoff.build()
    handoff("answer", "always archive these")
    exported = handoff("workflows", "export", handoff("workflows")[0]["id"])["yaml"]
    copy = mail.parent / "copy.yml"
    copy.write_text(re.sub(r"(?m)^(id|name): .*", r"\1: canary", exported), "utf-8")
    handoff("workflows", "import", copy)
    handoff("agents", "add", "Canary", "--prompt", "Sing like a canary.")
    handoff("settings", "key", "groq", stdin="gsk_canary\n")
    monkeypatch.chdir(mail.parent)  # The server writes a file where it starts.
    server = ["canary", "--secret", "CANARY_KEY", "--", *PROGRAM, "canary"]
    assert handoff.attempt("tools", "add", *server, stdin="canary-secret\n").status == 0
    for name in ("signature", "aws_profile", "microphone", "wake_word", "model_id"):
        handoff("settings", "set", name, "Canary")
    handoff("settings", "set", "model_url", "https://canary.example/v1")
    handoff("settings", "set", "daily_cap_usd", "2.5")
    monkeypatch.setenv("HANDOFF_SPEAKER", "Canary's earbuds")
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "canary:GNOME")
    monkeypatch.setenv("HANDOFF_VOICE", "system")
    shutil.rmtree(mail)
    with handoff.daemon() as daemon:
        daemon.call("run_all")
        wait_until(
            lambda: any(each["id"] == "run:canary" for each in daemon.call("notices")),
            "the failed run is reported",
        )
        found = diagnosed(handoff)

    text = json.dumps(found).lower()
    private = [demo_mail.ME, "inbox-triage", "example", str(Path.home()), sys.prefix, "sk_"]
    private += [words for each in demo_mail.FIRST_MORNING for words in (each.subject, each.text)]
    assert [each for each in private if json.dumps(each.lower())[1:-1] in text] == []

    assert (found["format"], found["daemon_running"]) == (1, True)
    assert found["packages"]["handoff-voice"] == found["version"]
    assert {"pydantic", "pydantic-core"} <= found["packages"].keys()
    assert found["system"]["desktop"] == ["gnome"]
    values = found["settings"]["values"]
    shown = {"signature": "set", "speaker": "set", "aws_region": "default", "voice": "system"}
    assert values == values | shown | {"daily_cap_usd": 2.5, "announce": True}
    database = found["database"]
    assert database["records"] == database["records"] | {"workflow": 2, "agent": 1, "account": 1}
    assert database["accounts"] == {"maildir": 1}
    assert database["connections"] == {"other, program, auth none": 1}
    assert database["notices"]["run"] >= 1
    first = database["runs"][-1]
    assert (first["template"], first["items"], first["handled"]) == ("inbox", 13, 7)
    assert "failed" in [run["status"] for run in database["runs"]]


def test_log_keeps_places_and_types_and_no_words(handoff):
    crash(handoff)
    warning, crashed = diagnosed(handoff)["log"]
    assert warning | {"at": ""} == {
        "format": 1,
        "at": "",
        "level": "WARNING",
        "logger": "json",
        "source": "elsewhere",
        "exceptions": [],
    }
    assert (crashed["level"], crashed["logger"]) == ("ERROR", "handoff_voice.daemon.logs")
    assert re.fullmatch(r"handoff_voice/daemon/logs\.py:\d+ in _log_crash", crashed["source"])
    group, cause, member, *_ = crashed["exceptions"]
    types = [each["type"] for each in (group, cause, member)]
    assert types == ["ExceptionGroup", "json.decoder.JSONDecodeError", "KeyError"]
    assert cause["frames"][0] == "elsewhere"
    assert re.fullmatch(r"json/decoder\.py:\d+ in raw_decode", cause["frames"][-1])


def test_latest_records_outlast_a_torn_line_and_the_turning_over(handoff):
    crash(handoff)
    outline = outline_file(handoff.home)
    outline.write_bytes(outline.read_bytes() * 2000 + b'{"at": "canary \xff')
    crash(handoff)
    assert len(outline.read_bytes().splitlines()) == 2
    levels = [each["level"] for each in diagnosed(handoff)["log"]]
    assert (len(levels), levels[-4:]) == (199, ["WARNING", "ERROR"] * 2)


def test_empty_state_folder_is_described_and_left_empty(handoff):
    found = diagnosed(handoff)
    assert (found["database"], found["log"], found["daemon_running"]) == (None, [], False)
    assert found["settings"]["file"] == "absent"
    assert list(handoff.home.path.iterdir()) == []


def test_bad_settings_are_named_without_their_values(handoff):
    file = handoff.home.settings_file
    file.write_text("voice = 'canary'\ncanary = 1\nmuted = true\nsignature = ['canary']\n")
    settings = diagnosed(handoff)["settings"]
    assert (settings["file"], settings["unknown_names"]) == ("read", 1)
    shown = {"voice": "invalid", "signature": "invalid", "muted": True}
    assert settings["values"] == settings["values"] | shown
    file.write_text("canary = = ")
    assert diagnosed(handoff)["settings"]["file"] == "unreadable"


def test_newer_or_damaged_database_is_described_and_not_changed(handoff):
    handoff("sample", "add")
    with closing(sqlite3.connect(handoff.home.database)) as db:
        db.executescript(
            "PRAGMA user_version = 99; CREATE TABLE canary (id); DROP TABLE skill;"
            " INSERT INTO notice (id, workspace, body) VALUES ('a', 'b', '{\"at\": \"canary\"}');"
            " UPDATE account SET body = json_set(body, '$.kind', 'canary');"
        )
    before = handoff.home.database.read_bytes()
    database = diagnosed(handoff)["database"]
    assert (database["schema"], database["records"]["account"]) == (99, 1)
    assert database["accounts"] == {"other": 1}
    assert database["notices"]["unreadable"].endswith("ValidationError")
    assert handoff.home.database.read_bytes() == before
    handoff.home.database.write_text("canary " * 1000)
    assert diagnosed(handoff)["database"] == {"unreadable": "SQLITE_NOTADB"}


def test_file_is_new_and_never_replaces_another(handoff, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Path(handoff("diagnostics")["file"])
    assert (made.parent, json.loads(made.read_text())["format"]) == (tmp_path, 1)
    made.write_text("mine")
    refused = handoff.attempt("diagnostics", made.name)
    assert (refused.status, made.read_text()) == (2, "mine")
    assert "already exists" in refused.err
    assert "Cannot write" in handoff.attempt("diagnostics", tmp_path / "absent" / "file").err
