"""Operations that are cut off between two writes, or that meet a clock which was changed."""

from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.operations import engine_trials, engines
from handoff_voice.operations.receipt import hand_over, is_owed
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from handoff_voice.store.sqlite import SqliteStore
from tests.support.github import TOKEN, GitHubService
from tests.test_desktop.rig import Office
from tests.test_tools.rig import saved_secrets


class Killed(BaseException):
    pass


def kill(*_):
    raise Killed


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


@pytest.fixture
def context(office):
    context = Context.open(office.home)
    yield context
    context.store.close()


def test_workflow_that_is_half_removed_no_longer_runs_by_itself(office, context, monkeypatch):
    office("workflows", "resume", office.workflow)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(SqliteStore, "delete", kill)
        perform(context, "remove_workflow", {"workflow": office.workflow})
    assert [each["active"] for each in office("workflows")] == [False]


def test_new_token_never_lies_beside_the_old_address(office, context, monkeypatch):
    with GitHubService() as public, GitHubService() as own:
        office("connect", "github", "--token-stdin", "--api-url", public.url, stdin=TOKEN)
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(SqliteStore, "put", kill)
            asked = {"service": "github", "token": TOKEN, "api_url": own.url}
            perform(context, "connect_service", asked)
    assert saved_secrets(office) == {}


def test_key_for_judging_never_lies_beside_automatic_speech(office, context, monkeypatch):
    def killed_after_the_key(*arguments, save=engines.save_setting):
        (kill if saved_secrets(office) else save)(*arguments)

    monkeypatch.setattr(engine_trials, "try_engines", lambda *_: [])
    monkeypatch.setattr(engines, "save_setting", killed_after_the_key)
    with pytest.raises(Killed):
        perform(context, "choose_engines", {"model": "groq", "keys": {"groq": "gsk_example"}})
    assert office("engines")["recogniser"] == "local"


def test_clock_that_was_ahead_keeps_no_proposal_alive_and_stops_no_receipt(office, context):
    context.now = lambda: datetime.now(UTC) + timedelta(days=30)
    assert "confirm" in perform(context, "say", {"text": "delete the workflow"})["reply"]
    hand_over(context)

    context.now = lambda: datetime.now(UTC)
    perform(context, "say", {"text": "confirm"})
    office.get_newsletters("A")
    assert is_owed(context, context.now())
