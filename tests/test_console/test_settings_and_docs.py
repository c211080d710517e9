import re

import pytest
from playwright.sync_api import expect

from tests.test_console.rig import looks_right, turn_to

# By Handoff itself, in the dialog of engines, and on the Usage page.
SET_ELSEWHERE = {
    "format",
    *("model", "model_url", "recogniser", "voice", "aws_region", "aws_profile"),
    *("run_cap_usd", "daily_cap_usd"),
}


@pytest.mark.slow
def test_setting_is_saved_or_refused_in_place_and_the_docs_are_searched(handoff, console):
    _, page = console(handoff, "settings")
    page.get_by_label("Show notifications").press("Space")
    hours = page.get_by_label("Quiet hours")
    hours.fill("all night")
    hours.press("Enter")
    expect(page.get_by_text("Write two different times")).to_be_visible()
    looks_right(page, "settings")
    handoff("settings", "set", "muted", "true")
    expect(page.get_by_label("Mute the microphone")).to_be_checked()
    expect(hours).to_have_value("all night")
    hours.fill("22:00-07:00")
    hours.press("Enter")
    expect(hours).not_to_have_attribute("aria-invalid", "true")
    days = page.get_by_label("Days of history")
    expect(days).to_have_value("90")
    days.fill("a year")
    days.press("Enter")
    expect(page.get_by_text("history_days cannot be 'a year'")).to_be_visible()
    days.fill("0")
    days.press("Enter")
    expect(days).not_to_have_attribute("aria-invalid", "true")
    saved = handoff("settings")
    assert saved["history_days"] == 0
    shown = page.locator(".setting [name]").evaluate_all("all => all.map((each) => each.name)")
    assert set(saved) - set(shown) == SET_ELSEWHERE
    assert (saved["notifications"], saved["quiet_hours"]) == (False, "22:00-07:00")

    turn_to(page, "Docs")
    expect(page.locator("article img").first).to_have_js_property("complete", True)
    looks_right(page, "docs")
    page.get_by_label("Search the docs").fill("idempotency-key")
    page.get_by_role("link", name=re.compile("^Triggers.*Idempotency")).press("Enter")
    expect(page.locator("h1")).to_have_text("Triggers")
    page.locator("article").get_by_role("link", name="Schedule", exact=True).press("Enter")
    expect(page.locator("h1")).to_have_text("Schedules")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Triggers")


def links_and_anchors(tree):
    for node in tree:
        if not isinstance(node, str):
            yield node[1]
            yield from links_and_anchors(node[2])


def test_every_link_between_the_docs_leads_to_a_page_and_a_heading(handoff):
    from handoff_voice.operations.manual import ReadDoc, read_doc

    trees = {each["id"]: read_doc(None, ReadDoc(page=each["id"])).tree for each in handoff("docs")}
    found = {id: list(links_and_anchors(tree)) for id, tree in trees.items()}
    places = {(id, each.get("id", "")) for id in found for each in found[id]}
    broken = [
        (id, each["href"])
        for id in found
        for each in found[id]
        if (to := re.fullmatch(r"(?:(?:.*/)?([\w-]+)\.md)?(?:#(.*))?", each.get("href", "-")))
        and ((to[1] or id).lower(), to[2] or "") not in places
    ]
    assert len(trees) > 20
    assert broken == []
    assert handoff.attempt("docs", "../LICENSE").status == 2
