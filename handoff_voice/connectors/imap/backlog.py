"""What is new in an IMAP inbox.

The cursor holds the highest UID met, those still to be read, and those that the first run left
out. In case the server renumbers, it also holds the time from which mail counts as recent.
"""

from collections.abc import Callable, Sequence

from handoff_voice.connectors.imap import uids
from handoff_voice.connectors.mail.recency import count_older
from handoff_voice.connectors.mail.storage import Entry
from handoff_voice.connectors.stamps import stamp, unstamp

_SEARCHED_FOR_TWINS = 1000


class ImapBacklog:
    def __init__(
        self,
        cursor: str | None,
        *,
        older: bool,
        validity: int,
        present: Sequence[int],
        describe: Callable[[Sequence[int]], list[Entry]],
    ) -> None:
        fields = unstamp(cursor)
        self._validity = validity
        self._since: int | None = fields.get("since")
        self.fetched: list[Entry] = []
        if fields.get("validity") == validity:
            self._last = max([fields["last"], *present])
            left_out = set() if older else set(uids.unpack(fields["older"])) & set(present)
            again = set(uids.unpack(fields["todo"]) + uids.unpack(fields["older"])) - left_out
            self.waiting = describe([n for n in present if n > fields["last"] or n in again])
            if self.waiting:
                unread = left_out | _uids(self.waiting)
                earlier = [n for n in present if n not in unread]
                self.fetched = describe(earlier[-_SEARCHED_FOR_TWINS:])
        else:
            self._last = max(present, default=0)
            inbox = describe(present)
            skipped = 0 if older else self._count_older(inbox, first_run=not fields)
            left_out, self.waiting = _uids(inbox[:skipped]), inbox[skipped:]
            if skipped and not fields:
                self._since = self.waiting[0].arrived
        if older:
            self._since = None
        self.older = len(left_out)
        self._left_out = uids.pack(left_out)
        self._todo = uids.Dwindling(_uids(self.waiting))

    def advance(self, read: Sequence[Entry]) -> str:
        self._todo.remove(_uids(read))
        return stamp(
            validity=self._validity,
            last=self._last,
            todo=self._todo.packed,
            older=self._left_out,
            since=self._since,
        )

    def _count_older(self, inbox: list[Entry], *, first_run: bool) -> int:
        if first_run:
            return count_older(inbox)
        return 0 if self._since is None else sum(entry.arrived < self._since for entry in inbox)


def _uids(entries: Sequence[Entry]) -> set[int]:
    return {uids.uid_of(entry.ref) for entry in entries}
