"""Times of day, as minutes after midnight. This is where a bare hour gets its am or pm."""

import re
from dataclasses import dataclass

from scheduler.english.plan import MINUTES_A_DAY, Said, fits_the_clock
from scheduler.errors import ScheduleError

NOON = 12 * 60
WORKING_DAY = (9 * 60, 17 * 60)
_EARLIEST_BARE = 7 * 60
_USUAL = {"morning": 8 * 60, "afternoon": 14 * 60, "evening": 18 * 60, "night": 21 * 60}
_STRETCH = {
    "morning": (8 * 60, NOON),
    "afternoon": (NOON, 17 * 60),
    "evening": (17 * 60, 21 * 60),
    "night": (21 * 60, 6 * 60),
}


@dataclass(frozen=True)
class _Time:
    minutes: int
    bare: bool
    marked: bool
    """It came with am or pm."""


def settle_times(said: Said) -> tuple[list[int], int | None, tuple[int, int] | None]:
    """The times of a day's runs, with the interval and the window that they came from."""
    step, window = said.step, None
    if any(minute > 59 for minute in said.past_the_hour):
        raise ScheduleError("Minutes past the hour go from 0 to 59.")
    per_day = said.times_per[0] if said.times_per and said.times_per[1] == "day" else None
    if said.window and said.window[1]:
        window = _window(said.window[0], said.window[1], said.parts_of_day)
    elif said.window:
        (first,) = _clock_times([said.window[0]], said.parts_of_day)
        if step is None and not said.times:
            return [first], None, None
        window = (first, MINUTES_A_DAY)
    elif step and len(said.parts_of_day) == 1 and not said.times:
        window = _STRETCH[said.parts_of_day[0]]
    if step is None and not per_day and (window or said.past_the_hour):
        step = 60
    if step is not None:
        if said.times or per_day or len(said.parts_of_day) > 1:
            raise ScheduleError(
                "Give either an interval or times of day, as in 'every 2 hours from 9 to 5'."
            )
        return _stepped(step, window, sorted(set(said.past_the_hour))), step, window
    times = _clock_times(said.times, said.parts_of_day)
    if per_day and not times:
        times = _spread(per_day, window or WORKING_DAY)
    if per_day and len(times) != per_day:
        raise ScheduleError(f"That is {per_day} times a day, so name {per_day} times.")
    return times, None, None


def time_of_day(text: str) -> int:
    return _clock_times([text], [])[0]


def _read(text: str) -> _Time:
    digits, minutes, half = re.findall(r"(\d+)(?::(\d+))?([ap]m)?", text)[0]
    hour, minute = int(digits), int(minutes or 0)
    if minute > 59 or hour * 60 + minute > MINUTES_A_DAY or (half == "am" and hour > 12):
        raise ScheduleError(f"{text} is not a time of day. Try one such as 8:30 am or 17:00.")
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    bare = not half and 1 <= hour <= 12 and not digits.startswith("0")
    return _Time(hour % 24 * 60 + minute, bare, bool(half))


def _in_part(minutes: int, part: str) -> int:
    minutes %= NOON
    small_hours = part == "night" and minutes < 5 * 60
    return minutes if part == "morning" or small_hours else minutes + NOON


def _clock_times(texts: list[str], parts: list[str]) -> list[int]:
    if not texts:
        return sorted({_USUAL[part] for part in parts})
    if len(parts) > 1 and len(parts) != len(texts):
        raise ScheduleError("Give each time with am or pm, as in 'at 8 am and 6 pm'.")
    times = [_read(text) for text in texts]
    by_24_hours = any(not time.bare and not time.marked for time in times)
    settled: list[int] = []
    for index, time in enumerate(times):
        following = times[index + 1] if index + 1 < len(times) else None
        minutes = time.minutes
        if not time.bare or by_24_hours:
            pass
        elif len(parts) == len(times):
            minutes = _in_part(minutes, parts[index])
        elif following and following.marked and minutes % NOON < following.minutes % NOON:
            minutes = minutes % NOON + following.minutes // NOON * NOON
        elif parts and (following is None or minutes % NOON < following.minutes % NOON):
            minutes = _in_part(minutes, parts[0])
        elif index and _is_torn(times[index - 1], minutes):
            raise ScheduleError(f"Is {texts[index]} am or pm? Give each time with one of them.")
        else:
            minutes = _working_day(minutes, settled[-1] if settled else None, following)
        settled.append(minutes)
    if len(parts) == len(times):
        for minutes, part in zip(settled, parts, strict=True):
            if part != "night" and minutes != _in_part(minutes, part):
                raise ScheduleError(f"That time is not in the {part}. Say which you mean.")
    return sorted(set(settled))


def _is_torn(previous: _Time, minutes: int) -> bool:
    """In "5 pm and 11", the working day says 11 am and the order of the list says 11 pm."""
    after_lunch = previous.marked and previous.minutes >= NOON + 60
    return after_lunch and _EARLIEST_BARE <= minutes < NOON and previous.minutes < minutes + NOON


def _working_day(minutes: int, previous: int | None, following: _Time | None) -> int:
    """7 to 11 are am and 12 to 6 are pm, unless that would make a list run backwards."""
    early = minutes % NOON
    if previous is not None and early <= previous < early + NOON:
        return early + NOON
    if early >= _EARLIEST_BARE:
        return early
    if previous is None and following and early >= max(following.minutes % NOON, 60):
        return early
    return early + NOON


def _window(first: str, last: str, parts: list[str]) -> tuple[int, int]:
    start, end = _read(first), _read(last)
    opens, closes = start.minutes, end.minutes
    if start.bare and parts:
        opens = _in_part(opens, parts[0])
    elif start.bare and end.marked:
        opens = min(
            opens % NOON, opens % NOON + NOON, key=lambda at: (closes - at - 1) % MINUTES_A_DAY
        )
    elif start.bare and end.bare:
        opens = _working_day(opens, None, end)
    if end.bare and (start.bare or start.marked):
        closes = min(
            closes % NOON, closes % NOON + NOON, key=lambda at: (at - opens - 1) % MINUTES_A_DAY
        )
    return opens, closes


def _stepped(step: int, window: tuple[int, int] | None, past: list[int]) -> list[int]:
    if len(past) > 1 and step % 60:
        raise ScheduleError("Give either an interval or minutes past the hour, not both.")
    if window is None:
        if not fits_the_clock(step):
            return past[:1]
        return sorted(
            {(at + p) % MINUTES_A_DAY for at in range(0, MINUTES_A_DAY, step) for p in past or [0]}
        )
    opens, closes = window
    span = (closes - opens) % MINUTES_A_DAY or MINUTES_A_DAY
    if step > span:
        raise ScheduleError("The interval is longer than those hours. Add am and pm to them.")
    # Hourly from 9 to 5 includes 5; shorter intervals fill the hours up to it.
    last = span if step >= 60 and closes != MINUTES_A_DAY else span - 1
    firsts = [(minute - opens) % 60 for minute in past] or [0]
    offsets = {offset for first in firsts for offset in range(first, last + 1, step)}
    return sorted({(opens + offset) % MINUTES_A_DAY for offset in offsets})


def _spread(count: int, window: tuple[int, int]) -> list[int]:
    if not 2 <= count <= 24:
        raise ScheduleError("Give an interval instead, as in 'every 30 minutes'.")
    opens, closes = window
    gap = (closes - opens) % MINUTES_A_DAY / (count - 1)
    return sorted({(opens + round(gap * n / 5) * 5) % MINUTES_A_DAY for n in range(count)})
