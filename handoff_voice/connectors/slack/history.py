"""What is new in one channel.

A channel's history lists no replies, only the time of each thread's last one. So the last week is
listed again on every run, and a thread is opened when that time has moved.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Self

from handoff_voice.connectors.slack.api import Json, Refused, Slack
from handoff_voice.connectors.slack.directory import Channel
from handoff_voice.connectors.slack.messages import Message
from handoff_voice.domain.base import Value

FIRST_RUN = timedelta(days=1)
THREADS_WATCHED = timedelta(days=7)
_THROTTLED_PAGE = 15
"""An app that is distributed outside the Marketplace gets one such page a minute."""


class Mark(Value):
    """How far a channel has been read. Marks are Slack's timestamps, not this computer's."""

    channel: str
    start: str
    """Nothing from before the first run's day is ever new."""
    newest: str
    watched_from: str
    threads: dict[str, str]
    """The last reply that was read, by the thread's first message."""
    throttled: bool = False

    @classmethod
    def first(cls, channel: str, now: datetime) -> Self:
        start, watched = _ts(now - FIRST_RUN), _ts(now - THREADS_WATCHED)
        return cls(channel=channel, start=start, newest=start, watched_from=watched, threads={})


@dataclass(frozen=True)
class Conversation:
    ts: str
    earlier: list[Message]
    """The thread's first message and the last that was read, where those are not new."""
    new: list[Message]

    @property
    def messages(self) -> list[Message]:
        return [*self.earlier, *self.new]


def read_channel(
    slack: Slack, channel: Channel, mark: Mark, now: datetime
) -> tuple[list[Conversation], Mark]:
    listed, throttled = _listed(slack, channel, mark)
    by_ts = {raw["ts"]: raw for raw in listed}
    conversations, threads = [], dict(mark.threads)
    for ts, moved in _threads_of(listed).items():
        read_to = threads.get(ts, mark.start)
        raws = {ts: by_ts[ts]} if ts in by_ts else {}
        if Decimal(moved) > Decimal(read_to):
            raws |= {raw["ts"]: raw for raw in replies(slack, channel.id, ts, read_to)}
            threads[ts] = max([moved, *raws], key=Decimal)
        conversation = Conversation(ts, [], [])
        for each in sorted(raws, key=Decimal):
            is_new = Decimal(each) > Decimal(mark.newest if each == ts else read_to)
            if message := Message.of(raws[each]):
                (conversation.new if is_new else conversation.earlier).append(message)
        if conversation.new:
            conversations.append(conversation)
    newest = max([mark.newest, *(raw["ts"] for raw in listed)], key=Decimal)
    # The window never moves past what has been read.
    watched = min(_ts(now - THREADS_WATCHED), newest, key=Decimal)
    threads = {ts: last for ts, last in threads.items() if Decimal(last) >= Decimal(watched)}
    conversations.sort(key=lambda conversation: conversation.new[0].time)
    return conversations, mark.but(
        newest=newest, watched_from=watched, threads=threads, throttled=throttled or mark.throttled
    )


def replies(slack: Slack, channel: str, thread: str, oldest: str) -> list[Json]:
    """The thread's first message and those from `oldest` on, or nothing if it was deleted."""
    asked = {"channel": channel, "ts": thread, "oldest": oldest, "inclusive": "true"}
    try:
        return list(slack.each("conversations.replies", "messages", **asked))
    except Refused as refusal:
        if refusal.code != "thread_not_found":
            raise
        return []


def _listed(slack: Slack, channel: Channel, mark: Mark) -> tuple[list[Json], bool]:
    listed: list[Json] = []
    throttled = False
    asked = {"channel": channel.id, "oldest": mark.watched_from, "inclusive": "true"}
    for page in slack.pages("conversations.history", "messages", **asked):
        # A page of exactly that length proves nothing until another follows it.
        proven = len(listed) == _THROTTLED_PAGE and bool(page)
        throttled = throttled or proven or (mark.throttled and len(page) == _THROTTLED_PAGE)
        listed += page
        if throttled and Decimal(listed[-1]["ts"]) <= Decimal(mark.newest):
            break
    return listed, throttled


def _threads_of(listed: list[Json]) -> dict[str, str]:
    """When each conversation last had a reply. One sent to the channel too revives any thread."""
    moved: dict[str, str] = {}
    for raw in listed:
        thread = raw.get("thread_ts") or raw["ts"]
        last = raw.get("latest_reply", "0") if thread == raw["ts"] else raw["ts"]
        moved[thread] = max(moved.get(thread, "0"), last, key=Decimal)
    return moved


def _ts(moment: datetime) -> str:
    return f"{moment.timestamp():.6f}"
