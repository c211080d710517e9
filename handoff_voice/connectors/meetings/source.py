"""A folder of meeting notes as a source: an item for each action, and one for the follow-up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from handoff_voice.connectors.documents import changed_files, files_in, is_document, read_document
from handoff_voice.connectors.excerpts import shortened
from handoff_voice.connectors.meetings import assisted, summary
from handoff_voice.connectors.meetings.action_items import ActionItem, Basis, is_among
from handoff_voice.connectors.meetings.dates import RECENT, date_in, stale_among
from handoff_voice.connectors.meetings.drafts import FollowUps
from handoff_voice.connectors.meetings.memory import Meeting, Memory, Version
from handoff_voice.connectors.meetings.notes import read_notes
from handoff_voice.connectors.protocol import Outcome, Page, Task
from handoff_voice.connectors.stamps import unstamp
from handoff_voice.connectors.template import Kit, ReadOnly
from handoff_voice.domain.actions import REPLY, TICKET
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.items import Hint, Item

_HINTS: dict[Basis, tuple[str, str]] = {
    "marked": ("The notes mark it as an action item.", "Action items listed in meeting notes"),
    "committed": ("Someone took it on in the meeting.", "Commitments made in meetings"),
    "hedged": ("It was only tentative.", "Tentative action items"),
    "unowned": ("Nobody took it on.", "Action items with no owner"),
    "unconfirmed": ("Its owner did not confirm it.", "Action items that nobody confirmed"),
    "earlier": ("It is left over from an earlier meeting.", "Action items from earlier meetings"),
    "suggested": ("The model read it as an action item.", "Action items that the model found"),
}
_EVERYBODY = ("i", "me", "all", "everyone", "team")
_SUBJECT, _PROBLEM = 120, 500


class MeetingFolder(ReadOnly):
    def __init__(self, folder: Path, me: str, kit: Kit) -> None:
        self._folder, self._me, self._kit = folder, me, kit
        self._follow_ups = FollowUps(kit)

    def fetch(self, cursor: str | None, *, older: bool = False) -> Iterator[Page]:
        stored = unstamp(cursor).get("memory")
        memory = Memory.model_validate(stored or {})
        changed = changed_files(self._folder, memory.files)
        present = {self._name(path) for path in (*files_in(self._folder), *changed)}
        if stored is None:
            long_ago = self._kit.now() - RECENT
            old = (path for path in changed if self._modified(path) < long_ago)
            memory.older = {self._name(path): changed[path] for path in old}
        # By content, so that tidying old notes into folders does not make them new.
        left = set() if older else set(memory.older.values()) - {""}
        here = {self._name(path): digest for path, digest in changed.items() if digest in left}
        # Those that are away stay old, as when a drive is unplugged.
        away = left.difference(here.values())
        memory.older = {n: d for n, d in memory.older.items() if d in away} | here
        if present:
            memory.forget_absent(present)
        unread = sum(is_document(Path(name)) for name in here)
        wanted = {path: digest for path, digest in changed.items() if digest not in left}
        if not wanted:
            yield Page([], memory.cursor, unread)
        for path, digest in wanted.items():
            items, problems = self._read(path, digest, memory, present)
            yield Page(items, memory.cursor, unread, problems)

    def perform(self, tasks: Sequence[Task]) -> list[Outcome]:
        refuse = super().perform
        return [
            self._follow_ups.save(task) if task.action == REPLY else refuse([task])[0]
            for task in tasks
        ]

    def undo(self, task: Task) -> Outcome:
        return self._follow_ups.remove(task) if task.action == REPLY else super().undo(task)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _modified(self, path: Path) -> datetime:
        try:
            return datetime.fromtimestamp(path.stat().st_mtime, UTC)
        except OSError:
            return self._kit.now()

    def _read(
        self, path: Path, digest: str, memory: Memory, present: set[str]
    ) -> tuple[list[Item], list[str]]:
        name, now = self._name(path), self._kit.now()
        try:
            meetings = read_notes(read_document(path))
        except BadInput as error:
            named = name in memory.files and not is_document(path)
            if not is_document(path):
                memory.files[name] = digest
            problem = str(error) if path.name in str(error) else f"{name} was not read. {error}"
            return [], [] if named else [shortened(problem, _PROBLEM)]
        memory.files[name] = digest
        stale = stale_among([notes.date for notes in meetings], now)
        items: list[Item] = []
        for notes in meetings:
            if not notes.text or (len(meetings) > 1 and notes.date in stale):
                continue
            version = Version(name, notes)
            meeting = memory.meeting_of(version, present, now)
            if version.fingerprint not in meeting.fingerprints:
                meeting.fingerprints.append(version.fingerprint)
                items += self._items(path, version, meeting)
        return items, []

    def _items(self, path: Path, version: Version, meeting: Meeting) -> Iterator[Item]:
        notes, complete = version.notes, self._kit.complete
        title = shortened(notes.title or path.stem, _SUBJECT)
        if (date := notes.date or version.named_date) and not date_in(title):
            title = f"{title}, {date}"
        actions = [*notes.actions, *assisted.further_actions(notes, complete)]
        base = Item(
            key="",
            sender=shortened(path.name, _SUBJECT),
            received=self._modified(path),
            link=path.as_uri(),
        )
        known = len(meeting.given)
        for number, action in enumerate(meeting.new_among(actions), known):
            if not action.done and (own := self._if_wanted(action)):
                yield _action_item(
                    base, derived_id(meeting.id, str(number), *own.terms), title, own
                )
        to_do = [action for action in actions if not action.done]
        if (to_do or notes.decisions) and not meeting.followed_up:
            meeting.followed_up = True
            plain = summary.follow_up(title, notes.decisions, to_do)
            text, key = assisted.reworded(plain, to_do, complete), derived_id(meeting.id)
            why, topic = "Each meeting gets a follow-up.", "Follow-ups to meetings"
            hint = Hint(action=REPLY, certainty="clear", why=why, topic=topic, text=text)
            yield base.but(key=key, thread=key, subject=f"Follow-up: {title}", text=text, hint=hint)

    def _if_wanted(self, action: ActionItem) -> ActionItem | None:
        """Where only the person's own are wanted, one with no owner may still be theirs."""
        if not self._me or action.owner.lower() in _EVERYBODY:
            return action
        if not action.owner or "speaker" in action.owner.lower().split():
            return replace(action, basis="unowned") if action.clear else action
        return action if is_among(action.owner, [self._me]) else None


def _action_item(base: Item, key: str, meeting: str, action: ActionItem) -> Item:
    why, topic = _HINTS[action.basis]
    text = summary.ticket(meeting, action)
    return base.but(
        key=key,
        thread=key,
        sender_name="" if action.owner == "I" else shortened(action.owner, _SUBJECT),
        subject=shortened(action.what, _SUBJECT),
        text=text,
        hint=Hint(
            action=TICKET,
            certainty="clear" if action.clear else "unclear",
            why=why,
            topic=topic,
            text=text,
        ),
    )
