"""The folder that holds one person's settings, data and locks."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from handoff_voice.domain.errors import BadInput

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from handoff_voice.store.secrets import Secrets
    from handoff_voice.store.settings import Settings

STATE_DIR_VARIABLE = "HANDOFF_STATE_DIR"


@dataclass(frozen=True)
class Home:
    path: Path
    self_contained: bool = True
    """A folder that the person named holds the secrets too."""

    @classmethod
    def find(cls, state_dir: Path | None = None) -> "Home":
        if named := state_dir or os.environ.get(STATE_DIR_VARIABLE):
            home = cls(Path(named).expanduser().absolute())
        else:
            import platformdirs

            home = cls(platformdirs.user_data_path("handoff", appauthor=False), False)
        try:
            home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"Cannot use {home.path} as the state folder: {error.strerror}."
                " Name a folder that you can write to with --state-dir."
            ) from error
        return home

    @property
    def database_file(self) -> Path:
        """It may not exist."""
        return self.path / "handoff.db"

    @property
    def database(self) -> Path:
        path = self.database_file
        if not path.exists():
            # It holds the text of mail. SQLite gives its journal the same permissions.
            path.touch(mode=0o600)
        return path

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.toml"

    @property
    def log_file(self) -> Path:
        return self.path / "handoff.log"

    def sample_folder(self, account: str) -> Path:
        """The demo's mail and tickets."""
        return self.path / "samples" / account

    def secrets(self) -> "Secrets":
        from handoff_voice.store.secrets import FileSecrets, KeyringSecrets

        file = FileSecrets(self.path / "secrets.json")
        return file if self.self_contained else KeyringSecrets(file)

    def settings(self) -> "Settings":
        from handoff_voice.store.settings import load_settings

        return load_settings(self.settings_file)

    def lock(self, name: str) -> AbstractContextManager[object]:
        """Held by one thread of one process, and released if that process dies."""
        return self.file_lock(name)

    def file_lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        (self.path / "locks").mkdir(exist_ok=True)
        return FileLock(self.path / "locks" / name)

    def is_locked(self, name: str) -> bool:
        if not (self.path / "locks" / name).exists():
            return False
        try:
            with self.file_lock(name).acquire(timeout=0):
                return False
        except TimeoutError:
            return True

    def environment(self) -> dict[str, str]:
        """For a child process that is to use this folder."""
        own = {STATE_DIR_VARIABLE: str(self.path)} if self.self_contained else {}
        # With `python -m`, a `speech` or `scheduler` in the working folder would shadow ours.
        return {**os.environ, **own, "PYTHONSAFEPATH": "1"}
