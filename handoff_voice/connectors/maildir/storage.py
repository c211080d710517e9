"""Messages as files, changed only by renaming."""

import os
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff_voice.connectors.mail.abridging import abridged
from handoff_voice.connectors.mail.folders import with_roles
from handoff_voice.connectors.mail.storage import HEAD_BYTES, INBOX, Content, Entry, Refused
from handoff_voice.connectors.maildir.backlog import MaildirBacklog
from handoff_voice.connectors.maildir.layout import Layout, complete, is_maildir
from handoff_voice.connectors.protocol import Folder
from handoff_voice.domain.errors import Unavailable
from handoff_voice.store.files import when_free

_SEPARATOR = "!" if os.name == "nt" else ":"
_INFO = re.compile(r"[:;!]2,")
_POLL_SECONDS = 1.0


class MaildirStorage:
    def __init__(self, inbox: Path) -> None:
        self._layout = Layout(inbox)
        self._paths = {INBOX.name: inbox}
        self._files: dict[str, dict[str, str]] = {}
        self._noticed: set[str] | None = None

    def backlog(self, cursor: str | None, *, older: bool) -> MaildirBacklog:
        inbox = self.entries(INBOX.name)
        if self._noticed is None:
            self._noticed = {entry.ref for entry in inbox}
        return MaildirBacklog(inbox, cursor, older=older)

    def folders(self) -> list[Folder]:
        self._require_inbox()
        with _refusing():
            self._paths = self._layout.paths()
        return with_roles({name: "inbox" if name == INBOX.name else None for name in self._paths})

    def create(self, name: str) -> str:
        with _refusing():
            return self._layout.create(name)

    def look(self, folder: str, refs: Sequence[str]) -> dict[str, Entry]:
        self._require_inbox()
        found = {}
        for ref, path in self._current(folder, refs).items():
            flags = _flags(path)
            with _refusing(), suppress(FileNotFoundError):
                status = path.stat()
                if "T" not in flags:
                    arrived = int(status.st_mtime)
                    found[ref] = Entry(ref, arrived, status.st_size, "F" in flags, "R" in flags)
        return found

    def entries(self, folder: str, between: tuple[int, int] | None = None) -> list[Entry]:
        entries = self.look(folder, list(self._scan(folder))).values()
        return sorted(entries, key=lambda entry: (entry.arrived, entry.ref))

    def newest(self, folder: str, limit: int) -> list[Entry]:
        return self.entries(folder)[-limit:]

    def with_message_id(self, folder: str, message_id: str) -> list[Entry]:
        entries = self.entries(folder)
        heads = self.heads(folder, entries)
        field = re.compile(rb"(?im)^message-id:\s*" + re.escape(message_id.encode()))
        return [entry for entry in entries if field.search(heads.get(entry.ref, b""))]

    def heads(self, folder: str, entries: Sequence[Entry]) -> dict[str, bytes]:
        heads = {}
        for ref, path in self._current(folder, [entry.ref for entry in entries]).items():
            with suppress(OSError), path.open("rb") as file:
                heads[ref] = file.read(HEAD_BYTES)
        return heads

    def read(self, folder: str, entries: Sequence[Entry]) -> dict[str, Content | Refused]:
        contents: dict[str, Content | Refused] = {}
        for ref, path in self._current(folder, [entry.ref for entry in entries]).items():
            try:
                with path.open("rb") as file:
                    head = file.read(HEAD_BYTES)
                    file.seek(0)
                    contents[ref] = Content(head, abridged(file))
            except OSError as error:
                contents[ref] = _refusal(error)
        return contents

    def whole(self, folder: str, entry: Entry) -> bytes | None:
        path = self._current(folder, [entry.ref]).get(entry.ref)
        with _refusing():
            return path.read_bytes() if path else None

    def move(
        self, folder: str, entries: Sequence[Entry], target: str, *, keep_label: bool = False
    ) -> dict[str, str | Refused]:
        home = self._complete(target)
        moved: dict[str, str | Refused] = {}
        for ref, path in self._current(folder, [entry.ref for entry in entries]).items():
            # The old name may hold a sync program's UID, which is wrong in another folder. A new
            # name also lets the cursor notice when the message comes back.
            name = _unique_name()
            destination = home / path.parent.name / (name + path.name.removeprefix(ref))
            try:
                when_free(path.rename, destination)
            except OSError as error:
                moved[ref] = _refusal(error)
            else:
                moved[ref] = name
        return moved

    def is_label(self, folder: str) -> bool:
        return False

    def moves_by_copying(self) -> bool:
        return False

    def set_flagged(self, folder: str, entries: Sequence[Entry], flagged: bool) -> None:
        home = self._complete(folder)
        for ref, path in self._current(folder, [entry.ref for entry in entries]).items():
            flags = _flags(path) | {"F"} if flagged else _flags(path) - {"F"}
            separator = path.name[len(ref) : len(ref) + 1] or _SEPARATOR
            with _refusing():
                when_free(path.rename, home / "cur" / f"{ref}{separator}2,{''.join(sorted(flags))}")

    def add_draft(self, folder: str, raw: bytes) -> None:
        home, name = self._complete(folder), _unique_name()
        with _refusing():
            with (home / "tmp" / name).open("xb") as file:
                file.write(raw)
                file.flush()
                os.fsync(file.fileno())
            when_free((home / "tmp" / name).rename, home / "cur" / f"{name}{_SEPARATOR}2,DS")

    def discard(self, folder: str, entries: Sequence[Entry]) -> None:
        for path in self._current(folder, [entry.ref for entry in entries]).values():
            with _refusing(), suppress(FileNotFoundError):
                when_free(path.unlink)

    def wait_for_mail(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while True:
            before, self._noticed = self._noticed, set(self._scan(INBOX.name))
            if before is not None and self._noticed - before:
                return True
            if (left := deadline - time.monotonic()) <= 0:
                return False
            # A large inbox takes longer to list, and so is listed less often.
            time.sleep(min(left, _POLL_SECONDS * (1 + len(self._noticed) / 2000)))

    def close(self) -> None:
        self._files.clear()

    def _current(self, folder: str, refs: Sequence[str]) -> dict[str, Path]:
        """A mail program renames a file whenever its flags change."""
        files = self._files.get(folder, {})
        if not all(ref in files and os.path.lexists(files[ref]) for ref in refs):
            files = self._scan(folder)
        return {ref: Path(files[ref]) for ref in refs if ref in files}

    def _scan(self, folder: str) -> dict[str, str]:
        self._require_inbox()
        files = {}
        if home := self._home(folder):
            # In this order, a file that goes from new to cur meanwhile is still seen.
            for part in ("new", "cur"):
                with _refusing(), suppress(FileNotFoundError), os.scandir(home / part) as found:
                    for file in found:
                        if not file.name.startswith(".") and file.is_file():
                            files[_INFO.split(file.name)[0]] = file.path
        self._files[folder] = files
        return files

    def _home(self, folder: str) -> Path | None:
        if folder not in self._paths:
            self.folders()
        return self._paths.get(folder)

    def _complete(self, folder: str) -> Path:
        if (home := self._home(folder)) is None:
            raise Refused(f"The folder {folder} has disappeared. Try again.")
        with _refusing():
            complete(home)
        return home

    def _require_inbox(self) -> None:
        """An unplugged drive must not look like an inbox that was emptied."""
        if not is_maildir(self._layout.inbox):
            raise Unavailable(
                f"The Maildir {self._layout.inbox} is not there. Put it back, or connect it again."
            )


def _flags(path: Path) -> set[str]:
    return set("".join(_INFO.split(path.name)[1:]))


def _unique_name() -> str:
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return f"{seconds}.M{microseconds:06}R{secrets.token_hex(8)}.handoff"


def _refusal(error: OSError) -> Refused:
    return Refused(f"{error.strerror} in the Maildir. Check its permissions and free space.")


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(error) from error
