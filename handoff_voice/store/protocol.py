"""What a store offers. There is no SQL here, so that a key-value service can be one too."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from handoff_voice.domain.base import Record
from handoff_voice.domain.entries import Entry

R = TypeVar("R", bound=Record)

_PAGE = 500


class Store(Protocol):
    """Safe to share between threads, and between processes that open the same one."""

    def get(self, kind: type[R], id: str) -> R | None: ...

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]: ...

    def find(
        self,
        kind: type[R],
        *,
        limit: int | None = None,
        newest_first: bool = False,
        after: str = "",
        **fields: str,
    ) -> list[R]:
        """In the order first stored or its reverse, from past `after`. Fields must be indexed."""

    def search(
        self, text: str, *, limit: int | None = None, after: str = "", **fields: str
    ) -> list[Entry]:
        """Newest first, the entries in which each word of `text` begins a word.

        `words.py` says what a word is, and which fields may be given. Those never change.
        """

    def count(self, kind: type[Record], **fields: str) -> int: ...

    def put(self, *records: Record) -> None:
        """All of them or none."""

    def swap(self, old: R | None, new: R, *also: Record) -> bool:
        """Writes `new` and `also` only if `old` is what is stored; None stands for nothing."""

    def delete(self, kind: type[Record], id: str) -> bool: ...

    def scratch(self) -> "Store":
        """A store with the same records, whose changes are thrown away."""

    def close(self) -> None: ...


def update(store: Store, kind: type[R], id: str, change: Callable[[R], R]) -> R | None:
    """Changes a record without losing what another process wrote meanwhile."""
    while (old := store.get(kind, id)) is not None:
        new = change(old)
        if new == old or store.swap(old, new):
            return new
    return None


def newest_pages(store: Store, kind: type[R], size: int, **fields: str) -> Iterator[list[R]]:
    """Read only as far as they are wanted."""
    last = ""
    while page := store.find(kind, newest_first=True, after=last, limit=size, **fields):
        yield page
        last = page[-1].id


def every(store: Store, kind: type[R], **fields: str) -> Iterator[R]:
    """Oldest first, with only a page in memory. Delete none of them meanwhile."""
    for page in oldest_pages(store, kind, **fields):
        yield from page


def oldest_pages(store: Store, kind: type[R], **fields: str) -> Iterator[list[R]]:
    last = ""
    while page := store.find(kind, newest_first=False, after=last, limit=_PAGE, **fields):
        last = page[-1].id
        yield page
