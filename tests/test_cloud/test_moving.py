"""Pushing and pulling: one owner at a time, and nothing left behind."""

import itertools

import pytest

from handoff_voice.cloud.history import history_of
from handoff_voice.cloud.vault import Vault
from handoff_voice.domain.cloud import Placement
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.runs import Run
from handoff_voice.store.dynamo import DynamoStore
from tests.support.inbox import WORKFLOW, counts
from tests.test_cloud.rig import notices
from tests.test_store.tables import cut_off


def history(store):
    return [record for page in history_of(store, WORKFLOW) for record in page]


def test_its_history_goes_and_comes_back_whole_and_the_cloud_keeps_none(desk):
    desk.newsletter()
    desk.notification()
    desk.letter()
    desk.run()
    desk.answer("always archive it", "Build passed")
    with desk.context() as context:
        before = history(context.store)

    desk.push()
    with desk.cloud() as cloud:
        assert history(cloud.table) == before
    desk.notification("Build passed again")
    assert counts(desk.run()) == ("done", 1, 1, 0)
    desk.aws.wait_idle()
    with desk.cloud() as cloud:
        grown = history(cloud.table)

    assert desk.handoff("cloud", "pull", WORKFLOW)["place"] == "here"
    with desk.context() as context, desk.cloud() as cloud:
        assert history(context.store) == grown
        assert history(cloud.table) == []
    assert (desk.schedules(), list(desk.aws.memory_records)) == ([], [])
    assert desk.server.password not in desk.vault()
    assert desk.run()["items"] == 0
    desk.handoff("undo", desk.handoff("activity")[0]["id"])
    desk.answer("archive it", "Good to meet you")
    assert desk.subjects() == ["Build passed again"]


def test_secrets_go_only_on_the_persons_word(desk):
    refused = desk.handoff.attempt("cloud", "push", WORKFLOW)

    assert refused.status == 2 and f"the sign-in of {desk.user}" in refused.err
    assert (desk.vault(), desk.owners()) == ("{}", ["desktop"])


def test_a_sign_in_that_the_cloud_renewed_is_kept_and_brought_back(desk):
    desk.push()
    [account] = desk.handoff("accounts")
    with desk.cloud() as cloud:
        Vault(cloud).set(account["id"], "renewed")
    desk.push()
    desk.handoff("cloud", "pull", WORKFLOW)

    assert desk.handoff.home.secrets().get(account["id"]) == "renewed"


@pytest.mark.parametrize("move", ["push", "pull"])
def test_a_move_cut_off_at_any_write_leaves_at_most_one_owner_and_mends(desk, monkeypatch, move):
    desk.notification()
    desk.run()
    put, words = DynamoStore.put, {"push": ["--yes"], "pull": []}
    back = "pull" if move == "push" else "push"
    seen = set()

    class Killed(BaseException):
        pass

    def cut_off_at(step):
        steps = itertools.count()

        def put_or_die(store, *records):
            # Only the writes that change hands are cut off on both sides.
            if any(isinstance(each, Placement) for each in records) and next(steps) == step:
                raise Killed
            put(store, *records)
            if any(isinstance(r, Placement | Decision) for r in records) and next(steps) == step:
                raise Killed

        return put_or_die

    for step in itertools.count():
        if (desk.place() == "here") != (move == "push"):
            desk.handoff("cloud", back, WORKFLOW, *words[back])
        with monkeypatch.context() as patched:
            patched.setattr(DynamoStore, "put", cut_off_at(step))
            try:
                desk.handoff("cloud", move, WORKFLOW, *words[move])
                break
            except Killed:
                seen.add(tuple(desk.owners()))
        desk.handoff("cloud", "status")
        assert len(desk.owners()) == 1
        assert len(desk.schedules()) == (desk.owners() == ["cloud"])
        assert desk.waiting() == ["Build passed"]

    assert () in seen and ("desktop", "cloud") not in seen
    desk.answer("archive it", "Build passed")
    desk.settle()
    assert desk.subjects() == []


def test_a_pull_carries_out_the_answers_that_the_cloud_had_not_got_to(desk, tmp_path):
    desk.push()
    desk.notification()
    desk.letter()
    desk.tick()
    other = desk.second_computer(tmp_path / "other")
    desk.aws.down.add("InvokeAgentRuntime")
    other("answer", "draft a reply", "--decision", desk.decision("Good to meet you"))
    desk.answer("archive it", "Build passed")

    desk.handoff("cloud", "pull", WORKFLOW)

    assert (desk.subjects(), desk.waiting()) == (["Good to meet you"], [])
    assert desk.subjects("Drafts") == ["Re: Good to meet you"]
    assert other("cloud", "status")["workflows"][0]["place"] == "elsewhere"
    assert (other("pending"), notices(other)) == ([], [])
    refused = other.attempt("run", WORKFLOW)
    assert refused.status == 2 and "now runs on" in refused.err


def test_another_computer_can_pull_it_and_a_late_answer_here_does_nothing(desk, tmp_path):
    desk.push()
    desk.notification()
    desk.tick()
    other = desk.second_computer(tmp_path / "other")
    other("cloud", "pull", WORKFLOW)

    desk.answer("archive it", "Build passed")

    assert (desk.subjects(), desk.waiting(), desk.place()) == (["Build passed"], [], "elsewhere")
    [notice] = notices(desk.handoff)
    assert "Do it there" in notice
    other("answer", "archive it")
    assert desk.subjects() == []

    other("cloud", "push", WORKFLOW, "--yes")
    desk.settle()
    assert (desk.place(), len(desk.handoff("activity"))) == ("cloud", 1)


def test_a_runtime_that_stalled_through_a_pull_can_write_nothing(desk):
    desk.push()
    with desk.cloud() as cloud:
        client = cloud.aws.client("dynamodb")
        client.meta.events.register("before-call.dynamodb.UpdateItem", lambda **_: cut_off())
        stalled = DynamoStore(client, "handoff", lease_seconds=0.5)
        with stalled.lease(f"run-{WORKFLOW}"):
            desk.handoff("cloud", "pull", WORKFLOW)
            with pytest.raises(Unavailable, match="took over"):
                stalled.put(Placement(id=WORKFLOW, state="cloud", computer="", move="", moves=9))

    assert desk.owners() == ["desktop"]


def test_a_forced_pull_needs_no_aws_and_stops_the_cloud_when_it_can(desk):
    desk.push()
    desk.notification()
    desk.tick()
    desk.aws.down.add("*")
    desk.answer("archive it", "Build passed")
    assert desk.handoff.attempt("cloud", "pull", WORKFLOW).status == 1

    desk.handoff("cloud", "pull", WORKFLOW, "--force")
    assert (desk.place(), desk.subjects()) == ("here", [])

    desk.aws.down.clear()
    desk.handoff("cloud", "status")
    assert (desk.owners(), desk.schedules(), notices(desk.handoff)) == (["desktop"], [], [])


def test_destroying_brings_it_home_and_keeps_the_table(desk):
    desk.push()
    desk.notification()
    desk.tick()

    done = desk.as_admin(desk.handoff, "cloud", "destroy")

    assert done == {"pulled": [WORKFLOW], "table_kept": True}
    assert desk.handoff("cloud", "status")["deployed"] is False
    lacking = desk.handoff.attempt("cloud", "deploy", "--check")
    assert lacking.status == 1 and "There is no stack handoff" in lacking.out
    assert desk.handoff("cloud", "policy")["Statement"] == desk.aws.desktop_statements
    desk.answer("archive it", "Build passed")
    assert desk.subjects() == []

    desk.as_admin(desk.handoff, "cloud", "deploy")
    assert len(desk.in_table(Run)) == 1
    desk.push()
    assert desk.handoff("cloud", "deploy", "--check") == {"ready": True, "missing": []}
    assert [run.status for run in desk.in_table(Run)] == ["done"]


def test_what_only_the_owner_may_do_is_refused_here(desk):
    desk.push()
    for words in (
        ["learn", WORKFLOW],
        ["workflows", "remove", WORKFLOW],
        ["disconnect", desk.user],
    ):
        refused = desk.handoff.attempt(*words)
        assert refused.status == 2 and f"handoff cloud pull {WORKFLOW}" in refused.err
    refused = desk.handoff.attempt("workflows", "set", WORKFLOW, "--on-new-mail")
    assert refused.status == 2 and "cannot run in the cloud" in refused.err

    desk.newsletter()
    assert [each["action"] for each in desk.run("--dry-run")["would"]] == ["archive"]
    assert desk.aws.wakes == 0
