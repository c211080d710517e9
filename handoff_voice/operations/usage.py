"""What hosted services have cost."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import islice

from pydantic import Field

from handoff_voice.domain.base import Value
from handoff_voice.domain.runs import Run
from handoff_voice.domain.usage import Amount, DayUsage, Usage
from handoff_voice.runs.context import Context
from handoff_voice.runs.usage import today, total
from handoff_voice.store.protocol import newest_pages

_PAGE = 25


class ShowUsage(Value):
    days: int = Field(default=7, ge=1, le=366)
    runs: int | None = Field(default=None, ge=0, le=10_000)
    """How many of the latest to list. None for all."""


class Line(Amount):
    name: str
    workflow: str | None = None
    """For a run. A dry run has none."""


class UsageReport(Value):
    today: Amount
    daily_cap_usd: float
    run_cap_usd: float
    days: list[Line]
    """Newest first, as are the runs."""
    services: list[Line]
    runs: list[Line]


def usage(context: Context, request: ShowUsage) -> UsageReport:
    last, settings = date.fromisoformat(today(context)), context.settings
    days = [(last - timedelta(days=back)).isoformat() for back in range(request.days)]
    find = context.store.find
    found = [each for day in days for each in find(DayUsage, day=day, newest_first=True)]
    by_run = [
        Line(name=run, **total(find(Usage, run=run)).model_dump())
        for run in islice(_runs(context, dict.fromkeys(each.day for each in found)), request.runs)
    ]
    runs = context.store.get_many(Run, (line.name for line in by_run))
    return UsageReport(
        today=total(each for each in found if each.day == days[0]),
        daily_cap_usd=settings.daily_cap_usd,
        run_cap_usd=settings.run_cap_usd,
        days=_lines(found, lambda each: each.day),
        services=_lines(found, lambda each: f"{each.service} ({each.purpose})"),
        runs=[
            line.but(workflow=runs[line.name].workflow) if line.name in runs else line
            for line in by_run
        ],
    )


def _runs(context: Context, days: Iterable[str]) -> Iterator[str]:
    """Newest first, read only as far as they are wanted."""
    seen = {""}
    for day in days:
        for page in newest_pages(context.store, Usage, _PAGE, day=day):
            for each in page:
                if each.run not in seen:
                    seen.add(each.run)
                    yield each.run


def _lines(records: Iterable[DayUsage], name_of: Callable[[DayUsage], str]) -> list[Line]:
    groups: dict[str, list[DayUsage]] = {}
    for record in records:
        groups.setdefault(name_of(record), []).append(record)
    return [Line(name=name, **total(group).model_dump()) for name, group in groups.items()]
