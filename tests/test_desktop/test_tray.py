import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from handoff_voice.desktop.tray_icon import TrayState, describe, draw
from tests.support.pixels import share
from tests.test_desktop.rig import choose, icon_is_gone, shows

PROGRAM = (sys.executable, "-m", "tests.test_desktop.tray_program")
MENU = ["key", "open questions", "open receipt", "run_all", "resume", "toggle hands_free"]
MENU += ["toggle muted", "toggle start_at_login", "console", "stop"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}


@contextmanager
def tray(desktop, **env):
    icon_is_gone(desktop)
    program = desktop.start(*PROGRAM, env=env, **PIPES)
    try:
        shows(desktop, "blue")
        yield program
    finally:
        program.stdin.close()
    assert program.wait(60) == 0


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (TrayState(), "nothing waiting"),
        (TrayState("paused", schedules="paused"), "paused"),
        (TrayState("waiting", 3), "3 waiting for you"),
        (TrayState("listening", microphone_open=True), "listening, microphone open"),
        (TrayState("trouble", trouble="Full. " + "x" * 200), "needs attention. Full...."),
        (TrayState("trouble", 120, muted=True), "needs attention, 120 waiting for you, muted"),
    ],
)
def test_title_says_what_the_icon_shows(state, words):
    assert describe(state) == f"Handoff: {words}"


def test_states_can_be_told_apart_without_colour():
    states = [
        TrayState(activity) for activity in ("idle", "listening", "working", "trouble", "paused")
    ]
    states += [TrayState("waiting", count) for count in (1, 2, 12, 99, 100)]
    states += [TrayState(muted=True)]
    marks = {draw(state).convert("L").point(lambda v: v < 75).tobytes() for state in states}
    assert len(marks) == len(states)


def test_open_microphone_shows_even_when_muted():
    assert share(draw(TrayState("waiting", 88, muted=True, microphone_open=True)), "red") > 0.04
    assert share(draw(TrayState("waiting", 88, muted=True)), "red") == 0


@pytest.mark.linux
@pytest.mark.parametrize("screen", [{}, {"DISPLAY": "/nonexistent/display"}])
def test_there_is_no_tray_without_a_screen(monkeypatch, screen):
    for name, value in screen.items():
        monkeypatch.setenv(name, value)
    done = subprocess.run(PROGRAM, input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "no tray\n")


@pytest.mark.slow
def test_icon_follows_the_state(desktop):
    with tray(desktop) as program:
        print(json.dumps({"activity": "waiting", "count": 4}), file=program.stdin)
        shows(desktop, "amber")
        print(json.dumps({"activity": "listening", "microphone_open": True}), file=program.stdin)
        shows(desktop, "teal")
        shows(desktop, "red", least=0.03)


@pytest.mark.slow
def test_each_menu_item_asks_for_its_operation(desktop):
    with tray(desktop) as program:
        print(
            json.dumps({"activity": "waiting", "count": 2, "schedules": "paused"}),
            file=program.stdin,
        )
        shows(desktop, "amber")
        for steps, request in enumerate(MENU, 1):
            choose(desktop, "Down " * steps)
            assert program.stdout.readline() == f"{request}\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "sent"), [("appindicator", signal.SIGINT), ("xorg", signal.SIGTERM)]
)
def test_signal_handlers_run_while_the_tray_blocks(desktop, backend, sent):
    with tray(desktop, PYSTRAY_BACKEND=backend) as program:
        program.send_signal(sent)
        assert program.stdout.read().split() == [sent.name, "stopped"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["appindicator", "xorg"])
def test_stop_before_run_is_not_lost(desktop, backend):
    program = desktop.start(*PROGRAM, "--stop-first", env={"PYSTRAY_BACKEND": backend}, **PIPES)
    assert (program.wait(60), program.stdout.read()) == (0, "stopped\n")


@pytest.mark.slow
def test_program_ends_even_if_pystray_never_gets_a_window(desktop):
    program = desktop.start(*PROGRAM, "--no-window", env={"PYSTRAY_BACKEND": "xorg"}, **PIPES)
    print(json.dumps({"activity": "working"}), file=program.stdin)
    program.stdin.close()
    assert (program.wait(60), program.stdout.read()) == (0, "stopped\n")


@pytest.mark.slow
def test_tray_works_without_a_session_bus(desktop):
    with tray(desktop, DBUS_SESSION_BUS_ADDRESS="unix:path=/nonexistent") as program:
        print(json.dumps({"activity": "working"}), file=program.stdin)
        shows(desktop, "violet")
