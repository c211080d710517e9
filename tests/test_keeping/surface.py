"""Every command, flag and JSON field, one a line. To record what has been added, run:

python -m tests.test_keeping.surface
"""

import tempfile
from contextlib import chdir
from pathlib import Path
from shlex import split
from typing import get_type_hints

import typer
from pydantic import TypeAdapter

from handoff_voice.cli.commands import app
from handoff_voice.operations import registry
from tests.support.daemon import Handoff

RECORDED = Path(__file__).parents[1] / "fixtures" / "surface.txt"

TOUR = """
version
demo
sample add
build "Every weekday at eight, archive newsletters and ask me about anything unsure." --run
pending
overview
answer "always archive it"
chat "what is waiting?"
rules list
rules export
rules off {rules list}
rules on {rules list}
rules edit {rules list} --action leave
rules forget {rules list}
sample more
run inbox-triage --dry-run
run inbox-triage
runs list
runs show {runs list}
activity
why
receipt
undo
learn inbox-triage
backtest inbox-triage
record inbox-triage
accounts
check
pause --until Monday
resume
workflows list
workflows show inbox-triage
workflows orders inbox-triage
workflows set inbox-triage --name Mail
workflows pause inbox-triage
workflows resume inbox-triage
workflows export inbox-triage workflow.yml
workflows import workflow.yml
templates list
templates use meetings folder=notes
workflows webhook {templates use}
workflows remove {templates use}
skills add SKILL.md
skills list
skills show tone
skills export tone .
skills history tone
skills restore tone 1
agents add Scribe --prompt "Take notes."
agents list
agents show scribe
agents set scribe --skill tone
workspaces export default workspace.yml
agents remove scribe
skills remove tone
workspaces add Work
workspaces rename work Office
workspaces use default
workspaces list
workspaces remove work --yes
tools catalogue
schedule parse "weekdays at nine"
mail show letter.eml
understand --lines answers.txt
docs
docs commands
settings list
settings set signature Sam
settings key groq --forget
setup
engines
status
dismiss
stop
diagnostics
packet init
packet new --intent Ship --summary "Half done." --next-action "Run `make test`."
packet new task Ship
packet new record T-0001
packet status
packet context T-0001
packet doctor
packet adopt SKILL.md
packet close T-0001 --dry-run
packet conformance
sample remove
backup
backup --list
restore
erase --yes
"""
"""These are run. {COMMAND} is the first id that that command printed."""

_FILES = {
    "SKILL.md": "---\nname: tone\ndescription: How I write.\n---\n\nBe brief.\n",
    "letter.eml": "From: dana@example.org\nSubject: Lunch\n\nOn Friday?\n",
    "answers.txt": "archive it\n",
}
_SERVICES = ("fetch", "github", "linear", "slack", "notion", "airtable", "gmail-tools")
OPERATIONS = {
    "agents run": "run_agent",
    "cloud deploy": "deploy_cloud",
    "cloud deploy --check": "check_cloud",
    "cloud destroy": "destroy_cloud",
    "cloud pull": "pull_from_cloud",
    "cloud push": "push_to_cloud",
    "cloud status": "cloud_status",
    "connect gmail": "connect_oauth",
    "connect imap": "connect_imap",
    "connect maildir": "connect_maildir",
    "connect microsoft": "connect_oauth",
    **{f"connect {service}": "connect_service" for service in _SERVICES},
    "disconnect": "disconnect",
    "doctor": "doctor",
    "engines --model": "choose_engines",
    "original": "open_original",
    "replay": "replay",
    "reports": "reports",
    "skills diff": "compare_skill",
    "test devices": "sound_devices",
    "test microphone": "try_microphone",
    "test speaker": "try_speaker",
    "tools": "servers_in_full",
    "tools add": "add_server",
    "tools call": "call_tool",
    "tools list": "list_tools",
    "tools read-only": "mark_tool",
    "tools remove": "remove_server",
    "updates": "check_for_updates",
    "usage": "usage",
    "workspaces import": "import_workspace",
}
"""These need a service, a device or more set-up. Each prints that operation's result."""


def commands(command=None, path=()):
    command = command or typer.main.get_command(app)
    yield " ".join(path), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


def surface(folder):
    lines, known = set(), dict(commands())
    for name, command in known.items():
        lines.add(name)
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for place, argument in enumerate(arguments, 1):
            lines.add(f"{name} ARGUMENT{place}")
            lines.update([f"{name} ARGUMENT{place} is optional"] * (not argument.required))
        for option in (each for each in command.params if each not in arguments):
            for flag in (*option.opts, *option.secondary_opts):
                lines.add(f"{name} {flag}{'' if option.is_flag else ' VALUE'}")
                lines.update([f"{name} {flag} is required"] * option.required)
    for name, printed in _tour(folder, known):
        lines.update(f"{name} => {field}" for field in _fields(printed))
    for name, operation in OPERATIONS.items():
        result = TypeAdapter(get_type_hints(registry._function(operation))["return"])
        schema = result.json_schema(mode="serialization")
        lines.update(f"{name} => {field}" for field in _promised(schema, schema.get("$defs")))
    return lines - {""}


def breaks(recorded, today):
    """What is gone, and flags that a released command did without and now needs."""
    gone = {line for line in recorded - today if not line.endswith(" is required")}
    needed = {line for line in today - recorded if line.endswith(" is required")}
    return sorted(gone | {line for line in needed if line.partition(" --")[0] in recorded})


def recorded():
    return set(RECORDED.read_text("utf-8").splitlines())


def _tour(folder, known):
    handoff, ids = Handoff(folder / "state"), {}
    (folder / "notes").mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text, "utf-8")
    with chdir(folder):
        for line in TOUR.strip().splitlines():
            words = split(line.format_map(ids))
            name = max((n for n in known if words[: len(n.split())] == n.split()), key=len)
            printed = handoff.attempt(*words, "--json").json
            first = printed[0] if isinstance(printed, list) else printed
            assert not first.get("error"), (line, printed)
            ids[name] = first.get("id")
            yield name, printed


def _fields(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{path}[]")
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from _fields(each, f"{path}.{key}")


def _promised(schema, definitions, path=""):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for choice in schema.get("anyOf", ()):
        yield from _promised(choice, definitions, path)
    if "items" in schema:
        yield from _promised(schema["items"], definitions, f"{path}[]")
    for key, each in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from _promised(each, definitions, f"{path}.{key}")


if __name__ == "__main__":
    import tests.conftest  # noqa: F401  It keeps every client on loopback.

    with tempfile.TemporaryDirectory() as scratch:
        now = surface(Path(scratch))
    if broken := breaks(recorded(), now):
        raise SystemExit("\n".join(["Nothing was recorded, since these are breaks:", *broken]))
    RECORDED.write_bytes("".join(f"{line}\n" for line in sorted(now)).encode())
