"""Passwords and tokens: in the system keyring, or in an owner-only file where there is none."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.store.files import when_free, write_private
from handoff_voice.store.trouble import needing_room

_SERVICE = "handoff"
_FORMAT = 1
_ROOM = 1280
"""The UTF-16 characters that one entry of Windows Credential Manager holds."""
_INDEX = re.compile(r"handoff secret, format 1, (?P<count>\d+) parts in set (?P<set>[ab])")


class Secrets(Protocol):
    def get(self, name: str) -> str | None: ...

    def set(self, name: str, value: str) -> None: ...

    def delete(self, name: str) -> None: ...


class FileSecrets:
    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, name: str) -> str | None:
        return self._read().get(name)

    def set(self, name: str, value: str) -> None:
        with self._editing() as secrets:
            secrets[name] = value

    def delete(self, name: str) -> None:
        if self.get(name) is not None:
            with self._editing() as secrets:
                secrets.pop(name, None)

    def _read(self) -> dict[str, str]:
        try:
            return dict(json.loads(when_free(self.path.read_bytes))["secrets"])
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise HandoffError(
                f"{self.path} is damaged. Move it away and connect your accounts again."
            ) from error

    @contextmanager
    def _editing(self) -> Iterator[dict[str, str]]:
        with needing_room(self.path.parent), FileLock(f"{self.path}.lock"):
            secrets = self._read()
            yield secrets
            write_private(self.path, json.dumps({"format": _FORMAT, "secrets": secrets}))


class KeyringSecrets:
    """The system keyring. The file holds what was saved while there was no keyring."""

    def __init__(self, file: FileSecrets, *, in_parts: bool = sys.platform == "win32") -> None:
        self._file = file
        self._keyring: Secrets = _Keyring()
        if in_parts:
            self._keyring = _InParts(self._keyring, file.path.with_name("keyring.lock"))

    def get(self, name: str) -> str | None:
        if (saved := self._file.get(name)) is not None:
            return saved
        with _waiting_for_keyring():
            return self._keyring.get(name)

    def set(self, name: str, value: str) -> None:
        import keyring.errors

        with _waiting_for_keyring():
            try:
                self._keyring.set(name, value)
            except keyring.errors.NoKeyringError:
                self._file.set(name, value)
            else:
                self._file.delete(name)

    def delete(self, name: str) -> None:
        import keyring.errors

        self._file.delete(name)
        with _waiting_for_keyring(), suppress(keyring.errors.NoKeyringError):
            self._keyring.delete(name)


class _Keyring:
    def get(self, name: str) -> str | None:
        import keyring

        return keyring.get_password(_SERVICE, name)

    def set(self, name: str, value: str) -> None:
        import keyring

        keyring.set_password(_SERVICE, name, value)

    def delete(self, name: str) -> None:
        import keyring.errors

        with suppress(keyring.errors.PasswordDeleteError):
            keyring.delete_password(_SERVICE, name)


class _InParts:
    """A secret that is too long for one entry is spread over several, and its own entry is their
    index. New parts go in the set that is not in use, so a crash leaves the old secret or the new.

    The lock also guards short secrets: on Windows, keyring moves another entry to save each one.
    """

    def __init__(self, entries: Secrets, lock: Path) -> None:
        self._entries, self._lock = entries, lock

    def get(self, name: str) -> str | None:
        with FileLock(self._lock):
            value = self._entries.get(name)
            if not (index := _INDEX.fullmatch(value or "")):
                return value
            names = [_part(name, index["set"], number) for number in range(int(index["count"]))]
            parts = [part for part in map(self._entries.get, names) if part]
        return str(json.loads("".join(parts))) if len(parts) == len(names) else None

    def set(self, name: str, value: str) -> None:
        with FileLock(self._lock):
            index = _INDEX.fullmatch(self._entries.get(name) or "")
            used, spare = ("b", "a") if index and index["set"] == "b" else ("a", "b")
            self._clear(name, spare)
            if len(value.encode("utf-16-le")) > 2 * _ROOM or _INDEX.fullmatch(value):
                # As ASCII, so that no character is cut in two.
                text = json.dumps(value)
                parts = [text[start : start + _ROOM] for start in range(0, len(text), _ROOM)]
                for number, part in enumerate(parts):
                    self._entries.set(_part(name, spare, number), part)
                value = f"handoff secret, format 1, {len(parts)} parts in set {spare}"
            self._entries.set(name, value)
            self._clear(name, used)

    def delete(self, name: str) -> None:
        with FileLock(self._lock):
            self._entries.delete(name)
            self._clear(name, "a")
            self._clear(name, "b")

    def _clear(self, name: str, set: str) -> None:
        """Last part first, so that what a crash leaves can be found by counting."""
        count = 0
        while self._entries.get(_part(name, set, count)) is not None:
            count += 1
        for number in reversed(range(count)):
            self._entries.delete(_part(name, set, number))


def _part(name: str, set: str, number: int) -> str:
    return f"{name} (part {set}{number})"


class PendingSecrets:
    """Changes that can be tried out, and are lost unless they are committed."""

    def __init__(self, kept: Secrets) -> None:
        self._kept = kept
        self._changes: dict[str, str | None] = {}

    def get(self, name: str) -> str | None:
        return self._changes[name] if name in self._changes else self._kept.get(name)

    def set(self, name: str, value: str) -> None:
        self._changes[name] = value

    def delete(self, name: str) -> None:
        self._changes[name] = None

    def commit(self) -> None:
        for name, value in self._changes.items():
            if value is None:
                self._kept.delete(name)
            else:
                self._kept.set(name, value)


@contextmanager
def _waiting_for_keyring() -> Iterator[None]:
    from keyring.errors import KeyringError

    try:
        yield
    except Exception as error:
        # On Windows, keyring passes on pywin32's errors, which name the function that failed.
        if not isinstance(error, KeyringError) and not hasattr(error, "funcname"):
            raise
        raise Unavailable(
            "The system keyring is locked or not running. Unlock it and try again."
        ) from error
