"""Which days a plan runs on: fills in the unit and the day, and refuses what cannot be."""

from datetime import date

from scheduler.english import dates
from scheduler.english.plan import Days, Said
from scheduler.errors import NEVER_COMES, ScheduleError


def settle_days(said: Said, start: date | None) -> None:
    days = said.days
    if said.every_nth and days.unit is None and not days.months:
        places = {place for place, _ in days.placed}
        if len(places) == 1 and min(places) > 1:
            days.unit, days.interval = "week", min(places)
            days.weekdays |= {day for _, day in days.placed}
            days.placed = []
        elif len(days.places) == 1 and days.places[0] > 1:
            raise ScheduleError("Say 'of the month' if that is meant, or name the days.")
    if days.unit == "week" and days.numbers:
        if not set(days.numbers) <= {1, -1}:
            raise ScheduleError("People number the days of a week differently. Name the day.")
        # The week is the working week: it starts on Monday and ends on Friday.
        days.weekdays |= {4 if number == -1 else 0 for number in days.numbers}
        days.numbers = []
    if days.unit == "quarter":
        _quarters_to_months(days)
    if days.unit is None or (days.unit == "day" and days.interval == 1):
        if days.weeks or (days.months and not days.named and days.unit is None and not said.step):
            days.unit = "year"
        else:
            days.unit = "month" if days.numbers or days.placed or days.places else "day"
    if days.unit == "year" and days.places and len(days.months) > 1:
        _places_in_each_month(days)
    excluding = said.not_weekdays and days.unit in ("day", "week")
    if not days.named and not excluding:
        _assume_day(days, start)
    if said.not_weekdays:
        days.weekdays = (days.weekdays or set(range(7))) - said.not_weekdays
    if said.not_months:
        days.months = (days.months or set(range(1, 13))) - said.not_months
    if (said.not_weekdays and not days.weekdays) or (said.not_months and not days.months):
        raise ScheduleError("The exceptions leave no day to run on. Drop one.")
    _check(said)


def _quarters_to_months(days: Days) -> None:
    places = days.numbers + days.places + [place for place, _ in days.placed]
    if days.interval > 1 or days.months or len({place < 0 for place in places}) > 1:
        raise ScheduleError("Name the months instead, as in 'the 1st of January and July'.")
    days.unit = "month"
    days.months = {3, 6, 9, 12} if places and places[0] < 0 else {1, 4, 7, 10}


def _places_in_each_month(days: Days) -> None:
    """A yearly rule would count through all its months together, and run in only one."""
    if days.interval > 1:
        raise ScheduleError("That interval works with one month only. Give each a schedule.")
    days.unit = "month"


def _assume_day(days: Days, start: date | None) -> None:
    if days.unit == "week" or days.weeks:
        days.weekdays = {start.weekday() if start else 0}
    elif days.unit in ("month", "year"):
        days.numbers = [start.day if start else 1]
        if days.unit == "year" and not days.months:
            days.months = {start.month if start else 1}


def _check(said: Said) -> None:
    days = said.days
    of_year = days.unit == "year" and not days.months
    places = [place for place, _ in days.placed]
    for values, most in (
        (days.numbers, 366 if of_year else 31),
        (places, 53 if of_year else 5),
        (days.places, 262 if of_year else 23),
        (days.weeks, 53),
    ):
        if not all(0 < abs(value) <= most for value in values):
            raise ScheduleError(NEVER_COMES)
    if days.months and days.numbers and min(days.numbers) > 28:
        dates.next_numbered_day(min(days.numbers), days.months, date.min)
    if (places or days.places) and days.unit not in ("month", "year"):
        raise ScheduleError("Say which month, as in 'the first Monday of every month'.")
    mixed = days.numbers and days.weekdays and not said.not_weekdays
    if mixed or (places and (days.weekdays or days.numbers)) or (days.weeks and days.numbers):
        raise ScheduleError("That mixes two ways of naming days. Give one at a time.")
    if days.weeks and (days.unit != "year" or days.months or places):
        raise ScheduleError("A week number goes with a weekday, as in 'every Friday in week 12'.")
    if said.times_per and said.times_per[1] != "day":
        count, unit = said.times_per
        named = len(days.numbers or days.placed or days.places or days.weekdays)
        if named * (len(days.months) or 1 if unit == "year" else 1) != count:
            raise ScheduleError(f"Say which {count} days of the {unit}.")
