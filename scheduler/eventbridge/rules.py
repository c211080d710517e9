"""One cron expression or one RRULE as EventBridge expressions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, product, takewhile
from zoneinfo import ZoneInfo

from dateutil.parser import parse

from scheduler.errors import ScheduleError
from scheduler.eventbridge.clock_changes import changes, make_up_repeated, make_up_skipped, offset
from scheduler.eventbridge.days import EVERY_DAY, cover, cycle
from scheduler.eventbridge.expressions import (
    DAY,
    LAST_YEAR,
    MINUTE,
    MOST_TICKS,
    UTC_ZONE,
    Bounds,
    Cron,
    Days,
    Expression,
    Once,
    Rate,
    crons,
    dates,
)
from scheduler.recurrence import PERIODS, Recurrence
from scheduler.schedule import read_cron
from scheduler.zones import instant, wall_time

_Rule = dict[str, str]

_WEEK = 7 * DAY
_DATE_PARTS = ("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYEASTER")
_EVERY_WEEKDAY = "MO,TU,WE,TH,FR,SA,SU"
_MOST_COUNTED = 5000
# EventBridge does not promise a firing that is exactly on StartDate or EndDate, and it may take
# the whole minute to fire.
_LEAD = timedelta(seconds=30)
_TAIL = timedelta(seconds=59)


def from_cron(expression: str, zone: ZoneInfo, now: datetime) -> list[Expression]:
    cron = read_cron(expression, wall_time(now, zone))
    wanted = {d for d in dates(*cycle(now.year)) if d.month in cron.months and cron.match_day(d)}
    days = _days(wanted, now.year)
    minutes, hours = frozenset(cron.minutes), frozenset(cron.hours)
    local = [Cron(minutes, hours, each, zone) for each in days]
    if len(hours) < 24:
        return [*local, *make_up_skipped(local, now)]
    if days == [EVERY_DAY] and (coming := changes(zone, now - DAY)):
        offsets = {each for change in coming for each in (change.before, change.after)}
        in_utc = {frozenset((m - each // MINUTE) % 60 for m in minutes) for each in offsets}
        if len(in_utc) == 1:
            return [Cron(in_utc.pop(), hours, EVERY_DAY, UTC_ZONE)]
    return [*local, *make_up_repeated(local, now)]


def from_rule(rule: _Rule, start: datetime, zone: ZoneInfo, now: datetime) -> list[Expression]:
    """`start` and the rule's times are read on the clock of `zone`."""
    until = _until(rule, start)
    rule = _without(rule, "COUNT", "UNTIL")
    walls = _expand(rule, start, wall_time(now, zone) - timedelta(hours=3))
    first = next((wall for wall in walls if instant(wall, zone) > now), None)
    if first is None or (until and first > until):
        return []
    step = PERIODS.get(rule["FREQ"], timedelta()) * int(rule.get("INTERVAL", 1))
    elapsed = zone is UTC_ZONE and step < DAY and not any(name[:2] == "BY" for name in rule)
    if step and (elapsed or _WEEK % step):
        return _rates(rule, step, start, first, until, zone)
    if first.second:
        raise ScheduleError("EventBridge repeats on whole minutes only. Leave out the seconds.")
    begins = instant(first, zone) - _LEAD
    bounds = Bounds(
        begins if instant(start, zone) > now and begins > now else None,
        instant(until.replace(second=0), zone) + _TAIL if until else None,
    )
    year = first.year
    times_of = _weekly(rule, start, year) if step else _monthly(rule, start, year)
    local = [
        cron
        for wanted, times in times_of.items()
        for cron in crons(times, _stepped(_days(wanted, year), rule, first), zone, bounds)
    ]
    return [*local, *make_up_skipped(local, now)] if local else []


def _until(rule: _Rule, start: datetime) -> datetime | None:
    """The clock time after which the rule has no runs, unless EventBridge never reaches it."""
    if "COUNT" in rule:
        if int(rule["COUNT"]) > _MOST_COUNTED:
            raise ScheduleError("That is too many runs to count. Give a last date instead.")
        until = max(_expand(rule, start, start), default=start - DAY)
    elif "UNTIL" in rule:
        until = parse(rule["UNTIL"], ignoretz=True)
    else:
        return None
    return until if until.year <= LAST_YEAR else None


def _days(wanted: Set[date], year: int) -> list[Days]:
    days = cover(wanted, *cycle(year))
    if days is None:
        raise ScheduleError(
            "EventBridge has no exact way to name those days. Choose dates or weekdays, "
            "such as 'the last day of the month' or 'the first Monday of the month'."
        )
    return days


def _weekly(rule: _Rule, start: datetime, year: int) -> dict[frozenset[date], list[time]]:
    """The dates and times of a rule that is the same each week, but for the dates it keeps to."""
    week = _without(rule, *_DATE_PARTS)
    if rule.keys() & set(_DATE_PARTS) - {"BYMONTH"}:
        week.setdefault("BYDAY", _EVERY_WEEKDAY)
    if rule["FREQ"] == "WEEKLY" and "BYSETPOS" in rule and rule.keys() & set(_DATE_PARTS):
        raise ScheduleError("EventBridge cannot count places in part of a week. Name the weekday.")
    weekdays_of = defaultdict(set)
    for wall in _during(week, start, start + _WEEK, _WEEK):
        weekdays_of[wall.time()].add(wall.weekday())
    times_of = defaultdict(list)
    for each, weekdays in weekdays_of.items():
        times_of[frozenset(weekdays)].append(each)
    kept = {name: rule[name] for name in (*_DATE_PARTS, "WKST") if name in rule}
    allowed = [
        wall.date() for wall in _cycle({"FREQ": "YEARLY", "BYDAY": _EVERY_WEEKDAY} | kept, year)
    ]
    merged: dict[frozenset[date], list[time]] = defaultdict(list)
    for chosen, times in times_of.items():
        merged[frozenset(day for day in allowed if day.weekday() in chosen)] += times
    return merged


def _monthly(rule: _Rule, start: datetime, year: int) -> dict[frozenset[date], list[time]]:
    """The dates and times of a monthly or yearly rule, as if its interval were 1."""
    implied = {"BYHOUR": str(start.hour), "BYMINUTE": str(start.minute)}
    if not rule.keys() & {"BYDAY", *_DATE_PARTS} - {"BYMONTH"}:
        implied["BYMONTHDAY"] = str(start.day)
        if rule["FREQ"] == "YEARLY":
            implied["BYMONTH"] = str(start.month)
    rule = implied | _without(rule, "INTERVAL")
    if "BYSETPOS" not in rule:
        hours, minutes = (map(int, rule[name].split(",")) for name in ("BYHOUR", "BYMINUTE"))
        walls = _cycle(_without(rule, "BYHOUR", "BYMINUTE"), year)
        return {frozenset(w.date() for w in walls): [time(*t) for t in product(hours, minutes)]}
    dates_of = defaultdict(set)
    for wall in _cycle(rule, year):
        dates_of[wall.time()].add(wall.date())
    times_of = defaultdict(list)
    for each, days in dates_of.items():
        times_of[frozenset(days)].append(each)
    return times_of


def _stepped(fields: list[Days], rule: _Rule, first: datetime) -> list[Days]:
    """Keeps the fields to every nth month or year, counted from the run at `first`."""
    interval = int(rule.get("INTERVAL", 1))
    if rule["FREQ"] in PERIODS or interval == 1:
        return fields
    if rule["FREQ"] == "YEARLY":
        return [replace(days, years=range(first.year, LAST_YEAR + 1, interval)) for days in fields]
    span = math.lcm(interval, 12)
    months_of = defaultdict(set)
    for count in range(first.month - 1, first.month - 1 + span, interval):
        years = range(first.year + count // 12, LAST_YEAR + 1, span // 12)
        # A month earlier in the first year is a run that is past, or is before the start.
        if years and years[0] - years.step == first.year:
            years = range(first.year, LAST_YEAR + 1, years.step)
        months_of[years].add(count % 12 + 1)
    return [
        replace(days, months=days.months & months, years=years if span > 12 else None)
        for days in fields
        for years, months in months_of.items()
        if years and days.months & months
    ]


def _rates(
    rule: _Rule,
    step: timedelta,
    start: datetime,
    first: datetime,
    until: datetime | None,
    zone: ZoneInfo,
) -> list[Expression]:
    """A rate is elapsed time, so a rule on the clock needs new ones after each clock change."""
    if rule.keys() & set(_DATE_PARTS):
        raise ScheduleError(
            "EventBridge cannot keep that interval to certain dates or months. "
            "Leave those out, or choose 'every day' or 'every week'."
        )
    spans = (("BYMINUTE", 60), ("BYHOUR", 24 * 60), ("BYDAY", 7 * 24 * 60))
    period = MINUTE * math.lcm(step // MINUTE, *(span for name, span in spans if name in rule))
    phases = list(islice(_during(rule, start, first, period), MOST_TICKS + 1))
    if len(phases) > MOST_TICKS:
        raise ScheduleError(
            "EventBridge cannot keep that interval to certain days or hours. "
            "Choose one that divides the day, such as 'every 4 hours'."
        )

    def runs(low: datetime, high: datetime | None) -> Iterator[datetime]:
        """Each phase's first run from `low` to `high`."""
        for phase in phases:
            wall = phase + period * max(0, -((phase - low) // period))
            if wall <= min(high or wall, until or wall):
                yield wall

    def stretch(low: datetime, high: datetime | None, shift: timedelta) -> Iterator[Rate]:
        last = min(filter(None, (high, until)), default=None)
        for wall in runs(low, high):
            begins = (wall - shift).replace(tzinfo=UTC)
            end = begins + (last - wall) // period * period + _TAIL if last else None
            yield Rate(period, begins, end)

    # From just before, because the first run may be at a time that is skipped.
    since = instant(first, zone) - MINUTE
    low, shift, second = first, offset(since, zone), timedelta(seconds=1)
    rates: list[Expression] = []
    for change in changes(zone, since):
        leaves = change.at.replace(tzinfo=None) + change.before
        rates += stretch(low, leaves - second, shift)
        low, shift = change.walls[-1] + MINUTE, change.after
        if change.skips and any(runs(leaves, low - second)):
            rates.append(Once(change.at, zone))
        if len(rates) > MOST_TICKS:
            raise ScheduleError(
                "EventBridge counts that interval in elapsed time, so the runs would shift when "
                f"the clocks change in {zone.key}. Give it a last date, set it in UTC, or choose "
                "days such as 'the first and third Monday of the month'."
            )
    return [*rates, *stretch(low, None, shift)]


def _without(rule: _Rule, *names: str) -> _Rule:
    return {name: value for name, value in rule.items() if name not in names}


def _expand(rule: _Rule, start: datetime, earliest: datetime) -> Iterator[datetime]:
    return Recurrence(start, (rule,), in_utc=False).since(earliest)


def _during(rule: _Rule, start: datetime, low: datetime, span: timedelta) -> Iterator[datetime]:
    walls = takewhile(lambda wall: wall - low < span, _expand(rule, start, low))
    return (wall for wall in walls if wall >= low)


def _cycle(rule: _Rule, year: int) -> Iterator[datetime]:
    first, last = cycle(year)
    start = datetime.combine(first, time())
    return _during(rule, start, start, last + DAY - first)
