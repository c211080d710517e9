from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo, available_timezones

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler import Schedule, ScheduleError, due, parse_schedule
from tests.support.systems import WINDOWS

DAY = timedelta(days=1)
# Half-hour changes, changes at midnight, a two-hour change, and odd offsets.
AWKWARD = [
    *("America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Santiago"),
    *("America/Havana", "Africa/Cairo", "Antarctica/Troll", "Pacific/Chatham", "America/Nuuk"),
]


def between(schedule, start, end):
    return list(takewhile(lambda run: run <= end, schedule.after(start)))


@cache
def days_of_change(zone):
    days = [datetime(2024, 1, 1, tzinfo=UTC) + DAY * n for n in range(3 * 365)]
    offsets = [day.astimezone(ZoneInfo(zone)).utcoffset() for day in days]
    return [day for day, (a, b) in zip(days, pairwise(offsets), strict=False) if a != b] or days[:1]


@cache
def everywhere():
    return sorted(available_timezones() - {"localtime"})


@st.composite
def clock_changes(draw):
    zone = draw(st.sampled_from(AWKWARD) | st.sampled_from(everywhere()))
    return zone, draw(st.sampled_from(days_of_change(zone)))


@settings(max_examples=150)
@given(clock_changes(), st.sampled_from([0, 1, 2, 3, 23]), st.integers(0, 59), st.booleans())
def test_a_daily_run_is_neither_lost_nor_doubled_by_a_clock_change(change, hour, minute, as_rule):
    zone, day = change
    rule = f"DTSTART:20230101T{hour:02}{minute:02}00\nRRULE:FREQ=DAILY"
    schedule = Schedule(rule if as_rule else f"{minute} {hour} * * *", zone, "")
    runs = list(islice(schedule.after(day - 3 * DAY), 7))
    first = runs[0].replace(tzinfo=None)
    assert (first.hour, first.minute) == (hour, minute)
    for n, run in enumerate(runs):
        wanted = first + DAY * n
        minute_before = (run.astimezone(UTC) - timedelta(minutes=1)).astimezone(ZoneInfo(zone))
        assert minute_before.replace(tzinfo=None) < wanted <= run.replace(tzinfo=None)
        assert run.fold == 0


@given(clock_changes(), st.sampled_from([5, 15, 30, 90, 300]))
def test_an_interval_keeps_its_pace_through_a_clock_change(change, minutes):
    zone, day = change
    schedule = parse_schedule(f"every {minutes} minutes", zone=zone, now=day - 40 * DAY)
    runs = between(schedule, day - DAY / 4, day + DAY * 1.25)
    assert {b.timestamp() - a.timestamp() for a, b in pairwise(runs)} == {minutes * 60}


@given(
    clock_changes(),
    st.sampled_from(["30 0-3 * * *", "*/20 * * * *", "0 */2 * * *", "daily at 1:30am and 2:45am"]),
    st.lists(st.integers(0, 24 * 60), max_size=12),
)
def test_every_run_is_accounted_for_once_whenever_the_laptop_wakes(change, phrase, wakings):
    zone, day = change
    schedule = parse_schedule(phrase, zone=zone, now=day - 9 * DAY)
    moments = [day + timedelta(minutes=n) for n in sorted({0, 24 * 60, *wakings})]
    owed = [due(schedule, through, now, None) for through, now in pairwise(moments)]
    assert sum(1 + each.missed for each in owed if each) == len(between(schedule, day, day + DAY))


@pytest.mark.parametrize(
    ("phrase", "day", "run"),
    [
        ("daily at 2:30 am", "2027-03-14", "2027-03-14T03:00:00-04:00"),
        ("daily at 1:30 am", "2027-11-07", "2027-11-07T01:30:00-04:00"),
    ],
)
def test_a_time_that_is_skipped_or_comes_twice_runs_once_that_day(phrase, day, run):
    midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo("America/New_York"))
    schedule = parse_schedule(phrase, zone="America/New_York")
    assert [each.isoformat() for each in between(schedule, midnight, midnight + DAY)] == [run]


def test_a_mistyped_zone_is_an_error_that_suggests_the_right_one():
    for attempt in (
        lambda: parse_schedule("daily", zone="Europe/Berlinn"),
        lambda: parse_schedule("daily in Europe/Berlinn"),
        lambda: Schedule("0 8 * * *", "Europe/Berlinn", ""),
    ):
        with pytest.raises(ScheduleError, match="Did you mean Europe/Berlin"):
            attempt()


def test_a_local_schedule_follows_the_laptop_and_a_named_one_stays(monkeypatch):
    now = datetime(2027, 1, 6, tzinfo=UTC)
    local, named = parse_schedule("daily at 10"), parse_schedule("daily at 10 London time")
    for zone, offset in (("Europe/Berlin", "+01:00"), ("Asia/Tokyo", "+09:00")):
        monkeypatch.setenv("TZ", zone)
        assert next(local.after(now)).isoformat() == f"2027-01-06T10:00:00{offset}"
        assert next(named.after(now)).isoformat() == "2027-01-06T10:00:00+00:00"


def test_a_laptop_zone_that_cannot_be_read_is_an_error(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlinn")
    if WINDOWS:  # There, the registry is asked next.
        monkeypatch.setattr("tzlocal.win32.win_tz", {})
    with pytest.raises(ScheduleError, match="time zone cannot be read"):
        parse_schedule("daily at 10")
