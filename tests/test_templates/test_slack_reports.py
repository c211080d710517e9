import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.slack.reports import SlackReports
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.reports import Line, Report
from tests.support.slack import BOT_TOKEN, ME, TOM, USER_TOKEN, SlackService, shown

LINE = Line(task="t", place="#eng", title="Launch", text="On Monday", link="https://example.com/1")


@pytest.fixture
def slack():
    with SlackService() as service:
        yield service


def report_of(*lines, **more):
    fields = {"workflow": "w", "title": "Digest", "destination": ""} | more
    return Report(id="r1", at=datetime.now(UTC), lines=lines, **fields)


def deliver(slack, report, to="#general", *, token=USER_TOKEN, retry=False):
    with closing(SlackReports(Access(slack.api, token), to)) as outlet:
        return outlet.deliver(report, retry=retry)


def test_report_reads_with_what_needs_you_first(slack):
    urgent = LINE.but(title="Review", text="Review the plan", urgent=True)
    deliver(slack, report_of(LINE, urgent, summary="Busy.", waiting=1))
    assert shown(*slack.posts("general")) == (
        "Digest\nBusy.\n\nNeeds you\n• #eng · Review the plan Open"
        "\n\n#eng\n• Launch Open\n    On Monday\n\n1 more waits for your answer in Handoff."
    )


def test_strangers_words_are_never_markup_mentions_or_links(slack):
    words = f"<!here> <@{TOM}> @channel *bold* <https://evil.example|pay> www.evil.example"
    line = Line(task="t", place=words, title=words, link="javascript:alert(1)")
    deliver(slack, report_of(line, summary=words, title=words))
    sent = slack.calls("chat.postMessage")[0].json
    assert (sent["mrkdwn"], sent["unfurl_links"], sent["unfurl_media"]) == (False,) * 3
    assert "<" not in sent["text"]
    live = ("<!here", "<@U", "@channel", "https://", "www.", '"link"', '"mrkdwn"')
    assert not [each for each in live if each in json.dumps(sent["blocks"])]


@pytest.mark.parametrize(("urgent", "others"), [(10, 500), (300, 5)])
def test_what_does_not_fit_is_counted_and_what_needs_you_is_cut_last(slack, urgent, others):
    lines = [LINE.but(title="Other", text="語" * 400)] * others
    lines += [LINE.but(title="Urgent", urgent=True)] * urgent
    assert deliver(slack, report_of(*lines)).status == "done"
    text = shown(*slack.posts())
    assert f"{urgent + others - text.count('•')} more did not fit" in text
    assert text.count("Urgent") == min(urgent, text.count("•")) >= 10


@pytest.mark.parametrize(("keeps_metadata", "days_ahead"), [(True, 0), (False, 0), (True, 3)])
def test_post_whose_reply_was_lost_is_found_under_later_messages(slack, keeps_metadata, days_ahead):
    report = report_of(LINE).but(at=datetime.now(UTC) + timedelta(days=days_ahead))
    slack.keeps_metadata, slack.page_size = keeps_metadata, 3
    slack.cut_after = lambda request: request.path.endswith("postMessage")
    with pytest.raises(Unavailable):
        deliver(slack, report)
    for n in range(7):
        slack.say("general", TOM, f"Later {n}")
    assert deliver(slack, report, retry=True).status == "done"
    assert len(slack.posts()) == 1


@pytest.mark.parametrize(
    ("to", "token"), [("me", USER_TOKEN), ("@sam", BOT_TOKEN), (ME, BOT_TOKEN)]
)
def test_report_can_be_a_direct_message(slack, to, token):
    deliver(slack, report_of(LINE), to, token=token)
    assert len(slack.posts(ME)) == 1


@pytest.mark.parametrize(
    ("to", "fix"), [("me", "slack:@"), ("#legal", "/invite"), ("#genral", "Did you mean #general")]
)
def test_refused_report_fails_with_the_fix(slack, to, fix):
    slack.add_channel("legal", member=False)
    outcome = deliver(slack, report_of(LINE), to, token=BOT_TOKEN)
    assert (outcome.status, fix in outcome.detail, slack.posts()) == ("failed", True, [])


def test_deleted_report_is_not_posted_again_by_a_revision(slack):
    receipt = deliver(slack, report_of(LINE)).receipt
    deliver(slack, report_of(receipt=receipt))
    assert (deliver(slack, report_of(LINE, receipt=receipt)).status, slack.posts()) == ("done", [])
