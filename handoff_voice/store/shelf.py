"""The backups in a state folder, known by their names alone.

They are numbered, and it is the number that says which is newest, so a wrong date removes none.
"""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

Reason = Literal["daily", "manual", "upgrade", "restore", "move"]
"""`upgrade`, `restore`: made before one. `move`: after a workflow went to or from the cloud."""

KEPT: dict[Reason, int] = {"daily": 7, "manual": 10, "upgrade": 3, "restore": 10, "move": 1}
_NAME = re.compile(rf"handoff-(\d+)-({'|'.join(KEPT)})-(\d{{4}}-\d\d-\d\d)\.zip")


class Shelved(NamedTuple):
    number: int
    reason: str
    day: str
    path: Path


class Shelf:
    def __init__(self, state_folder: Path) -> None:
        self.folder = state_folder / "backups"

    def backups(self) -> list[Shelved]:
        """Newest first. Any other file there is not Handoff's."""
        found = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for path in self.folder.iterdir():
                if name := _NAME.fullmatch(path.name):
                    found.append(Shelved(int(name[1]), name[2], name[3], path))
        return sorted(found, reverse=True)

    def has(self, reason: Reason, day: date) -> bool:
        return any((each.reason, each.day) == (reason, day.isoformat()) for each in self.backups())

    def next_path(self, reason: Reason, day: date) -> Path:
        number = max((each.number for each in self.backups()), default=0) + 1
        return self.folder / f"handoff-{number:04}-{reason}-{day.isoformat()}.zip"

    def thin(self, reason: Reason) -> None:
        """Call it only once a new one of that kind is whole."""
        for each in [each for each in self.backups() if each.reason == reason][KEPT[reason] :]:
            # Windows refuses while a virus scanner reads it. It goes the next time.
            with suppress(FileNotFoundError, PermissionError):
                each.path.unlink()
