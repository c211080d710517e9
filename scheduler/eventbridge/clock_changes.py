"""Where the clocks change, and the runs there that EventBridge's cron would leave out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from scheduler.errors import ScheduleError
from scheduler.eventbridge.days import cover, cycle
from scheduler.eventbridge.expressions import DAY, MINUTE, Bounds, Cron, Expression, Once, crons
from scheduler.recurrence import CYCLE
from scheduler.zones import wall_time


@dataclass(frozen=True)
class Change:
    at: datetime
    before: timedelta
    after: timedelta

    @property
    def skips(self) -> bool:
        return self.after > self.before

    @property
    def walls(self) -> list[datetime]:
        """The clock times that are skipped or repeated."""
        first = self.at.replace(tzinfo=None) + min(self.before, self.after)
        return [first + MINUTE * count for count in range(abs(self.after - self.before) // MINUTE)]


def changes(zone: ZoneInfo, since: datetime) -> list[Change]:
    """Those from `since` to the end of a whole cycle of the calendar."""
    return [change for change in _changes(zone, since.year) if change.at > since]


def offset(moment: datetime, zone: ZoneInfo) -> timedelta:
    return moment.astimezone(zone).utcoffset() or timedelta()


def make_up_skipped(expressions: list[Cron], now: datetime) -> list[Expression]:
    """Handoff runs a skipped time as the clocks jump past it."""
    zone, bounds = expressions[0].zone, expressions[0].bounds
    since = bounds.start or now
    skipped = {
        change.at: walls[0]
        for change in changes(zone, since)
        if change.skips
        and bounds.hold(change.at)
        and (walls := _named(expressions, change))
        and not any(cron.names(wall_time(change.at, zone)) for cron in expressions)
    }
    if (extra := _yearly(list(skipped), zone, since, bounds)) is not None:
        return extra
    wall = min(skipped.values())
    raise ScheduleError(
        f"{wall:%H:%M} does not exist in {zone.key} on {wall.day} {wall:%B %Y}, when the clocks "
        "change, and EventBridge would skip that run. Choose another time."
    )


def make_up_repeated(expressions: list[Cron], now: datetime) -> list[Expression]:
    """What Handoff runs in every hour, it runs in a repeated hour too."""
    zone = expressions[0].zone
    repeats = [
        (moment, change)
        # The repeated hour may be under way.
        for change in changes(zone, now - DAY)
        if not change.skips
        for wall in _named(expressions, change)
        if (moment := (wall - change.after).replace(tzinfo=UTC)) > now
    ]
    if not repeats:
        return []
    moment, change = repeats[0]
    # The second pass can be named only on a clock that does not go back. Near the local one,
    # it falls on the same date each year. The Etc zones have POSIX's signs.
    fixed = ZoneInfo(f"Etc/GMT{-(change.after // timedelta(hours=1)):+d}")
    if (extra := _yearly([moment for moment, _ in repeats], fixed, now, Bounds())) is not None:
        return extra
    wall = wall_time(moment, zone)
    raise ScheduleError(
        f"{wall:%H:%M} comes twice in {zone.key} on {wall.day} {wall:%B %Y}, when the clocks "
        "change, and EventBridge would run it once. Run it every day, or leave out that hour."
    )


def _named(expressions: list[Cron], change: Change) -> list[datetime]:
    return [wall for wall in change.walls if any(cron.names(wall) for cron in expressions)]


def _yearly(
    moments: list[datetime], zone: ZoneInfo, since: datetime, bounds: Bounds
) -> list[Expression] | None:
    """The moments as a rule such as "03:00 on the last Sunday of March", if they follow one."""
    if not moments or (bounds.end and len(moments) <= 3):
        return [Once(moment, zone) for moment in moments]
    dates_of: dict[time, set[date]] = defaultdict(set)
    for moment in moments:
        wall = wall_time(moment, zone)
        dates_of[wall.time()].add(wall.date())
    times_of = defaultdict(list)
    for each, days in dates_of.items():
        times_of[frozenset(days)].append(each)
    now, last = wall_time(since, zone), cycle(since.year)[1]
    if bounds.end:
        last = min(last, wall_time(bounds.end, zone).date())
    extra: list[Expression] = []
    for wanted, times in times_of.items():
        first = now.date() if times[0] > now.time() else now.date() + DAY
        fields = cover(wanted, first, last)
        # Anything longer fits these years by chance, and is not the rule that the clocks follow.
        if fields is None or len(fields) > 1:
            return None
        extra += crons(times, fields, zone, bounds)
    return extra


@lru_cache(maxsize=16)
def _changes(zone: ZoneInfo, year: int) -> tuple[Change, ...]:
    start, end = (datetime(each, 1, 1, tzinfo=UTC) for each in (year, year + CYCLE + 1))
    return tuple(_scan(zone, start, end))


def _scan(zone: ZoneInfo, moment: datetime, end: datetime) -> Iterator[Change]:
    # zoneinfo does not list its transitions. No two of them are closer than a week.
    stride = 6 * DAY
    before = offset(moment, zone)
    while moment < end:
        low, high = moment, moment + stride
        if (after := offset(high, zone)) != before:
            while high - low > MINUTE:
                middle = low + (high - low) // MINUTE // 2 * MINUTE
                low, high = (middle, high) if offset(middle, zone) == before else (low, middle)
            if high < end:
                yield Change(high, before, after)
        moment, before = moment + stride, after
