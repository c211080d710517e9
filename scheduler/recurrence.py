"""iCalendar text (a DTSTART line and any RRULE lines) as a series of clock times."""

import heapq
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from scheduler.errors import TOO_OFTEN, ScheduleError

STAMP = "%Y%m%dT%H%M%S"
CYCLE = 28
"""Years, after which dates fall on the same weekdays again."""

PERIODS = {
    "MINUTELY": timedelta(minutes=1),
    "HOURLY": timedelta(hours=1),
    "DAILY": timedelta(days=1),
    "WEEKLY": timedelta(weeks=1),
}
_MONTHS = {"MONTHLY": 1, "YEARLY": 12}


@dataclass(frozen=True)
class Recurrence:
    start: datetime
    rules: tuple[dict[str, str], ...]
    """No rule means once, at the start."""
    in_utc: bool
    """Otherwise the times float: they are read on the clock of the schedule's zone."""

    @classmethod
    def read(cls, text: str) -> "Recurrence":
        first, *lines = text.upper().split()
        head = re.fullmatch(r"DTSTART:(\d{8}(?:T\d{6})?)(Z?)", first)
        if not head or not all(line.startswith("RRULE:") for line in lines):
            raise ScheduleError(
                "An iCalendar schedule is a line such as DTSTART:20270104T090000, then RRULE lines."
            )
        try:
            rules = tuple(
                dict(part.split("=") for part in line.removeprefix("RRULE:").split(";"))
                for line in lines
            )
            recurrence = cls(datetime.fromisoformat(head[1]), rules, bool(head[2]))
            for rule in rules:
                _check(rule)
                _expand(rule, recurrence.start, recurrence.start)
        except ScheduleError:
            raise
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise ScheduleError(f"That RRULE cannot be read ({error}). See RFC 5545.") from error
        return recurrence

    def since(self, earliest: datetime) -> Iterator[datetime]:
        """Times in order, with none missing from `earliest` on. Earlier ones may lead."""
        if not self.rules:
            return iter([self.start])
        return heapq.merge(*(_expand(rule, self.start, earliest) for rule in self.rules))


def _check(rule: dict[str, str]) -> None:
    if rule["FREQ"] == "SECONDLY" or "," in rule.get("BYSECOND", ""):
        raise ScheduleError(TOO_OFTEN)
    if int(rule.get("INTERVAL", 1)) < 1:
        raise ScheduleError("An RRULE's INTERVAL must be 1 or more.")


def _expand(rule: dict[str, str], start: datetime, earliest: datetime) -> Iterator[datetime]:
    if rule["FREQ"] in PERIODS and "COUNT" not in rule:
        # dateutil walks from the start, so whole periods that are long past are stepped over.
        period = PERIODS[rule["FREQ"]] * int(rule.get("INTERVAL", 1))
        start += period * max(0, (earliest - start) // period - 1)
    elif rule["FREQ"] in _MONTHS and "COUNT" not in rule:
        months = _MONTHS[rule["FREQ"]] * int(rule.get("INTERVAL", 1))
        past = ((earliest.year - start.year) * 12 + earliest.month - start.month) // months
        starts = (start + relativedelta(months=n * months) for n in range(past - 1, 0, -1))
        start = next((later for later in starts if later.day == start.day), start)
    text = ";".join(f"{name}={value}" for name, value in rule.items())
    return _to_the_end(rrulestr(text, dtstart=start, ignoretz=True))


def _to_the_end(times: Iterable[datetime]) -> Iterator[datetime]:
    """dateutil fails in the calendar's last week, and on an interval that misses every BYHOUR."""
    with suppress(ValueError, OverflowError):
        yield from times
