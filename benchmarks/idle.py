"""What Handoff costs while it waits, and how fast a command starts.

    python -m benchmarks.idle [--start-up]

The daemon runs with its tray on a private desktop, connected to Dovecot. It is measured fresh,
and again from two minutes after a spoken conversation, over a stretch that includes its
five-minutely look at the mailbox. That takes six minutes. `--start-up` times the command alone.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from handoff_voice.cli.demo import SENTENCE

_MOST_MEGABYTES, _MOST_PERCENT, _MOST_RATIO = 150, 0.2, 0.5
_ROUNDS = 11
_FRESH_SECONDS, _REST_SECONDS, _LATER_SECONDS = 40, 120, 120
_UPKEEP_SECONDS = 300


def support(name: str) -> Any:
    return import_module(f"tests.support.{name}")


def start_up(label: str, env: dict[str, str]) -> bool:
    """Medians of wall time, taken in turns. The first round compiles both."""
    commands = [
        [str(Path(sys.executable).with_name("handoff")), "pending"],
        [sys.executable, "-c", "import strands"],
    ]

    def timed(command: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    rounds = [[timed(command) for command in commands] for _ in range(_ROUNDS + 1)][1:]
    pending, strands = map(statistics.median, zip(*rounds, strict=True))
    line = f"pending {label}: {pending:.2f} s, import strands {strands:.2f} s"
    return verdict(f"{line}, ratio {pending / strands:.2f}", pending <= _MOST_RATIO * strands)


def idle(label: str, pid: int, seconds: float) -> bool:
    """The peak of resident memory, shared libraries in full, and the mean use of one core."""
    daemon = psutil.Process(pid)

    def family() -> list[Any]:
        return [daemon, *daemon.children(recursive=True)]

    def cpu_seconds() -> float:
        return float(sum(sum(process.cpu_times()[:4]) for process in family()))

    before, began, megabytes = cpu_seconds(), time.monotonic(), 0.0
    while time.monotonic() - began < seconds:
        time.sleep(1)
        megabytes = max(megabytes, sum(each.memory_info().rss for each in family()) / 1e6)
    percent = 100 * (cpu_seconds() - before) / (time.monotonic() - began)
    line = f"idle {label}: {megabytes:.0f} MB, {percent:.3f}% of a core over {seconds:.0f} s"
    return verdict(line, megabytes <= _MOST_MEGABYTES and percent <= _MOST_PERCENT)


def verdict(line: str, holds: bool) -> bool:
    print(f"{'ok  ' if holds else 'OVER'} {line}", flush=True)
    return holds


def converse(inbox: Any, daemon: Any, desktop: Any, sound: Any) -> None:
    wait_until = support("waiting").wait_until
    inbox.newsletter()
    inbox.notification()
    desktop.xdotool("key", "shift")
    inbox.run()
    wait_until(lambda: daemon.call("status")["voice"]["state"] == "listening", "it asks", 180)
    sound.say("Archive it.")
    wait_until(lambda: not inbox.waiting(), "the answer is applied")
    wait_until(lambda: daemon.call("status")["voice"]["state"] == "idle", "it has replied")


def measure(folder: Path, only_start_up: bool) -> list[bool]:
    with (
        support("dovecot").dovecot() as server,
        support("sound").sound_server() as sound,
        support("desktop").private_desktop(motion=False) as desktop,
    ):
        support("desktop").Notifications(desktop)
        inbox = support("inbox").Inbox(server, folder / "state", desktop.env | sound.env)
        handoff = inbox.handoff
        # Both sides of the ratio run from bytecode, as they do once installed.
        env = handoff.env | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        inbox.letter()
        handoff.build(SENTENCE)
        results = [start_up("with no daemon", env)]
        with handoff.daemon():
            results.append(start_up("through the daemon", env))
        if only_start_up:
            return results
        handoff("answer", "leave it")
        support("sound").synthesise("Archive it.")
        with handoff.daemon(headless=False, restart=True) as daemon:
            upkeep = time.monotonic() + _UPKEEP_SECONDS
            time.sleep(10)
            results.append(idle("fresh", daemon.process.pid, _FRESH_SECONDS))
            converse(inbox, daemon, desktop, sound)
            time.sleep(max(_REST_SECONDS, upkeep + 10 - _LATER_SECONDS - time.monotonic()))
            assert not (desktop.windows("Handoff") or sound.microphone_is_open())
            results.append(idle("after a conversation", daemon.process.pid, _LATER_SECONDS))
        return results


def main() -> None:
    if sys.argv[1:] not in ([], ["--start-up"]):
        sys.exit(__doc__)
    import_module("tests.conftest")  # Keeps everything on loopback.
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if all(measure(Path(folder), bool(sys.argv[1:]))) else 1)


if __name__ == "__main__":
    main()
