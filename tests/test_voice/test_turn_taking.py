import pytest

from tests.test_voice.room import COUGH, NEXT, QUESTION, Room


@pytest.fixture
def room():
    room = Room()
    room.hear_the_question()
    room.wait(0.3)
    return room


def test_a_short_yes_is_answered_at_once_and_is_not_clipped(room):
    room.say("yes")
    assert room.wait_for("speaking") < 0.45
    assert room.requests == [{"text": "yes", "amends": False, "spoken": True}]


def test_the_reply_starts_with_a_sentence_made_in_advance(room):
    assert "Done." in room.synthesised
    room.say("archive it")
    room.wait(12)
    assert room.spoken == f"{QUESTION} {NEXT}"
    assert room.synthesised.count("Done.") == 1


@pytest.mark.parametrize(
    ("first", "pause", "rest"),
    [
        ("every weekday at eight", 0.8, "triage my inbox"),
        ("move this one to", 1.7, "Receipts"),
        ("don't", 0.7, "archive it"),
        ("don't archive,", 0.7, "reply"),
        ("archive it", 0.15, "no wait leave it"),
    ],
)
def test_a_pause_inside_a_sentence_does_not_end_the_turn(room, first, pause, rest):
    room.say(first)
    room.wait(pause)
    room.say(rest)
    room.wait(3)
    assert room.heard == [f"{first} {rest}"]


@pytest.mark.parametrize("pause", [0.3, 0.6, 1.5, 3.0])
@pytest.mark.parametrize("asks_more", [True, False])
def test_second_thoughts_amend_the_answer(room, pause, asks_more):
    room.reply, room.asks_more = NEXT if asks_more else "Done.", asks_more
    room.say("archive it")
    room.wait(pause)
    room.say("no")
    room.wait(0.4)
    room.say("wait leave it")
    room.wait(2)
    assert [(request["text"], request["amends"]) for request in room.requests] == [
        ("archive it", False),
        ("no wait leave it", True),
    ]


def test_the_answer_to_the_next_question_is_not_an_amendment(room):
    room.say("archive it")
    room.wait_for("speaking")
    room.wait_for("listening")
    room.wait(0.4)
    room.say("no")
    room.wait(1)
    assert [request["amends"] for request in room.requests] == [False, False]


def test_a_reply_waits_while_the_person_goes_on_talking(room):
    room.thinking = 1.0
    room.say("archive it")
    room.wait(0.7)
    room.say("no wait actually just leave it")
    assert room.spoken == QUESTION


def test_a_slow_reply_is_waited_for_and_talk_meanwhile_does_not_replace_it(room):
    room.thinking = 20.0
    room.say("what ran today")
    room.wait(6)
    room.say("it is still thinking Sam")
    room.wait(10)
    assert room.state == "thinking"
    room.wait(15)
    assert (room.heard, room.spoken) == (["what ran today"], f"{QUESTION} {NEXT}")


def test_stop_while_it_thinks_keeps_the_reply_unsaid(room):
    room.thinking = 8.0
    room.say("what ran today")
    room.wait(6)
    room.say("stop")
    room.wait_for("idle")
    assert (room.heard, room.spoken) == (["what ran today", "stop"], QUESTION)


def test_captions_fill_in_while_the_person_speaks(room):
    sentence = "please tell me which of these messages came from my team this week"
    room.say(sentence)
    partial = [event["text"] for event in room.events if event["type"] == "caption"]
    assert len(partial) >= 2
    assert all(sentence.startswith(text) for text in partial)
    room.wait(2)
    captions = [event for event in room.events if event["type"] == "caption"]
    assert captions[-1] == {"type": "caption", "text": sentence, "final": True}


def test_a_cough_changes_nothing_and_the_answer_still_counts(room):
    room.say(COUGH)
    room.wait(2)
    assert (room.heard, room.spoken) == ([], QUESTION)
    room.say("leave it")
    room.wait(1)
    assert room.heard == ["leave it"]


def test_coughs_do_not_keep_the_microphone_open(room):
    for _ in range(6):
        room.say(COUGH)
        room.wait(1.5)
    assert not room.microphone_open


def test_an_answer_begun_at_the_last_moment_is_heard_out(room):
    room.wait(7.3)
    room.say("could you please just archive it")
    room.wait(1)
    assert room.heard == ["could you please just archive it"]


def test_talk_with_someone_else_after_the_last_reply_is_ignored(room):
    room.reply, room.asks_more = "Done. That was the last one of them for today.", False
    room.say("archive it")
    room.wait_for("speaking")
    room.wait_for("listening")
    room.wait(1)
    room.say("shall we get some lunch")
    room.wait_for("idle")
    assert room.heard == ["archive it"]


def test_a_television_cannot_keep_the_conversation_going(room):
    for _ in range(10):
        room.say("and now the weather for tomorrow morning")
        room.wait(3)
    assert len(room.heard) == 3
    assert not room.microphone_open


def test_speech_without_end_is_not_acted_on_and_ends_the_conversation(room):
    room.say("more and " * 92)
    assert room.microphone_open
    room.say("more and " * 3)
    assert not room.microphone_open
    room.wait_for("idle")
    assert room.heard == []
    assert room.spoken.endswith("after 60 seconds, and did nothing. Say it in shorter pieces.")


def test_half_an_answer_is_not_acted_on_when_a_lost_microphone_is_back(room):
    room.say("archive it")
    room.conversation.on_lost("microphone")
    room.wait(2)
    assert (room.heard, room.state, room.microphone_open) == ([], "idle", False)
    assert any("microphone stopped while" in event.get("text", "") for event in room.events)


def test_levels_come_at_most_fifteen_a_second_and_never_at_rest(room):
    room.wait_for("idle")
    levels = [event["level"] for event in room.events if event["type"] == "level"]
    assert 5 * room.now < len(levels) <= 15 * room.now
    assert min(levels) == 0 and 0.5 < max(levels) <= 1
    room.events.clear()
    room.wait(5)
    assert room.events == []
