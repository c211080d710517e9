"""The real Whisper models, on synthesised speech and noise."""

import errno
from pathlib import Path

import numpy as np
import pytest

from benchmarks.hearing_sounds import cough, with_noise
from handoff_voice.assistant.answers import understand
from handoff_voice.operations.speech_engines import EXPECTATION
from speech.files import hear_file
from speech.protocols import RATE, Expectation, SpeechError
from speech.recognisers import whisper_conversion, whisper_shelf
from speech.recognisers.whisper import WhisperRecogniser
from speech.recognisers.whisper_model import WhisperModel
from tests.support.sound import synthesise, write_wav
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def whisper():
    recogniser = WhisperRecogniser()
    recogniser.prepare()
    return recogniser


@pytest.fixture
def hear(whisper, tmp_path):
    def hear(samples, expectation=EXPECTATION, recogniser=whisper):
        return hear_file(write_wav(tmp_path / "clip.wav", samples), recogniser, expectation)

    return hear


@pytest.fixture
def reads(monkeypatch):
    """The model of each decode."""
    models, read = [], WhisperModel.read

    def counted(model, *arguments):
        models.append(model)
        return read(model, *arguments)

    monkeypatch.setattr(WhisperModel, "read", counted)
    return models


def said(recogniser, samples):
    recognition = recogniser.start(EXPECTATION)
    recognition.feed(np.pad(samples, (RATE // 3, RATE // 8)))
    return recognition


def test_a_clear_archive_it_is_decoded_once(whisper, reads):
    recognition = said(whisper, synthesise("Archive it."))
    text = recognition.so_far()
    recognition.feed(np.zeros(RATE // 4, np.float32))
    assert recognition.finish() == text == "archive it"
    assert len(reads) == 1


@pytest.mark.parametrize("text", ["Yes.", "Stop.", "File a ticket.", "Don't archive, reply."])
def test_an_answer_is_understood_in_noise(hear, text):
    heard = hear(with_noise(synthesise(text), 10, np.random.default_rng(0)))
    assert understand(heard) == understand(text) is not None


@pytest.mark.parametrize("text", ["Don't archive it.", "Shall I archive it?"])
def test_a_refusal_or_handoffs_own_question_is_heard_and_is_no_answer(hear, text):
    heard = hear(synthesise(text))
    assert "archive" in heard.lower()
    assert understand(heard) is None


def test_a_cough_is_not_heard_as_yeah(hear, reads):
    random = np.random.default_rng(5)
    assert [hear(cough(random)) for _ in range(8)] == [""] * 8
    assert reads, "no cough passed the speech detector, so Whisper was not tested"


@pytest.mark.parametrize("hiss", [0, 0.003])
def test_silence_is_not_heard_as_thank_you(whisper, hiss):
    silence = hiss * np.random.default_rng(0).normal(size=2 * RATE).astype(np.float32)
    recognition = said(whisper, silence)
    assert (recognition.caption(), recognition.so_far(), recognition.finish()) == ("", "", "")


def test_a_sentence_is_written_out(hear):
    heard = hear(synthesise("Every weekday at eight, archive the newsletters."), Expectation())
    assert heard.lower().startswith("every weekday at")
    assert "archive the newsletters" in heard.lower()


def test_a_cancelled_utterance_is_not_decoded(whisper, reads):
    recognition = said(whisper, synthesise("Archive it."))
    recognition.cancel()
    assert (recognition.finish(), reads) == ("", [])


def test_base_serves_alone_when_small_cannot_be_downloaded(hear, monkeypatch, tmp_path, caplog):
    base = whisper_conversion.converted_model("base")
    (tmp_path / base.name).symlink_to(base)

    def refuse(repo, filename):
        raise SpeechError(f"Could not download {filename} of {repo}")

    monkeypatch.setattr(whisper_conversion, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(whisper_conversion, "fetch_model", refuse)
    alone = WhisperRecogniser()
    assert hear(synthesise("Archive it."), recogniser=alone) == "archive it"
    sentence = synthesise("Every weekday at eight, archive the newsletters.")
    assert "newsletters" in hear(sentence, recogniser=alone)
    assert caplog.text.count("whisper-small") == 1


def test_small_is_fetched_later_if_its_download_was_interrupted(monkeypatch):
    outcomes = [None, SpeechError("No network."), SpeechError("No network.")]

    def download(_size):
        if failure := outcomes.pop():
            raise failure

    monkeypatch.setattr(whisper_shelf, "converted_model", download)
    monkeypatch.setattr(whisper_shelf, "WhisperModel", str)
    shelf = whisper_shelf.ModelShelf(retry=0)
    assert shelf.get("small") == "base"
    wait_until(lambda: shelf.get("small") == "small", "small is used")
    assert outcomes == []


def test_a_conversion_that_fills_the_disk_leaves_nothing_and_is_made_again(monkeypatch, tmp_path):
    def convert(_sources, target):
        (target / "model.bin").write_bytes(b"weights")
        if full:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(whisper_conversion, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(whisper_conversion, "fetch_model", lambda *_: Path(__file__))
    monkeypatch.setattr(whisper_conversion, "_convert", convert)
    full = True
    with pytest.raises(SpeechError, match=r"No space left on device\. Make room in"):
        whisper_conversion.converted_model("base")
    assert not list(tmp_path.rglob("*.bin"))
    full = False
    assert (whisper_conversion.converted_model("base") / "model.bin").exists()
