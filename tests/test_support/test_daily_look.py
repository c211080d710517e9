"""The daemon's own look for a newer release, and how it tells of one."""

import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest

from handoff_voice.daemon.client import connect
from handoff_voice.desktop.surroundings import Busy, Surroundings
from handoff_voice.operations.registry import perform
from handoff_voice.operations.updates import claim_daily_look
from tests.support.waiting import wait_until
from tests.test_desktop.test_announcer import Stage


@pytest.fixture
def stage(handoff):
    made = Stage(handoff)
    yield made
    made.context.store.close()


def switch(handoff, on):
    handoff("settings", "set", "check_for_updates", on)


def find(stage, releases, tag):
    releases.publish(tag)
    perform(stage.context, "check_for_updates", {"unattended": True})


def test_look_is_due_once_a_day_and_only_while_switched_on(handoff, releases, stage):
    def due(**time):
        stage.now += timedelta(**time)
        return claim_daily_look(stage.context)

    assert not due()
    switch(handoff, True)
    assert [due(), due(hours=23), due(hours=1), due(minutes=5)] == [True, False, True, False]
    assert due(days=-300), "a clock that was put back must not end the looking"
    switch(handoff, False)
    assert not due(days=2)
    switch(handoff, True)
    handoff("settings", "set", "releases_url")
    assert not due()
    handoff("settings", "set", "releases_url", releases.address)
    assert due(), "the day's look is kept until there is an address"


def test_daemon_looks_once_it_is_switched_on(handoff, releases, stage):
    releases.publish("v99.0.0")
    with handoff.daemon() as daemon:
        assert (daemon.call("last_look")["checked"], releases.requests) == (None, [])
        switch(handoff, True)
        wait_until(lambda: daemon.call("last_look")["newer"], "the release is found")
        assert daemon.call("notices") == []
    assert len(releases.requests) == 1
    assert not claim_daily_look(stage.context), "a restart would ask again"
    assert stage.live(minutes=1) == ["release"]


def test_being_offline_is_no_trouble_and_is_not_retried(handoff, releases, stage):
    releases.down = True
    switch(handoff, True)
    with handoff.daemon() as daemon:
        log = handoff.home.log_file
        wait_until(lambda: "updates has to wait" in log.read_text("utf-8"), "the look has failed")
        assert daemon.call("notices") == []
    assert not claim_daily_look(stage.context)
    assert stage.live(days=1) == []


def test_each_new_version_is_told_once_and_gently(handoff, releases, stage):
    switch(handoff, True)
    find(stage, releases, "v0.0.1")
    assert stage.live(days=1) == []
    find(stage, releases, "v99.9.0")
    assert stage.live(days=1) == ["release"]
    bulletin = stage.shown["release"]
    assert (bulletin.title, bulletin.low_urgency) == ("Handoff 99.9.0 is out", True)
    bulletin.on_click()
    assert stage.requests == [("console", {"page": "doctor"})]
    stage.restart()
    find(stage, releases, "v99.9.0")
    assert stage.live(days=1) == []
    find(stage, releases, "v99.10.0")
    assert stage.live(days=1) == ["release"]


def test_telling_waits_for_quiet_hours_a_call_and_the_switch(handoff, releases, stage):
    find(stage, releases, "v99.0.0")
    assert stage.live(days=1) == []
    switch(handoff, True)
    handoff("settings", "set", "quiet_hours", f"{stage.clock(-1)}-{stage.clock(2)}")
    assert stage.live(hours=1) == []
    stage.around = Surroundings(next(iter(Busy)))
    assert stage.live(hours=2) == []
    stage.around = Surroundings(None, 0)
    assert stage.live(minutes=1) == ["release"]


def test_release_that_the_person_looked_up_is_not_told_again(handoff, releases, stage):
    switch(handoff, True)
    releases.publish("v99.0.0")
    assert handoff("updates")["newer"]
    assert stage.live(days=1) == []


def test_daemon_itself_loads_no_http_client(handoff, releases):
    code = """
import sys
from handoff_voice.cli.main import run
run(["daemon", "--headless"])
print({"httpx", "httpx2", "requests", "urllib3"} & set(sys.modules))
"""
    releases.publish("v99.0.0")
    switch(handoff, True)
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, env=handoff.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            with closing(connect(handoff.home, starting=lambda: process.poll() is None)) as client:
                wait_until(lambda: client.call("last_look")["newer"], "the release is found")
                client.call("diagnostics")
        finally:
            handoff("stop")
        assert process.stdout.read().splitlines()[-1] == "set()"
