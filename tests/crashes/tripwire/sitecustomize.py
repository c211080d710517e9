"""Kills the daemon at a chosen database statement. Python loads it from PYTHONPATH.

The trap is a file, so it can be set while the daemon runs, and works in its workers too.
"""

import json
import os
import re
import signal
import sqlite3
from collections import Counter
from contextlib import suppress
from pathlib import Path

TRAP = Path(os.environ["CRASH_TRAP"])
_seen = Counter()
_connect = sqlite3.connect


def _spring(trap):
    with suppress(FileNotFoundError):  # It was taken away, or sprang in another process.
        TRAP.rename(TRAP.with_suffix(".sprung"))
        (os.killpg if trap["everything"] else os.kill)(trap["pid"], signal.SIGKILL)


class _Watched(sqlite3.Connection):
    _after_commit = None

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.set_trace_callback(self._about_to_run)

    def _about_to_run(self, statement):
        try:
            trap = json.loads(TRAP.read_bytes())
        except FileNotFoundError:
            return
        if re.match(trap["pattern"], statement, re.DOTALL):
            _seen[trap["id"]] += 1
            if _seen[trap["id"]] == trap["nth"]:
                if trap["committed"]:
                    self._after_commit = trap
                else:
                    _spring(trap)

    def __exit__(self, *details):
        handled = super().__exit__(*details)
        trap, self._after_commit = self._after_commit, None
        if trap:
            _spring(trap)
        return handled


sqlite3.connect = lambda *args, **kwargs: _connect(*args, **kwargs, factory=_Watched)
