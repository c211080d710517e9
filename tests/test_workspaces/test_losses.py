"""Importing, exporting, editing and removing lose nothing unannounced."""

import pytest

from handoff_voice.cli.demo import SENTENCE
from handoff_voice.connectors import api
from handoff_voice.domain.accounts import Account
from tests.support.inbox import WORKFLOW
from tests.support.waiting import free_port
from tests.test_tools.rig import failure, saved_secrets
from tests.test_workspaces.rig import connect_github, everything_in, ids, issues


@pytest.fixture
def file(tmp_path):
    return tmp_path / "workspace.yml"


def test_import_asks_before_it_overwrites_or_acts_on_connected_mail(inbox, file):
    handoff = inbox.handoff
    handoff("workspaces", "export", file)
    handoff("workflows", "set", WORKFLOW, "--questions-per-day", "3")
    before = everything_in(handoff)
    assert "overwrites your workflow Inbox triage" in failure(handoff, "workspaces", "import", file)
    file.write_text("name: Default\nworkflows:\n- {name: Sweep, active: true, on_new_mail: true}")
    assert f"will act on {inbox.user}" in failure(handoff, "workspaces", "import", file)
    assert everything_in(handoff) == before
    assert handoff("workspaces", "import", file, "--yes")["changed"]


def snooze(inbox):
    inbox.letter("Later")
    inbox.run()
    inbox.answer("snooze it", "Later")
    assert inbox.subjects() == []


def test_disconnecting_brings_snoozed_mail_back(inbox):
    snooze(inbox)
    inbox.handoff("disconnect", inbox.user)
    assert inbox.subjects() == ["Later"]


def test_mailbox_out_of_reach_is_disconnected_with_word_of_its_snoozes(inbox):
    snooze(inbox)
    with inbox.context() as context:
        [account] = context.store.find(Account)
        context.store.put(account.but(options=account.options | {"port": str(free_port())}))
    assert "keeps one message" in inbox.handoff.attempt("disconnect", inbox.user).err
    assert inbox.handoff("accounts") == []


def test_removing_the_demo_keeps_the_runs_of_a_real_workflow_with_its_id(inbox):
    handoff = inbox.handoff
    inbox.newsletter()
    run = inbox.run()["id"]
    handoff("workflows", "remove", WORKFLOW)
    handoff("workspaces", "add", "Try", "--use")
    handoff("sample", "add")
    demo = handoff("build", SENTENCE)
    assert demo["workflow"]["id"] == WORKFLOW
    exported = handoff("workspaces", "export")
    assert "mailboxes" not in exported["yaml"] and "workflows" not in exported["yaml"]
    assert "leaves out the demo" in exported["notes"][0]
    handoff("sample", "remove")
    assert {run, demo["run"]["id"]} & set(ids(handoff("runs"))) == {run}


def test_export_with_a_disconnected_server_can_be_imported(handoff, fresh, file):
    file.write_text(
        "name: X\nconnections:\n- {id: notes, command: [notes]}\n- {id: slack, auth: token}\n"
        "workflows:\n- {name: News, template: freeform, report_to: '#eng',"
        " options: {instruction: Look, tools: [notes.read]}}"
    )
    handoff("workspaces", "import", file, "--yes")
    for name in ("notes", "slack"):
        handoff("tools", "remove", name)
    handoff("workspaces", "export", file)
    notes = " ".join(fresh("workspaces", "import", file, "--yes")["notes"])
    assert all(
        fix in notes for fix in ("--workspace x tools add notes", "--workspace x connect slack")
    )
    [workflow] = fresh("workflows")
    assert (workflow["options"]["tools"], workflow["report_to"]) == (["notes.read"], "slack:#eng")
    assert fresh("tools") == []


def test_disconnecting_first_files_the_ticket_that_waited_or_says_so(inbox, github, monkeypatch):
    monkeypatch.setattr(api, "_PAUSES_AFTER_FAULTS", ())
    connect_github(inbox.handoff, github)
    told = []
    for subject, still_down in (("Budget", False), ("Forecast", True)):
        github.down = True
        inbox.ask(subject)
        inbox.handoff.attempt("run", WORKFLOW)
        github.down = still_down
        told.append(inbox.handoff.attempt("disconnect", inbox.user).err)
        inbox.handoff.connect_imap(inbox.server, inbox.user)
        inbox.handoff("workflows", "set", WORKFLOW, "--account", inbox.user)
    assert [issue["title"] for issue in issues(github)] == ["Budget"]
    assert ["one action" in each for each in told] == [False, True]


def test_new_schedule_keeps_a_zone_that_its_words_never_showed(inbox, file):
    def is_in_tokyo_after(schedule):
        edited = inbox.handoff("workflows", "set", "z", "--schedule", schedule)
        return edited["next"].endswith("+09:00")

    file.write_text("name: Z\nactive: true\nschedule: every day at 8\nzone: Asia/Tokyo")
    inbox.handoff("workflows", "import", file)
    assert is_in_tokyo_after("every day at 9")
    assert is_in_tokyo_after("every day at 9, Tokyo time")
    inbox.handoff("workflows", "set", "z", "--schedule", "every day at 9")
    inbox.handoff("workflows", "export", "z", file)
    assert "zone: null" in file.read_text()


def test_webhook_keeps_its_secret_until_an_edit_is_accepted(inbox):
    handoff, off = inbox.handoff, ("workflows", "set", WORKFLOW, "--no-webhook")
    secret = handoff("workflows", "webhook", WORKFLOW)["secret"]
    assert "nobody" in failure(handoff, *off, "--agent", "nobody")
    assert secret in saved_secrets(handoff).values()
    handoff(*off)
    assert secret not in saved_secrets(handoff).values()
