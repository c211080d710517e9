"""The log that the daemon and its children share. It stays small, however long they run."""

import logging
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from handoff_voice.store.home import Home
from handoff_voice.store.log_lines import LineFormatter
from handoff_voice.store.log_outline import OutlineFormatter, outline_file, turned_over

LARGEST = 1_000_000

log = logging.getLogger(__name__)


def keep_log(home: Home) -> None:
    for path, formatter in (
        (home.log_file, LineFormatter()),
        (outline_file(home), OutlineFormatter()),
    ):
        with suppress(OSError):
            path.touch(mode=0o600)
        handler = _SharedFile(home, path)
        handler.setFormatter(formatter)
        logging.getLogger().addHandler(handler)
    # Other libraries stay at warnings, below which they have much to say.
    logging.getLogger("handoff_voice").setLevel(logging.INFO)
    # These would go in full to standard error, which a service manager keeps.
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _log_crash(error)
    threading.excepthook = lambda ended: _log_crash(ended.exc_value)
    sys.unraisablehook = lambda ignored: _log_crash(ignored.exc_value)


class _SharedFile(logging.Handler):
    """Open only while a record is written, so that any process can turn it over, on Windows too."""

    def __init__(self, home: Home, path: Path) -> None:
        super().__init__()
        self._home, self._path = home, path

    def emit(self, record: logging.LogRecord) -> None:
        # On a full disk, logging's own handling would print the whole record to standard error.
        with suppress(Exception):
            line = f"{self.format(record)}\n".encode(errors="backslashreplace")
            _turn_over(self._home, self._path)
            with os.fdopen(os.open(self._path, _APPENDING, 0o600), "ab") as file:
                file.write(line)


_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


def _turn_over(home: Home, path: Path) -> None:
    """If another process is at it, or Windows refuses just now, the next record tries again."""
    with suppress(OSError):
        if path.stat().st_size > LARGEST:
            with home.file_lock("log").acquire(timeout=0):
                if path.stat().st_size > LARGEST:
                    path.replace(turned_over(path))


def _log_crash(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        log.error("Crashed", exc_info=error)
