"""Writes a plan as cron where cron can say it, and as iCalendar text otherwise."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from scheduler.english.plan import Days, Plan
from scheduler.errors import NEVER_COMES, ScheduleError
from scheduler.recurrence import STAMP, Recurrence
from scheduler.rule_checks import check_rules
from scheduler.zones import instant, wall_time

_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}


def write_expression(plan: Plan, now: datetime, zone: ZoneInfo) -> tuple[str, datetime | None]:
    """The expression and, where it is counted from one, the clock time of its first run."""
    if plan.once and plan.once.tzinfo:
        return f"DTSTART:{plan.once:{STAMP}}Z", wall_time(plan.once, zone)
    if plan.once:
        return f"DTSTART:{plan.once:{STAMP}}", plan.once
    if cron := _cron(plan):
        return cron, None
    soonest = wall_time(now, zone).replace(second=0, microsecond=0) + timedelta(minutes=1)
    days = plan.days
    unbroken = days.unit == "day" and days.interval == 1 and not (days.named or days.months)
    if plan.drifts or (plan.step and not plan.window and unbroken and _is_even(plan)):
        return _interval(plan, max(plan.start or soonest, soonest), zone, unbroken)
    return _calendar(plan, soonest)


def write_together(plans: list[Plan], now: datetime, zone: ZoneInfo) -> str:
    """Plans with no interval to count and no bounds, which can therefore share a start."""
    today = wall_time(now, zone).replace(hour=0, minute=0, second=0, microsecond=0)
    rules = [rule for plan in plans for rule in _calendar(plan, today)[0].split()[1:]]
    return "\n".join((f"DTSTART:{today:{STAMP}}", *rules))


def _is_even(plan: Plan) -> bool:
    return len(plan.times) * (plan.step or 0) == 24 * 60 and (plan.step or 0) <= 60


def _by_minute(times: list[int]) -> list[tuple[list[int], list[int]]]:
    """The times as few (hours, minutes) grids as will cover them exactly."""
    hours_of = defaultdict(list)
    for time in times:
        hours_of[time % 60].append(time // 60)
    grids = defaultdict(list)
    for minute, hours in sorted(hours_of.items()):
        grids[tuple(hours)].append(minute)
    return [(list(hours), minutes) for hours, minutes in grids.items()]


def _cron(plan: Plan) -> str | None:
    days = plan.days
    grids = _by_minute(plan.times)
    if (
        plan.drifts
        or len(grids) != 1
        or (plan.start or plan.until or plan.count)
        or (days.interval > 1 or days.placed or days.places or days.weeks)
        # Cron takes a day of the month OR a weekday, and "L" is not in every cron.
        or (days.numbers and (days.weekdays or min(days.numbers) < 0))
        or (days.numbers and days.unit == "year" and not days.months)
    ):
        return None
    hours, minutes = grids[0]
    return " ".join(
        (
            _field(minutes, range(60), steps=True),
            _field(hours, range(24), steps=True),
            _field(days.numbers, range(1, 32)),
            _field(days.months, range(1, 13)),
            _field({(day + 1) % 7 for day in days.weekdays}, range(7)),
        )
    )


def _field(values: Collection[int], whole: range, steps: bool = False) -> str:
    ordered = sorted(set(values))
    if not ordered or ordered == list(whole):
        return "*"
    if steps and len(ordered) > 2 and ordered == list(whole[:: ordered[1]]):
        return f"*/{ordered[1]}"
    runs = [
        [value for _, value in run]
        for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])
    ]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else _commas(run) for run in runs)


def _commas(values: Collection[object]) -> str:
    return ",".join(map(str, values))


def _day_parts(days: Days) -> str:
    of_year = days.unit == "year" and not days.months
    parts: dict[str, Collection[object]] = {
        "BYMONTH": sorted(days.months),
        "BYWEEKNO": days.weeks,
        "BYYEARDAY" if of_year else "BYMONTHDAY": days.numbers,
        "BYDAY": [_CODES[day] for day in sorted(days.weekdays)]
        + [f"{place}{_CODES[day]}" for place, day in days.placed],
        "BYSETPOS": days.places,
    }
    return "".join(f";{name}={_commas(values)}" for name, values in parts.items() if values)


def _interval(plan: Plan, soonest: datetime, zone: ZoneInfo, in_utc: bool) -> tuple[str, datetime]:
    """Unless it keeps to certain days, an interval is elapsed time and so is written in UTC."""
    step = plan.step or 60
    minutes = {time % 60 for time in plan.times} or {0 if step % 60 == 0 else soonest.minute}
    first = soonest + timedelta(minutes=min((minute - soonest.minute) % 60 for minute in minutes))
    rule = f"HOURLY;INTERVAL={step // 60}" if step % 60 == 0 else f"MINUTELY;INTERVAL={step}"
    rule = f"RRULE:FREQ={rule}{_day_parts(plan.days)}"
    if not in_utc:
        # Whole weeks apart, it could miss the chosen days for ever.
        if step % (7 * 24 * 60) == 0:
            raise ScheduleError("Give that interval in weeks, as in 'every 2 weeks on Monday'.")
        first = _first(f"DTSTART:{first:{STAMP}}\n{rule}", first)

    def stamp(wall: datetime) -> str:
        return f"{instant(wall, zone).astimezone(UTC):{STAMP}}Z" if in_utc else f"{wall:{STAMP}}"

    if plan.until:
        rule += f";UNTIL={stamp(plan.until)}"
    elif plan.count:
        rule += f";COUNT={plan.count}"
    return f"DTSTART:{stamp(first)}\n{rule}", first


def _calendar(plan: Plan, soonest: datetime) -> tuple[str, datetime]:
    days = plan.days
    # BYSETPOS counts times as well as days, so each time then needs a rule of its own.
    grids = [([t // 60], [t % 60]) for t in plan.times] if days.places else _by_minute(plan.times)

    def text(start: datetime, interval: int, end: str = "") -> str:
        head = f"RRULE:FREQ={_FREQUENCIES[days.unit or 'day']}"
        head += f";INTERVAL={interval}" * (interval > 1) + _day_parts(days)
        rules = (f"{head};BYHOUR={_commas(h)};BYMINUTE={_commas(m)}{end}" for h, m in grids)
        return "\n".join((f"DTSTART:{start:{STAMP}}", *rules))

    # "Every other Friday" counts from the first Friday, be that in this week or the next.
    start = plan.start if plan.start and plan.start.date() != soonest.date() else soonest
    first = _first(text(start, 1), start)
    end = f";UNTIL={plan.until:{STAMP}}" if plan.until else ""
    if plan.count and len(grids) == 1:
        end = f";COUNT={plan.count}"
    elif plan.count:
        runs = Recurrence.read(text(first, days.interval)).since(first)
        end = f";UNTIL={list(islice(runs, plan.count))[-1]:{STAMP}}"
    return text(first, days.interval, end), first


def _first(text: str, start: datetime) -> datetime:
    check_rules(recurrence := Recurrence.read(text))
    first = next(recurrence.since(start), None)
    if first is None:
        raise ScheduleError(NEVER_COMES)
    return first
