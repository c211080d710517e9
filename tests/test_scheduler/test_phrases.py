from datetime import UTC, datetime
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler import Schedule, ScheduleError, find_schedule, parse_schedule

NOW = datetime(2027, 1, 6, 10, 20, tzinfo=UTC)  # A Wednesday.


def parse(phrase):
    return parse_schedule(phrase, zone="UTC", now=NOW)


@pytest.mark.parametrize(
    ("phrase", "cron"),
    [
        ("every weekday at eight", "0 8 * * 1-5"),
        ("Every week day at 8 a.m.", "0 8 * * 1-5"),
        ("weekdays at eight thirty", "30 8 * * 1-5"),
        ("weekdays at 8.30", "30 8 * * 1-5"),
        ("weekdays at 830", "30 8 * * 1-5"),
        ("weekdays at 8 30 AM", "30 8 * * 1-5"),
        ("daily at eight oh five", "5 8 * * *"),
        ("daily at eight forty-five p.m.", "45 20 * * *"),
        ("daily at quarter to nine", "45 8 * * *"),
        ("daily at a quarter to noon", "45 11 * * *"),
        ("daily at half past six", "30 18 * * *"),
        ("daily at 06:30", "30 6 * * *"),
        ("daily at five", "0 17 * * *"),
        ("daily at 12 noon", "0 12 * * *"),
        ("daily at 12 midnight", "0 0 * * *"),
        ("daily at 9 and 7", "0 9,19 * * *"),
        ("daily at 8 and 10 pm", "0 20,22 * * *"),
        ("every morning at six o'clock", "0 6 * * *"),
        ("every night at 11", "0 23 * * *"),
        ("at 8 in the morning and 8 in the evening", "0 8,20 * * *"),
        ("three times a day on weekdays", "0 9,13,17 * * 1-5"),
        ("Mon/Wed/Fri at 7am", "0 7 * * 1,3,5"),
        ("Friday through Monday at noon", "0 12 * * 0,1,5,6"),
        ("every day except Sunday at 7", "0 7 * * 1-6"),
        ("every 15 minutes from 9 to 5 on weekdays", "*/15 9-16 * * 1-5"),
        ("every 2 hours between 8am and 2pm", "0 8,10,12,14 * * *"),
        ("every hour from 10 pm to 1 am", "0 0,1,22,23 * * *"),
        ("every half hour during business hours", "0,30 9-16 * * *"),
        ("hourly at :15", "15 * * * *"),
        ("every hour on the half hour", "30 * * * *"),
        ("twice a month on the 1st and 15th", "0 9 1,15 * *"),
        ("every year on the twenty-first of March", "0 9 21 3 *"),
        ("every wednsday or Friday at half eight", "30 8 * * 3,5"),
        ("every 5m", "*/5 * * * *"),
        ("quarterly", "0 9 1 1,4,7,10 *"),
        ("at the end of each day", "0 17 * * *"),
        ("*/10 8-18 * * MON-FRI", "*/10 8-18 * * MON-FRI"),
        ("@daily", "0 0 * * *"),
    ],
)
def test_what_cron_can_say_is_stored_as_cron(phrase, cron):
    assert parse(phrase).expression == cron


@pytest.mark.parametrize(
    ("phrase", "runs"),
    [
        ("every other Monday at 8", "01-11 08:00, 01-25 08:00, 02-08 08:00, 02-22 08:00"),
        ("every second Tuesday", "01-12 09:00, 01-26 09:00, 02-09 09:00, 02-23 09:00"),
        ("second Tuesday of the month", "01-12 09:00, 02-09 09:00, 03-09 09:00, 04-13 09:00"),
        ("last day of the month at 4", "01-31 16:00, 02-28 16:00, 03-31 16:00, 04-30 16:00"),
        (
            "last working day of the month at 9 and 4",
            "01-29 09:00, 01-29 16:00, 02-26 09:00, 02-26 16:00",
        ),
        ("daily at 8:30 and 17:00", "01-06 17:00, 01-07 08:30, 01-07 17:00, 01-08 08:30"),
        ("every 90 minutes from 9 to 2", "01-06 10:30, 01-06 12:00, 01-06 13:30, 01-07 09:00"),
        ("every 5 hours", "01-06 11:00, 01-06 16:00, 01-06 21:00, 01-07 02:00"),
        ("every 10 days starting 1 Feb", "02-01 09:00, 02-11 09:00, 02-21 09:00, 03-03 09:00"),
        ("Mondays from January 18 to February 1", "01-18 09:00, 01-25 09:00, 02-01 09:00"),
        ("Fridays until February", "01-08 09:00, 01-15 09:00, 01-22 09:00, 01-29 09:00"),
        ("every day for two days", "01-07 09:00, 01-08 09:00"),
        ("daily at 8:30 and 17:00, 3 times", "01-06 17:00, 01-07 08:30, 01-07 17:00"),
        ("Fridays at 8 and weekends at 10", "01-08 08:00, 01-09 10:00, 01-10 10:00, 01-15 08:00"),
        ("every Monday at 9 and 5 on Friday", "01-08 17:00, 01-11 09:00, 01-15 17:00, 01-18 09:00"),
        ("Mondays at 9 after March 1", "03-08 09:00, 03-15 09:00, 03-22 09:00, 03-29 09:00"),
        ("every weekday this week at 9", "01-07 09:00, 01-08 09:00"),
        ("in a week", "01-13 09:00"),
        ("in an hour and a half", "01-06 11:50"),
        ("tomorrow at 9", "01-07 09:00"),
        ("tonight at 8", "01-06 20:00"),
        ("on Wednesday at 9", "01-13 09:00"),
        ("in half an hour", "01-06 10:50"),
        ("Monday, March 1st at 2pm", "03-01 14:00"),
        ("2027-02-03T09:30", "02-03 09:30"),
    ],
)
def test_the_rest_is_stored_as_icalendar_and_runs_when_it_says(phrase, runs):
    stored = Schedule(parse(phrase).expression, "UTC", "")
    assert stored.expression.startswith("DTSTART:")
    assert ", ".join(f"{run:%m-%d %H:%M}" for run in islice(stored.after(NOW), 4)) == runs


@pytest.mark.parametrize(
    ("phrase", "reading"),
    [
        ("every weekday at eight", "every weekday at 8 am"),
        ("Fridays at five", "every Friday at 5 pm"),
        ("weekly", "every Monday at 9 am"),
        ("every other week", "every 2 weeks on Monday at 9 am, starting Monday 11 January"),
        ("monthly on the 31st", "on the 31st of every month that has one at 9 am"),
        ("tomorrow at 3", "once, on Thursday 7 January at 3 pm"),
        ("daily at 9 Eastern", "every day at 9 am, New York time"),
    ],
)
def test_the_reading_says_what_was_assumed(phrase, reading):
    assert parse(phrase).reading == reading


@pytest.mark.parametrize(
    ("words", "zone"),
    [
        ("in asia/tokyo", "Asia/Tokyo"),
        ("London time", "Europe/London"),
        ("in New York", "America/New_York"),
        ("PST", "America/Los_Angeles"),
        ("UTC+2", "Etc/GMT-2"),
        ("local time", None),
    ],
)
def test_a_zone_can_be_named_in_the_phrase(words, zone):
    assert parse_schedule(f"every day at 9 {words}", now=NOW).zone == zone


@pytest.mark.parametrize(
    ("phrase", "complaint"),
    [
        ("", "does not say when"),
        ("every weekday at ate", "'at ate'"),
        ("every day except holidays", "'except holidays'"),
        ("every day at 9 IST", "'IST'"),
        ("bimonthly", "'bimonthly'"),
        ("every day at 25", "not a time of day"),
        ("every morning at 3 pm", "not in the morning"),
        ("every 30 seconds", "at most once a minute"),
        ("every 0 minutes", "every 0 minutes"),
        ("twice a week", "which 2 days"),
        ("Monday at 9 and Friday at 5", "its own times"),
        ("weekdays at 8 and weekends at 10 until March", "its own times"),
        ("every day at 9 except Friday at 10", "its own times"),
        ("daily at 5pm and 11", "am or pm"),
        ("every Monday night at 1", "ends on the next day"),
        ("every February 30", "never comes"),
        ("Tuesday January 11", "is a Monday"),
        ("today at 9", "never run"),
        ("in 99999999999 days", "too far ahead"),
        ("61 * * * *", "Bad minute"),
        ("* * * * * *", "five-field"),
        ("RRULE:FREQ=SOMETIMES", "cannot be read"),
        ("RRULE:FREQ=DAILY;INTERVAL=0", "1 or more"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=MO", "never comes"),
        ("FREQ=MINUTELY;BYYEARDAY=1;BYMONTH=2;BYHOUR=23", "never comes"),
        ("FREQ=MINUTELY;BYSETPOS=2", "DAILY or longer"),
        ("FREQ=MONTHLY;BYDAY=53MO", "-5 to 5"),
        ("FREQ=HOURLY;BYMINUTE=99", "0 to 59"),
        ("FREQ=DAILY;BYEASTER=999", "no part BYEASTER"),
        ("RRULE:FREQ=DAILY;BYSECOND=1 RRULE:FREQ=DAILY;BYSECOND=2", "once a minute"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(phrase, complaint):
    with pytest.raises(ScheduleError, match=complaint):
        parse(phrase)


def test_a_time_after_the_end_date_is_the_ends_only_if_the_runs_have_one():
    reading = "every day at 9 am, until Friday 8 January at 5 pm"
    assert parse("daily at 9 until Friday at 5").reading == reading
    assert parse("daily until Friday at 5").reading == "every day at 5 pm, until Friday 8 January"


def test_a_working_day_of_several_months_comes_in_each():
    runs = islice(parse("the last weekday of March and June every year").after(NOW), 3)
    assert [f"{run:%F}" for run in runs] == ["2027-03-31", "2027-06-30", "2028-03-31"]


@pytest.mark.parametrize("start", ["20000229", "19990131", "20100615"])
@pytest.mark.parametrize("rule", ["MONTHLY;INTERVAL=5", "YEARLY", "YEARLY;BYWEEKNO=1;BYDAY=FR"])
def test_stepping_over_past_months_loses_no_run(start, rule):
    stepped = parse(f"DTSTART:{start} RRULE:FREQ={rule}")
    walked = parse(f"DTSTART:{start} RRULE:FREQ={rule};COUNT=999")
    assert list(islice(stepped.after(NOW), 5)) == list(islice(walked.after(NOW), 5))


SOUP = (
    "every|other|day|weekday|Mondays|Friday|at|8|5 pm|12:30|and|to|from|until|starting|March|3rd|"
    "last|of the month|2 hours|45 minutes|week|year|tomorrow|morning|except|for|twice|in|0|31|2028"
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SOUP.split("|")), min_size=1, max_size=7).map(" ".join))
def test_any_jumble_of_schedule_words_either_runs_or_is_refused(phrase):
    try:
        found = find_schedule(f"triage my inbox {phrase}", now=NOW)
        schedule = found.schedule if found else parse(phrase)
    except ScheduleError as error:
        assert "\n" not in str(error)
    else:
        assert next(schedule.after(NOW)) > NOW
