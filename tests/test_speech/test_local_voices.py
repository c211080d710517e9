import sys
import threading

import numpy as np
import psutil
import pytest

from speech.protocols import SpeechError
from speech.voices.piper import PiperVoice
from speech.voices.system import SystemVoice

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[PiperVoice, SystemVoice])
def voice(request):
    voice = request.param()
    voice.prepare()
    yield voice
    voice.close()


def seconds(voice, text):
    return sum(len(sound.samples) / sound.rate for sound in voice.speak(text))


def test_a_sentence_becomes_audible_sound(voice):
    (sound,) = voice.speak("Zoë’s message was archived.")
    assert 1 < len(sound.samples) / sound.rate < 4
    assert 0.1 < np.abs(sound.samples).max() <= 1
    assert "piper" not in sys.modules


def test_line_breaks_do_not_leave_sound_over_for_the_next_sentence(voice):
    assert seconds(voice, "Yes.\nThis second line of the message is rather a long one.") > 2
    assert seconds(voice, "No.") < 1.5


@pytest.mark.parametrize("text", ["", " \n", "...", "[[ ]]"])
def test_text_without_words_is_silent(voice, text):
    assert list(voice.speak(text)) == []


def test_piper_that_is_killed_in_a_sentence_is_started_again_and_says_it():
    before = set(psutil.Process().children())
    voice = PiperVoice()
    voice.prepare()
    (program,) = set(psutil.Process().children()) - before
    program.suspend()
    threading.Timer(0.2, program.kill).start()
    assert seconds(voice, "Archived.") > 0.3
    voice.close()
    assert set(psutil.Process().children()) == before


def test_only_stock_sentences_are_kept_on_disk_and_a_damaged_one_is_made_again(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("speech.voices.kept.user_cache_path", lambda *_, **__: tmp_path)
    before, voice = set(psutil.Process().children()), PiperVoice(stock=["Done."])
    assert seconds(voice, "Done.") and seconds(voice, "From Dana.")
    (kept,) = tmp_path.glob("*/*")
    kept.write_bytes(kept.read_bytes()[:100])
    length = seconds(voice, "Done.")
    voice.close()
    assert seconds(voice, "Done.") == length > 0.2
    assert set(psutil.Process().children()) == before


def test_a_mistyped_piper_voice_is_named():
    with pytest.raises(SpeechError, match="'joanna' is not a Piper voice"):
        PiperVoice("joanna").prepare()
