"""Dates as people give them: "tomorrow", "next Friday", "3 March", "April"."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from scheduler.english.words import DAYS, MONTHS
from scheduler.errors import NEVER_COMES, ScheduleError

DAY = f"(?:{'|'.join(DAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"
_YEAR = r"(?:(?: and)? \d{4})?"
DATE = (
    rf"(?:\d{{4}}/\d\d/\d\d|today|day after tomorrow|tomorrow"
    rf"|(?:{DAY} (?:and )?)?(?:{MONTH} \d{{1,2}}(?:th)?\b(?!:| times)"
    rf"|\d{{1,2}}(?:th)? (?:of )?{MONTH}){_YEAR}"
    rf"|(?:end of )?(?:(?:next |this )?(?:{MONTH}{_YEAR}|week|month|year))"
    rf"|(?:next |this |this coming )?{DAY}|\d{{1,2}}th|\d+ (?:day|week|month)|\d{{4}})"
)


def length(count: int, unit: str) -> relativedelta:
    if unit in ("month", "quarter", "year"):
        return relativedelta(months=count * {"month": 1, "quarter": 3, "year": 12}[unit])
    minutes = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}[unit]
    return relativedelta(minutes=count * minutes)


def first_day(text: str, today: date) -> date:
    first, last = _period(text.removeprefix("after "), today, today)
    if text.startswith("after "):
        return last + timedelta(days=1)
    return last if text.startswith("end of") else first


def last_day(text: str, today: date, start: date) -> date:
    """The last day with a run. "Until March" stops before March; "through March" after it."""
    first, last = _period(re.sub(r"^(until|to|up to|ending( on| in)?) ", "", text), today, start)
    if text.startswith("until") and "end of" not in text and first != last:
        if first <= start and re.fullmatch(f"until {MONTH}", text):
            first += relativedelta(years=1)
        return first - timedelta(days=1)
    return last


def _period(text: str, today: date, earliest: date) -> tuple[date, date]:
    """The first and last day meant. With no year, the next such from `earliest` on."""
    text = text.removeprefix("end of ")
    ahead = int(text.startswith("next"))
    if found := re.fullmatch(r"(?:next |this )?(week|month|year)", text):
        first = {
            "week": today - timedelta(days=today.weekday()),
            "month": today.replace(day=1),
            "year": today.replace(month=1, day=1),
        }[found[1]] + length(ahead, found[1])
        return first, first + length(1, found[1]) - timedelta(days=1)
    if re.fullmatch(r"\d{4}", text):
        return _date(int(text), 1, 1), _date(int(text), 12, 31)
    if found := re.fullmatch(rf"(?:next |this )?({MONTH})(?:(?: and)? (\d{{4}}))?", text):
        month = MONTHS.index(found[1]) + 1
        first = _date(int(found[2] or earliest.year + (month < earliest.month + ahead)), month, 1)
        return first, first + relativedelta(day=31)
    day = _day(text, today, earliest)
    return day, day


def _day(text: str, today: date, earliest: date) -> date:
    near = ("today", "tomorrow", "day after tomorrow")
    if text in near:
        return today + timedelta(days=near.index(text))
    if found := re.fullmatch(r"(\d+) (day|week|month)", text):
        return today + length(int(found[1]), found[2])
    if found := re.fullmatch(r"(\d{4})/(\d\d)/(\d\d)", text):
        return _date(*map(int, found.groups()))
    weekday = re.search(rf"\b{DAY}\b", text)
    number = re.search(r"\b(\d{1,2})(?:th)?\b", text)
    if number is None:
        base = max(earliest, today + timedelta(days=text.startswith("next")))
        return base + timedelta(days=(DAYS.index(text[-3:]) - base.weekday()) % 7)
    month, year = re.search(MONTH, text), re.search(r"\d{4}", text)
    months = {MONTHS.index(month[0]) + 1} if month else set()
    if year:
        day = _date(int(year[0]), months.pop(), int(number[1]))
    else:
        day = next_numbered_day(int(number[1]), months, earliest)
    if weekday:
        check_weekday(day, {DAYS.index(weekday[0])})
    return day


def next_numbered_day(number: int, months: set[int], earliest: date) -> date:
    # Eight years is the longest wait for 29 February.
    for offset in range(8 * 366):
        day = earliest + timedelta(days=offset)
        if day.day == number and (not months or day.month in months):
            return day
    raise ScheduleError(NEVER_COMES)


def check_weekday(day: date, weekdays: set[int]) -> None:
    if weekdays and day.weekday() not in weekdays:
        raise ScheduleError(f"{day.day} {day:%B %Y} is a {day:%A}. Check the date.")


def _date(year: int, month: int, day: int) -> date:
    try:
        return date(year, month, day)
    except ValueError as error:
        raise ScheduleError(NEVER_COMES) from error
