"""The real daemon and its voice process, on the virtual devices."""

import subprocess
import sys

import psutil
import pytest

from tests.support.processes import has_ended, runs
from tests.support.sound import synthesise
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def reaches(daemon, state, microphone_open):
    def latest():
        states = [event for event in daemon.events if event["type"] == "voice"]
        return states and (states[-1]["state"], states[-1]["microphone_open"])

    wait_until(lambda: latest() == (state, microphone_open), state, seconds=120)


def family_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def test_hands_free_outlives_the_sound_server_and_a_crash_and_then_hears_and_mutes(handoff, sound):
    request = synthesise("Hey Jarvis. Archive it.")
    handoff("settings", "set", "hands_free", "true")
    handoff.env |= sound.env
    with handoff.daemon() as daemon:
        reaches(daemon, "waiting_for_wake_word", microphone_open=True)
        (voice,) = [each for each in family_of(daemon.process) if runs(each, "voice_process")]
        orphans = family_of(voice)
        voice.kill()
        wait_until(lambda: all(map(has_ended, orphans)), "what it started has ended")
        wait_until(sound.microphone_is_open, "it is started again")
        reaches(daemon, "waiting_for_wake_word", microphone_open=True)
        assert daemon.call("notices") == [], "nothing was missed"

        sound.kill()
        (notice,) = wait_until(lambda: daemon.call("notices"), "it is told")
        assert "start PulseAudio" in notice["text"]
        sound.start()
        wait_until(lambda: not daemon.call("notices"), "the notice has gone")
        assert handoff.home.log_file.read_text().count("has trouble: microphone") == 1

        with sound.record() as speaker:
            sound.play(request)
            wait_until(speaker.audible_times, "the reply is heard", seconds=120)
        assert [action["action"] for action in handoff("activity")] == ["archive"]
        assert {"level", "caption", "reply"} <= {event["type"] for event in daemon.events}
        daemon.call("toggle", {"name": "muted"})
        reaches(daemon, "muted", microphone_open=False)
        assert not sound.microphone_is_open()


def test_a_key_held_from_a_cold_start_is_heard_and_the_process_ends_with_the_daemon(handoff, sound):
    answer = synthesise("Leave it.")
    handoff.env |= sound.env
    with handoff.daemon() as daemon:
        daemon.call("voice", {"command": "press"})
        reaches(daemon, "listening", microphone_open=True)
        sound.play(answer)
        daemon.call("voice", {"command": "release"})
        wait_until(lambda: not handoff("pending"), "the answer is applied", seconds=120)
        family = family_of(daemon.process)
        daemon.kill()
        wait_until(lambda: all(map(has_ended, family)), "its children have ended")
        assert not sound.microphone_is_open()


IMPATIENT = """
import os
from handoff_voice.daemon.voice_process import Home, VoiceProcess
VoiceProcess(os.fdopen(0, "rb", 0), idle_seconds=0.5).serve(Home.find(), lambda *_: {})
os._exit(0)
"""


def test_it_outlives_bad_commands_and_exits_by_itself_when_idle(handoff):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", IMPATIENT], env=handoff.env, **pipes) as process:
        process.stdin.write(b'\xff\n[]\n{"command": "speak"}\n{"command": "hush"}\n')
        assert process.wait() == 0
        assert process.stderr.read().count(b"Not a command") == 3
