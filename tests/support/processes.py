"""Looking at other processes, alike on every system."""

import subprocess
import sys

import psutil

from tests.support.systems import WINDOWS


def children(process):
    """Windows may give any process a console of its own."""
    return [child for child in process.children() if child.name() != "conhost.exe"]


def runs(process, name):
    """Whether that is part of its command."""
    try:
        return name in " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return False


def interpreter(pid):
    """On Windows, a virtual environment's python.exe only starts the real one."""
    process = psutil.Process(pid)
    if WINDOWS and sys.prefix != sys.base_prefix:
        (process,) = children(process)
    return process


def libraries(process):
    """The paths of the files that it has loaded."""
    if sys.platform == "darwin":
        command = ["/usr/sbin/lsof", "-w", "-a", "-d", "txt", "-Fn", "-p", str(process.pid)]
        return subprocess.check_output(command, text=True).splitlines()
    return [part.path for part in process.memory_maps()]


def has_ended(process):
    """Takes a process or its id. An orphan may stay a zombie where nothing collects it."""
    try:
        process = psutil.Process(process) if isinstance(process, int) else process
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
