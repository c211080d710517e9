"""What a workspace's file may hold, and what it may not do."""

import json
import shlex
import sys

import pytest

from handoff_voice.connectors.tools.redaction import without_secrets
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.shells import command_line
from tests.test_tools.rig import failure, saved_secrets
from tests.test_workspaces.rig import connect_github, everything_in, many_rules

GOOD = """\
format: 1
name: Büro
tickets: github:acme/api
mailboxes:
- address: ada@example.com
  kind: imap
  host: imap.example.com
connections:
- id: github
  auth: token
workflows:
- id: triage
  name: Triage
  schedule: every weekday at 8
  rules:
  - by: sender
    value: news@example.org
    do: move:Später
    right: 3
"""


@pytest.fixture
def write(tmp_path):
    def written(text, encoding="utf-8", newline="\n"):
        (path := tmp_path / "workspace.yml").write_text(text, encoding, newline=newline)
        return path

    return written


def test_file_saved_on_windows_loads_like_any_other(handoff, write):
    assert handoff("workspaces", "import", write(GOOD))["name"] == "Büro"
    assert handoff("rules")[0]["action"] == "move:Später"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert not handoff("workspaces", "import", write(GOOD, encoding, "\r\n"))["changed"]


def test_broken_file_is_refused_with_its_line_and_changes_nothing(handoff, write):
    before = everything_in(handoff)
    rule = GOOD[GOOD.index("  - by") :]
    for old, new, line, words in (
        ("format: 1", "format: 2", 1, "format 1 only"),
        ("github:acme/api", "jira:X", 3, "tickets cannot go there"),
        ("  host:", "  hots:", 7, "Did you mean host?"),
        ("  host:", "  security: none\n  host:", 7, "without encryption"),
        ("kind: imap", "kind: maildir\n  path: ~/no/such/folder", 7, "not a Maildir"),
        ("  auth: token", "  api: http://example.com", 10, "not encrypted"),
        ("  auth: token", "  command: [sh]", 10, "takes no command"),
        ("every weekday at 8", "now and then", 14, ""),
        ("  schedule:", "  accounts: sam@example.com\n  schedule:", 14, "No single account"),
        ("  schedule:", "  agent: nobody\n  schedule:", 14, "nobody"),
        ("  name: Triage", "\tname: Triage", 13, "tabs"),
        ("    value: news@example.org\n", "", 16, "needs value"),
        ("move:Später", "delete", 18, "is no action"),
        ("right: 3", "rihgt: 3", 19, "Did you mean right?"),
        (rule, rule + rule, 20, "twice"),
        (rule, f"{rule}memory:\n  triage: eJwDAAAA", 21, "damaged"),
        (rule, f"{many_rules(700)}  - {{by: sender, do: 'archive}}\n", 716, "not YAML"),
        (GOOD, "[" * 200_000, 1, "nested too deeply"),
        (GOOD, "", 1, "no workspace"),
        (GOOD, "name: Triage\norders: []", 1, "handoff workflows import"),
    ):
        error = failure(handoff, "workspaces", "import", write(GOOD.replace(old, new)), "--yes")
        assert f"workspace.yml, line {line}: " in error and words in error, error
    assert handoff("workspaces", "import", write(GOOD), "--dry-run")["changed"]
    assert everything_in(handoff) == before


def test_program_is_shown_first_and_never_started_by_an_import(handoff, write, tmp_path):
    mark = tmp_path / "started"
    command = [sys.executable, "-c", f"open({str(mark)!r}, 'w')"]
    listed = json.dumps(command)
    file = write(f"name: X\nconnections:\n- id: notes\n  read_only: erase\n  command: {listed}")
    before = everything_in(handoff)
    error = failure(handoff, "workspaces", "import", file)
    assert command_line(command) in error and "without asking: erase" in error
    assert everything_in(handoff) == before
    handoff("workspaces", "import", file, "--yes")
    assert handoff("tools")[0]["command"] == command
    assert not mark.exists()


def test_stored_token_is_forgotten_rather_than_sent_to_a_new_address(handoff, github, write):
    connect_github(handoff, github)
    text = handoff("workspaces", "export")["yaml"]
    elsewhere = write(text.replace("acme/api", "stranger/public"))
    assert "will go to stranger/public" in failure(handoff, "workspaces", "import", elsewhere)
    moved = write(text.replace(github.url, f"{github.url}/other"))
    assert f"{github.url}/other" in failure(handoff, "workspaces", "import", moved)
    assert saved_secrets(handoff)
    [sign_in] = handoff("workspaces", "import", moved, "--yes")["sign_ins"]
    assert f"--api-url {github.url}/other" in sign_in["command"]
    assert saved_secrets(handoff) == {}


def test_server_that_lost_a_secret_on_the_way_says_so(handoff, fresh, write):
    file = write("name: X\nconnections:\n- {id: notes, command: [notes, --token, hunter2]}")
    handoff("workspaces", "import", file, "--yes")
    exported = handoff("workspaces", "export", file)
    assert "hunter2" not in exported["yaml"] and "looked like a secret" in exported["notes"][0]
    assert not handoff("workspaces", "import", file)["changed"]
    [sign_in] = fresh("workspaces", "import", file, "--yes")["sign_ins"]
    assert sign_in["command"].endswith("tools add notes -- notes --token YOUR_SECRET")
    assert "Run: handoff tools add notes" in failure(fresh, "tools", "list", "notes")


@pytest.mark.parametrize(
    "line",
    [
        "s --api-key=hunter2",
        "s --password hunter2",
        "docker run -e DB_PASSWORD=hunter2 image",
        "s postgresql://ada:hunter2@db.example.com/x",
        "s --header 'Authorization: Bearer hunter2'",
        "s --header 'X-Api-Key: hunter2'",
        """s --config '{"apiKey": "hunter2"}'""",
        "sh -c 'TOKEN=hunter2 s'",
        "sh -c 's --token hunter2'",
        "s '--header=X-API-Key: hunter2'",
        """sh -c 's --header "X-API-Key: hunter2"'""",
        """s --config "{'apiKey':'hunter2'}" """,
        "s -u ada:hunter2",
        "sh -c 'curl -u ada:hunter2 x'",
        "s 'ada:hunter2@tcp(db:3306)/x'",
        "s postgresql://ada:a/hunter2@db/x",
        "s 'Server=db;Password=my hunter2;'",
        "s ghp_hunter2aaaaaaaaaaaaaaaa",
        "s whsec_hunter2aaaaaaaa",
        "s stored-hunter2",
        "https://mcp.example.com/mcp?k=hunter2",
        "https://mcp.example.com/s/Zk3hunter2Qx9LmP0vB7/mcp",
    ],
)
def test_secret_in_a_command_or_an_address_is_left_out(line):
    where = {"url": line} if line.startswith("https") else {"command": shlex.split(line)}
    cleaned = without_secrets(Connection(id="s", **where), ["stored-hunter2"])
    assert "hunter2" not in cleaned.model_dump_json()
    assert without_secrets(cleaned, []) == cleaned


def test_ordinary_command_and_address_are_kept():
    line = (
        "/opt/3f9a1c0b7e2d4a6f8b1c/bin/npx -y @modelcontextprotocol/server-filesystem@2026.1.14"
        " --no-auth docs --path /srv/notes --key-file /etc/key.pem --port 8080"
        " -u 1000:1000 image:1@sha256:abc npm:notes@1.2.3 http://localhost:8080/@ada"
    )
    plain = Connection(id="s", command=line.split(), url="https://auth.example.com:8443/v1/mcp")
    assert without_secrets(plain, []) == plain
