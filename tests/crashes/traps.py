"""The moments at which the daemon is killed."""

import json
import os
import signal
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff_voice.domain.base import new_id
from handoff_voice.store.files import write_private
from tests.support.linear import LinearService

_ENTRY = r"INSERT INTO entry \(.*\"state\":\"(%s)\""
_INTENT, _OUTCOME = _ENTRY % "intended|undoing", _ENTRY % "done|undone"
STATEMENTS = {
    "intent half written": (_INTENT, False),
    "intent written": (_INTENT, True),
    "outcome half written": (_OUTCOME, False),
    "outcome written": (_OUTCOME, True),
}
LEDGER_STEPS = (*STATEMENTS, "before the server acts", "after the server acts")
ANY_WRITE, ANY_TIME = "a random write", "a random time"


class WatchedLinear(LinearService):
    trap = None
    """Whether the next change is made, and what to call instead of replying."""

    def reply_to(self, request):
        if not (self.trap and request.json["query"].startswith("mutation")):
            return super().reply_to(request)
        (acts, spring), self.trap = self.trap, None
        if acts:
            super().reply_to(request)
        return spring()


class Traps:
    def __init__(self, folder, proxy, linear, random):
        self._file, self._proxy, self._linear, self._random = folder / "trap", proxy, linear, random
        self._sprung = self._file.with_suffix(".sprung")
        paths = [str(Path(__file__).parent / "tripwire"), os.environ.get("PYTHONPATH")]
        self.env = {"CRASH_TRAP": str(self._file), "PYTHONPATH": ":".join(filter(None, paths))}

    @property
    def has_sprung(self):
        return self._sprung.exists()

    @contextmanager
    def set(self, moment, pid, *, request, writes, seconds):
        """`request` is an IMAP command, or None for a change in Linear. A random moment is among
        the first `writes` statements or `seconds`."""
        # The daemon alone leaves its worker to run on beside the next daemon.
        everything = self._random.random() < 0.75
        self._sprung.unlink(missing_ok=True)

        def spring():
            self._sprung.touch()
            with suppress(ProcessLookupError):
                (os.killpg if everything else os.kill)(pid, signal.SIGKILL)

        timer = threading.Timer(self._random.uniform(0, seconds), spring)
        acts = moment == "after the server acts"
        if moment == ANY_TIME:
            timer.start()
        elif moment == ANY_WRITE or moment in STATEMENTS:
            anything = ("INSERT|CREATE|DELETE|PRAGMA user_version =", self._random.random() < 0.5)
            pattern, committed = STATEMENTS.get(moment, anything)
            trap = {"id": new_id(), "pid": pid, "everything": everything, "committed": committed}
            nth = self._random.randint(1, writes) if moment == ANY_WRITE else 1
            write_private(self._file, json.dumps(trap | {"pattern": pattern, "nth": nth}))
        elif request:
            self._proxy.on_cut, self._proxy.trap = spring, (request, acts)
        else:
            self._linear.trap = (acts, spring)
        try:
            yield
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
            self._file.unlink(missing_ok=True)
            self._proxy.trap = self._linear.trap = None
