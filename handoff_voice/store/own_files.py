"""Which files are Handoff's. A person may have named a state folder that holds other things too.

A file is known by its name, and by what it holds where the name is a common one. No link is
followed.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from handoff_voice.domain.errors import BadInput
from handoff_voice.store.backups import SCRATCH
from handoff_voice.store.home import Home
from handoff_voice.store.restoring import DAMAGED
from handoff_voice.store.settings import Settings, written_settings
from handoff_voice.store.shelf import Shelf

_HEAD = 4096
_ID = "[0-9a-f]{12}"
_UNFINISHED = rf"\.(settings\.toml|secrets\.json|daemon\.json|open\.html)\.{_ID}"


def _always(_path: Path) -> bool:
    return True


def _holds(pattern: bytes) -> Callable[[Path], bool]:
    def check(path: Path) -> bool:
        with suppress(OSError), path.open("rb") as file:
            return bool(re.search(pattern, file.read(_HEAD)))
        return False

    return check


def _is_blank(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _is_settings(path: Path) -> bool:
    """One that Handoff began says so. Another is Handoff's if it holds nothing else."""
    if _holds(rb"(?m)^format = 1\r?$")(path):
        return True
    with suppress(BadInput):
        return written_settings(path).keys() <= Settings.model_fields.keys()
    return False


def _is_icon(path: Path) -> bool:
    """Only a daemon draws it."""
    return _holds(rb"IHDR\0\0\0@\0\0\0@")(path) and _is_address(path.with_name("daemon.json"))


_is_address = _holds(rb'^\{"format": \d+, "pid": ')
_OWN: dict[str, Callable[[Path], bool]] = {
    r"handoff\.db(-wal|-shm|-journal|\.lock)?": _always,
    r"(handoff(\.old)?\.log|log-outline(\.old)?\.jsonl)": _always,
    _UNFINISHED: _always,
    r"settings\.toml": _is_settings,
    r"secrets\.json": _holds(rb'^\{"format": \d+, "secrets": '),
    r"daemon\.json": _is_address,
    r"icon\.png": _is_icon,
    r"window\.json": _holds(rb'^\{"version": \d+, "x": '),
    r"open\.html": _holds(rb"127\.0\.0\.1:\d+/\S*#token="),
    r"(secrets\.json|keyring)\.lock": _is_blank,
    r"locks/[a-z][^/]*": _is_blank,
    rf"backups/({re.escape(SCRATCH)}|{DAMAGED}\d+)": _always,
    rf"samples/{_ID}": lambda path: (path / "Maildir").is_dir(),
    rf"uploads/{_ID}": _always,
    r"originals/[0-9a-f]{16}\.eml": _holds(rb"^Received: by Handoff "),
    r"drafts/[^/]*-[0-9a-f]{8}\.eml": _holds(rb"X-Unsent: 1"),
    rf"tickets(-[^/]+)?/\.?[^/]*-{_ID}\.md(\.{_ID})?": _holds(rb"<!-- handoff ticket, format "),
    r"tickets(-[^/]+)?/\.lock": _is_blank,
}
_FOLDERS = re.compile(r"locks|backups|samples|uploads|originals|drafts|tickets(-.+)?")
_CACHED = re.compile(r"(stock-replies|whisper-\w+-int8)-v\d+.*")


def own_files(home: Home) -> list[Path]:
    """Files, and folders that are Handoff's through and through. The database is last."""
    found = [each.path for each in Shelf(home.path).backups()]
    for path in _within(home.path):
        name = path.relative_to(home.path).as_posix()
        if any(re.fullmatch(pattern, name) and is_own(path) for pattern, is_own in _OWN.items()):
            found.append(path)
    return sorted(found, key=lambda path: path == home.database_file)


def own_folders(home: Home) -> list[Path]:
    """Handoff made them, but a person may have put files there."""
    return [path for path in home.path.iterdir() if _is_own_folder(path)]


def cached_models() -> list[Path]:
    """What Handoff made from downloads, in a cache that all state folders share."""
    from platformdirs import user_cache_path

    cache = user_cache_path("handoff", appauthor=False)
    return [path for path in sorted(cache.glob("*")) if _CACHED.fullmatch(path.name)]


def _within(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        yield from path.iterdir() if _is_own_folder(path) else [path]


def _is_own_folder(path: Path) -> bool:
    return bool(_FOLDERS.fullmatch(path.name)) and path.is_dir() and not path.is_symlink()
