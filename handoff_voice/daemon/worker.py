"""A heavy operation in a process of its own, whose memory goes back when it is done.

The request is a JSON line on standard input. Events, then the result or the error, are JSON lines
on standard output.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from handoff_voice.daemon.instance import child_errors, module_command
from handoff_voice.daemon.logs import keep_log
from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.domain.events import Envelope
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context, Emit
from handoff_voice.store.home import Home
from handoff_voice.store.trouble import error_named

LONGEST_WORK_HOURS = 6


def is_sign_in(name: str, args: dict[str, Any]) -> bool:
    """Whether it waits for the person to consent in a browser."""
    return name == "connect_oauth" or bool(args.get("oauth"))


class Workers:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._running: set[subprocess.Popen[bytes]] = set()
        self._signing_in: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def perform(self, name: str, args: dict[str, Any], emit: Emit) -> Any:
        if self._stopped:
            raise HandoffError("Handoff is stopping. Try again in a moment.")
        with subprocess.Popen(
            module_command("handoff_voice.daemon.worker"),
            env=self._home.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=child_errors(),
        ) as process:
            self._running.add(process)
            if signs_in := is_sign_in(name, args):
                # One that was abandoned may still hold the port that this one needs.
                self.cancel_sign_in()
                self._signing_in = process
            # Every call has a timeout, but a worker that hung would hold its workflow for ever.
            hung = threading.Event()
            watchdog = threading.Timer(LONGEST_WORK_HOURS * 3600, _end_hung, [process, hung])
            watchdog.daemon = True
            watchdog.start()
            try:
                return self._converse(process, {"op": name, "args": args}, emit)
            except HandoffError:
                if hung.is_set():
                    raise HandoffError(
                        f"The work took over {LONGEST_WORK_HOURS} hours, and was ended."
                        " Nothing is lost. Look for the cause with: handoff doctor"
                    ) from None
                if signs_in and self._signing_in is not process:
                    raise HandoffError("That sign-in was cancelled. Start it again.") from None
                raise
            finally:
                watchdog.cancel()
                self._running.discard(process)

    def cancel_sign_in(self) -> None:
        process, self._signing_in = self._signing_in, None
        if process:
            process.terminate()

    def stop(self) -> None:
        """Safe at any moment: the next holder of the ledger settles what was under way."""
        self._stopped = True
        for process in list(self._running):
            process.terminate()

    def _converse(self, process: subprocess.Popen[bytes], request: object, emit: Emit) -> Any:
        assert process.stdin and process.stdout
        # It has ended already. Windows says so with EINVAL, not EPIPE.
        with suppress(OSError), process.stdin:
            process.stdin.write(json.dumps(request).encode())
        for line in process.stdout:
            with suppress(json.JSONDecodeError):  # The last line of a process that was killed.
                frame = json.loads(line)
                if "result" in frame:
                    return frame["result"]
                if "error" in frame:
                    raise error_named(frame["kind"], frame["error"])
                emit(Envelope.model_validate(frame).event)
        raise Unavailable(
            f"The work stopped unexpectedly (status {process.wait()}). Nothing is lost; try again."
            f" The log is in {self._home.log_file}."
        )


def _end_hung(process: subprocess.Popen[bytes], hung: threading.Event) -> None:
    hung.set()
    process.kill()


def main() -> None:
    # What a library prints must not be taken for a frame.
    frames = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(**frame: Any) -> None:
        # If the daemon has died, the work is still worth finishing.
        with suppress(OSError):
            frames.write(json.dumps(frame).encode() + b"\n")

    home = Home.find()
    keep_log(home)
    request = json.loads(sys.stdin.buffer.read())
    try:
        context = Context.open(home, emit=lambda event: send(event=event.model_dump(mode="json")))
        send(result=perform(context, request["op"], request["args"]))
    except HandoffError as error:
        send(error=str(error), kind=type(error).__name__)


if __name__ == "__main__":
    main()
