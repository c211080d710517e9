from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest

from handoff_voice.domain.errors import Unavailable
from speech.protocols import SpeechError
from tests.test_voice.room import QUESTION, Room, words_in


def test_the_microphone_is_open_only_from_the_question_until_the_answer_lapses():
    room = Room(loading=3)
    room.conversation.ask()
    room.say("yes")
    room.wait(2)
    assert not room.microphone_open
    room.wait_for("speaking")
    room.wait_for("listening")
    assert room.events[-1] == {"type": "voice", "state": "listening", "microphone_open": True}
    assert 7.5 < room.wait_for("idle") < 8.5
    assert (room.microphone_open, room.speaker_open, room.heard) == (False, False, [])


def test_a_question_that_the_daemon_worded_is_listened_after():
    room = Room()
    room.conversation.put_question({"reply": "I have one question.", "listen": True})
    room.wait_for("speaking")
    room.wait_for("listening")
    room.wait(0.3)
    room.say("leave it")
    room.wait(0.4)
    assert room.spoken.startswith("I have one question.")
    assert room.heard == ["leave it"]


def test_with_nothing_left_to_ask_it_neither_speaks_nor_listens():
    room = Room()
    room.conversation.put_question({"reply": "Nothing is waiting.", "listen": False})
    room.wait(5)
    assert room.silent_for(5)
    assert not any(event.get("microphone_open") for event in room.events)


def test_a_held_key_outlasts_any_pause_and_catches_the_last_syllable():
    room = Room()
    room.conversation.press()
    room.wait(0.1)
    room.say("archive it")
    room.wait(10)
    room.say("no leave")
    room.conversation.release()
    room.say("it")
    room.wait(1)
    assert room.heard == ["archive it no leave it"]


def test_a_held_key_with_nothing_said_closes_the_microphone():
    room = Room()
    room.conversation.press()
    room.wait(2)
    room.conversation.release()
    room.wait(0.4)
    assert (room.state, room.microphone_open, room.heard) == ("idle", False, [])


@pytest.mark.parametrize("words", ["", "archive it"])
def test_a_stuck_key_closes_the_microphone_after_a_minute_and_says_so(words):
    room = Room()
    room.conversation.press()
    room.say(words)
    room.wait(59)
    assert room.microphone_open
    room.wait(1.1)
    assert not room.microphone_open
    room.conversation.release()
    room.wait_for("idle")
    assert room.heard == []
    assert room.spoken.endswith("after 60 seconds, and did nothing. The key is still down.")


def test_a_tap_on_the_key_listens_for_one_turn():
    room = Room()
    room.conversation.press()
    room.conversation.release()
    room.wait(2)
    room.say("undo that")
    room.wait(1)
    assert room.heard == ["undo that"]


def test_the_key_silences_a_reply():
    room = Room(cancels_echo=False)
    room.conversation.ask()
    room.wait(2)
    room.conversation.press()
    room.wait(1)
    assert room.silent_for(1)
    assert room.microphone_open


def test_what_is_said_while_the_engines_load_is_not_lost():
    room = Room(loading=20)
    room.conversation.press()
    room.wait(0.1)
    room.say("archive it")
    room.conversation.release()
    room.wait(25)
    assert room.heard == ["archive it"]


def test_an_answer_that_waits_over_a_minute_for_a_download_is_not_taken_for_too_long():
    room = Room(loading=70)
    room.conversation.listen()
    room.wait(0.1)
    room.say("archive it")
    room.wait(72)
    assert room.heard == ["archive it"]


def test_no_audio_reaches_a_recogniser_before_the_wake_word():
    room = Room(hands_free=True)
    room.say("archive it")
    room.wait(1)
    assert (room.state, room.recognised) == ("waiting_for_wake_word", [])
    room.say("secret hey jarvis leave it")
    room.wait(1)
    assert room.heard == ["leave it"]
    assert words_in(np.concatenate(room.recognised)) == "leave it"


def test_a_wake_word_that_is_spotted_late_does_not_cost_the_next_word():
    room, verdicts = Room(), deque([False] * 5)

    def hears_late(samples):
        verdicts.append(room.hears(samples))
        return verdicts.popleft()

    room.conversation.configure(False, SimpleNamespace(hears=hears_late, removed_from=str))
    room.wait(1)
    room.say("hey jarvis don't archive it")
    room.wait(2)
    assert room.heard == ["don't archive it"]


def test_hands_free_keeps_listening_until_the_conversation_lapses():
    room = Room(hands_free=True)
    room.reply, room.asks_more = "Done.", False
    room.say("hey jarvis archive it")
    room.wait(6)
    room.say("what ran today")
    room.wait_for("waiting_for_wake_word")
    room.say("undo that")
    room.wait(2)
    assert room.heard == ["archive it", "what ran today"]
    assert room.microphone_open


def test_hush_leaves_only_the_wake_word():
    room = Room(hands_free=True)
    room.conversation.ask()
    room.wait(2)
    room.conversation.hush()
    room.wait(1)
    assert room.silent_for(1)
    assert room.state == "waiting_for_wake_word"


def test_mute_closes_the_microphone_and_forgets_a_turn_under_way():
    room = Room(hands_free=True)
    room.say("hey jarvis archive it")
    room.conversation.configure(True, room)
    room.conversation.ask()
    room.conversation.press()
    room.wait(3)
    assert (room.state, room.microphone_open, room.heard, room.spoken) == ("muted", False, [], "")
    assert [text.partition(".")[0] for text in room.reports] == ["Handoff is muted"]
    room.conversation.configure(False, room)
    room.wait_for("waiting_for_wake_word")
    assert room.microphone_open


def test_a_failed_recogniser_is_reported_and_the_next_turn_works():
    room = Room()
    room.recogniser_error = SpeechError("The model is damaged. Download it again.")
    room.hear_the_question()
    room.say("archive it")
    room.wait(1)
    assert room.reports == ["The model is damaged. Download it again."]
    assert not room.microphone_open
    room.recogniser_error = None
    room.conversation.listen()
    room.wait(0.1)
    room.say("archive it")
    room.wait(1)
    assert room.heard == ["archive it"]


def test_an_answer_that_could_not_be_applied_is_said_to_have_failed():
    room = Room()
    room.hear_the_question()
    room.operation_error = Unavailable("The mail server is unreachable. Try again later.")
    room.say("archive it")
    room.wait(5)
    assert room.reports == ["The mail server is unreachable. Try again later."]
    assert room.spoken == f"{QUESTION} Sorry, that did not work."
