"""The daemon at work on a very large inbox, while a person talks to it.

    python -m benchmarks.load FOLDER_OF_MESSAGES [--on-disk] [SIZE...]

Each size is timed in silence. The last is then run again while "Archive it" is said into a virtual
microphone every 20 s, about a message in the same mailbox, and taken back. The sizes are 10,000 and
100,000 unless given.

Dovecot's mail is kept in memory unless --on-disk is given. Otherwise the small mailbox is read from
the system's cache and the large one may not be. Handoff's own files are always on disk.
"""

import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.scale import sample
from handoff_voice.domain.decisions import Decision

_SIZES = (10_000, 100_000)
_WORKER = "handoff_voice.daemon.worker"
_BETWEEN_COMMANDS = 20
_MOST_RATIO, _MOST_MEGABYTES = 12, 600


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The daemon and its worker."""
    with_speech: float
    replies: list[float]
    before: float
    """The wait for a reply with no run under way."""
    accounted: bool


def support(name: str) -> Any:
    return import_module(f"tests.support.{name}")


def peaks(daemon: Any, over: threading.Event) -> tuple[float, float]:
    """Resident megabytes, shared libraries in full: without the speech processes, and with."""
    work = whole = 0
    while not over.wait(0.2):
        with suppress(psutil.Error):
            sizes = {each: each.memory_info().rss for each in [daemon, *daemon.children(True)]}
            working = (n for p, n in sizes.items() if p == daemon or _WORKER in p.cmdline())
            work, whole = max(work, sum(working)), max(whole, sum(sizes.values()))
    return work / 1e6, whole / 1e6


def spoken_answer(daemon: Any, sound: Any, decision: str) -> float:
    """Seconds from the end of the words to the first sound of the reply."""
    wait_until = support("waiting").wait_until
    daemon.call("select", {"decision": decision})
    daemon.call("voice", {"command": "listen"})
    wait_until(lambda: daemon.call("status")["voice"]["state"] == "listening", "it listens", 180)
    with sound.record() as speaker, sound.record("micfeed.monitor") as microphone:
        began = time.monotonic()
        sound.say("Archive it.")
        replied = wait_until(lambda: speaker.audible_times(began), "it replies")[0]
        waited: float = replied - microphone.audible_times(began)[-1]
    daemon.call("voice", {"command": "hush"})
    # This fails unless the answer was carried out.
    daemon.call("undo", {"decision": decision})
    return waited


def measure(server: Any, sound: Any, raws: list[bytes], folder: Path, *, talking: bool) -> Measured:
    inbox = support("inbox").Inbox(server, folder, sound.env)
    inbox.letter("Hello")
    workflow = inbox.handoff.build()["workflow"]["id"]
    decision = inbox.decision("Hello")
    server.deliver(inbox.user, raws)
    with server.client(inbox.user) as client:  # Dovecot builds its index on the first reading.
        client.select_folder("INBOX", readonly=True)
        client._imap.uid("FETCH", "1:*", "(INTERNALDATE RFC822.SIZE)")
    over = threading.Event()
    replies: list[float] = []
    with inbox.handoff.daemon() as daemon, ThreadPoolExecutor() as pool:
        # The first answer also loads the models.
        before = [spoken_answer(daemon, sound, decision) for _ in range(2)][-1] if talking else 0

        def timed_run() -> tuple[float, Any]:
            began = time.monotonic()
            run = daemon.call("run", {"workflow": workflow})
            return time.monotonic() - began, run

        memory = pool.submit(peaks, daemon.python, over)
        running: Future[tuple[float, Any]] = pool.submit(timed_run)
        try:
            while not wait([running], _BETWEEN_COMMANDS if talking else None).done:
                replies.append(spoken_answer(daemon, sound, decision))
        finally:
            over.set()
    seconds, run = running.result()
    with inbox.context() as context, server.client(inbox.user) as client:
        judged = context.store.count(Decision) - context.store.count(Decision, state="new")
        kept = sum(client.folder_status(name)[b"MESSAGES"] for name in ("INBOX", "Archive"))
    accounted = run["error"] is None and run["items"] + 1 == judged == kept == len(raws) + 1
    print({name: run[name] for name in ("items", "handled", "asked", "held", "error")})
    return Measured(seconds, *memory.result(), replies, before, accounted)


def main() -> None:
    import_module("tests.conftest")  # Keeps everything on loopback.
    folder, *words = sys.argv[1:]
    sizes = [int(word) for word in words if word != "--on-disk"] or _SIZES
    disk = tempfile.gettempdir()
    tempfile.tempdir = disk if "--on-disk" in words else "/dev/shm"
    quiet: dict[int, float] = {}
    holds = True
    for size, talking in [*((size, False) for size in sizes), (sizes[-1], True)]:
        with (
            support("dovecot").dovecot() as server,
            support("sound").sound_server() as sound,
            tempfile.TemporaryDirectory(dir=disk) as state,
        ):
            it = measure(server, sound, sample(Path(folder), size), Path(state), talking=talking)
        accounted = "all accounted for" if it.accounted else "NOT ALL accounted for"
        print(f"{size} messages: {it.seconds:.1f} s, {it.megabytes:.0f} MB, {accounted}")
        holds = holds and it.accounted and it.megabytes < _MOST_MEGABYTES
        if talking and it.replies:
            print(
                f"  {it.seconds / quiet[size]:.1f} times the time in silence",
                f"  {it.with_speech:.0f} MB with the speech processes",
                f"  {len(it.replies)} spoken answers: median {statistics.median(it.replies):.2f} s,"
                f" longest {max(it.replies):.2f} s; {it.before:.2f} s before the run",
                sep="\n",
            )
        elif talking:
            sys.exit("The run ended before anything was said. Give a larger size.")
        else:
            quiet[size] = it.seconds
            if tenth := quiet.get(size // 10):
                print(f"  {it.seconds / tenth:.1f} times the time of {size // 10}")
                holds = holds and it.seconds <= _MOST_RATIO * tenth
    sys.exit(not holds)


if __name__ == "__main__":
    main()
