from contextlib import closing

import pytest
from playwright.sync_api import expect

from handoff_voice.domain.runs import Run
from handoff_voice.store.sqlite import SqliteStore
from tests.support.model_service import Call, Cut, model_service
from tests.test_console.rig import looks_right, press
from tests.test_models.rig import judging

pytestmark = pytest.mark.slow


def test_run_is_opened_followed_to_its_end_and_undone(person, console):
    with model_service("openai") as model:
        person.handoff.env |= model.environment() | {"HANDOFF_MODEL_PRICE": "1/2"}
        daemon, page = console(person.handoff, "runs")
        expect(page.get_by_text("Nothing has run yet")).to_be_visible()
        looks_right(page, "runs-empty")
        person.first_morning()
        before = person.inbox()
        model.script(Cut(Call("act", judgements=[])), judging())
        workflow = daemon.call("use_template", {"template": "inbox"})["id"]
        daemon.call("run", {"workflow": workflow, "cause": "schedule", "late": True, "missed": 2})
        row = page.get_by_role("list", name="Runs").get_by_role("listitem")
        expect(row).to_contain_text("12 new messages: 7 handled alone, 5 put to you")
        expect(row).to_contain_text("on schedule (late, in place of 2 earlier runs)")
        looks_right(page, "runs")

        row.get_by_role("link").press("Enter")
        steps = page.get_by_role("table", name="Timeline").get_by_role("row")
        expect(steps.filter(has_text="Failed")).to_have_count(1)
        expect(steps.filter(has_text="1,000 / 100")).to_contain_text("$0.0012")
        expect(steps.last).to_contain_text("Wait for your answers 5 items Now")
        waiting = [each["id"] for each in daemon.call("pending")]
        daemon.call("decide", {"decisions": waiting, "action": "leave"})
        daemon.call("close_runs")
        expect(steps.last).to_contain_text("Finish")
        expect(page.locator("li.action")).to_have_count(7)
        looks_right(page, "run")

        press(page, "Undo it all")
        press(page.get_by_role("dialog"), "Undo it all")
        expect(page.locator("li.action[data-state=undone]")).to_have_count(7)
        assert person.inbox() == before
        page.set_viewport_size({"width": 700, "height": 1100})
        looks_right(page, "run-narrow")

        with closing(SqliteStore(person.handoff.home.database)) as store:
            store.delete(Run, daemon.call("runs")[0]["id"])
        page.reload()
        expect(page.get_by_text("There is no record of this run")).to_be_visible()
        expect(page.locator("li.action")).to_have_count(7)
