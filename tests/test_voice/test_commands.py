import json
import subprocess

import numpy as np
import pytest

from tests.support.daemon import Handoff
from tests.support.sound import sound_server, synthesise, write_wav
from tests.support.waiting import wait_until


@pytest.fixture
def fresh(tmp_path):
    return Handoff(tmp_path / "fresh")


def recording(folder, text):
    return write_wav(folder / f"{text}wav", synthesise(text))


@pytest.fixture
def hiss(tmp_path):
    return write_wav(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.05, 32_000))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_line_gets_one_meaning(fresh, tmp_path, encoding):
    lines = ["Don’t archive, reply", "", "yes please", "what a nice day"]
    (tmp_path / "lines.txt").write_bytes("\r\n".join([*lines, ""]).encode(encoding))
    assert fresh("understand", "--lines", tmp_path / "lines.txt") == [
        {"text": lines[0], "intent": "decide", "action": "reply"},
        {"text": "", "intent": None, "action": None},
        {"text": lines[2], "intent": "yes", "action": None},
        {"text": lines[3], "intent": None, "action": None},
    ]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["talk"], "--mic"),
        (["talk", "--mic", "--file", "TEXT"], "--mic"),
        (["talk", "--file", "TEXT"], "not audio"),
        (["talk", "--file", "MISSING"], "Check the path"),
        (["understand", "TEXT"], "--lines"),
        (["understand", "--audio", "TEXT"], "not audio"),
        (["understand", "--lines", "MISSING"], "missing"),
    ],
)
def test_bad_input_gets_one_line(fresh, tmp_path, words, named):
    paths = {"TEXT": tmp_path / "notes.wav", "MISSING": tmp_path / "missing"}
    paths["TEXT"].write_text("archive it")
    result = fresh.attempt(*(paths.get(word, word) for word in words))
    assert result.status == 2
    assert named in result.err and result.err.count("\n") == 1


def test_talking_while_muted_says_how_to_unmute(fresh):
    fresh("settings", "set", "muted", "true")
    result = fresh.attempt("talk", "--mic", "--json")
    assert result.status == 1
    assert "handoff settings set muted false" in result.json["error"]


@pytest.mark.slow
def test_understanding_recordings_changes_nothing(handoff, tmp_path, hiss):
    files = [recording(tmp_path, "Archive it."), hiss, recording(tmp_path, "Stop.")]
    meanings = handoff("understand", "--audio", *files)
    assert [(each["intent"], each["action"]) for each in meanings] == [
        ("decide", "archive"),
        (None, None),
        ("stop", None),
    ]
    assert len(handoff("pending")) == 1


@pytest.mark.slow
def test_a_recorded_answer_is_applied_and_a_noise_is_not(handoff, tmp_path, hiss):
    (question,) = handoff("pending")
    silent = handoff("talk", "--file", hiss)
    assert (silent["heard"], silent["applied"]) == ("", [])
    said = handoff("talk", "--file", recording(tmp_path, "Archive it."))
    assert said["applied"] == [question["id"]]
    assert "archive it" in said["heard"].lower() and "archived" in said["reply"]


@pytest.mark.slow
def test_the_microphone_is_heard_at_its_own_rate_and_the_reply_is_spoken(handoff):
    rate = 8_000
    (question,), answer = handoff("pending"), synthesise("Archive it.")
    with sound_server(rate) as sound, sound.record() as speaker:
        handoff.env |= sound.env
        with handoff.start("talk", "--mic", "--json") as talk:
            wait_until(sound.microphone_is_open, "the microphone is open")
            assert f"{rate}Hz" in sound.pactl("list", "short", "source-outputs").splitlines()[-1]
            sound.play(answer)
            said = json.loads(talk.stdout.read())
    assert said["applied"] == [question["id"]]
    assert len(speaker.audible_times()) > 100


@pytest.mark.slow
def test_talking_with_no_microphone_says_so_at_once(fresh, sound):
    sound.unplug("mic")
    fresh.env |= sound.env
    with fresh.start("talk", "--mic", stderr=subprocess.PIPE) as talk:
        _, error = talk.communicate()
    assert talk.returncode == 1
    assert error.splitlines()[-1].startswith("There is no microphone.")
