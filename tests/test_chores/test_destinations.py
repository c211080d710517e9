"""Where tickets and reports go, and what happens while that place is down."""

import pytest

from tests.support.inbox import WORKFLOW, Inbox, counts
from tests.support.web_service import Reply
from tests.test_core.conftest import server  # noqa: F401


@pytest.fixture
def inbox(server, handoff):  # noqa: F811
    made = Inbox(server, handoff.home.path)
    made.handoff.build()
    return made


def issues(github):
    return list(github.repos["acme/api"].issues.values())


def test_ask_becomes_one_issue_though_the_reply_is_lost(inbox, github):
    inbox.ask(message_id="<ask@example.com>")
    github.cut_after = lambda request: request.method == "POST"
    assert inbox.handoff.attempt("run", WORKFLOW).status == 1
    assert inbox.run()["status"] == "done"
    [issue] = issues(github)
    assert "mid:ask@example.com" in issue["body"]
    assert inbox.tickets() == []
    # Undo goes where the ticket went, whatever the setting is by now.
    inbox.handoff("settings", "set", "tickets", "folder")
    inbox.handoff("undo")
    assert issues(github)[0]["state"] == "closed"


def test_tracker_that_is_down_holds_up_no_other_mail(inbox, github):
    github.down = True
    inbox.ask()
    inbox.newsletter()
    inbox.letter()
    failed = inbox.handoff.attempt("run", WORKFLOW, "--json").json
    assert "Cannot reach GitHub" in failed["error"]
    inbox.answer("archive it", "Good to meet you")
    assert inbox.subjects() == ["Budget"]
    github.down = False
    inbox.run()
    assert len(issues(github)) == 1


def test_expired_token_gives_the_ask_back_with_the_fix(inbox, github):
    inbox.ask()
    github.instead = [Reply({"message": "Bad credentials"}, 401)]
    run = inbox.run()
    assert counts(run) == ("needs_you", 1, 0, 1)
    assert "handoff connect github" in run["problems"][0]
    inbox.answer("yes", "Budget")
    assert len(issues(github)) == 1


def test_report_is_posted_once_though_the_reply_is_lost(shop, slack):
    shop.set("--report-to", "#eng")
    slack.cut_after = lambda request: request.path.endswith("chat.postMessage")
    assert shop.run_at(90)["status"] == "failed"
    assert shop.run_at(90)["status"] == "done"
    assert len(slack.posts("eng")) == 1
    shop.handoff("undo")
    assert slack.posts("eng") == []


def test_reports_that_waited_for_an_outlet_each_arrive_once(shop, slack):
    shop.set("--report-to", "slack:#eng")
    slack.down = True
    shop.run_at(90)
    shop.run_at(80)
    slack.down = False
    assert shop.run_at(80)["status"] == "done"
    assert len(slack.posts("eng")) == len(shop.reported()) == 2


def test_report_that_is_refused_becomes_a_notification_and_a_notice(shop, slack):
    shop.set("--report-to", "#nowhere")
    assert counts(shop.run_at(90)) == ("done", 1, 1, 0)
    assert shop.handoff("reports")[0]["destination"] == "notification"
    assert any("could not be sent" in text and "nowhere" in text for text in shop.notices())


def test_report_joins_the_persons_own_file_and_stays_once_edited(shop, tmp_path):
    path = tmp_path / "notes.md"
    path.write_bytes("\ufeff# Café\r\nmine".encode())
    path.chmod(0o664)
    mode = path.stat().st_mode
    shop.set("--report-to", path)
    shop.run_at(90)
    text = path.read_text("utf-8")
    assert (text.startswith("# Café\nmine\n"), path.stat().st_mode) == (True, mode)
    path.write_text(text.replace("Kettle", "My kettle"), "utf-8")
    assert "You edited that report" in shop.handoff.attempt("undo").err
    assert "My kettle" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("place", "fix"), [("#eng", "handoff connect slack"), ("/example/r.docx", "file:NAME.md")]
)
def test_destination_that_cannot_work_is_refused(shop, place, fix):
    refused = shop.handoff.attempt("workflows", "set", shop.id, "--report-to", place)
    assert (refused.status, fix in refused.err) == (2, True)
    assert shop.handoff("workflows")[0]["report_to"] == "notification"
