"""Workflows that read no mail, in the cloud and on a second computer."""

import pytest

from handoff_voice.domain.accounts import Account
from tests.support.slack import ME, PRIYA, TOM, USER_TOKEN, SlackService, shown
from tests.test_cloud.rig import notices

DIGEST = "Every day at five, give me a Slack digest of #eng, and post it to #general"
PRICES = "Every morning, check prices on https://shop.example/kettle, report drops of more than 5%"


@pytest.mark.parametrize("processes", [True])
def test_a_digest_in_another_workspace_runs_there_and_keeps_its_sign_in(desk, tmp_path):
    handoff = desk.handoff
    with SlackService() as slack:
        slack.say("eng", PRIYA, f"<@{ME}> could you approve the release?")
        slack.say("eng", TOM, "Can someone call Acme back?")
        handoff("workspaces", "add", "Work")
        handoff("workspaces", "use", "Work")
        handoff("connect", "slack", "--token-stdin", "--api-url", slack.api, stdin=USER_TOKEN)
        id = handoff("build", DIGEST, "--activate")["workflow"]["id"]
        handoff("cloud", "push", id, "--yes")
        other = desk.second_computer(tmp_path / "other")

        refused = other.attempt("cloud", "push", id, "--yes")
        assert refused.status == 2 and "no sign-in for slack" in refused.err

        desk.tick()
        handoff("answer", "flag it")
        desk.settle()
        assert ["Acme" in shown(post) for post in slack.posts()] == [False, True]
        assert handoff("record", id)["alone"] == 1
        assert (handoff("pending"), notices(handoff)) == ([], [])


def test_options_that_either_computer_edits_reach_the_cloud_and_the_other(desk, tmp_path):
    def chosen(options):
        return options["percent"], options["below"], options["above"]

    first = desk.handoff
    id = first("build", PRICES)["workflow"]["id"]
    first("cloud", "push", id)
    other = desk.second_computer(tmp_path / "other")

    first("workflows", "set", id, "--option", "percent=20")
    other("workflows", "set", id, "--option", "below=3")
    first("workflows", "set", id, "--option", "above=90")

    [source] = desk.in_table(Account)
    assert chosen(source.choices) == ("20", "3", "90")
    assert chosen(other("cloud", "pull", id)["options"]) == ("20", "3", "90")

    other("workflows", "set", id, "--option", "percent=30")
    other("cloud", "push", id)
    assert chosen(first("cloud", "pull", id)["options"]) == ("30", "3", "90")
