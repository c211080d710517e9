"""Turns what was said into a plan: fills in what goes without saying, refuses what conflicts."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from scheduler.english import dates
from scheduler.english.days import settle_days
from scheduler.english.plan import Plan, Said
from scheduler.english.times import WORKING_DAY, settle_times, time_of_day
from scheduler.errors import ScheduleError
from scheduler.zones import wall_time

_LAST_SECOND = time(23, 59, 59)


def settle(said: Said, now: datetime, zone: ZoneInfo) -> Plan:
    wall = wall_time(now, zone)
    times, step, window = settle_times(said)
    plan = Plan(said.days, times, step, window, count=said.count)
    interleaved = re.search("[dw]t+[dw]+t|t[dw]+t+[dw]|wt+w", said.order) and len(times) > 1
    if interleaved or (re.search("dtt+w|txt", said.order) and len(said.times) > 1):
        raise ScheduleError(
            "Give each set of days its own times, as in 'weekdays at 8 and Saturdays at 10'."
        )
    small_hours = "night" in said.parts_of_day and said.times and min(times, default=0) < 5 * 60
    if small_hours and said.days.named:
        raise ScheduleError("That night ends on the next day. Name that day, and the time with am.")
    if not times and step is None:
        plan.times = [WORKING_DAY[0]]
    if _is_one_off(said, plan):
        plan.once = _one_off(said, plan, now, wall)
        return plan
    # "Every day next week" and "hourly tomorrow" repeat within the date that they name.
    within = ("next week", "next month", *(("today", "tomorrow") if step else ()))
    if said.delay or (said.date and said.date not in within):
        raise ScheduleError("That names one day and also repeats. Say 'starting' before the day.")
    if not (said.repeats or said.days.named or times or step):
        raise ScheduleError("That does not say how often. Try 'every weekday at 8 am'.")
    _settle_bounds(said, plan, wall)
    settle_days(said, (plan.start or wall).date() if said.start else None)
    overnight = window is not None and 0 < window[1] < window[0]
    if overnight and (said.days.named or said.days.interval > 1):
        raise ScheduleError("Hours that cross midnight work only for every day. Split them in two.")
    if plan.drifts and (said.days.interval > 1 or said.days.unit not in ("day", "week")):
        raise ScheduleError("That interval needs hours to keep to, as in 'from 9 to 5'.")
    return plan


def _is_one_off(said: Said, plan: Plan) -> bool:
    days = said.days
    if said.repeats or plan.step or said.start or said.end or said.span or (said.count or 1) > 1:
        return False
    if said.not_weekdays or said.not_months or days.weeks:
        return False
    if said.date or said.delay:
        return True
    if days.numbers:
        return len(days.numbers) == 1 and days.numbers[0] > 0
    if days.months:
        return False
    return len(days.weekdays) == 1 or (said.count == 1 and bool(said.times) and not days.weekdays)


def _one_off(said: Said, plan: Plan, now: datetime, wall: datetime) -> datetime:
    days = said.days
    if len(plan.times) > 1:
        raise ScheduleError("A one-off runs at one time. Name one, or say 'every'.")
    if (said.date and said.delay) or ((said.date or said.delay) and (days.numbers or days.months)):
        raise ScheduleError("That names two different days. Give one.")
    if said.delay and said.delay[1] in ("minute", "hour"):
        if said.times or said.parts_of_day or days.weekdays:
            raise ScheduleError("Give either a delay or a time of day, not both.")
        return (now.astimezone(UTC) + dates.length(*said.delay)).replace(microsecond=0)
    at = time(*divmod(plan.times[0], 60))
    today = wall.date()
    earliest = today + timedelta(days=at <= wall.time())
    if said.delay:
        day = today + dates.length(*said.delay)
    elif said.date:
        day = dates.first_day(said.date, today)
        if said.date == "next week" and len(days.weekdays) == 1:
            day += timedelta(days=min(days.weekdays))
        if said.date == "today" and said.parts_of_day == ["night"] and at.hour < 5:
            day = earliest
    elif days.numbers:
        day = dates.next_numbered_day(days.numbers[0], days.months, earliest)
    else:
        wanted = min(days.weekdays, default=earliest.weekday())
        day = earliest + timedelta(days=(wanted - earliest.weekday()) % 7)
    dates.check_weekday(day, days.weekdays)
    return datetime.combine(day, at)


def _settle_bounds(said: Said, plan: Plan, wall: datetime) -> None:
    today = wall.date()
    start, end = said.start or said.date, said.end or said.date
    if sum(bound is not None for bound in (end, said.span, said.count)) > 1:
        raise ScheduleError("That ends in two ways. Give an end date or a number of runs.")
    if start:
        first = dates.first_day(start, today)
        plan.start = datetime.combine(max(first, today) if "this" in start else first, time())
    begins = max(plan.start or wall, wall)
    if end:
        last = time(*divmod(time_of_day(said.end_time), 60)) if said.end_time else _LAST_SECOND
        plan.until = datetime.combine(dates.last_day(end, today, begins.date()), last)
    elif said.span:
        plan.until = (begins + dates.length(*said.span)).replace(microsecond=0)
        if begins == plan.start:
            plan.until -= timedelta(seconds=1)
