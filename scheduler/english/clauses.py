"""The grammar: each clause is a pattern, and what it adds to what was said.

The first clause that fits is taken, so a longer one stands before any that it starts like.
"""

from collections.abc import Callable

from scheduler.english.dates import DATE, DAY, MONTH
from scheduler.english.patterns import (
    CLEAR_TIME,
    DAY_LIST,
    DAY_NUMBERS,
    EXCEPT,
    MONTH_LIST,
    NUMBER,
    PART,
    PLACES,
    TIME,
    UNIT,
    list_of,
    months_in,
    numbers_in,
    weekdays_in,
)
from scheduler.english.plan import WORKING_DAYS, Said
from scheduler.errors import EXAMPLE, ScheduleError

Clause = Callable[..., None]
CLAUSES: list[tuple[str, Clause]] = []


def _clause(*patterns: str) -> Callable[[Clause], Clause]:
    def register(clause: Clause) -> Clause:
        CLAUSES.extend((pattern, clause) for pattern in patterns)
        return clause

    return register


def _set_once(said: Said, name: str, value: object) -> None:
    if getattr(said, name) not in (None, value):
        raise ScheduleError("That sounds like two schedules. Give one at a time.")
    setattr(said, name, value)


@_clause(rf"{EXCEPT} (?:for )?(?:on |at )?({DAY_LIST})")
def _except_weekdays(said: Said, names: str) -> None:
    said.not_weekdays |= weekdays_in(names)
    said.order += "x"


@_clause(rf"{EXCEPT} (?:for |in |during )?({MONTH_LIST})(?! \d+(?:th)?\b(?!:))")
def _except_months(said: Said, names: str) -> None:
    said.not_months |= months_in(names)


@_clause(rf"(\d+) times (?:a|an|per|every(?! \d)) ({UNIT}|weekday)")
def _times_per(said: Said, count: str, unit: str) -> None:
    if unit == "weekday":
        said.days.weekdays |= WORKING_DAYS
        unit = "day"
    if unit == "hour" and int(count) and 60 % int(count) == 0:
        return _every(said, str(60 // int(count)), "minute")
    if count != "1":
        _set_once(said, "times_per", (int(count), unit))
    return _every(said, None, unit)


@_clause(
    rf"(?:1 times )?every (?:(other|\d+) )?({UNIT})",
    r"every (\d+)th (minute|hour|week|month|year|day(?! of| in))",
    r"(?:of|in|of a)() (week|month|quarter|year)(?! \d)",
)
def _every(said: Said, count: str | None, unit: str) -> None:
    interval = 2 if count == "other" else int(count or 1)
    if not 0 < interval < 10_000:
        raise ScheduleError(f"It cannot repeat every {interval} {unit}s. {EXAMPLE}")
    said.repeats = True
    days = said.days
    said.order += "d" * (unit == "day")
    if unit in ("minute", "hour"):
        _set_once(said, "step", interval * (60 if unit == "hour" else 1))
        said.order += "t"
    elif days.unit is None or (days.unit, days.interval) in (("day", 1), (unit, 1)):
        days.unit, days.interval = unit, interval
    elif interval > 1 or unit not in ("day", days.unit):
        raise ScheduleError("That sounds like two schedules. Give one at a time.")


@_clause(rf"every (other|\d+) ({DAY_LIST})")
def _every_few_weeks(said: Said, count: str, names: str) -> None:
    if names == "weekday":
        raise ScheduleError("Alternate weekdays can mean two things. Name the days instead.")
    _every(said, count, "week")
    _on_weekdays(said, names)


@_clause(rf"every (other|\d+) ({PART})")
def _every_few_mornings(said: Said, count: str, part: str) -> None:
    _every(said, count, "day")
    _part_of_day(said, part)


@_clause(
    r"(?:starting )?(?:at|on|from) minute (\d+(?: and \d+)*)",
    r"(?:at )?(\d+(?: and \d+)*) (?:minute )?(?:past(?: hour)?|after hour|after$)",
    r"(?:on|at top of) ()hour",
)
def _past_the_hour(said: Said, minutes: str) -> None:
    said.past_the_hour += numbers_in(minutes) or [0]


@_clause("on 30 minute")
def _on_the_half_hour(said: Said) -> None:
    said.past_the_hour.append(30)


@_clause("on minute")
def _on_the_minute(said: Said) -> None:
    _every(said, None, "minute")


@_clause(r"(?:from )?(\d+)th to (-1|\d+)th(?: day)?")
def _day_range(said: Said, first: str, last: str) -> None:
    if int(first) > (end := 31 if last == "-1" else int(last)) or end > 31:
        raise ScheduleError("A range of days must stay within one month, as in '1st to 5th'.")
    said.days.numbers += range(int(first), end + 1)
    said.repeats = True


@_clause(rf"(?:from )?({DAY} (?:to|until) {DAY}(?: and {DAY_LIST})?)")
def _weekday_range(said: Said, names: str) -> None:
    _on_weekdays(said, names)


@_clause(rf"((?:until|ending(?: on)?) {DATE}) at ({TIME})(?! and {TIME})")
def _until_a_time(said: Said, end: str, time: str) -> None:
    """The time is the end's only if the runs have theirs: "daily at 9 until Friday at 5"."""
    _between_dates(said, "", end)
    if said.times or said.step or said.window:
        _set_once(said, "end_time", time)
    else:
        _at(said, time)


@_clause(
    rf"between ({DATE}) and ({DATE})",
    rf"(?:starting(?: on| in| from)?|from|as of) ({DATE})()",
    rf"()((?:until|to|up to|ending(?: on| in)?) {DATE})",
)
def _between_dates(said: Said, start: str, end: str) -> None:
    if start:
        _set_once(said, "start", start)
    if end:
        _set_once(said, "end", end)


@_clause(rf"after ({DATE})")
def _after_date(said: Said, date: str) -> None:
    _set_once(said, "start", f"after {date}")


@_clause(r"(?:for |during )?(this (?:week|month|year))")
def _within(said: Said, period: str) -> None:
    _between_dates(said, period, period)


@_clause(rf"for (?:up to )?(?:next )?(?:(\d+|an?) )?({UNIT})")
def _for_a_while(said: Said, count: str | None, unit: str) -> None:
    _set_once(said, "span", (int(count) if count and count.isdigit() else 1, unit))


@_clause(r"(?:for |up to |just |only )?(\d+) times")
def _count(said: Said, count: str) -> None:
    if not 0 < int(count) <= 1000:
        raise ScheduleError("A number of runs must be from 1 to 1000. Or name an end date.")
    _set_once(said, "count", int(count))


@_clause(rf"in (\d+|an?) ({UNIT})(?: time)?", rf"(\d+|an?) ({UNIT}) from now")
def _delay(said: Said, count: str, unit: str) -> None:
    if count == "a" and (said.days.placed or said.days.places or said.days.numbers):
        # "The first Monday in a month."
        return _every(said, None, unit)
    return _set_once(said, "delay", (int(count) if count.isdigit() else 1, unit))


@_clause(rf"(?:(every) )?({PLACES}) (instance of )?({DAY_LIST})")
def _placed(said: Said, every: str | None, places: str, among: str | None, names: str) -> None:
    said.repeats = True
    said.every_nth = bool(every)
    said.order += "d"
    if among or names == "weekday":
        said.days.places += numbers_in(places)
        said.days.weekdays |= weekdays_in(names)
    elif "week" in names:
        raise ScheduleError("Name a day of that weekend, as in 'the first Saturday of the month'.")
    else:
        said.days.placed += [
            (n, day) for n in numbers_in(places) for day in sorted(weekdays_in(names))
        ]


@_clause(
    r"(?:at )?(starting|end)(?= of (?:every |a )?(?:other |\d+ )?(?:week|month|quarter|year))",
    r"at (starting|end)(?= at|$)",
)
def _edge(said: Said, edge: str) -> None:
    said.days.numbers.append(-1 if edge == "end" else 1)


@_clause(
    rf"((?:{MONTH} \d{{1,2}}(?:th)?|\d{{1,2}}(?:th)? (?:of )?{MONTH})(?: and)? \d{{4}})",
    r"(\d{4}/\d\d/\d\d|today|day after tomorrow|tomorrow)",
    rf"((?:next|this|this coming) {DAY}|next (?:week|month))",
)
def _on_date(said: Said, date: str) -> None:
    _set_once(said, "date", date)


@_clause(rf"tonight()|this ({PART})")
def _later_today(said: Said, _: str | None, part: str | None) -> None:
    _on_date(said, "today")
    _part_of_day(said, part or "night")


@_clause(rf"({MONTH}) ({DAY_NUMBERS})")
def _month_then_days(said: Said, month: str, numbers: str) -> None:
    days = said.days
    if days.months and days.numbers and days.numbers != numbers_in(numbers):
        raise ScheduleError("Different days in different months need a schedule each.")
    days.months |= months_in(month)
    days.numbers = numbers_in(numbers)


@_clause(rf"({list_of(r'[0-9]{1,2}(?:th)?')}) (?:of )?({MONTH})")
def _days_then_month(said: Said, numbers: str, month: str) -> None:
    _month_then_days(said, month, numbers)


@_clause(rf"({PLACES})(?: day)?", rf"day ({DAY_NUMBERS})")
def _day_numbers(said: Said, numbers: str) -> None:
    said.days.numbers += numbers_in(numbers)
    said.order += "d"


@_clause(rf"(?:in|of) week ({list_of(NUMBER)})")
def _in_weeks(said: Said, numbers: str) -> None:
    said.days.weeks += numbers_in(numbers)


@_clause(rf"({DAY_LIST})")
def _on_weekdays(said: Said, names: str) -> None:
    said.days.weekdays |= weekdays_in(names)
    said.order += "w"


@_clause(rf"(?:during )?({MONTH_LIST})")
def _in_months(said: Said, names: str) -> None:
    said.days.months |= months_in(names)


@_clause(
    rf"(?:from |during |starting at )?({TIME}) (?:to|until) ({TIME})",
    rf"between ({TIME}) and ({TIME})",
    rf"(?:starting at|starting from|from) ({TIME})()",
)
def _window(said: Said, start: str, end: str) -> None:
    _set_once(said, "window", (start, end or None))
    said.order += "t"


@_clause(
    rf"at ({TIME}(?: and {TIME})*)",
    rf"({CLEAR_TIME}(?: and {TIME})*)",
    rf"({TIME})(?= in {PART}| at night| every| tomorrow| tonight| on )",
)
def _at(said: Said, times: str) -> None:
    said.times += times.split(" and ")
    said.order += "t"


@_clause(rf"(?:at )?({PART})")
def _part_of_day(said: Said, part: str) -> None:
    said.parts_of_day.append(part)
    said.order += "t"


@_clause(r"every(?= )(?! \d+(?: |$)(?!of|" + MONTH + "))")
def repeats(said: Said) -> None:
    said.repeats = True


@_clause(
    r"and|(?:but )?only|sharp|(?:on|in|of)(?= )",
    r"(?:in )?(?:local|my) time|(?:starting|from) now(?: on)?",
)
def filler(said: Said) -> None:
    """Joins clauses and means nothing itself."""
