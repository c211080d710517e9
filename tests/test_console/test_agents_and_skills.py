import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.model_service import Call, model_service
from tests.support.systems import SERVERS
from tests.test_agents.rig import SKILL
from tests.test_console.rig import looks_right, press, turn_to

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>" + "W" * 150
PATIENCE_MS = 60_000


def test_skill_is_written_imported_compared_and_restored(handoff, console, tmp_path):
    daemon, page = console(handoff, "skills")
    expect(page.get_by_text("No skills yet")).to_be_visible()
    press(page, "New skill")
    text = page.get_by_label("Text of the skill")
    text.fill(wrong := text.input_value().replace("my-skill", "My skill"))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    expect(text).to_have_value(wrong)
    text.fill(SKILL)
    press(page, "Save")
    expect(page.get_by_role("heading", name="house-style")).to_be_visible()

    text.fill(mine := SKILL.replace("short", "very short and plain"))
    turn_to(page, "Skills")
    theirs = SKILL.replace("How we write.", HOSTILE) + "Run scripts/tidy.sh."
    (file := tmp_path / "SKILL.md").write_text(theirs, encoding="utf-16", newline="\r\n")
    with page.expect_file_chooser() as chooser:
        press(page, "Import a file")
    chooser.value.set_files(file)
    expect(page.get_by_text("Left out: scripts/tidy.sh")).to_be_visible()
    press(page, "Save")
    expect(page.locator("form").get_by_role("alert")).to_contain_text("changed meanwhile")
    expect(page.locator(".clash ins").first).to_contain_text(HOSTILE)
    expect(text).to_have_value(mine)
    looks_right(page, "skills-clash")
    press(page, "Save")

    press(page, "See changes in version 3")
    expect(page.locator("dialog ins mark")).to_have_text(["How we write.", "very short and plain."])
    press(page, "Close")
    press(page, "See changes in version 2")
    looks_right(page, "skills-diff")
    press(page, "Restore this version")
    expect(text).to_have_value(theirs + "\n")
    assert daemon.call("skill_history", {"skill": "house-style"})[0]["restores"] == 2
    turn_to(page, "Skills")
    page.set_viewport_size({"width": 700, "height": 700})
    looks_right(page, "skills-list")
    page.get_by_role("link", name="house-style").press("Enter")
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_text("No skills yet")).to_be_visible()


def test_agent_is_made_and_tried_and_its_write_is_allowed_in_place(handoff, console, tmp_path):
    subprocess.run(["git", "init", "-q", repo := str(tmp_path / "repo")], check=True)
    (tmp_path / "repo" / "plan.txt").write_text("Friday")
    assert handoff.attempt("tools", "add", "repo", "--", SERVERS / "mcp-server-git").status == 0
    handoff("tools", "read-only", "repo", "git_status")

    def staged():
        return subprocess.check_output(["git", "-C", repo, "ls-files"], text=True).split()

    with model_service("anthropic") as model:
        handoff.env |= {k: v for k, v in model.environment().items() if k != "HANDOFF_MODEL"}
        daemon, page = console(handoff, "agents")
        expect(page.get_by_text("No agents yet")).to_be_visible()
        daemon.call("save_skill", {"text": SKILL})
        press(page, "New agent")
        page.get_by_label("Name").fill("Archivist")
        page.get_by_label("Instructions").fill(f"You keep my notes in git.\n{HOSTILE}")
        page.get_by_label("All of repo").press("Space")
        page.get_by_label("house-style").press("Space")
        looks_right(page, "agents-new")
        press(page, "Save")
        expect(page.get_by_role("heading", name="Archivist")).to_be_visible()
        expect(page.locator(".caution").get_by_role("link", name="Settings")).to_be_visible()

        daemon.call("set_setting", {"name": "model", "value": "anthropic"})
        model.script(
            ["I will look first.", Call("repo__git_status", repo_path=repo)],
            Call("repo__git_add", repo_path=repo, files=["plan.txt"]),
            f"I proposed adding plan.txt. {HOSTILE}",
        )
        page.get_by_label("What should it do?").fill("Stage what is new.")
        press(page, "Run")
        steps = page.get_by_role("list", name="Steps").get_by_role("listitem")
        expect(steps).to_have_count(5, timeout=PATIENCE_MS)
    expect(steps).to_contain_text(["$0.0015", "Untracked files", "", "Held for you", HOSTILE])
    assert "Keep it short." in model.requests[0].system and staged() == []
    looks_right(page, "agents-run")
    press(page, "Allow")
    expect(page.get_by_text("Nothing more waits")).to_be_visible(timeout=PATIENCE_MS)
    assert staged() == ["plan.txt"]
    page.set_viewport_size({"width": 700, "height": 900})
    looks_right(page, "agents-allowed")

    daemon.call("use_template", {"template": "freeform", "options": {"instruction": "Tidy up."}})
    press(page, "Use in a workflow")
    page.get_by_label("Free-form", exact=True).press("Space")
    press(page, "Save")
    expect(page.locator(".facts")).to_contain_text("Free-form")
    handoff("tools", "remove", "repo")
    press(page, "Edit")
    page.get_by_label("Name").fill("Keeper")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Keeper")).to_be_visible()
    turn_to(page, "Agents")
    expect(page.get_by_text("Lacks a tool server")).to_be_visible()
