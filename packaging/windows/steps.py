"""What the installer leaves to the installed Python: Handoff.exe steps.py STEP

NSIS cuts a text at 1,024 characters, which would ruin a long PATH. `close` runs in the version that
is being replaced, so it uses nothing of Handoff's but its command.
"""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import winreg
from collections.abc import Iterator
from contextlib import suppress
from ctypes import wintypes
from pathlib import Path

assert sys.platform == "win32"

_APP = Path(sys.executable)
_COMMAND = _APP.parent / "bin" / "handoff.exe"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_WAS_RUNNING = 10
_QUERY_END_AND_WAIT = 0x1000 | 0x0001 | 0x100000
_HWND_BROADCAST, _WM_SETTINGCHANGE, _SMTO_ABORTIFHUNG = 0xFFFF, 0x001A, 2

_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.OpenProcess.restype = wintypes.HANDLE


def close() -> int:
    """Asks the daemon to stop, and ends what is left. The ledger makes that safe at any moment."""
    stopped = False
    with suppress(subprocess.TimeoutExpired, ValueError):
        stop = [sys.executable, "-m", "handoff_voice", "stop", "--json"]
        stopped = json.loads(subprocess.run(stop, capture_output=True, timeout=60).stdout).get(
            "stopped"
        )
    # Again, since a daemon's guard may have started another before it was ended itself.
    for _ in range(3):
        for process in _others():
            _kernel32.TerminateProcess(process, 1)
            _kernel32.WaitForSingleObject(process, 10_000)
    return _WAS_RUNNING if stopped else 0


def join() -> None:
    _keep_on_path(True)


def leave() -> None:
    _keep_on_path(False)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
        values = [winreg.EnumValue(key, index) for index in range(winreg.QueryInfoKey(key)[1])]
        for name, line, _ in values:
            if str(line).lstrip('"').lower().startswith(str(_APP).lower()):
                winreg.DeleteValue(key, name)


def erase() -> None:
    """The usual state folder only: one that the person named may hold other things."""
    import platformdirs
    import win32cred

    for credential in _credentials():
        if credential["TargetName"].rpartition("@")[2] == "handoff":
            win32cred.CredDelete(credential["TargetName"], credential["Type"])
    if (folder := platformdirs.user_data_path("handoff", appauthor=False)).exists():
        shutil.rmtree(folder)


def _credentials() -> list[dict[str, str]]:
    import pywintypes
    import win32cred

    try:
        return list(win32cred.CredEnumerate())
    except pywintypes.error as error:
        if error.winerror != 1168:  # There are none.
            raise
        return []


def _others() -> Iterator[wintypes.HANDLE]:
    """The other processes of this installation, known by their program's file."""
    ids, used = (wintypes.DWORD * 65536)(), wintypes.DWORD()
    _kernel32.K32EnumProcesses(ids, ctypes.sizeof(ids), ctypes.byref(used))
    for id in set(ids[: used.value // 4]) - {os.getpid()}:
        process = wintypes.HANDLE(_kernel32.OpenProcess(_QUERY_END_AND_WAIT, False, id))
        name, size = ctypes.create_unicode_buffer(32768), wintypes.DWORD(32768)
        if process and _kernel32.QueryFullProcessImageNameW(process, 0, name, ctypes.byref(size)):
            with suppress(OSError):
                if any(own.samefile(name.value) for own in (_APP, _COMMAND)):
                    yield process
        _kernel32.CloseHandle(process)


def _keep_on_path(wanted: bool) -> None:
    """The other entries stay exactly as they are written."""
    own = str(_COMMAND.parent)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        entries = path.split(";") if path else []
        others = [entry for entry in entries if entry.rstrip("\\").lower() != own.lower()]
        if wanted == (others != entries):
            return
        if changed := ";".join([*others, own] if wanted else others):
            winreg.SetValueEx(key, "Path", 0, kind, changed)
        else:
            winreg.DeleteValue(key, "Path")
    ctypes.WinDLL("user32").SendMessageTimeoutW(
        _HWND_BROADCAST, _WM_SETTINGCHANGE, 0, "Environment", _SMTO_ABORTIFHUNG, 2000, None
    )


if __name__ == "__main__":
    steps = {"close": close, "join": join, "leave": leave, "erase": erase}
    sys.exit(steps[sys.argv[1]]())
