"""Doing and undoing actions on mail, with one request for each kind of action."""

from collections import defaultdict
from collections.abc import Sequence

from handoff_voice.connectors.mail.drafts import Drafts
from handoff_voice.connectors.mail.folders import existing_target, target
from handoff_voice.connectors.mail.identity import Trace, find, search, where_left
from handoff_voice.connectors.mail.outcomes import LEFT_INBOX, NOWHERE, failed, flagged, was_flagged
from handoff_voice.connectors.mail.storage import INBOX, Entry, Refused, Storage
from handoff_voice.connectors.protocol import Outcome, Task
from handoff_voice.connectors.stamps import stamp, unstamp
from handoff_voice.domain.actions import Action


class Filing:
    def __init__(self, storage: Storage, me: str) -> None:
        self._storage = storage
        self._drafts = Drafts(storage, me)

    def perform(self, tasks: Sequence[Task]) -> list[Outcome]:
        groups: dict[Action, dict[int, Task]] = defaultdict(dict)
        for n, task in enumerate(tasks):
            groups[task.action][n] = task
        outcomes: dict[int, Outcome] = {}
        # Moves go last, so that a message can be flagged or answered and then archived.
        for action in sorted(groups, key=lambda action: action.leaves_inbox):
            try:
                outcomes |= self._perform_alike(action, groups[action])
            except Refused as refusal:
                outcomes |= dict.fromkeys(groups[action], failed(refusal))
        return [outcomes.get(n, LEFT_INBOX) for n in range(len(tasks))]

    def undo(self, task: Task) -> Outcome:
        try:
            if task.action.leaves_inbox:
                return self._move_back(task)
            if task.action.kind == "reply":
                return self._drafts.remove(task)
            if task.action.kind == "flag":
                return self._unflag(task)
        except Refused as refusal:
            return failed(refusal)
        return Outcome("done")

    def _perform_alike(self, action: Action, tasks: dict[int, Task]) -> dict[int, Outcome]:
        traces = {n: Trace.of(task.item) for n, task in tasks.items() if task.item.hint is None}
        found = find(self._storage, INBOX.name, traces)
        if action.leaves_inbox:
            retried = {n: trace for n, trace in traces.items() if tasks[n].retry}
            settled = self._already_moved(action, retried, found)
            rest = {n: entry for n, entry in found.items() if n not in settled}
            return settled | self._move(action, traces, rest)
        if action.kind == "reply":
            return {n: self._reply(task, n in found) for n, task in tasks.items()}
        if action.kind == "flag":
            self._storage.set_flagged(INBOX.name, list(found.values()), True)
            return {n: flagged(tasks[n], entry) for n, entry in found.items()}
        if action.kind == "leave":
            return dict.fromkeys(found, Outcome("done"))
        raise Refused(f"A mailbox cannot {action.wording}.")

    def _move(
        self, action: Action, traces: dict[int, Trace], found: dict[int, Entry]
    ) -> dict[int, Outcome]:
        if not found:
            return {}
        folder = target(self._storage, action)
        if folder == INBOX.name:
            return {n: _moved(traces[n].at(folder, entry.ref)) for n, entry in found.items()}
        wanted = {n: traces[n] for n in found}
        had_label = search(self._storage, folder, wanted) if self._storage.is_label(folder) else {}
        refs = self._storage.move(INBOX.name, list(found.values()), folder)
        return {
            n: failed(ref)
            if isinstance(ref, Refused)
            else _moved(traces[n].at(folder, ref), had_label=n in had_label)
            for n, entry in found.items()
            if (ref := refs.pop(entry.ref, None)) is not None
        }

    def _already_moved(
        self, action: Action, traces: dict[int, Trace], in_inbox: dict[int, Entry]
    ) -> dict[int, Outcome]:
        folder = existing_target(self._storage.folders(), action) if traces else None
        if folder is None or folder == INBOX:
            return {}
        copying = self._storage.moves_by_copying()
        suspects = {
            n: trace
            for n, trace in traces.items()
            if n not in in_inbox or (copying and not trace.twins)
        }
        there = search(self._storage, folder.name, suspects)
        for_certain = [n for n in there if copying and not traces[n].twins]
        originals = (in_inbox.get(n) or _half_removed(traces[n], INBOX.name) for n in for_certain)
        if left := list(filter(None, originals)):
            self._storage.discard(INBOX.name, left)
        return {n: _moved(traces[n].at(folder.name, entry.ref)) for n, entry in there.items()}

    def _reply(self, task: Task, in_inbox: bool) -> Outcome:
        try:
            return self._drafts.reply(task, in_inbox=in_inbox)
        except Refused as refusal:
            return failed(refusal)

    def _move_back(self, task: Task) -> Outcome:
        trace = Trace.of(task.item, task.receipt)
        folder = trace.folder
        if not task.receipt:
            guess = existing_target(self._storage.folders(), task.action)
            folder = guess.name if guess else INBOX.name
        entry = where_left(self._storage, folder, {0: trace}).get(0)
        copying = self._storage.moves_by_copying() and folder != INBOX.name and not trace.twins
        # The inbox is searched first, or a repeated undo could bring back a twin.
        if (entry is None or copying) and (home := find(self._storage, INBOX.name, {0: trace})):
            left = find(self._storage, folder, {0: trace}).get(0) if copying else None
            if copying and (left := left or _half_removed(trace, folder)):
                self._storage.discard(folder, [left])
            return Outcome("done", locator=trace.at(INBOX.name, home[0].ref).locator)
        entry = entry or search(self._storage, folder, {0: trace}).get(0)
        ref: str | Refused | None = entry.ref if entry else None
        if entry and folder != INBOX.name:
            keep = bool(unstamp(task.receipt).get("had_label"))
            ref = self._storage.move(folder, [entry], INBOX.name, keep_label=keep).get(entry.ref)
        if ref is None:
            return Outcome("gone", detail=f"It is no longer in {folder}.")
        if isinstance(ref, Refused):
            raise ref
        return Outcome("done", locator=trace.at(INBOX.name, ref).locator)

    def _unflag(self, task: Task) -> Outcome:
        if was_flagged(task):
            return Outcome("done")
        for folder in self._storage.folders():
            if found := find(self._storage, folder.name, {0: Trace.of(task.item)}):
                self._storage.set_flagged(folder.name, [found[0]], False)
                return Outcome("done")
        return NOWHERE


def _half_removed(trace: Trace, folder: str) -> Entry | None:
    """A move that was cut off may have marked the original as deleted, which no listing shows."""
    return Entry(trace.ref, *trace.shape) if trace.folder == folder and trace.ref else None


def _moved(trace: Trace, *, had_label: bool = False) -> Outcome:
    locator = trace.locator
    receipt = stamp(**unstamp(locator), had_label=True) if had_label else locator
    return Outcome("done", receipt=receipt, locator=locator, detail=trace.folder)
