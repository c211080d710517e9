"""A child process that is started when needed, directed by JSON lines, and ends at EOF."""

import asyncio
import json
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from handoff_voice.daemon.instance import child_errors, module_command
from handoff_voice.store.home import Home

GRACE_SECONDS = 3
_MOST_RESTARTS, _WITHIN_SECONDS = 3, 600

Process = subprocess.Popen[bytes]


class Child:
    """Made and used on the loop."""

    def __init__(self, home: Home, module: str, on_exit: Callable[[int], object]) -> None:
        """`on_exit` gets the status, unless the child was told to end or has a successor."""
        self._home, self._module, self._on_exit = home, module, on_exit
        self._loop = asyncio.get_running_loop()
        self._process: Process | None = None
        self._crashes: deque[float] = deque(maxlen=_MOST_RESTARTS + 1)

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def pids(self) -> list[int]:
        return [self._process.pid] if self._process and self.alive else []

    @property
    def keeps_crashing(self) -> bool:
        """It should then be started only when the person asks."""
        recent = [at for at in self._crashes if time.monotonic() - at < _WITHIN_SECONDS]
        return len(recent) > _MOST_RESTARTS

    def send(self, message: dict[str, Any]) -> None:
        """Starts it if it is not running."""
        process = self._process if self._process and self.alive else self._start()
        assert process.stdin
        # It has just ended, which `on_exit` hears of.
        with suppress(OSError, ValueError):
            process.stdin.write(json.dumps(message).encode() + b"\n")

    def dismiss(self) -> None:
        """Ends it without waiting."""
        process, self._process = self._process, None
        if process:
            self._loop.run_in_executor(None, _end, process)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            _end(process)

    def _start(self) -> Process:
        process = self._process = subprocess.Popen(
            module_command(self._module),
            env=self._home.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=child_errors(),
            bufsize=0,
        )
        threading.Thread(target=self._watch, args=[process], daemon=True).start()
        return process

    def _watch(self, process: Process) -> None:
        process.wait()
        _end(process)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._ended, process)

    def _ended(self, process: Process) -> None:
        if self._process is process:
            if process.returncode:
                self._crashes.append(time.monotonic())
            self._on_exit(process.returncode)


def _end(process: Process) -> None:
    if process.stdin:
        process.stdin.close()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
