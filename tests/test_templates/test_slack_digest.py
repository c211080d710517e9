import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.protocol import GONE, WAITING
from handoff_voice.connectors.slack.api import whoami
from handoff_voice.connectors.slack.digest import TEMPLATE
from handoff_voice.domain.errors import BadInput, SignInNeeded
from tests.support.kit import connect, kit_in
from tests.support.slack import BOT_TOKEN, ME, PRIYA, SITE, TOM, USER_TOKEN, SlackService
from tests.support.web_service import Reply

NEEDED, UNSURE, NEWS = ("flag", "clear"), ("flag", "unclear"), ("report", "clear")


class Digest:
    def __init__(self, slack, folder):
        self.slack, self.cursor, self.problems = slack, None, []
        self.later = self.wrong_by = timedelta()
        slack.clock = lambda: time.time() + self.later.total_seconds()
        self.options = {"channels": ["eng"]}
        self.kit = kit_in(folder, now=lambda: datetime.now(UTC) + self.later + self.wrong_by)
        connect(self.kit, "slack", slack.api, USER_TOKEN)

    def open(self):
        return closing(TEMPLATE.open(TEMPLATE.options(**self.options), self.kit))

    def run(self, **options):
        self.options |= options
        with self.open() as source:
            pages = list(source.fetch(self.cursor))
        self.cursor = pages[-1].cursor
        self.problems = [problem for page in pages for problem in page.problems]
        return [item for page in pages for item in page.items]


@pytest.fixture
def slack():
    with SlackService() as service:
        yield service


@pytest.fixture
def digest(slack, tmp_path):
    return Digest(slack, tmp_path)


def verdict(item):
    return item.hint.action.kind, item.hint.certainty


@pytest.mark.parametrize(
    ("thread", "expected"),
    [
        ([(PRIYA, f"<@{ME}> the deck is ready")], NEEDED),
        ([(ME, "Deployed."), (PRIYA, "Which version?")], NEEDED),
        ([(TOM, "It is down."), (ME, "Fixed."), (TOM, "Hm."), (TOM, "Please rerun it.")], NEEDED),
        ([(PRIYA, f"<@{ME}> can you look?"), (ME, "Done."), (PRIYA, f"<@{ME}> and this?")], NEEDED),
        ([(PRIYA, "<!here> please fill in the survey by Friday")], UNSURE),
        ([(PRIYA, "Can someone review my change")], UNSURE),
        ([(PRIYA, "<!subteam^S1|@oncall> is this expected?")], UNSURE),
        ([(PRIYA, "Is staging down?")], UNSURE),
        ([(PRIYA, "Is staging down?"), (TOM, "No.")], NEWS),
        ([(PRIYA, "Can someone review my change?"), (TOM, "On it")], NEWS),
        ([(PRIYA, f"<@{ME}> can you look?"), (ME, "Done."), (PRIYA, "Thanks!")], NEWS),
        ([(ME, "<!here> can someone review this?")], NEWS),
        ([(ME, "Deployed."), (PRIYA, f"<@{TOM}> can you test it?")], NEWS),
        ([(PRIYA, "<!channel> the office is closed on Monday.")], NEWS),
        ([(PRIYA, "It is at <https://example.com/?> and runs `a ? b : c` now")], NEWS),
    ],
)
def test_conversation_is_one_item_that_says_whether_it_needs_you(slack, digest, thread, expected):
    root = slack.say("eng", *thread[0])
    for user, text in thread[1:]:
        slack.say("eng", user, text, thread=root)
    assert [verdict(item) for item in digest.run()] == [expected]


def test_tick_or_answer_in_the_channel_counts_as_answered(slack, digest):
    ticked = [{"name": "+1::skin-tone-3", "users": [ME], "count": 1}]
    slack.say("eng", TOM, f"<@{ME}> all right?", reactions=ticked)
    slack.say("eng", PRIYA, f"<@{ME}> which one?")
    slack.say("eng", ME, f"<@{PRIYA}> the second")
    assert {verdict(item) for item in digest.run()} == {NEWS}


def test_markup_becomes_plain_names_and_noise_is_skipped(slack, digest):
    support = slack.channels["support"]["id"]
    slack.say("eng", TOM, f"<@{TOM}> has joined the channel", subtype="channel_join")
    slack.say("eng", ME, "Digest", metadata={"event_type": "handoff_report", "event_payload": {}})
    said = f"<@{TOM}> *R&amp;D* &lt;3 <#{support}|> <https://example.com|docs> <@U0000GONE>"
    slack.say("eng", PRIYA, said)
    failed = [{"fallback": "Build failed"}]
    slack.say("eng", None, "", subtype="bot_message", username="CI", attachments=failed)
    slack.say("eng", TOM, "", files=[{"name": "plan.pdf"}])
    assert [item.subject for item in digest.run()] == [
        "Priya Nair: @Tom Berg R&D <3 #support docs @Someone",
        "CI: Build failed",
        "Tom Berg: (file: plan.pdf)",
    ]
    assert len(slack.calls("users.info")) == 3


def test_first_run_takes_a_day_and_later_runs_take_replies_in_older_threads(slack, digest):
    root = slack.say("eng", TOM, "Launch plan", hours_ago=100)
    slack.say("eng", PRIYA, "Old reply", thread=root, hours_ago=99)
    slack.say("eng", TOM, "Fresh", hours_ago=23)
    assert [item.subject for item in digest.run()] == ["Tom Berg: Fresh"]
    reply = slack.say("eng", PRIYA, f"<@{ME}> see this", thread=root)
    [item] = digest.run()
    assert item.subject == "Tom Berg: Launch plan"
    assert item.hint.text == "1 new reply. Priya Nair: @Sam Reed see this"
    eng = slack.channels["eng"]["id"]
    assert item.link == f"{SITE}archives/{eng}/p{reply.replace('.', '')}?thread_ts={root}&cid={eng}"
    assert (digest.run(), len(slack.calls("conversations.replies"))) == ([], 1)


def test_reply_sent_to_the_channel_revives_an_ancient_thread_once(slack, digest):
    root = slack.say("eng", TOM, "Ancient", hours_ago=2000)
    digest.run()
    slack.say("eng", PRIYA, "Still broken", thread=root, subtype="thread_broadcast")
    assert [item.subject for item in digest.run()] == ["Tom Berg: Ancient"]
    assert digest.run() == []


def test_nothing_is_lost_or_repeated_over_a_long_absence(slack, digest):
    root = slack.say("eng", TOM, "Before")
    slack.say("eng", PRIYA, "Seen", thread=root)
    digest.run()
    slack.say("eng", TOM, "While away", hours_ago=-48)
    digest.later = timedelta(days=30)
    assert [item.subject for item in digest.run()] == ["Tom Berg: While away"]
    assert digest.run() == []


@pytest.mark.parametrize("days", [30, -30])
def test_wrong_clock_neither_hides_messages_nor_digs_up_old_ones(slack, digest, days):
    root = slack.say("eng", TOM, "Launch plan", hours_ago=100)
    slack.say("eng", TOM, "Fresh")
    digest.wrong_by = timedelta(days=days)
    assert [item.subject for item in digest.run()] == ["Tom Berg: Fresh"]
    slack.say("eng", PRIYA, "Agreed", thread=root)
    assert [item.subject for item in digest.run()] == ["Tom Berg: Launch plan"]


def test_every_page_is_read_and_a_rate_limit_is_waited_out(slack, digest):
    slack.page_size = 2
    roots = [slack.say("general", TOM, f"Note {n}") for n in range(5)]
    for n in range(5):
        slack.say("general", PRIYA, f"Reply {n}", thread=roots[0])
    slack.instead = [Reply({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "0"})]
    items = digest.run(channels=["general"])
    assert (len(items), items[0].hint.text) == (5, "5 new replies. Priya Nair: Reply 4")


def test_throttled_app_reads_all_that_is_new_but_not_the_week_and_says_so_once(slack, digest):
    slack.page_size = 15
    for n in range(100):
        slack.say("eng", TOM, f"Note {n}", hours_ago=50 if n < 80 else 0)
    assert (len(digest.run()), len(slack.calls("conversations.history"))) == (20, 2)
    assert "15 messages a minute" in digest.problems[0]
    assert (digest.run(), digest.problems) == ([], [])
    assert len(slack.calls("conversations.history")) == 3


def test_failing_channel_is_named_and_catches_up_while_the_others_go_on(slack, digest):
    slack.add_channel("legal", member=False)
    slack.say("legal", TOM, "Contract")
    slack.say("eng", TOM, "Build")
    assert len(digest.run(channels=["legal", "engineering", "eng"])) == 1
    assert "#legal was not read. Handoff is not in that channel" in digest.problems[0]
    assert "Did you mean #eng?" in digest.problems[1]
    slack.channels["legal"]["is_member"], digest.later = True, timedelta(days=3)
    assert [item.sender for item in digest.run()] == ["#legal"]


def test_channel_is_found_by_id_or_spoken_name_and_followed_when_renamed(slack, digest):
    id_ = slack.add_channel("customer_care", private=True)
    digest.run(channels=["Customer care", id_])
    slack.say("customer_care", TOM, "Hello")
    slack.channels["customer_care"]["name"] = "care"
    assert ([item.sender for item in digest.run()], digest.problems) == (["#care"], [])


def test_missing_scope_is_named_and_public_channels_need_no_private_one(slack, digest):
    slack.say("eng", TOM, "Hello")
    slack.scopes -= {"groups:read", "channels:history"}
    assert digest.run() == []
    assert "lacks the scope channels:history" in digest.problems[0]
    slack.scopes.add("channels:history")
    assert len(digest.run()) == 1


def test_revoked_token_leads_to_connecting_again(slack, digest):
    assert whoami(Access(slack.api, USER_TOKEN)) == "sam in Acme"
    del slack.tokens[USER_TOKEN]
    with pytest.raises(SignInNeeded, match=r"token_revoked.*handoff connect slack"):
        digest.run()


def test_bot_token_needs_to_be_told_who_you_are(slack, digest):
    connect(digest.kit, "slack", slack.api, BOT_TOKEN)
    slack.say("eng", TOM, f"<@{ME}> hello")
    with pytest.raises(BadInput, match="option `me`"):
        digest.run()
    with pytest.raises(BadInput, match="Nobody is called"):
        digest.run(me="Nemo")
    assert [verdict(item) for item in digest.run(me="@sam")] == [NEEDED]


def test_question_goes_away_once_you_answer_it_in_slack(slack, digest):
    first = slack.say("eng", TOM, "Can someone restart the build?")
    slack.say("eng", PRIYA, "Can someone approve my leave?")
    items = digest.run()
    slack.say("eng", ME, "Restarted.", thread=first)
    with digest.open() as source:
        assert source.locate(items) == [GONE, WAITING]


@pytest.mark.parametrize(
    ("clause", "heard"),
    [
        ("give me a Slack digest of #eng", {"channels": ["eng"]}),
        ("#team-ops #général", {"channels": ["team-ops", "général"]}),
        ("summarize the engineering", {"channels": ["engineering"]}),
        ("customer support channels in Slack", {"channels": ["customer-support"]}),
        ("catch me up on hashtag design", {"channels": ["design"]}),
        (f"{SITE}archives/C012345678", {"channels": ["C012345678"]}),
        ("I'm Sam Reed on Slack", {"me": "Sam Reed"}),
        ("give me a Slack digest", {}),
        ("with what needs me first", {}),
        ("delete old messages", None),
        ("reply to them", None),
        ("everything except #random", None),
    ],
)
def test_clause_is_heard_or_left_unused(clause, heard):
    assert TEMPLATE.hear(clause) == heard


def test_channels_are_taken_as_people_write_them():
    assert TEMPLATE.options(channels="#Eng, support #ops #eng").channels == (
        "eng",
        "support",
        "ops",
    )
    with pytest.raises(ValidationError, match="is no channel"):
        TEMPLATE.options(channels="<!here>")
