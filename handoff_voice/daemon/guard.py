"""A small process that starts the daemon again if it dies.

It waits on a pipe from the daemon, which sends a word before it ends on purpose. It shares the
daemon's process group, so what ends a whole session ends it too.
"""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_CRASHES = "HANDOFF_CRASHES"
_PAUSE_SECONDS = 1
_SM_SHUTTINGDOWN = 0x2000
_STEADY_SECONDS = 600
"""A daemon that lived this long was not crashing in a loop."""


def crashes_in_a_row() -> int:
    """Of the daemons before this one. Call it once: children must not inherit the count."""
    return int(os.environ.pop(_CRASHES, 0))


@contextmanager
def guarded(restart: Sequence[str], environment: dict[str, str], crashes: int) -> Iterator[None]:
    """`restart` is run unless the block ends without an error."""
    import subprocess

    from handoff_voice.desktop.main_loops import before_termination

    guard = subprocess.Popen(
        [sys.executable, "-m", __name__, str(crashes), *restart],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def stand_down() -> None:
        with suppress(OSError):
            guard.communicate(b"done")

    before_termination.append(stand_down)
    yield
    before_termination.remove(stand_down)
    stand_down()


def _is_logging_out() -> bool:
    """Windows ends a session's processes one by one, and may wait long between them."""
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.user32.GetSystemMetrics(_SM_SHUTTINGDOWN))
    return False


def main() -> None:
    started = time.monotonic()
    if sys.stdin.buffer.read():
        return
    import subprocess

    earlier = int(sys.argv[1]) if time.monotonic() - started < _STEADY_SECONDS else 0
    # Time for whatever is ending every process of Handoff's to reach this one.
    time.sleep(_PAUSE_SECONDS)
    if _is_logging_out():
        return
    environment = os.environ | {_CRASHES: str(earlier + 1)}
    subprocess.Popen(sys.argv[2:], env=environment, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
