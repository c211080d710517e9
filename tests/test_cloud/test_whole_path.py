"""From a tick, through the Lambda and the runtime, to an answer at the desktop and back."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from handoff_voice.domain.entries import Entry
from handoff_voice.domain.runs import Run
from tests.support.daemon import Handoff
from tests.support.github import TOKEN, GitHubService
from tests.support.inbox import WORKFLOW, counts
from tests.support.model_service import model_service
from tests.support.waiting import wait_until
from tests.test_cloud.rig import notices
from tests.test_models.rig import judging


@pytest.fixture
def processes():
    return True


def test_a_question_from_the_cloud_is_answered_at_the_desktop_and_resumed_by_a_new_process(desk):
    aws = desk.aws
    desk.push()
    desk.newsletter()
    desk.notification()

    aws.tick(None, desk.due())
    aws.wait_idle()
    assert desk.subjects() == ["Build passed"]
    [paused] = desk.in_table(Run)
    assert (paused.status, paused.cause, bool(paused.graph)) == ("needs_you", "schedule", True)
    aws.end_runtimes()
    first = set(aws.runtime_pids)

    handoff = Handoff(desk.handoff.home.path)
    with handoff.daemon() as daemon:
        [question] = wait_until(lambda: daemon.call("batch")["questions"], "it is in the batch")
        assert question["subject"] == "Build passed"
        said = daemon.call("say", {"text": "always archive it", "spoken": True})
        assert said["reply"].startswith("I'm passing that on to the cloud.")
        assert daemon.call("batch")["questions"] == []
        wait_until(lambda: handoff("runs")[0]["status"] == "done", "the run has ended")
        wait_until(lambda: handoff("activity")[0]["state"] == "done", "the answer is done")
        assert "botocore" not in str([each.path for each in daemon.python.memory_maps()])
    aws.wait_idle()

    assert desk.subjects() == []
    assert set(aws.runtime_pids) - first
    spans = handoff("runs", "show", paused.id)["spans"]
    assert [each["name"] for each in spans if each["kind"] == "node"][-2:] == [
        "resume",
        "completer",
    ]
    assert [each["decided_by"] for each in handoff("activity")] == ["person", "model"]
    desk.settle()
    [rule] = handoff("rules")
    assert rule["reading"] in json.dumps(aws.memory_records, default=str)
    assert notices(handoff) == []


def test_a_tick_delivered_twice_and_to_two_runtimes_at_once_gives_one_run(desk):
    desk.handoff("workflows", "remove", WORKFLOW)
    sentence = "Every weekday at eight, triage my inbox and draft replies to real asks."
    desk.handoff("build", sentence, "--activate")
    desk.push()
    desk.ask()
    due = desk.due()

    with desk.cloud() as cloud:

        def invoke(session):
            reply = cloud.aws.client("bedrock-agentcore").invoke_agent_runtime(
                agentRuntimeArn=cloud.deployed.runtime_arn,
                runtimeSessionId=session * 33,
                payload=json.dumps({"workflow": WORKFLOW, "at": due.isoformat()}),
            )
            reply["response"].read()

        # Both are under way, and busy, before either can start.
        with cloud.table.lease(f"run-{WORKFLOW}"), ThreadPoolExecutor() as threads:
            list(threads.map(invoke, "ab"))
            assert desk.aws.pings() == ["HealthyBusy"] * 2
    desk.aws.wait_idle()
    desk.aws.tick(None, due)
    desk.aws.tick(None, due)
    desk.settle()

    assert [counts(run) for run in desk.handoff("runs")] == [("done", 1, 1, 0)]
    assert desk.subjects("Drafts") == ["Re: Budget"]


@pytest.mark.parametrize("processes", [False])
def test_two_desktops_answering_one_question_give_one_action(desk, tmp_path):
    desk.push()
    desk.letter()
    desk.tick()
    other = desk.second_computer(tmp_path / "other")
    [question] = other("pending")
    assert question["id"] == desk.decision("Good to meet you")

    with desk.cloud() as cloud, cloud.table.lease(f"run-{WORKFLOW}"):
        assert desk.handoff("answer", "draft a reply")["applied"] == [question["id"]]
        assert other("answer", "archive it")["applied"] == [question["id"]]
    desk.settle()
    desk.settle(other)

    assert [entry.action.kind for entry in desk.in_table(Entry)] == ["reply"]
    assert desk.subjects() == ["Good to meet you"]
    assert desk.subjects("Drafts") == ["Re: Good to meet you"]
    for each in (desk.handoff, other):
        assert [(a["action"], a["state"]) for a in each("activity")] == [("reply", "done")]
        assert each("pending") == []
    assert notices(desk.handoff) == []
    assert notices(other) == [
        "Your answer (archive it) was not carried out. Another answer came first: draft a reply."
    ]


def test_the_runtime_uses_bedrock_by_its_role_and_files_tickets_with_the_uploaded_token(desk):
    with GitHubService() as github, model_service("bedrock") as bedrock:
        desk.aws.bedrock_url = bedrock.url
        bedrock.script(judging())
        repo = github.add_repo("acme/tasks")
        desk.handoff("connect", "github", "--token-stdin", "--api-url", github.url, stdin=TOKEN)
        desk.handoff("settings", "set", "tickets", "github:acme/tasks")
        desk.handoff("settings", "set", "model", "bedrock")
        assert desk.push()["secrets"] == [f"the sign-in of {desk.user}", "the sign-in of github"]
        desk.letter()

        assert counts(desk.run()) == ("needs_you", 1, 0, 1)
        assert "The model's reason." in desk.handoff("pending")[0]["why"]
        desk.answer("file a ticket", "Good to meet you")
        desk.settle()

        assert len(repo.issues) == 1
        assert desk.handoff("usage")["today"]["usd"] > 0


def test_the_entry_point_imports_nothing_of_audio_or_the_desktop():
    program = """
import importlib, json, pkgutil, sys
import handoff_voice.agentcore, handoff_voice.connectors, handoff_voice.runs
for package in (handoff_voice.connectors, handoff_voice.runs):
    for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if "windows" not in found.name:
            importlib.import_module(found.name)
print(json.dumps(list(sys.modules)))
"""
    modules = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    ours = {name for name in modules if name.startswith(("speech.", "orb_ui"))}
    assert ours == {"speech.aws", "speech.protocols"}
    unwanted = {"sounddevice", "soxr", "faster_whisper", "onnxruntime", "piper", "livekit"}
    unwanted |= {"pystray", "webview", "desktop_notifier", "gi", "Xlib", "keyring", "typer"}
    unwanted |= {f"handoff_voice.{name}" for name in ("desktop", "daemon", "cli")}
    assert not unwanted & set(modules)
