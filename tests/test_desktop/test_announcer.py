"""When Handoff speaks up unasked, in virtual time."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from handoff_voice.daemon.announcer import Announcer
from handoff_voice.desktop.surroundings import Busy, Surroundings
from handoff_voice.domain.agents import workbench_of
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.reports import Line, Report
from handoff_voice.operations.receipt import hand_over
from handoff_voice.runs.context import Context
from handoff_voice.runs.notices import report


class Stage:
    """Takes the place of the window, the voice and the notifications, and notes what they do."""

    working = conversing = False

    def __init__(self, office):
        self.now, self.around, self.looks = datetime.now(UTC), Surroundings(None, 0), 0
        self.context = Context.open(office.home, now=lambda: self.now)
        self.done, self.shown, self.requests = [], {}, []
        self.restart()

    @property
    def settings(self):
        return self.context.settings

    def restart(self):
        async def look_around():
            self.looks += 1
            return self.around

        def request(*asked):
            self.requests.append(asked)

        self.announcer = Announcer(self.context, self, look_around, request, UTC)

    def show_batch(self):
        self.done.append("window")

    def ask(self, *, read_aloud):
        self.done.append("reads aloud" if read_aloud else "asks")

    def notify(self, topic, bulletin):
        self.shown[topic] = bulletin
        if bulletin:
            self.done.append(topic)

    def live(self, **time):
        """What was done in that time."""

        async def pass_time(end):
            while (wanted := await self.announcer.tick(self.now)) and wanted <= end:
                assert wanted > self.now
                self.now = wanted
            self.now = end

        self.done = []
        asyncio.run(pass_time(self.now + timedelta(**time)))
        return self.done

    def clock(self, hours):
        return f"{self.now + timedelta(hours=hours):%H:%M}"


PRESENTED = ["window", "batch", "asks"]


@pytest.fixture
def stage(office):
    made = Stage(office)
    yield made
    made.context.store.close()


def test_batch_is_presented_once_when_the_runs_have_ended(office, stage):
    assert (stage.live(days=1), stage.looks) == ([], 0)
    stage.working = True
    office.get_question()
    assert stage.live(minutes=1) == []
    office.get_question("Lunch", "Kim <kim@other.example.net>")
    stage.working = False
    assert stage.live(days=3) == PRESENTED
    assert stage.shown["batch"].text.startswith("The first of 2 questions.")


def test_question_from_the_workbench_is_not_announced(office, stage):
    office.get_question()
    [asked] = stage.context.store.find(Decision, state="pending")
    stage.context.store.put(asked.but(workflow=workbench_of("herald", asked.workspace).id))
    assert stage.live(minutes=1) == []


def test_notification_goes_when_its_question_is_answered_elsewhere(office, stage):
    office.get_question()
    stage.live(minutes=1)
    office("answer", "leave it")
    assert (stage.live(minutes=1), stage.shown["batch"]) == ([], None)


@pytest.mark.parametrize("busy", Busy)
def test_nothing_is_presented_while_the_person_is_busy(office, stage, busy):
    office.get_question()
    report(stage.context, "sign-in", "Sign in again.")
    stage.around = Surroundings(busy)
    assert stage.live(minutes=20) == []
    assert stage.announcer.held_because == busy
    assert stage.looks < 60, "a long wait should cost little"

    stage.around = Surroundings(None, 0)
    assert stage.live(days=1) == ["window", "batch", "trouble", "asks"]


def test_quiet_hours_hold_the_batch_until_they_end(office, stage):
    office.get_question()
    office.set(quiet_hours=f"{stage.clock(-1)}-{stage.clock(8)}")
    assert stage.live(hours=7, minutes=58) == []
    assert stage.live(minutes=3) == PRESENTED


def test_later_holds_the_batch_for_an_hour_even_across_a_restart(office, stage):
    office.get_question()
    stage.live(minutes=1)
    stage.announcer.later()
    assert (stage.live(minutes=30), stage.shown["batch"]) == ([], None)
    stage.restart()
    assert stage.live(minutes=29) == []
    assert stage.live(minutes=2) == PRESENTED


def test_empty_room_is_not_spoken_to_until_the_person_is_back(office, stage):
    office.get_question()
    office.set(read_aloud=True)
    stage.around = Surroundings(None, 900)
    assert stage.live(minutes=10) == ["window", "batch"]
    stage.around = Surroundings(None, 1)
    assert stage.live(minutes=1) == ["reads aloud"]


@pytest.mark.parametrize(
    ("settings", "idle", "speech"),
    [
        ({"read_aloud": True}, None, ["asks"]),
        ({"announce": False, "read_aloud": True}, 0, []),
        ({"muted": True}, 0, []),
    ],
    ids=["presence unknown", "announcing off", "muted"],
)
def test_mail_is_not_read_aloud_unless_chosen_and_someone_is_there(
    office, stage, settings, idle, speech
):
    office.get_question()
    office.set(**settings)
    stage.around = Surroundings(None, idle)
    assert stage.live(minutes=1) == ["window", "batch", *speech]


def test_trouble_is_told_once_even_across_a_restart(stage):
    report(stage.context, "sign-in", "Sign in again.")
    assert stage.live(days=1) == ["trouble"]
    stage.restart()
    assert stage.live(days=1) == []


def test_receipt_comes_once_at_its_hour_and_only_after_something_was_done(office, stage):
    office.get_newsletters("One", "Two")
    office.set(receipt_time=stage.clock(2))
    assert stage.live(hours=1) == []
    assert stage.live(days=3) == ["receipt"]
    bulletin = stage.shown["receipt"]
    assert (bulletin.text, bulletin.low_urgency) == ("Handled alone: 2 archived.", True)
    bulletin.on_click()
    assert stage.requests == [("open", {"view": "receipt"})]


def test_receipt_given_while_the_clock_was_a_year_ahead_holds_up_no_other(office, stage):
    hand_over(replace(stage.context, now=lambda: stage.now + timedelta(days=365)))
    office.get_newsletters("One")
    office.set(receipt_time=stage.clock(2))
    assert stage.live(days=3) == ["receipt"]


def test_report_is_told_once_with_what_needs_the_person_first_and_no_link(stage):
    lines = [
        Line(task="1", place="#eng", title="Lunch at https://lunch.example"),
        Line(task="2", place="#eng", title="Can you sign off?", urgent=True),
    ]
    fields = {"workflow": "digest", "title": "Digest", "destination": "notification"}
    stage.context.store.put(Report(id="r", at=stage.now, lines=lines, state="untold", **fields))
    assert stage.live(seconds=1) == ["report digest"]
    shown = stage.shown["report digest"]
    assert (shown.title, shown.text) == ("Digest: 1 for you", "Can you sign off? · Lunch at (link)")
    stage.restart()
    assert stage.live(seconds=1) == []
