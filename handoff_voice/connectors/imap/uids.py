"""Sets of UIDs, in IMAP's own notation such as `1:5,9`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

_Each = TypeVar("_Each")
# Keeps a command under the 8,000 characters that servers are asked to accept.
_PER_COMMAND = 700
_BLOCK = 4096


def batches(many: Sequence[_Each]) -> Iterator[Sequence[_Each]]:
    for start in range(0, len(many), _PER_COMMAND):
        yield many[start : start + _PER_COMMAND]


def pack(uids: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for uid in sorted(uids):
        if runs and uid <= runs[-1][1] + 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    return ",".join(str(low) if low == high else f"{low}:{high}" for low, high in runs)


class Dwindling:
    """A large set that is packed again after each few removals, without going over all of it."""

    def __init__(self, uids: Iterable[int]) -> None:
        self._blocks: dict[int, set[int]] = {}
        for uid in sorted(uids):
            self._blocks.setdefault(uid // _BLOCK, set()).add(uid)
        self._packed = {number: pack(block) for number, block in self._blocks.items()}

    def remove(self, uids: set[int]) -> None:
        for number in {uid // _BLOCK for uid in uids} & self._blocks.keys():
            self._blocks[number] -= uids
            self._packed[number] = pack(self._blocks[number])

    @property
    def packed(self) -> str:
        return ",".join(filter(None, self._packed.values()))


def unpack(text: str) -> list[int]:
    uids: list[int] = []
    for run in filter(None, text.split(",")):
        ends = [int(end) for end in run.split(":")]
        uids += range(min(ends), max(ends) + 1)
    return uids


def ref(validity: int, uid: int) -> str:
    return f"{validity}:{uid}"


def uid_of(ref: str) -> int:
    return int(ref.partition(":")[2])


def still_valid(refs: Iterable[str], validity: int) -> list[int]:
    """After UIDVALIDITY changes, an old UID may name some other message."""
    return [uid_of(ref) for ref in refs if ref.startswith(f"{validity}:")]
