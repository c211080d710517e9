import pytest

from tests.test_voice.room import COUGH, Room


@pytest.fixture
def room():
    """Handoff has just asked what a reply should say."""
    room = Room()
    room.hear_the_question()
    room.wait(0.3)
    room.reply, room.wants_dictation = "Saying what?", True
    room.say("draft a reply")
    room.wait_for("speaking")
    room.wait_for("listening")
    room.wait(0.3)
    return room


def test_pauses_for_thought_do_not_end_it_even_after_words_that_are_an_answer(room):
    for words, pause in [("no", 1.8), ("I cannot come on Friday.", 1.8), ("How about", 3.0)]:
        room.say(words)
        room.wait(pause)
    room.say("Monday?")
    room.wait(3)
    assert room.requests[1:] == [
        {"text": "no I cannot come on Friday. How about Monday?", "amends": False, "spoken": True}
    ]


def test_only_that_turn_is_heard_as_free_speech(room):
    room.say("sounds good to me")
    room.wait_for("speaking")
    room.wait_for("listening")
    room.wait(3)
    room.say("archive it")
    assert room.wait_for("speaking") < 1
    assert [bool(expected.phrases) for expected in room.expectations] == [True, False, True]


def test_it_outlasts_a_cough_a_long_think_and_a_new_question(room):
    room.say(COUGH)
    room.wait(5)
    room.conversation.ask()
    room.wait(6)
    room.say("sounds good to me")
    room.wait(3)
    assert room.heard[1:] == ["sounds good to me"]
    assert room.spoken.count("budget") == 1 and not room.expectations[-1].phrases


def test_it_can_be_given_with_the_key_held(room):
    room.conversation.press()
    room.say("sounds good to me")
    room.conversation.release()
    room.wait(1)
    assert room.heard[1:] == ["sounds good to me"]
    assert not room.expectations[-1].phrases


def test_a_long_message_is_not_cut_after_a_minute(room):
    room.say("more words " * 150)
    room.wait(3)
    assert [len(text.split()) for text in room.heard[1:]] == [300]


def test_after_three_minutes_that_much_is_kept_and_the_rest_is_no_answer(room):
    room.reply = "Drafted."
    room.say("more words " * 283)
    room.say("archive it")
    room.wait_for("idle")
    assert [len(text.split()) for text in room.heard[1:]] == [562]
    assert room.spoken.endswith("after 3 minutes, and kept that much. Drafted.")
