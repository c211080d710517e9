"""Private folders for files that are wanted only for a while."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from handoff_voice.runs.context import Context


def new_file(context: Context, path: Path, kept: timedelta) -> Path:
    """Whatever has lain beside it for longer than `kept` is removed."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    for old in path.parent.iterdir():
        with suppress(OSError):
            if old.stat().st_mtime < (context.now() - kept).timestamp():
                old.unlink()
    path.touch(mode=0o600)
    return path
