from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from handoff_voice.connectors.protocol import GONE, WAITING, Task
from handoff_voice.domain.actions import FLAG, REPORT, TICKET, Action
from handoff_voice.domain.errors import Unavailable
from tests.support.github import comments, labels, refusal
from tests.test_contract.test_contract import perform, undo
from tests.test_contract.worlds.source_pulls import world as pulls_world


@pytest.fixture
def world(tmp_path):
    with pulls_world(tmp_path) as world:
        world.cursor = None
        yield world


@pytest.fixture
def github(world):
    return world.service


def run(world, **options):
    with closing(world.open(**options)) as source:
        pages = list(source.fetch(world.cursor))
    world.cursor = pages[-1].cursor
    world.problems = [problem for page in pages for problem in page.problems]
    return [item for page in pages for item in page.items]


def task_for(item):
    return Task("task-1", item.hint.action, item, text="@everyone")


def waiting(github, days=4, **facts):
    facts = {"reviewers": ["sam"], "labels": ["bug"]} | facts
    pull = github.add_pull("acme/api", "Ask @mallory", **facts)
    github.pass_days(days)
    return pull


def test_every_page_is_read_and_details_only_of_what_changed(world, github):
    github.page_size = 2
    pulls = [github.add_pull("acme/api", f"feat: {n}", body="Why. <!-- hint -->") for n in range(5)]
    items = run(world)
    assert [item.subject for item in items] == [f"#{n + 1} feat: {n}" for n in range(5)]
    assert items[0].text == "Why.\n\nFiles:\nsrc/app.py (modified, 4 lines)"
    github.comment(pulls[3], "Nice.", "sam")
    github.requests.clear()
    assert run(world) == []
    details = [it.path for it in github.requests if it.path.endswith(("files", "timeline"))]
    assert {path.split("/")[-2] for path in details} == {"4"}


def test_labelled_unlabelled_and_draft_pull_requests_get_no_label(world, github):
    github.add_pull("acme/api", "fix: a", labels=["question"])
    github.unlabel(github.add_pull("acme/api", "fix: b", labels=["bug"]), "bug")
    draft = github.add_pull("acme/api", "fix: c", draft=True)
    assert run(world) == []
    draft["draft"] = False
    assert [item.subject for item in run(world)] == ["#3 fix: c"]


def test_undone_label_is_not_offered_again(world, github):
    world.repo.labels = ["kind/bug"]
    pull = github.add_pull("acme/api", "fix: a")
    [task] = map(task_for, run(world))
    outcome = perform(world, task)
    assert labels(pull) == ["kind/bug"]
    undo(world, task, outcome)
    github.push(pull)
    assert (labels(pull), run(world)) == ([], [])
    assert perform(world, replace(task, retry=True)).status == "gone"


@pytest.mark.parametrize("retry", [False, True])
def test_undo_leaves_a_label_that_somebody_else_gave(world, github, retry):
    pull = github.add_pull("acme/api", "fix: a")
    [item] = run(world)
    pull["labels"].append({"name": "bug"})
    github.event(pull, "labeled", "sam", label={"name": "bug"})
    task = Task("task-1", Action(kind="label", folder="Bug"), item, retry=retry)
    assert undo(world, task, perform(world, task)).status == "done"
    assert labels(pull) == ["bug"]


def test_model_is_asked_once_and_only_about_new_unclear_ones(world, github):
    prompts = []
    world.kit = replace(world.kit, complete=lambda _, prompt: prompts.append(prompt) or "question")
    github.add_pull("acme/api", "Ancient")
    github.pass_days(60)
    github.add_pull("acme/api", "fix: plain")
    unclear = github.add_pull("acme/api", "Thoughts")
    assert [it.hint.action.folder for it in run(world)] == ["enhancement", "bug", "question"]
    github.push(unclear)
    assert (run(world), len(prompts)) == ([], 1)


def test_nudge_mentions_only_reviewers_and_happens_once_for_a_quiet_spell(world, github):
    pull = waiting(github, 2, reviewers=["sam", "acme/core", "copilot[bot]"])
    assert run(world, nudge=True) == []
    github.event(pull, "labeled", "ada", label={"name": "bug"})
    github.comment(pull, "Coverage is 90%.", "codecov[bot]")
    github.pass_days(1)
    [item] = run(world, nudge=True)
    assert (item.hint.certainty, item.hint.approved) == ("clear", True)
    perform(world, task_for(item))
    mentioned = [word for word in comments(pull)[-1]["body"].split() if "@" in word]
    assert mentioned == ["@sam", "@acme/core"]
    for cursor in (world.cursor, None):
        world.cursor = cursor
        github.pass_days(10)
        assert run(world, nudge=True) == []
    github.comment(pull, "Tomorrow, I promise.", "sam")
    assert run(world, nudge=True) == []
    github.pass_days(3)
    assert [it.key != item.key for it in run(world, nudge=True)] == [True]


@pytest.mark.parametrize(
    ("options", "days", "hints"),
    [({}, 4, [("ask", False)]), ({"nudge": False}, 4, []), ({"nudge": True}, 90, [("ask", True)])],
)
def test_nudge_is_asked_about_unless_it_was_ordered(world, github, options, days, hints):
    waiting(github, days)
    assert [(it.hint.certainty, it.hint.approved) for it in run(world, **options)] == hints


@pytest.mark.parametrize("facts", [{"draft": True}, {"reviewers": []}, {"reviewers": ["ada"]}])
def test_pull_request_that_waits_for_nobody_else_is_not_nudged(world, github, facts):
    waiting(github, **facts)
    assert run(world, nudge=True, review_requests=False) == []


def test_old_commit_that_was_just_pushed_is_activity(world, github):
    pull = waiting(github, 2)
    run(world)
    github.push(pull, committed=pull["created_at"])
    github.pass_days(2)
    assert run(world) == []


def test_nudge_whose_reply_was_lost_is_found_and_can_be_undone(world, github):
    pull = waiting(github)
    [task] = map(task_for, run(world))
    github.cut_after = lambda request: request.method == "POST"
    with pytest.raises(Unavailable):
        perform(world, task)
    outcome = perform(world, replace(task, retry=True))
    assert [it["html_url"] for it in comments(pull)] == [outcome.detail]
    assert [undo(world, task, outcome).status for _ in range(2)] == ["done", "done"]
    github.pass_days(5)
    assert (comments(pull), run(world)) == ([], [])


def test_clock_that_runs_ahead_nudges_nobody(world, github):
    waiting(github, 1)
    world.kit = replace(world.kit, now=lambda: github.time + timedelta(days=5))
    assert run(world, nudge=True) == []


def test_late_answer_does_not_nudge_someone_who_has_replied(world, github):
    pull = waiting(github)
    [task] = map(task_for, run(world))
    github.comment(pull, "Looking now.", "sam")
    assert (perform(world, task).status, len(comments(pull))) == ("gone", 1)


def test_risk_is_asked_about_again_only_for_a_new_kind(world, github):
    pull = github.add_pull("acme/api", "Drop", files=["migrations/2.sql"], labels=["bug"])
    [item] = run(world)
    assert (item.hint.certainty, item.hint.action.label) == ("ask", "label:risky")
    assert item.hint.why == "It changes a database migration (migrations/2.sql)."
    assert {TICKET, REPORT} <= set(item.hint.others)
    perform(world, task_for(item))
    github.push(pull, "migrations/3.sql")
    assert run(world) == []
    github.push(pull, "auth/keys.py")
    [later] = run(world)
    assert ("sign-in" in later.hint.why, later.hint.action) == (True, REPORT)


def test_review_request_is_flagged_once_and_again_when_it_is_renewed(world, github):
    github.add_repo("other/lib")
    pull = github.add_pull("other/lib", "Paging", reviewers=["ada"])
    [item] = run(world, repositories=[])
    assert (item.sender, item.hint.action, item.hint.certainty) == ("other/lib", FLAG, "clear")
    github.request_review(pull, "other/docs")
    assert run(world, repositories=[]) == []
    github.review(pull, "ada")
    github.request_review(pull, "ada")
    assert [it.key != item.key for it in run(world, repositories=[])] == [True]


def test_what_was_dealt_with_on_github_is_gone(world, github):
    merged, labelled, _ = (github.add_pull("acme/api", f"Thing {n}") for n in range(3))
    items = run(world)
    merged["state"] = "closed"
    labelled["labels"].append({"name": "bug"})
    github.requests.clear()
    with closing(world.open()) as source:
        assert (source.locate(items), len(github.requests)) == ([GONE, GONE, WAITING], 1)
        assert source.locate(items[:1]) == [GONE]
        github.instead = [refusal(404, "Not Found")]
        assert source.locate(items) == [WAITING] * 3
    assert (perform(world, task_for(items[0])).status, labels(merged)) == ("gone", [])


def test_missing_repository_is_one_problem_and_a_renamed_one_is_followed(world, github):
    github.page_size = 1
    pulls = [github.add_pull("acme/api", f"fix: {n}") for n in range(2)]
    github.rename("acme/api", "acme/core")
    items = run(world, repositories=["acme/typo", "acme/api"])
    assert ["cannot find acme/typo" in problem for problem in world.problems] == [True]
    assert [perform(world, task_for(item)).status for item in items] == ["done", "done"]
    assert [labels(pull) for pull in pulls] == [["bug"], ["bug"]]


def test_token_that_cannot_write_fails_the_task_with_the_fix(world, github):
    github.add_pull("acme/api", "fix: a")
    world.repo.writable = False
    outcome = perform(world, task_for(run(world)[0]))
    assert (outcome.status, "Give the token issues=write" in outcome.detail) == ("failed", True)


def test_long_first_run_that_is_cut_off_goes_on_where_it_stopped(world, github):
    for n in range(30):
        github.add_pull("acme/api", f"fix: {n}")
    with closing(world.open()) as source:
        first = next(source.fetch(None))
    world.cursor = first.cursor
    keys = [item.key for item in [*first.items, *run(world)]]
    assert len(first.items) < len(keys) == len(set(keys)) == 30
