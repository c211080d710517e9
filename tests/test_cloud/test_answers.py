"""Answers, undos and edits for a workflow in the cloud, with and without a connection."""

from datetime import UTC, datetime, timedelta

from handoff_voice.cloud.link import linked
from handoff_voice.cloud.pace import outlook_of
from handoff_voice.cloud.serving import serve
from handoff_voice.cloud.sync import sync
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.cloud import Errand
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Workflow
from tests.support.inbox import WORKFLOW
from tests.support.waiting import free_port
from tests.test_cloud.rig import notices


def states(desk):
    return [(each["action"], each["state"]) for each in desk.handoff("activity")]


def test_answers_and_undos_wait_while_offline_and_only_the_owner_acts(desk):
    desk.push()
    desk.newsletter()
    desk.notification()
    desk.tick()
    [alone] = desk.handoff("activity")

    desk.aws.down.add("*")
    known = desk.handoff.attempt("pending", "--refresh", "--json")
    assert (known.status, [each["subject"] for each in known.json]) == (0, ["Build passed"])
    assert "may be out of date. AWS cannot be reached" in known.err
    first = desk.handoff.attempt("answer", "archive it")
    assert first.status == 0 and "The cloud has not been told yet" in first.err
    desk.handoff("undo", "--decision", desk.handoff("activity")[0]["decision"])
    desk.answer("flag it", "Build passed")
    desk.handoff("undo", alone["id"])
    status = desk.handoff("cloud", "status")
    assert (status["workflows"][0]["unsent"], bool(status["trouble"])) == (4, True)
    # The mailbox can be reached from here, and is left alone all the same.
    assert (desk.subjects(), desk.waiting()) == (["Build passed"], [])
    assert states(desk) == [("flag", "queued"), ("archive", "undone"), ("archive", "undone")]

    desk.aws.down.clear()
    assert desk.settle()["workflows"][0]["unsent"] == 0
    assert desk.subjects() == ["Build passed", "This week's links"]
    assert states(desk) == [("flag", "done"), ("archive", "undone"), ("archive", "undone")]
    assert (notices(desk.handoff), desk.in_table(Errand), desk.waiting()) == ([], [], [])


def test_an_errand_that_is_met_again_after_a_crash_is_not_done_again(desk):
    desk.push()
    desk.letter()
    desk.tick()
    desk.answer("draft a reply", "Good to meet you")
    desk.aws.wait_idle()
    with desk.cloud() as cloud:
        [errand] = cloud.table.find(Errand)
        cloud.table.put(errand.but(state="sent"))

    desk.tick()

    assert desk.subjects("Drafts") == ["Re: Good to meet you"]
    assert (states(desk), notices(desk.handoff)) == ([("reply", "done")], [])


def test_a_run_that_the_cloud_has_yet_to_close_is_looked_for_soon(desk):
    desk.push()
    desk.notification()
    desk.tick()
    [paused] = desk.in_table(Run)
    desk.answer("archive it", "Build passed")
    desk.settle()

    def wait():
        with desk.context() as context:
            now = context.now()
            return outlook_of(context, context.workflow(WORKFLOW)).next_look(now) - now

    usual = wait()
    with desk.context() as context:
        context.store.put(paused)
    assert wait() < usual / 2


def test_an_answer_outlasts_a_refused_sign_in_until_a_new_one_is_pushed(desk):
    desk.push()
    desk.notification()
    desk.tick()
    [account] = desk.handoff("accounts")
    secrets = desk.handoff.home.secrets()
    secrets.set(account["id"], "wrong")
    desk.push()

    desk.answer("archive it", "Build passed")
    desk.settle()
    [notice] = notices(desk.handoff)
    assert "have to wait" in notice and f"handoff cloud push {WORKFLOW}" in notice

    secrets.set(account["id"], desk.server.password)
    desk.push()
    desk.settle()
    assert (desk.subjects(), notices(desk.handoff)) == ([], [])


def test_a_ticket_for_the_local_folder_is_refused_and_the_question_stays(desk):
    desk.push()
    desk.letter()
    desk.tick()

    refused = desk.handoff.attempt("answer", "file a ticket")

    assert refused.status == 2 and "handoff settings set tickets" in refused.err
    assert desk.waiting() == ["Good to meet you"]


def test_edits_at_the_desktop_reach_the_cloud_and_what_it_learns_comes_back(desk):
    desk.push()
    [schedule] = desk.schedules()
    assert schedule["ScheduleExpression"] == "cron(0 8 ? * MON-FRI *)"
    assert schedule["ScheduleExpressionTimezone"] == "Europe/Berlin"
    desk.notification()
    desk.tick()
    desk.aws.down.add("ListMemoryRecords")
    desk.answer("always move it to Builds", "Build passed")
    desk.settle()
    [rule] = desk.handoff("rules")
    assert not desk.aws.memory_records

    desk.aws.down.clear()
    desk.notification("Build passed again")
    assert desk.run()["handled"] == 1
    desk.aws.wait_idle()
    assert len(desk.aws.memory_records) == 1

    desk.handoff("rules", "edit", rule["id"], "--state", "off")
    desk.handoff("workflows", "set", WORKFLOW, "--schedule", "every day at 7 am Tokyo time")
    desk.aws.wait_idle()
    assert [each.state for each in desk.in_table(Rule)] == ["off"]
    assert not desk.aws.memory_records
    [schedule] = desk.schedules()
    assert schedule["ScheduleExpressionTimezone"] == "Asia/Tokyo"
    assert "move:Builds" in [action.label for action in desk.in_table(Workflow)[0].actions]

    desk.handoff("rules", "forget", rule["id"])
    desk.handoff("pause")
    desk.aws.tick(None, datetime.now(UTC) + timedelta(days=30))
    desk.settle()
    assert (desk.in_table(Rule), desk.handoff("rules"), len(desk.in_table(Run))) == ([], [], 2)
    desk.handoff("workflows", "pause", WORKFLOW)
    assert desk.schedules() == []


def test_a_change_that_needs_other_secrets_is_held_back_but_a_pause_is_not(desk, monkeypatch):
    desk.push()
    monkeypatch.setenv("GROQ_API_KEY", "gsk_private")
    desk.handoff("settings", "set", "model", "groq")
    desk.handoff("workflows", "set", WORKFLOW, "--questions-per-day", "3")
    desk.handoff("pause")

    [notice] = notices(desk.handoff)
    assert f"handoff cloud push {WORKFLOW}" in notice
    [there] = desk.in_table(Workflow)
    assert (there.questions_per_day, bool(there.pause)) == (10, True)
    assert "gsk_private" not in desk.vault()

    desk.push()
    assert desk.in_table(Workflow)[0].questions_per_day == 3
    assert "gsk_private" in desk.vault()
    assert notices(desk.handoff) == []


def test_a_lost_tick_is_reported_and_made_up(desk):
    desk.push()
    later = desk.due() + timedelta(hours=1)
    with desk.context(now=lambda: later) as context:
        sync(context, linked(context))
    [notice] = notices(desk.handoff)
    assert "is overdue in the cloud" in notice
    assert desk.aws.wakes == 1

    desk.tick()
    assert notices(desk.handoff) == []


def test_a_run_is_tried_again_while_the_mailbox_is_down_and_then_reported_once(desk):
    desk.push()
    due, pauses = desk.due(), []
    with desk.cloud() as cloud:
        [account] = cloud.table.find(Account)
        cloud.table.put(account.but(options=account.options | {"port": str(free_port())}))
        serve(cloud, cloud.deployed.memory_id, WORKFLOW, due, pauses.append)
        desk.settle()
        [notice] = notices(desk.handoff)
        assert (pauses, "could not run" in notice) == ([15, 60, 240], True)

        cloud.table.put(account)
    desk.newsletter()
    desk.aws.tick(None, due)
    desk.settle()
    assert (desk.subjects(), notices(desk.handoff)) == ([], [])
