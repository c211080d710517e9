"""Writes the fixture of a released state folder, from invented data.

Copy this file into a checkout of the release, and run there:

    python -m tests.test_keeping.make_state FIXTURES/state-N.zip

N is the database's version. A fixture is never made again.
"""

import json
import os
import platform
import shutil
import socket
import sys
import urllib.request
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import tests.conftest  # noqa: F401  It keeps every client on loopback.
from handoff_voice.operations import demo_mail
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from handoff_voice.runs.notices import report
from orb_ui import place
from tests.support.aws_cloud import aws_cloud
from tests.support.daemon import Handoff
from tests.support.model_service import model_service
from tests.support.slack import ME, PRIYA, TOM, USER_TOKEN, SlackService
from tests.support.waiting import free_port, wait_until
from tests.test_models.rig import judging

ROOT = "/tmp/sam"
"""Where the stored paths lead."""
LISTINGS = [
    *("accounts", "activity", "agents", "agents show scribe", "pending", "reports", "rules"),
    *("record inbox-triage", "runs", "settings", "skills", "skills history tone", "status"),
    *("workflows export inbox-triage", "workspaces", "tools --workspace work"),
]
"""What they print does not depend on the date."""

_SKILL = "---\nname: tone\ndescription: How Sam writes.\n---\n\n{}\n"
_NOTES = "# Launch\n\n## Action items\n\n- [ ] Sam: send the deck to Zoë by Friday\n"
_DIGEST = "Every day at five, give me a Slack digest of #eng, and post it to #general"


def _mail(handoff, root):
    demo_mail.deliver(root / "Maildir", demo_mail.FIRST_MORNING)
    handoff("connect", "maildir", root / "Maildir", "--me", demo_mail.ME)
    handoff.build()
    handoff("answer", "always archive it")
    handoff("answer", "snooze it")
    handoff("undo", next(a["id"] for a in handoff("activity") if a["decided_by"] == "model"))
    handoff("chat", "what is waiting?")
    handoff("settings", "set", "signature", "Sam Reed")
    handoff("settings", "set", "quiet_hours", "22:00-07:00")
    with model_service("groq") as groq, patch.dict(os.environ, groq.environment()):
        groq.always(judging())
        handoff("settings", "key", "groq", stdin="example-key")
        handoff("settings", "set", "model", "groq")
        demo_mail.deliver(root / "Maildir", demo_mail.NEXT_MORNING)
        handoff("run", "inbox-triage")
        handoff("settings", "set", "model", "none")


def _other_chores(handoff, root):
    for text in ("Be brief.", "Be brief, and kind."):
        (root / "SKILL.md").write_text(_SKILL.format(text), "utf-8")
        handoff("skills", "add", root / "SKILL.md")
    handoff("agents", "add", "Scribe", "--prompt", "Take notes.", "--skill", "tone")
    (root / "Meetings").mkdir()
    (root / "Meetings" / "launch.md").write_text(_NOTES, "utf-8")
    made = handoff("templates", "use", "meetings", f"folder={root / 'Meetings'}", "--activate")
    handoff("settings", "set", "webhook_port", free_port())
    hook = handoff("workflows", "webhook", made["id"])
    with handoff.daemon():
        wait_until(lambda: handoff("runs")[0]["workflow"] == made["id"], "the notes are read")
        bearer = {"Authorization": f"Bearer {hook['secret']}"}
        urllib.request.urlopen(urllib.request.Request(hook["url"], b'{"a": 1}', bearer)).close()
        handoff("run", made["id"])
    place.remember(handoff.home.path / "window.json", 40, 60)


def _in_the_cloud(handoff):
    with SlackService() as slack, aws_cloud() as aws:
        slack.say("eng", PRIYA, f"<@{ME}> could you approve the release?")
        slack.say("eng", TOM, "Can someone call Acme back?")
        handoff("workspaces", "add", "Work", "--use")
        handoff("connect", "slack", "--token-stdin", "--api-url", slack.api, stdin=USER_TOKEN)
        workflow = handoff("build", _DIGEST, "--activate")["workflow"]
        os.environ.update(aws.admin_environment)
        handoff("cloud", "deploy")
        handoff("cloud", "push", workflow["id"], "--yes")
        aws.tick(None, datetime.fromisoformat(workflow["next"]))
        aws.wait_idle()
        handoff("cloud", "status")
        aws.down.add("*")
        [asked] = [each for each in handoff("pending") if each["workflow"] == workflow["id"]]
        handoff("answer", "flag it", "--decision", asked["id"])
        handoff("workspaces", "use", "default")


def main(file):
    platform.node = socket.gethostname = lambda: "laptop"
    (root := Path(ROOT)).mkdir()
    try:
        os.environ["HOME"] = ROOT
        handoff = Handoff(root / "state")
        _mail(handoff, root)
        _other_chores(handoff, root)
        _in_the_cloud(handoff)
        context = Context.open(handoff.home)
        with closing(context.store):
            report(context, "microphone", "No microphone was found.")
            perform(context, "overview", {})
        printed = {command: handoff(*command.split()) for command in LISTINGS}
        with zipfile.ZipFile(file, "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("printed.json", json.dumps(printed, indent=1))
            for folder in ("state", "Maildir", "Meetings"):
                for path in sorted((root / folder).rglob("*")):
                    archive.write(path, path.relative_to(root))
    finally:
        shutil.rmtree(root)


if __name__ == "__main__":
    main(sys.argv[1])
