"""What a new iCalendar rule must meet. dateutil checks little, and searches up to the year 9999."""

import calendar
import re
from datetime import MAXYEAR, datetime

from scheduler.errors import ScheduleError
from scheduler.recurrence import CYCLE, Recurrence

MOST_RUNS = 100_000
"""For COUNT, which can only be honoured by walking from the start."""

_RANGES = {
    "BYSECOND": range(60),
    "BYMINUTE": range(60),
    "BYHOUR": range(24),
    "BYMONTH": range(1, 13),
    "BYMONTHDAY": range(-31, 32),
    "BYYEARDAY": range(-366, 367),
    "BYWEEKNO": range(-53, 54),
    "BYSETPOS": range(-366, 367),
    "COUNT": range(1, MOST_RUNS + 1),
}
_DAY_PARTS = ("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYDAY")
_PARTS = {*_RANGES, "BYDAY", "FREQ", "INTERVAL", "UNTIL", "WKST"}


def check_rules(recurrence: Recurrence) -> None:
    start = recurrence.start
    for rule in recurrence.rules:
        _check_parts(rule)
        if not _comes(rule, start):
            raise ScheduleError(
                f"That date never comes, or not within {CYCLE} years. Check the day and the month."
            )
    if len({int(rule.get("BYSECOND", start.second)) for rule in recurrence.rules}) > 1:
        raise ScheduleError("A schedule can run at most once a minute. Remove BYSECOND.")


def _check_parts(rule: dict[str, str]) -> None:
    if unknown := rule.keys() - _PARTS:
        raise ScheduleError(f"An RRULE has no part {min(unknown)}. See RFC 5545.")
    if "BYSETPOS" in rule and rule["FREQ"] in ("MINUTELY", "HOURLY"):
        raise ScheduleError("BYSETPOS needs a FREQ of DAILY or longer. Use BYMINUTE instead.")
    weeks = 53 if rule["FREQ"] == "YEARLY" and "BYMONTH" not in rule else 5
    for name, allowed in (_RANGES | {"BYDAY": range(-weeks, weeks + 1)}).items():
        numbers = re.findall(r"-?\d+", rule.get(name, "").replace("_", ""))
        if any(int(number) not in allowed for number in numbers):
            raise ScheduleError(
                f"A number in {name} is out of range. Use {allowed[0]} to {allowed[-1]:,}."
            )


def _comes(rule: dict[str, str], start: datetime) -> bool:
    """Tried in a like year near the end of the calendar, where a vain search soon has to stop."""
    late = range(MAXYEAR - CYCLE, 0, -1)
    start = start.replace(year=next(y for y in late if _shape(y) == _shape(start.year)))
    # The days alone are far quicker to rule out than each minute of them.
    days = {"FREQ": "DAILY"} | {name: rule[name] for name in _DAY_PARTS if name in rule}
    endless = {name: value for name, value in rule.items() if name not in ("UNTIL", "COUNT")}
    tries = (days, endless) if rule["FREQ"] in ("MINUTELY", "HOURLY") else (endless,)
    return all(next(Recurrence(start, (each,), False).since(start), None) for each in tries)


def _shape(year: int) -> tuple[int, int]:
    return year % 4 or (0 if calendar.isleap(year) else 1), calendar.weekday(year, 1, 1)
