"""Thirty days of one real daemon with 20 workflows, under a clock that libfaketime sets.

    python -m benchmarks.month [DAYS]

The clock is stepped from one occurrence to the next, and every run is a real one on Dovecot. The
occurrences are worked out here, without the scheduler. It needs Debian's faketime package.
"""

import re
import signal
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from handoff_voice.domain.notes import Notice
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Timing, Workflow

_HOME = "America/New_York"
_START = datetime(2027, 3, 8, tzinfo=ZoneInfo(_HOME)).astimezone(UTC)
"""Summer time begins on the seventh day there, and on the twenty-first in Berlin."""
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_SLEEPS = [
    *((_START + day * _DAY + 22 * _HOUR, 9 * _HOUR) for day in (1, 2, 8, 9, 15, 22, 23, 27)),
    (_START + 11 * _DAY + 18 * _HOUR, 86 * _HOUR),
]
_PUT_BACK = _START + 17 * _DAY + 12 * _HOUR
_WARM_DAYS, _MOST_GROWTH = 16, 1.05
"""The long sleep, which starts every workflow at once, is over by then."""
_WORKING_SLEEP = "import select, time; time.sleep = lambda s: select.select([], [], [], s)"
"""libfaketime 0.9.10 shifts the monotonic deadline of Python's own, which then fails."""


class Chore(NamedTuple):
    id: str
    zone: str
    hours: tuple[int, ...]
    weekdays: tuple[int, ...]
    """As cron counts them, from Sunday. Each run is at half past."""
    late_limit: int | None

    def occurrences(self, days: int) -> list[datetime]:
        zone, found = ZoneInfo(self.zone), []
        for day in (date(2027, 3, 7) + n * _DAY for n in range(days + 3)):
            for hour in self.hours if day.isoweekday() % 7 in self.weekdays else ():
                at = datetime(day.year, day.month, day.day, hour, 30, tzinfo=zone)
                if at.astimezone(UTC).astimezone(zone).hour != hour:
                    at = at.replace(hour=hour + 1, minute=0)  # The clocks skip it.
                found.append(at.astimezone(UTC))
        return [at for at in found if _START < at <= _START + days * _DAY]

    def workflow(self, like: Workflow) -> Workflow:
        hours, weekdays = (",".join(map(str, each)) for each in (self.hours, self.weekdays))
        zone = None if self.zone == _HOME else self.zone
        timing = Timing(expression=f"30 {hours} * * {weekdays}", zone=zone, reading=self.id)
        own = {"id": self.id, "name": self.id, "late_limit_minutes": self.late_limit}
        return like.but(**own, timing=timing, active=True, scheduled_through=_START)


_CHORES = [
    Chore(
        f"chore-{n}",
        "Europe/Berlin" if n % 3 == 1 else _HOME,
        [(2,), (8,), (6,), (9, 17), (23,)][n % 5],
        [(0, 1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5), (0, 3), (0, 1, 2, 3, 4, 5, 6)][n % 4],
        60 if n % 3 == 2 else None,
    )
    for n in range(20)
]


class Load(NamedTuple):
    megabytes: float
    threads: int
    files: int


def support(name: str) -> Any:
    return import_module(f"tests.support.{name}")


class Laptop:
    def __init__(self, inbox: Any, store: Any, clock: Path, days: int) -> None:
        self.inbox, self.store, self._clock, self._days = inbox, store, clock, days
        self.due = {chore.id: chore.occurrences(days) for chore in _CHORES}
        self.notices: dict[tuple[str, datetime], str] = {}
        self.loads: list[Load] = []

    def set_clock(self, to: datetime) -> None:
        (new := self._clock.with_suffix(".new")).write_text(f"{to.timestamp() - time.time():+.0f}")
        new.replace(self._clock)

    def live(self, daemon: Any) -> None:
        evenings = {_START + day * _DAY + 20 * _HOUR for day in range(self._days)}
        times = {at for each in self.due.values() for at in each} | evenings | {_PUT_BACK}
        wakings = {start + length for start, length in _SLEEPS}
        for at in sorted(each for each in times | wakings if each <= _START + self._days * _DAY):
            if any(start < at < start + length for start, length in _SLEEPS):
                daemon.python.send_signal(signal.SIGSTOP)
                continue
            self._settle(daemon, at)
            if at == _PUT_BACK:
                for hours in (5, 4, 3, 2, 1):
                    self._settle(daemon, at - hours * _HOUR)
            if at in evenings:
                self._evening(daemon, (at - _START).days + 1)

    def _settle(self, daemon: Any, at: datetime) -> None:
        self.set_clock(at + timedelta(seconds=2))
        daemon.python.send_signal(signal.SIGCONT)
        # It would see the jump by itself within 15 s.
        daemon.call("publish", {"event": {"type": "changed"}})
        last = {id: max([_START, *(t for t in due if t <= at)]) for id, due in self.due.items()}
        support("waiting").wait_until(
            lambda: all(w.scheduled_through >= last[w.id] for w in self.store.find(Workflow)),
            f"all that is due by {at} has run",
            600,
        )
        self.notices |= {(each.id, each.at): each.text for each in self.store.find(Notice)}

    def _evening(self, daemon: Any, day: int) -> None:
        for waiting in daemon.call("pending"):
            daemon.call("decide", {"decisions": [waiting["id"]], "action": "archive"})
        self.inbox.newsletter(f"Links {day}")
        self.inbox.ask(f"Budget {day}")
        self.inbox.letter(f"Hello {day}", f"dana@partner{day}.example")
        python = daemon.python
        support("waiting").wait_until(
            lambda: not (self.store.count(Run, status="needs_you") or python.children()),
            "it is idle",
        )
        load = Load(python.memory_info().rss / 1e6, python.num_threads(), python.num_fds())
        self.loads += [load] * (day - len(self.loads))
        print(f"day {day}: {load[0]:.1f} MB, {load[1]} threads, {load[2]} files", flush=True)

    def account(self) -> Counter[str]:
        """What became of each occurrence. Only `wrong` is not as promised."""
        fates: Counter[str] = Counter()
        for chore in _CHORES:
            due, met = self.due[chore.id], Counter[datetime]()
            for fate, at, earlier in self._reported(chore):
                end = due.index(at) + 1
                met.update(due[end - 1 - earlier : end])
                fates.update({fate: 1, f"earlier ones named by a {fate}": earlier})
            fates["wrong"] += sum(met[at] != 1 for at in due)
        fates["wrong"] += sum(not id.startswith("skipped:") for id, _ in self.notices)
        return fates

    def _reported(self, chore: Chore) -> list[tuple[str, datetime, int]]:
        runs = self.store.find(Run, workflow=chore.id)
        found = [("run" if run.status == "done" else "wrong", run.due, run.missed) for run in runs]
        zone = ZoneInfo(chore.zone)
        for text in (text for (id, _), text in self.notices.items() if id == f"skipped:{chore.id}"):
            (at,) = (t for t in self.due[chore.id] if f"{t.astimezone(zone):%d %B at %H:}" in text)
            earlier = re.search(r"(\d+) earlier", text)
            found.append(("skip", at, int(earlier[1]) if earlier else 0))
        return found


def main() -> None:
    import_module("tests.conftest")  # Keeps everything on loopback.
    days = int(sys.argv[1]) if sys.argv[1:] else 30
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        sys.exit("It needs libfaketime. Install it with: sudo apt-get install faketime")
    with tempfile.TemporaryDirectory() as folder, support("dovecot").dovecot() as server:
        clock = Path(folder) / "clock"
        env = {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(clock), "TZ": _HOME}
        env |= dict.fromkeys(("FAKETIME_NO_CACHE", "DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"), "1")
        (Path(folder) / "sitecustomize.py").write_text(_WORKING_SLEEP)
        env["PYTHONPATH"] = f"{folder}:{Path.cwd()}"
        inbox = support("inbox").Inbox(server, Path(folder) / "state", env)
        inbox.handoff("build", "Every day at eight, archive newsletters and ticket real asks.")
        with inbox.context() as context:
            (first,) = context.store.find(Workflow)
            context.store.delete(Workflow, first.id)
            context.store.put(*(chore.workflow(first) for chore in _CHORES))
            laptop = Laptop(inbox, context.store, clock, days)
            laptop.set_clock(_START)
            with inbox.handoff.daemon() as daemon:
                laptop.live(daemon)
            fates = laptop.account()
    print(f"{sum(map(len, laptop.due.values()))} occurrences: {dict(fates)}")
    early = Load(*map(max, zip(*laptop.loads[:_WARM_DAYS], strict=True)))
    grown = any(
        now > _MOST_GROWTH * then for now, then in zip(laptop.loads[-1], early, strict=True)
    )
    print(f"The most by day {_WARM_DAYS}: {early}. At the end: {laptop.loads[-1]}.")
    sys.exit(bool(fates["wrong"] or grown))


if __name__ == "__main__":
    main()
