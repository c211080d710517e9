"""Devices as PulseAudio or PipeWire knows them. Through ALSA, PortAudio sees them all as one."""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable

from speech.devices import Device, Kind

_CHANGE = re.compile(r"'(new|remove)' on (sink|source) |'change' on (server|card|sink) ")
# pactl would outlive a process that was killed. This ends it when its input closes.
_SUBSCRIBE = "exec 3<&0; (read _ <&3; kill 0) >/dev/null & exec pactl subscribe"


def list_devices(kind: Kind) -> list[Device] | None:
    """None where there is no such server."""
    noun = "source" if kind == "microphone" else "sink"
    info = _ask("info")
    listing = info and _ask("list", f"{noun}s")
    if info is None or listing is None:
        return None
    default = _field(info, f"Default {noun.title()}")
    devices = []
    for block in re.split(r"^\w+ #\d+$", listing, flags=re.MULTILINE)[1:]:
        name = _field(block, "Name")
        # A monitor hears what is played. It becomes the default when the last microphone goes.
        if name == "auto_null" or name.endswith(".monitor"):
            continue
        rate = re.search(r"(\d+)Hz", _field(block, "Sample Specification"))
        devices.append(
            Device(
                _field(block, "Description") or name,
                int(rate[1]) if rate else 48_000,
                is_default=name == default,
                server_name=name,
                port=_field(block, "Active Port"),
            )
        )
    return devices


def is_down() -> bool:
    return sys.platform == "linux" and bool(shutil.which("pactl")) and _ask("info") is None


class Watcher:
    """Calls `changed`, from its own thread, when a device comes, goes or becomes the default.

    Its argument says whether a speaker has gone.
    """

    def __init__(self, changed: Callable[[bool], None]) -> None:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _SUBSCRIBE],
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env={**os.environ, "LC_ALL": "C"},
        )
        threading.Thread(target=self._read, args=[changed], daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _read(self, changed: Callable[[bool], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as events:
            for event in events:
                if _CHANGE.search(event):
                    changed("'remove' on sink " in event)

    def close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        self._process.kill()
        self._process.wait()


def _ask(*arguments: str) -> str | None:
    if sys.platform != "linux" or not shutil.which("pactl"):
        return None
    try:
        return subprocess.run(
            ["pactl", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=10,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "LC_ALL": "C"},
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _field(block: str, label: str) -> str:
    found = re.search(rf"^\s*{label}: (.*)$", block, re.MULTILINE)
    return found[1].strip() if found else ""
