"""Only what the person meant for an agent reaches it, and only for the question that they meant."""

from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.assistant import phrasing
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import HandoffError
from handoff_voice.operations.registry import perform

DROP, PUSH, BUILD = "Can I drop the table?", "Can I force the push?", "Build passed"
ASIDES = ("what's the weather in Lisbon", "remind me to call Dana", "Handoff, open the settings")


class Batch:
    """A message and two questions from an agent."""

    def __init__(self, inbox):
        self.inbox, self.seconds = inbox, 0
        inbox.notification()
        inbox.run()
        self.ids = {BUILD: self.call("pending")[0]["id"]}
        self.ask(DROP)
        self.ask(PUSH)

    def context(self):
        return self.inbox.context(now=lambda: datetime.now(UTC) + timedelta(seconds=self.seconds))

    def call(self, name, **args):
        with self.context() as context:
            return perform(context, name, args)

    def ask(self, question, *options):
        asked = self.call("ask_person", agent="coder", question=question, options=options)
        self.ids[question] = asked["id"]

    def put(self, subject):
        self.call("select", decision=self.ids[subject])
        self.call("prompt")

    def say(self, *turns, **more):
        return [self.call("say", text=text, spoken=True, **more) for text in turns][-1]

    def done(self):
        with self.context() as context:
            entries = [each for each in context.store.find(Entry) if each.stands]
        return {each.subject: each.text or each.action.kind for each in entries}


@pytest.fixture
def batch(inbox):
    return Batch(inbox)


def test_a_yes_to_dictating_a_reply_is_not_for_the_next_agent(batch):
    batch.put(BUILD)
    assert batch.say("draft a reply", "yes")["reply"] == phrasing.TAKING_DICTATION
    assert list(batch.done()) == [BUILD]


def test_a_yes_typed_to_the_builder_is_not_for_the_agent_on_the_card(batch):
    chore = "Every weekday at 8am archive my newsletters"
    assert batch.say(chore)["reply"].endswith("?")
    batch.say("yes", decision=batch.ids[DROP])
    assert batch.done() == {}


def test_an_afterthought_is_not_the_answer_to_the_next_question(batch):
    for subject, answer in ((BUILD, "archive it"), (DROP, "yes")):
        batch.put(subject)
        batch.say(answer)
        assert batch.say("no", amends=True)["reply"].startswith(phrasing.TAKEN_BACK)
        assert batch.done() == {}
    batch.say("yes")
    batch.say("okay", amends=True)
    batch.say("later", "okay")
    assert batch.done() == {DROP: "Yes"}


def test_any_second_thought_takes_back_an_answer_to_an_agent(batch):
    for words in ("no wait, yes", "no wait, I meant keep it for another week"):
        batch.put(PUSH)
        assert batch.say("no", words)["reply"].startswith(phrasing.TAKEN_BACK)
        assert batch.done() == {}
    batch.say("yes")
    batch.say("no, keep it for at least another week", amends=True)
    assert batch.done() == {}


def test_a_correction_that_comes_too_late_does_not_fall_on_the_next_question(batch):
    batch.put(DROP)
    batch.say("yes")
    batch.seconds = 5
    batch.call("collect_answer", id=batch.ids[DROP])
    with pytest.raises(HandoffError, match="has that answer already"):
        batch.say("no wait, tell the agent to keep it")
    assert batch.done() == {DROP: "Yes"}


def test_going_to_a_question_picks_no_option(batch):
    batch.ask("Which database?", "Postgres", "SQLite")
    batch.put("Which database?")
    assert batch.say("go to the second question")["applied"] == []
    batch.put("Which database?")
    batch.say("the second one")
    assert batch.done() == {"Which database?": "SQLite"}


def test_an_option_said_long_after_the_question_is_read_back(batch):
    batch.ask("Which database?", "Postgres", "SQLite")
    batch.put("Which database?")
    batch.seconds = 120
    assert batch.say("SQLite")["applied"] == []
    batch.say("yes")
    assert batch.done() == {"Which database?": "SQLite"}


def test_what_was_read_back_can_be_sent_refused_or_dropped(batch):
    batch.put(DROP)
    # The voice loop gives up after three such turns, so a television cannot keep it going.
    assert batch.say("and now the weather")["intent"] is None
    assert batch.say("no, don't send that")["reply"] == phrasing.WHAT_TO_TELL
    batch.say("stop")
    batch.put(DROP)
    batch.say("use the backup", "Yes, send it.")
    batch.say("and now the weather", "undo")
    assert batch.done() == {DROP: "use the backup"}


def test_words_that_are_an_action_only_for_mail_are_an_answer(batch):
    batch.put(DROP)
    assert batch.say("keep it")["reply"] == phrasing.read_back("keep it")
    batch.say("yes", "answer it", "continue")
    assert batch.done() == {DROP: "keep it", PUSH: "continue"}


def test_only_a_request_that_is_plainly_for_handoff_is_taken_as_one(batch):
    for words in ("run the tests", "turn it off", "run it", "also add an index"):
        batch.put(DROP)
        assert batch.say(words)["reply"] == phrasing.read_back(words)
    for words, kind in (("check my mail", "run"), ("pause inbox triage", "pause")):
        batch.put(DROP)
        assert batch.say(words)["intent"] == kind


def test_a_chore_over_an_agents_card_is_a_chore(batch):
    card = {"decision": batch.ids[DROP]}
    for words in ("the pull request", "post it to #eng", "archive the old rows", "every day"):
        assert batch.say(words, **card)["reply"] == phrasing.read_back(words)
    for words in (
        "Every Friday at five, archive receipts",
        "Every morning, watch the price of https://shop.example/kettle",
    ):
        batch.call("select", **card)
        assert batch.say(words, **card)["intent"] == "build"
    assert batch.done() == {}


def test_what_is_said_to_handoff_during_dictation_is_not_sent(batch):
    for words in ("can you say that again please", "no wait", "um", "what is waiting?", *ASIDES):
        batch.put(DROP)
        assert batch.say("answer it", words)["applied"] == []
    for words in (
        "tell the agent to look into it",
        "what did you do today",
        "play some jazz",
        "check the weather in Lisbon for Friday",
        "disable notifications until Monday",
        "update Handoff to the latest version",
        *ASIDES,
    ):
        batch.put(BUILD)
        assert batch.say("hand it off", words)["applied"] == []
    batch.put(BUILD)
    batch.say("hand it off", "actually just leave it in my inbox")
    assert batch.done() == {BUILD: "leave"}


def test_words_read_back_are_not_kept_for_longer_by_a_clock_that_is_put_back(batch):
    batch.put(DROP)
    assert batch.say("keep it")["reply"] == phrasing.read_back("keep it")
    batch.seconds = -3600
    batch.say("yes")
    assert batch.done() == {}


def test_words_after_answer_and_a_colon_are_never_a_command(batch):
    batch.call("answer", text="answer: never mind", decision=batch.ids[DROP])
    batch.say("Answer: no, no, leave it", decision=batch.ids[PUSH])
    assert batch.done() == {DROP: "never mind", PUSH: "no, no, leave it"}


def test_a_sweeping_answer_reaches_no_agent_and_their_questions_follow(batch):
    batch.put(DROP)
    assert batch.say("all of them", "tell the agent to stop")["applied"] == []
    swept = batch.say("archive all of them")
    assert swept["applied"] == [batch.ids[BUILD]] and "coder asks" in swept["reply"]


def test_hearing_the_message_does_not_end_the_hand_off(batch, folder):
    batch.put(BUILD)
    assert batch.say("hand it off", "read it")["reply"].endswith(phrasing.WHAT_NEXT)
    assert batch.say("Speed up the nightly build.")["applied"] == [batch.ids[BUILD]]
    assert len(list(folder.glob("*.json"))) == 1
