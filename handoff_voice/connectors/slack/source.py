"""Slack's channels as a source: one item for each conversation with something new."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property

from handoff_voice.connectors.access import access_to
from handoff_voice.connectors.excerpts import shortened
from handoff_voice.connectors.mail.headers import one_line
from handoff_voice.connectors.protocol import GONE, WAITING, Page, Sighting
from handoff_voice.connectors.slack.api import Refused, Slack
from handoff_voice.connectors.slack.directory import Channel, Directory
from handoff_voice.connectors.slack.history import Conversation, Mark, read_channel, replies
from handoff_voice.connectors.slack.needs import Kind, Need, need_of
from handoff_voice.connectors.stamps import stamp, unstamp
from handoff_voice.connectors.template import Kit, ReadOnly
from handoff_voice.domain.actions import FLAG, REPORT, TICKET
from handoff_voice.domain.errors import BadInput, Unavailable
from handoff_voice.domain.items import Hint, Item

_HINTS: dict[Kind, tuple[str, str]] = {
    "mention": ("It mentions you.", "Mentions of you"),
    "reply": ("It asks something in reply to you.", "Questions in reply to you"),
    "request": ("It asks the whole channel, so it may be for you.", "Requests to everyone"),
    "question": ("Nobody has answered this question.", "Open questions"),
    "news": ("Nothing in it waits for you.", "Other conversations"),
}
_SUBJECT, _GIST, _TEXT = 100, 240, 6000
_MOST_LOOKED_UP = 20
_THROTTLED = (
    "Slack gives this app 15 messages a minute, so replies in older threads are missed. "
    "Connect an app made in your own workspace: handoff connect slack"
)


class SlackChannels(ReadOnly):
    def __init__(self, channels: Sequence[str], me: str, kit: Kit) -> None:
        self._channels, self._given_me, self._kit = channels, me, kit

    def fetch(self, cursor: str | None, *, older: bool = False) -> Iterator[Page]:
        stored = unstamp(cursor).get("channels", {})
        me = self._me
        now = self._slack.now  # By a laptop's clock that runs ahead, nothing would be new for days.
        marks = {name: Mark(**stored[name]) for name in self._channels if name in stored}
        read = set()
        for name in self._channels:
            items, problems = [], []
            # Even a channel that fails on its first run is owed everything from that day on.
            mark = marks.setdefault(name, Mark.first("", now))
            try:
                # By id once it is known, so that a renamed channel is still followed.
                channel = self._directory.channel(mark.channel or name)
                if channel.id in read:
                    continue
                read.add(channel.id)
                found, mark = read_channel(self._slack, channel, mark.but(channel=channel.id), now)
                items = [self._item(channel, c, need_of(c, me, found), mark) for c in found]
                if mark.throttled and not any(each.throttled for each in marks.values()):
                    problems.append(_THROTTLED)
                marks[name] = mark
            except (Refused, Unavailable) as error:
                problems.append(one_line(f"#{name} was not read. {error}"))
            state = {name: mark.model_dump() for name, mark in marks.items()}
            yield Page(items, stamp(channels=state), problems=problems)

    def locate(self, items: Sequence[Item]) -> list[Sighting]:
        """A question goes away once the person has replied in its thread, or it is deleted."""
        asked = [item for item in items if item.locator][:_MOST_LOOKED_UP]
        settled = {item.key for item in asked if self._is_settled(**unstamp(item.locator)["at"])}
        return [GONE if item.key in settled else WAITING for item in items]

    def close(self) -> None:
        if "_slack" in vars(self):
            self._slack.close()

    @cached_property
    def _slack(self) -> Slack:
        return Slack(access_to("slack", self._kit.store, self._kit.secrets))

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self._slack)

    @cached_property
    def _me(self) -> str:
        owner = self._slack.owner
        if self._given_me:
            return self._directory.member(self._given_me)
        if not owner:
            raise BadInput(
                "A bot token does not say who you are in Slack. "
                "Set the workflow's option `me` to your name or member ID."
            )
        return owner

    def _is_settled(self, channel: str, thread: str, ts: str) -> bool:
        try:
            since = replies(self._slack, channel, thread, ts)
            later = (raw.get("user") for raw in since if Decimal(raw["ts"]) > Decimal(ts))
            return not since or self._me in later
        except Refused:
            return False

    def _item(self, channel: Channel, conversation: Conversation, need: Need, mark: Mark) -> Item:
        directory, chosen = self._directory, need.message
        said = {m.ts: f"{m.author(directory)}: {m.words(directory)}" for m in conversation.messages}
        first, last = conversation.messages[0], conversation.new[-1]
        subject = shortened(said[first.ts], _SUBJECT)
        shown = last if need.kind == "news" else chosen
        gist = shortened(said[shown.ts], _GIST)
        if count := sum(message != first for message in conversation.new):
            replied = f"{count} new {'reply' if count == 1 else 'replies'}."
            gist = replied if gist == subject else f"{replied} {gist}"
        why, topic = _HINTS[need.kind]
        unclear = need.kind in ("request", "question")
        at = {"channel": channel.id, "thread": conversation.ts, "ts": chosen.ts}
        return Item(
            key=f"{channel.id}:{conversation.ts}:{last.ts}",
            locator=stamp(at=at) if unclear and not mark.throttled else "",
            thread=f"{channel.id}:{conversation.ts}",
            sender=channel.place,
            sender_name=one_line(chosen.author(directory)),
            subject=subject,
            text="\n".join(said.values())[:_TEXT],
            received=datetime.fromtimestamp(float(last.ts), UTC),
            link=self._slack.permalink(channel.id, chosen.ts, conversation.ts),
            hint=Hint(
                action=REPORT if need.kind == "news" else FLAG,
                certainty="unclear" if unclear else "clear",
                why=why,
                topic=f"{topic} in {channel.place}",
                others=(REPORT, FLAG, TICKET),
                text=gist,
            ),
        )
