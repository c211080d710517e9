"""The daemon's timetable, in virtual time."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.daemon.timetable import Timetable
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.notes import Notice
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Break, Timing, Workflow
from handoff_voice.runs.context import Context
from handoff_voice.store.trouble import StoreFull

MONDAY = datetime(2027, 1, 4, 7, tzinfo=UTC)
OFFLINE = {"error": "The server cannot be reached.", "retryable": True}


class Laptop:
    def __init__(self, home, **fields):
        self.now, self.runs, self.outcome = MONDAY, [], {"error": None}
        self.requests = []
        self.context = Context.open(home, now=lambda: self.now)
        timing = Timing(expression="0 8 * * 1-5", zone="UTC", reading="every weekday at 8 am")
        workflow = Workflow(id="w", name="Triage", timing=timing, active=True)
        self.context.store.put(workflow.but(scheduled_through=MONDAY, **fields))
        self.restart()

    def restart(self):
        self.timetable = Timetable(self.context, self._perform, asyncio.Event())

    async def _perform(self, name, request):
        self.runs.append((self.now, request["late"]))
        self.requests.append(request)
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome

    async def stay_awake(self, **time):
        end = self.now + timedelta(**time)
        while True:
            await self.timetable.tick(self.now)
            await self.timetable.idle()
            await asyncio.sleep(0)
            wanted = await self.timetable.tick(self.now)
            if wanted is None or wanted > end:
                break
            self.now = wanted
        self.now = end

    def awake(self, **time):
        asyncio.run(self.stay_awake(**time))

    def sleep(self, **time):
        self.now += timedelta(**time)

    def notices(self):
        return [notice.text for notice in self.context.store.find(Notice)]


@pytest.fixture
def laptop(handoff):
    return Laptop(handoff.home)


def test_it_runs_at_eight_on_each_weekday_and_once_only_across_restarts(laptop):
    for _ in range(14):
        laptop.awake(hours=12)
        laptop.restart()
    assert laptop.runs == [(MONDAY + timedelta(days=day, hours=1), False) for day in range(5)]


def test_three_days_of_sleep_give_one_run_marked_late(laptop):
    laptop.sleep(days=3, hours=3)
    woke = laptop.now
    laptop.awake(hours=5)
    assert (laptop.runs, laptop.notices()) == ([(woke, True)], [])
    assert laptop.requests[0]["missed"] == 3


def test_pause_owes_nothing_afterwards_and_a_run_at_its_very_end_happens(handoff):
    wednesday_at_eight = MONDAY + timedelta(days=2, hours=1)
    laptop = Laptop(handoff.home, pause=Break(until=wednesday_at_eight))
    laptop.awake(days=3)
    assert laptop.runs == [(wednesday_at_eight, False)]


def test_pause_with_no_end_holds(handoff):
    laptop = Laptop(handoff.home, pause=Break())
    laptop.awake(days=9)
    assert laptop.runs == []


def test_run_past_its_lateness_limit_is_skipped_and_reported(handoff):
    laptop = Laptop(handoff.home, late_limit_minutes=120)
    laptop.sleep(hours=15)
    laptop.awake(hours=1)
    (notice,) = laptop.notices()
    assert (laptop.runs, "skipped" in notice) == ([], True)

    laptop.awake(hours=12)
    assert (len(laptop.runs), laptop.notices()) == (1, [])


def test_network_that_comes_up_after_waking_is_waited_for_quietly(laptop):
    laptop.sleep(hours=3)
    laptop.outcome = OFFLINE
    laptop.awake(minutes=2)
    failures = len(laptop.runs)
    laptop.outcome = {"error": None}
    laptop.awake(hours=5)
    assert (failures > 1, len(laptop.runs), laptop.notices()) == (True, failures + 1, [])


def test_lasting_trouble_is_reported_once_and_still_retried(laptop):
    laptop.outcome = OFFLINE
    laptop.awake(hours=3)
    (notice,) = laptop.notices()
    assert OFFLINE["error"] in notice
    assert laptop.now - laptop.runs[-1][0] <= timedelta(minutes=15)

    laptop.outcome = OFFLINE | {"error": "The connection broke."}
    laptop.awake(hours=1)
    assert laptop.notices() == [notice]


@pytest.mark.parametrize(
    ("error", "told"), [(Unavailable("The worker died."), 1), (StoreFull("The disk is full."), 0)]
)
def test_run_that_dies_is_still_owed(laptop, error, told):
    laptop.outcome = error
    laptop.awake(hours=2)
    assert len(laptop.notices()) == told

    laptop.outcome, laptop.runs = {"error": None}, []
    laptop.awake(hours=5)
    assert len(laptop.runs) == 1


@pytest.mark.parametrize(("active", "runs", "notices"), [(True, 1, 0), (False, 0, 1)])
def test_run_that_was_cut_off_is_taken_over_or_told_of(handoff, active, runs, notices):
    laptop = Laptop(handoff.home, active=active)
    laptop.context.store.put(Run(id="r", workflow="w", started=MONDAY))
    with handoff.home.lock("run-w"):
        laptop.awake(minutes=1)
        assert (laptop.runs, laptop.context.store.get(Run, "r").status) == ([], "running")

    laptop.awake(minutes=30)

    assert (len(laptop.runs), len(laptop.notices())) == (runs, notices)
    assert laptop.context.store.get(Run, "r").status == "failed"


@pytest.mark.parametrize(("outcome", "runs"), [(OFFLINE, 1), ({"error": None}, 0)])
def test_run_that_outlived_the_last_daemon_is_retried_if_it_fails(laptop, outcome, runs):
    laptop.context.store.put(run := Run(id="r", workflow="w", started=MONDAY))
    with laptop.context.home.lock("run-w"):
        assert asyncio.run(laptop.timetable.tick(MONDAY)) < MONDAY + timedelta(minutes=1)
    laptop.context.store.put(run.but(**outcome).completed())

    laptop.awake(minutes=30)

    assert len(laptop.runs) == runs


def test_expired_sign_in_is_reported_at_once_and_not_hammered(laptop):
    laptop.outcome = {"error": "Sign in again.", "retryable": False}
    laptop.awake(hours=12)
    assert (len(laptop.runs), laptop.notices()) == (1, ["Triage could not run. Sign in again."])


def test_clock_put_back_repeats_no_run(laptop):
    laptop.awake(hours=2)
    laptop.sleep(hours=-2)
    laptop.awake(hours=4)
    assert len(laptop.runs) == 1


def test_clock_that_was_a_year_ahead_does_not_stop_the_schedule(laptop):
    laptop.sleep(days=365)
    laptop.awake(hours=2)
    laptop.now, laptop.runs = MONDAY, []

    laptop.awake(days=2)

    (notice,) = laptop.notices()
    assert (len(laptop.runs), "clock went back" in notice) == (2, True)


def test_paused_workflow_does_not_run(handoff):
    laptop = Laptop(handoff.home, active=False)
    laptop.awake(days=2)
    assert laptop.runs == []
