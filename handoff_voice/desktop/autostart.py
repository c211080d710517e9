"""Starting the daemon at login: an XDG autostart entry, a Run key or a LaunchAgent."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from handoff_voice.domain.base import derived_id
from handoff_voice.domain.errors import HandoffError
from handoff_voice.store.home import Home

BUNDLE_ID = "local.handoff.Handoff"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def start_at_login(home: Home, wanted: bool) -> None:
    """Safe to repeat. Each state folder has its own entry, so a scratch one disturbs no other."""
    name = f"handoff-{derived_id(str(home.path))[:8]}" if home.self_contained else "handoff"
    # -P keeps a `speech` or `scheduler` in the person's home folder from shadowing Handoff's.
    command = [sys.executable, "-P", "-m", "handoff_voice", "daemon"]
    if home.self_contained:
        command += ["--state-dir", str(home.path)]
    try:
        if sys.platform == "win32":
            _set_run_key(name, command if wanted else None)
        elif sys.platform == "darwin":
            path = Path.home() / "Library" / "LaunchAgents" / f"local.{name}.plist"
            _keep(path, launch_agent(path.stem, command) if wanted else None)
        else:
            folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
            path = folder / "autostart" / f"{name}.desktop"
            _keep(path, desktop_entry(command) if wanted else None)
    except OSError as error:
        raise HandoffError(
            f"Start at login could not be changed ({error}). Check the permissions there."
        ) from error


def desktop_entry(command: list[str]) -> bytes:
    # An argument is quoted as for a shell, and the line is then escaped as a string value.
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in command)
    line = " ".join(quoted).replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Handoff\nExec={line}\n")


def launch_agent(label: str, command: list[str]) -> bytes:
    return plistlib.dumps(
        {
            "Label": label,
            "ProgramArguments": command,
            "RunAtLoad": True,
            # Or launchd would end the guard that restarts a crashed daemon.
            "AbandonProcessGroup": True,
            # Login Items then lists it under the app's name and icon.
            "AssociatedBundleIdentifiers": [BUNDLE_ID],
            "LimitLoadToSessionType": "Aqua",
            # Otherwise launchd throttles it as a background job, and speech stutters.
            "ProcessType": "Interactive",
        }
    )


def _keep(path: Path, content: bytes | None) -> None:
    if content is None:
        if os.path.lexists(path):
            path.unlink()
    # Lines that the desktop's own settings added, such as Hidden=true, are the person's choice.
    elif not (path.exists() and set(content.splitlines()) <= set(path.read_bytes().splitlines())):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _set_run_key(name: str, command: list[str] | None) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if command is None:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, name)
                return
            # python.exe would bring a console window with it.
            windowless = Path(command[0]).with_name("pythonw.exe")
            program = str(windowless) if windowless.exists() else command[0]
            line = subprocess.list2cmdline([program, *command[1:]])
            winreg.SetValueEx(key, name, 0, winreg.REG_SZ, line)
