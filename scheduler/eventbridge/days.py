"""Finds the cron date fields that name a given set of dates and no others."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import replace
from datetime import date
from functools import lru_cache

from scheduler.eventbridge.expressions import MOST_TICKS, Days, dates, singles, weekday
from scheduler.recurrence import CYCLE

EVERY_MONTH = frozenset(range(1, 13))
EVERY_DAY = Days(EVERY_MONTH, numbers=frozenset(range(1, 32)))

_NONE: frozenset[int] = frozenset()
_Term = tuple[str, int | str]


def cycle(year: int) -> tuple[date, date]:
    """The first and last day of this year and a whole cycle. What fits these fits for good."""
    return date(year, 1, 1), date(year + CYCLE, 12, 31)


def cover(wanted: Set[date], first: date, last: date) -> list[Days] | None:
    """Fields that name just the wanted dates from `first` to `last`, if a few can."""
    named = _named(first, last)
    options = {days: _dates_of(days, named) for days in _options(wanted, named)}
    chosen: list[Days] = []
    left = set(wanted)
    while left:
        best = max(options, key=lambda days: len(options[days] & left), default=None)
        if best is None or left.isdisjoint(options[best]) or len(chosen) == MOST_TICKS:
            return None
        chosen.append(best)
        left -= options[best]
    # "The 1st and the last day" is first found as the 1st and the 31st, and then L.
    by_singles = {day for days in chosen if days.single for day in options[days]}
    needed = {day.day for day in wanted - by_singles} if by_singles else EVERY_DAY.numbers
    chosen = [replace(days, numbers=days.numbers & needed) for days in chosen]
    return [days for days in chosen if days.numbers or days.weekdays or days.single]


def _options(wanted: Set[date], named: dict[_Term, dict[int, set[date]]]) -> Iterator[Days]:
    # A term fits a month that lacks it, so "the 31st" needs no list of months.
    fits = {
        term: frozenset(m for m in EVERY_MONTH if by_month.get(m, set()) <= wanted)
        for term, by_month in named.items()
    }
    used = frozenset(day.month for day in wanted)

    def months(terms: list[_Term]) -> frozenset[int]:
        shared = EVERY_MONTH.intersection(*(fits[term] for term in terms))
        return shared if shared == EVERY_MONTH else shared & used

    for kind in ("number", "weekday"):
        for month in sorted(used):
            terms = [t for t in named if t[0] == kind and month in named[t] and month in fits[t]]
            if values := frozenset(int(value) for _, value in terms):
                numbers, weekdays = (values, _NONE) if kind == "number" else (_NONE, values)
                yield Days(months(terms), numbers, weekdays)
    for term in sorted(term for term in named if term[0] == "single"):
        yield Days(months([term]), single=str(term[1]))


def _dates_of(days: Days, named: dict[_Term, dict[int, set[date]]]) -> set[date]:
    terms: list[_Term] = [("single", days.single)]
    terms += [("number", number) for number in days.numbers]
    terms += [("weekday", number) for number in days.weekdays]
    return set().union(*(named.get(t, {}).get(month, ()) for t in terms for month in days.months))


@lru_cache(maxsize=4)
def _named(first: date, last: date) -> dict[_Term, dict[int, set[date]]]:
    """The dates that each term of a day field names, by month."""
    named: dict[_Term, dict[int, set[date]]] = defaultdict(lambda: defaultdict(set))
    for day in dates(first, last):
        named["number", day.day][day.month].add(day)
        named["weekday", weekday(day)][day.month].add(day)
        for form in singles(day):
            named["single", form][day.month].add(day)
    return {term: dict(by_month) for term, by_month in named.items()}
