"""Tool servers that are programs on this machine."""

import json
import os
import sys
from pathlib import Path

import psutil
import pytest

from handoff_voice.connectors.tools import server
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.shells import command_line
from tests.support.processes import has_ended
from tests.support.systems import WINDOWS, WINE
from tests.support.waiting import wait_until
from tests.test_tools.rig import failure, saved_secrets

PROGRAM = [sys.executable, "-S", Path(__file__).with_name("awkward_program.py")]


@pytest.fixture(autouse=True)
def _short_grace(monkeypatch):
    for name in ("PROCESS_TERMINATION_TIMEOUT", "FORCE_KILL_TIMEOUT"):
        monkeypatch.setattr(f"mcp.client.stdio.{name}", 0.3)


def add(mood, *flags, name="odd"):
    return ["tools", "add", name, *flags, "--", *PROGRAM, mood]


def assert_no_process_is_left():
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    wait_until(lambda: all(map(has_ended, pids)), "the server and its helper have ended", 10)


def test_server_gets_its_own_secrets_and_no_others(handoff, monkeypatch, capfd):
    monkeypatch.setenv("API_KEY", "first secret")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not for tools")
    added = handoff.attempt("--json", *add("calm", "--secret", "API_KEY"))
    assert (added.json["id"], added.json["tools"], added.err) == ("odd", 5, "")
    other = add("calm", "--secret", "OTHER_KEY", name="other")
    assert handoff.attempt(*other, stdin="second secret\r\n").status == 0
    monkeypatch.delenv("API_KEY")

    seen = json.loads(handoff("tools", "call", "odd", "environment", "--yes")["text"])

    assert seen.pop("API_KEY") == "[secret]"
    harmless = "HOME LOGNAME PATH SHELL TERM USER LANG LC_ALL LC_CTYPE TMPDIR TZ PWD SHLVL _"
    if WINDOWS:
        harmless = """APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROGRAMDATA
            PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE
            WINDIR LANG LC_ALL TMPDIR TZ"""
        assert {"COMSPEC", "SYSTEMROOT"} <= set(seen)
        if WINE:  # It sets these in every process.
            seen = [name for name in seen if not name.startswith("WINE")]
    elif sys.platform == "darwin":
        harmless += " __CF_USER_TEXT_ENCODING"  # The system sets it in every process.
    assert set(seen) <= {*harmless.split(), "SSL_CERT_FILE", "SSL_CERT_DIR"}
    assert "secret" not in added.out + json.dumps(handoff("tools")).replace(Path.cwd().name, "")
    assert capfd.readouterr() == ("", "")
    assert_no_process_is_left()
    handoff("tools", "remove", "odd")
    assert list(saved_secrets(handoff).values()) == ["second secret"]


def test_program_finds_what_is_installed_beside_it_when_the_path_does_not(handoff, monkeypatch):
    """As npx must find node, in a daemon that was not started from a terminal."""
    monkeypatch.setenv("PATH", os.devnull)
    assert handoff.attempt(*add("calm")).status == 0

    seen = json.loads(handoff("tools", "call", "odd", "environment", "--yes")["text"])

    assert str(Path(sys.executable).parent) in seen["PATH"].split(os.pathsep)


def test_program_may_be_a_script_that_is_found_by_its_bare_name(handoff, tmp_path, monkeypatch):
    """As npx is, which on Windows is npx.cmd."""
    (folder := tmp_path / "My Programs").mkdir()
    line = command_line(map(str, PROGRAM))
    script = folder / ("odd.cmd" if WINDOWS else "odd")
    script.write_text(f"@{line} %*\n" if WINDOWS else f'#!/bin/sh\n{line} "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    added = handoff.attempt("--json", "tools", "add", "odd", "--", "odd", "calm")
    assert added.json["tools"] == 5
    assert_no_process_is_left()


def test_missing_program_is_named_and_nothing_is_stored(handoff):
    line = failure(handoff, "tools", "add", "odd", "--", "no-such-program")
    assert "odd is missing" in line and "no-such-program" in line
    assert handoff("tools") == []


def test_server_that_dies_at_once_is_quoted_without_its_secret(handoff):
    line = failure(handoff, *add("crash", "--secret", "API_KEY"), stdin="hunter2")
    assert 'odd stopped with "Error: the key [secret] was refused"' in line
    assert (handoff("tools"), saved_secrets(handoff)) == ([], {})


@pytest.mark.parametrize("step", ["initialize", "tools/list"])
def test_server_that_hangs_is_ended(handoff, monkeypatch, step):
    limit = "FIRST_START_SECONDS" if step == "initialize" else "START_SECONDS"
    # The server must have started by then, which takes up to four processes on Windows.
    monkeypatch.setattr(server, limit, seconds := 10 if WINDOWS else 1)
    assert f"odd did not answer in {seconds} second" in failure(handoff, *add(step))
    assert_no_process_is_left()


@pytest.mark.parametrize(
    ("tool", "cause"),
    [("die", "out of memory"), ("hang", "did not answer"), ("babble", "not valid")],
)
def test_call_that_gets_no_reply_is_recorded_as_unknown(handoff, monkeypatch, tool, cause):
    assert handoff.attempt(*add("calm")).status == 0
    if tool == "hang":
        monkeypatch.setattr(server, "CALL_SECONDS", 0.2)
    line = failure(handoff, "tools", "call", "odd", tool, "--yes")
    assert "odd" in line and cause in line and "check whether it happened" in line
    [entry] = handoff("activity")
    assert (entry["state"], "check whether" in entry["detail"]) == ("failed", True)
    assert Path("calls").read_text().split() == [tool]
    assert_no_process_is_left()


@pytest.fixture
def session(handoff):
    command, folder = (*map(str, PROGRAM), "calm"), str(Path.cwd())
    connection = Connection(id="odd", command=command, folder=folder, read_only=("die",))
    with server.ToolServer(connection, handoff.home.secrets(), handoff.home.path) as started:
        yield started
    assert_no_process_is_left()


def latest_server():
    return psutil.Process(int(Path("pids").read_text().split()[-2]))


def test_server_that_is_killed_between_calls_is_started_again_and_writes_once_each(session):
    for _ in range(2):
        latest_server().kill()
        wait_until(lambda: session._link.has_ended, "its end is noticed")
        assert session.call("write", {}).ok
    assert Path("calls").read_text().split() == ["write", "write"]


def test_read_that_kills_its_server_is_tried_twice_and_no_more(session):
    with pytest.raises(Unavailable, match="out of memory"):
        session.call("die", {})
    assert Path("calls").read_text().split() == ["die", "die"]


def test_stalled_server_is_ended_so_that_it_cannot_wake_and_write_later(session, monkeypatch):
    monkeypatch.setattr(server, "CALL_SECONDS", 0.2)
    latest_server().suspend()
    with pytest.raises(Unavailable, match="did not answer"):
        session.call("write", {})
    session.__exit__()
    assert_no_process_is_left()
    assert not Path("calls").exists()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["my.server", "--", "cat"], "name"),
        (["github", "--", "cat"], "handoff connect github"),
        (["odd"], "either --url"),
        (["odd", "--url", "http://example.com/mcp"], "Use https"),
        (["odd", "--url", "https://me:pw@example.com/mcp"], "holds a sign-in"),
        (["odd", "--url", "https://[broken"], "no web address"),
        (["odd", "--secret", "KEY=hunter2", "--", "cat"], "name alone"),
        (["odd", "--secret", "UNSET_KEY", "--", "cat"], "UNSET_KEY has no value"),
        (["odd", "--oauth", "--", "cat"], "--secret"),
    ],
)
def test_add_refuses_what_cannot_work(handoff, words, told):
    line = failure(handoff, "tools", "add", *words)
    assert told in line and "hunter2" not in line
