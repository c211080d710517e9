"""What a phrase said, and the plan that is settled from it."""

from dataclasses import dataclass, field
from datetime import datetime

WORKING_DAYS = frozenset(range(5))
MINUTES_A_DAY = 24 * 60


@dataclass
class Days:
    """Which days, in iCalendar's terms. Monday is 0; a negative place counts from the end."""

    unit: str | None = None
    """day, week, month, quarter or year."""
    interval: int = 1
    weekdays: set[int] = field(default_factory=set)
    placed: list[tuple[int, int]] = field(default_factory=list)
    """(2, 4) is the second Friday."""
    places: list[int] = field(default_factory=list)
    """Places among all of `weekdays`, as in "the last working day"."""
    numbers: list[int] = field(default_factory=list)
    """Days of the month or, in a yearly plan with no month, of the year."""
    months: set[int] = field(default_factory=set)
    weeks: list[int] = field(default_factory=list)

    @property
    def named(self) -> bool:
        return bool(self.weekdays or self.placed or self.numbers)


@dataclass
class Said:
    """Times and dates are still words here, as their meaning depends on the other clauses."""

    days: Days = field(default_factory=Days)
    repeats: bool = False
    every_nth: bool = False
    """Said as "every third Friday", which is every three weeks unless a month is mentioned."""
    not_weekdays: set[int] = field(default_factory=set)
    not_months: set[int] = field(default_factory=set)
    times: list[str] = field(default_factory=list)
    parts_of_day: list[str] = field(default_factory=list)
    step: int | None = None
    """Minutes between runs within a day."""
    past_the_hour: list[int] = field(default_factory=list)
    window: tuple[str, str | None] | None = None
    times_per: tuple[int, str] | None = None
    date: str | None = None
    delay: tuple[int, str] | None = None
    start: str | None = None
    end: str | None = None
    end_time: str | None = None
    span: tuple[int, str] | None = None
    count: int | None = None
    order: str = ""
    """A letter a clause: "w" weekdays, "d" other days, "x" exceptions, "t" times."""


@dataclass
class Plan:
    days: Days
    times: list[int]
    """Minutes after midnight. For an interval that drifts, only the first run's, if named."""
    step: int | None = None
    window: tuple[int, int] | None = None
    once: datetime | None = None
    """With a zone if it is a delay from now, otherwise a clock time."""
    start: datetime | None = None
    until: datetime | None = None
    count: int | None = None

    @property
    def drifts(self) -> bool:
        """An interval such as five hours is counted from its first run, not from midnight."""
        return self.step is not None and self.window is None and not fits_the_clock(self.step)


def fits_the_clock(step: int) -> bool:
    return 60 % step == 0 or step in (120, 180, 240, 360, 480, 720)
