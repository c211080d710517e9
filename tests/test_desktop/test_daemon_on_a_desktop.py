"""The real daemon, with its tray, window, notifications, hotkey and voice."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from Xlib import XK, X
from Xlib.display import Display

from tests.support.desktop import Notifications, private_desktop
from tests.support.pixels import share
from tests.support.polly import Polly
from tests.support.processes import has_ended, runs
from tests.support.sound import synthesise
from tests.support.transcribe import Transcribe
from tests.support.waiting import wait_until
from tests.test_desktop.rig import HOTKEY, SUBJECT, choose, icon, icon_is_gone, shows

pytestmark = pytest.mark.slow

ASLEEP = "waiting_for_wake_word"


@pytest.fixture
def office(office, desktop, notifications):
    icon_is_gone(desktop)
    office.env = desktop.env | {"HANDOFF_STATE_DIR": str(office.home.path)}
    # Someone is at the machine.
    desktop.xdotool("key", "shift")
    return office


@pytest.fixture
def aws(office, sound):
    with Transcribe() as transcribe, Polly() as polly:
        office.env |= sound.env | transcribe.environment() | polly.environment()
        office.set(recogniser="aws", voice="aws", aws_region="eu-west-1")
        yield transcribe, polly


def window_opens(desktop):
    return wait_until(lambda: desktop.windows("Handoff"), "the window opens")


def processes(daemon, name=""):
    family = psutil.Process(daemon.process.pid).children(recursive=True)
    return [each for each in family if runs(each, name)]


def in_group(daemon):
    """Also those that its guard started, which are no children of it."""
    found = []
    for process in psutil.process_iter():
        with suppress(ProcessLookupError):
            if os.getpgid(process.pid) == daemon.process.pid and not has_ended(process):
                found.append(process)
    return found


def is_listening(daemon, state="listening"):
    return daemon.call("status")["voice"].items() >= {
        ("state", state),
        ("microphone_open", True),
    }


def test_crashed_window_comes_back_and_the_notification_answers_while_the_focus_stays_put(
    office, desktop, notifications
):
    office.set(announce=False)
    with desktop.other_program() as editor, office.daemon(headless=False) as daemon:
        office.get_question("<b>Hello</b> & <a href='https://example.com/x'>more</a>")
        window_opens(desktop)
        shows(desktop, "amber")
        wait_until(lambda: notifications.on_screen, "the notification shows")
        (crashed,) = processes(daemon, "orb_ui")
        wait_until(lambda: processes(daemon, "WebKitWebProcess"), "the page is drawn")[0].kill()
        wait_until(lambda: set(processes(daemon, "orb_ui")) - {crashed}, "it is started again")
        (window,) = window_opens(desktop)
        box = desktop.geometry(window).box
        wait_until(lambda: share(desktop.screenshot().crop(box), "amber") > 0.005, "the card")
        assert desktop.focused() == editor

        notifications.press("Archive it")
        wait_until(lambda: not office.subjects(), "the message leaves the inbox")
        wait_until(lambda: not desktop.windows("Handoff"), "the window closes")
        shows(desktop, "blue")
        assert desktop.focused() == editor
    assert len(office.subjects("Archive")) == 1
    (shown,) = notifications.received
    assert shown["summary"].startswith("From Dana: ‹b›Hello‹/b›")
    assert not any(mark in shown["summary"] + shown["body"] for mark in ("<", "&", "://"))


def test_nothing_opens_or_speaks_until_a_call_ends(office, desktop, notifications, sound, aws):
    transcribe, polly = aws
    office.get_question()
    synthesise("Later.")
    with sound.record() as speaker, ExitStack() as call:
        call.enter_context(sound.record("mic"))
        with office.daemon(headless=False) as daemon:
            wait_until(lambda: daemon.call("status")["held_because"], "the batch is held")
            shows(desktop, "amber")
            assert "using the microphone" in office.attempt("status").out
            assert not (processes(daemon, "orb_ui") or processes(daemon, "voice_process"))
            assert not (notifications.received or speaker.audible_times())

            transcribe.will_hear("Later.")
            call.close()
            window_opens(desktop)
            wait_until(speaker.audible_times, "Handoff speaks")
            wait_until(lambda: is_listening(daemon), "Handoff listens")
            assert "What should I do with the one on screen?" in polly.said
            assert not any("Dana" in said or SUBJECT in said for said in polly.said)

            sound.say("Later.")
            wait_until(lambda: not desktop.windows("Handoff"), "the window closes")
            wait_until(lambda: not notifications.on_screen, "the notification goes")
    assert len(notifications.received) == 1
    assert office.subjects() == [SUBJECT]


def test_hotkey_transcribe_decision_and_polly(office, desktop, sound, aws):
    transcribe, polly = aws
    office.get_question()
    office.set(announce=False)
    synthesise("Archive it.")
    transcribe.will_hear("Archive it.")
    with office.daemon(headless=False) as daemon, sound.record() as speaker:
        wait_until(lambda: daemon.call("status")["hotkey"], "the hotkey is bound")
        assert not sound.microphone_is_open()
        desktop.xdotool("keydown", HOTKEY)
        try:
            wait_until(lambda: is_listening(daemon), "Handoff listens")
            shows(desktop, "teal")
            assert not transcribe.streams, "silence was sent"
            sound.say("Archive it.")
            wait_until(lambda: transcribe.streams, "speech is streamed while the key is down")
            assert office.subjects() == [SUBJECT]
        finally:
            desktop.xdotool("keyup", HOTKEY)
        wait_until(lambda: not office.subjects(), "the message leaves the inbox")
        wait_until(speaker.has_spoken, "the reply is heard")
        wait_until(lambda: not sound.microphone_is_open(), "the microphone closes")
        assert office("status")["notices"] == []
    assert office.subjects("Archive") == [SUBJECT]
    assert "I've archived that message." in polly.said
    assert len(transcribe.streams[0].chunks) > 1


def test_window_takes_typing_once_clicked_remembers_its_place_and_a_launch_shows_it(
    office, desktop
):
    office.get_question()
    office.set(announce=False)
    with desktop.other_program() as editor, office.daemon(headless=False) as daemon:
        (window,) = window_opens(desktop)
        x, y, _, height = first = desktop.geometry(window)
        wait_until(lambda: share(desktop.screenshot().crop(first.box), "amber") > 0.005, "a card")
        assert desktop.focused() == editor
        desktop.click(x + 150, y + height - 35)
        wait_until(lambda: desktop.focused() == window, "a click gives it the focus")
        desktop.xdotool("windowmove", window, 700, 100)
        saved = office.home.path / "window.json"
        wait_until(lambda: saved.exists() and "700" in saved.read_text(), "its place is saved")
        desktop.xdotool("type", "archive it")
        desktop.xdotool("key", "Return")
        wait_until(lambda: not desktop.windows("Handoff"), "the window closes")
        assert office.subjects("Archive") == [SUBJECT]
        wait_until(lambda: desktop.focused() == editor, "the focus goes back")

        second = office.start("daemon")
        assert "already running" in second.communicate()[0]
        assert second.returncode == 0
        (window,) = window_opens(desktop)
        wait_until(lambda: desktop.focused() == window, "a window that was asked for has the focus")
        assert desktop.geometry(window)[:2] == (700, 100)

        family = processes(daemon)
        daemon.kill()
        wait_until(lambda: all(map(has_ended, family)), "the window ends with the daemon")


def test_page_opens_in_the_browser_where_there_is_no_webview(office, tmp_path):
    (tmp_path / "webview.py").write_text("raise ImportError")
    opened = tmp_path / "opened"
    office.env["PYTHONPATH"] = f"{tmp_path}:{office.env.get('PYTHONPATH', '')}"
    office.env["BROWSER"] = f"sh -c 'echo $0 > {opened}' %s"
    with office.daemon(headless=False) as daemon:
        office("open", "--orb")
        address = wait_until(lambda: opened.exists() and opened.read_text(), "the browser starts")
        assert daemon.client.address.token not in address
        assert daemon.page in Path(address.strip().removeprefix("file://")).read_text()


def test_hands_free_rests_during_a_call_and_its_wake_word_opens_the_window(
    office, desktop, sound, aws
):
    office.set(hands_free=True)
    with office.daemon(headless=False) as daemon:
        wait_until(lambda: is_listening(daemon, ASLEEP), "it waits for the wake word", 120)
        with sound.record("mic"):
            wait_until(lambda: len(sound.open_microphones()) == 1, "only the call is left")
            assert "using the microphone" in daemon.call("status")["held_because"]
        wait_until(lambda: is_listening(daemon, ASLEEP), "it waits again", 120)
        assert not desktop.windows("Handoff")
        sound.say("Hey Jarvis.")
        window_opens(desktop)


def test_tray_menu_runs_pauses_mutes_and_quits(office, desktop):
    office("workflows", "set", office.workflow, "--schedule", "every January 1 at 3 am")
    office("workflows", "resume", office.workflow)
    with office.daemon(headless=False, restart=True) as daemon:
        shows(desktop, "blue")
        choose(desktop, "Down Down Down")
        wait_until(lambda: office("runs", "list"), "the workflow runs")
        wait_until(lambda: office("runs", "list")[0]["status"] == "done", "the run ends")
        shows(desktop, "blue")
        choose(desktop, "Down Down Down Down Right")
        wait_until(lambda: daemon.call("paused")["until"], "the schedule is paused for an hour")
        wait_until(lambda: share(icon(desktop), "blue") < 0.3, "the icon turns grey")
        choose(desktop, "Down Down Down Down")
        shows(desktop, "blue")
        assert not daemon.call("paused")["paused"]
        choose(desktop, "Up Up Up Up")
        wait_until(lambda: office("settings")["muted"], "Handoff is muted")
        (guard,) = processes(daemon, "daemon.guard")
        choose(desktop, "Up")
        assert daemon.process.wait(60) == 0
        assert has_ended(guard)
        assert not in_group(daemon)


def test_killed_daemon_brings_its_tray_back_and_says_so_once_but_not_after_a_logout(office):
    with private_desktop(motion=False) as desktop:
        notifications = Notifications(desktop)
        office.env |= desktop.env
        with office.daemon(headless=False, restart=True) as daemon:
            shows(desktop, "blue")
            wait_until(lambda: processes(daemon, "daemon.guard"), "it is guarded")
            daemon.kill()
            icon_is_gone(desktop)
            wait_until(lambda: notifications.received, "the crash is told")
            office("dismiss")
            shows(desktop, "blue")
            second = psutil.Process(office("status")["pid"])
            wait_until(lambda: any(runs(each, "guard") for each in second.children()), "a guard")

            desktop.server.terminate()
            wait_until(lambda: not in_group(daemon), "nothing of Handoff's is left")
        (shown,) = notifications.received
    assert "has started again" in shown["body"]


def test_taken_hotkey_is_reported_once_and_another_can_be_chosen(office, desktop, notifications):
    office.set(hotkey="ctrl+alt+j")
    rival = Display(desktop.env["DISPLAY"])
    key, held = rival.keysym_to_keycode(XK.string_to_keysym("j")), X.ControlMask | X.Mod1Mask
    rival.screen().root.grab_key(key, held, False, X.GrabModeAsync, X.GrabModeAsync)
    rival.sync()
    try:
        with office.daemon(headless=False) as daemon:
            wait_until(lambda: notifications.received, "the trouble is told")
            office.set(read_aloud=True)
            daemon.call("report", {"key": "other", "text": "Something else."})
            wait_until(lambda: len(notifications.received) > 1, "the next trouble is told")
            office.set(hotkey="ctrl+alt+k")
            wait_until(lambda: daemon.call("status")["hotkey"] == "ctrl+alt+k", "it is bound")
            assert [notice["id"] for notice in office("status")["notices"]] == ["other"]
    finally:
        rival.close()
    first, second = (shown["body"] for shown in notifications.received)
    assert first.startswith("The hotkey Ctrl+Alt+J is taken")
    assert second == "Something else."


def test_usable_with_no_tray_no_notifications_and_no_global_keys(office, sound):
    with private_desktop(tray=False, motion=False) as bare:
        # A Wayland session whose programs all go through XWayland.
        office.env |= bare.env | sound.env | {"WAYLAND_DISPLAY": "none", "GDK_BACKEND": "x11"}
        with office.daemon(headless=False) as daemon:
            (notice,) = wait_until(lambda: office("status")["notices"], "the hotkey is refused")
            assert "handoff listen" in notice["text"]

            office("dismiss")
            office("listen")
            wait_until(lambda: is_listening(daemon), "Handoff listens")
            window_opens(bare)
            office("listen")
            wait_until(lambda: not sound.microphone_is_open(), "the microphone closes")
            doctor = office.start("doctor")
            wait_until(lambda: not bare.windows("Handoff"), "the idle window goes by itself")
        advice = doctor.communicate()[0].splitlines()
    warnings = {line[8:].partition(":")[0]: line for line in advice if line.startswith("warning")}
    assert "handoff open" in warnings["tray"]
    assert "handoff listen" in warnings["global keys"]
    assert "handoff receipt" in warnings["notifications"]
