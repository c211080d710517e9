"""One daemon a state folder, and how to reach it."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import quote

from handoff_voice.domain.errors import HandoffError
from handoff_voice.store.files import write_private
from handoff_voice.store.home import Home

_FORMAT = 1
# A command that looks whether the daemon runs holds its lock for a moment.
_PATIENCE = 2.0


class Address(NamedTuple):
    pid: int
    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"

    def console(self, page: str | None) -> str:
        """It holds the token."""
        query = f"?page={quote(page)}" if page else ""
        return f"{self.url}console/{query}#token={self.token}"


def read_address(home: Home) -> Address | None:
    """Of the running daemon, or of the last one."""
    try:
        saved = json.loads((home.path / "daemon.json").read_bytes())
        return Address(int(saved["pid"]), int(saved["port"]), str(saved["token"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write_address(home: Home, address: Address) -> None:
    write_private(home.path / "daemon.json", json.dumps({"format": _FORMAT, **address._asdict()}))


def next_address(home: Home) -> Address:
    """The last port and token are kept, so that a page left open reconnects."""
    last = read_address(home) or Address(0, 0, secrets.token_urlsafe(32))
    return last._replace(pid=os.getpid())


def is_running(home: Home) -> bool:
    """By its lock, which dies with it. A process id or a port can pass to a stranger."""
    return home.is_locked("daemon")


@contextmanager
def sole_instance(home: Home) -> Iterator[None]:
    try:
        held = home.file_lock("daemon").acquire(timeout=_PATIENCE)
    except TimeoutError:
        raise HandoffError("Handoff is already running. Show it with: handoff open") from None
    with held:
        yield


def has_screen() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def module_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", module, *arguments]


def child_errors() -> int | None:
    """A child's standard error. Under pythonw.exe it would otherwise get a broken pipe."""
    return None if sys.stderr else subprocess.DEVNULL


def start_daemon(home: Home, *, detached: bool = True) -> subprocess.Popen[bytes]:
    """A detached one outlives this process and its terminal, and is restarted after a crash."""
    apart: dict[str, Any] = {"start_new_session": detached}
    if sys.platform == "win32" and detached:
        # A hidden console, which its children share. With none, each would open one on screen.
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return subprocess.Popen(
        module_command("handoff_voice", "daemon", *([] if detached else ["--no-restart"])),
        env=home.environment(),
        cwd=home.path,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **apart,
    )
