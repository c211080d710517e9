"""Reports as Slack messages: one message for each, revised in place."""

from datetime import UTC, datetime, timedelta

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.protocol import Outcome
from handoff_voice.connectors.slack.api import Refused, Slack
from handoff_voice.connectors.slack.directory import Directory
from handoff_voice.connectors.slack.ids import CHANNEL_ID, MEMBER_ID
from handoff_voice.connectors.slack.layout import message_for
from handoff_voice.connectors.slack.messages import report_in
from handoff_voice.connectors.stamps import stamp, unstamp
from handoff_voice.domain.reports import Report

_CLOCKS_DIFFER = timedelta(hours=1)


class SlackReports:
    def __init__(self, access: Access, channel: str) -> None:
        """`channel` is a name or an id, or `me`, `@name` or a member's id for a direct message."""
        self._slack, self._channel = Slack(access), channel.strip()

    def deliver(self, report: Report, *, retry: bool) -> Outcome:
        try:
            posted = unstamp(report.receipt)
            channel = posted.get("channel") or self._conversation()
            ts = posted.get("ts") or (self._posted_before(channel, report) if retry else None)
            if ts:
                ts = self._revise(channel, ts, report)
            elif report.lines:
                quiet = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
                message = {"channel": channel, **message_for(report), **quiet}
                ts = self._slack.write("chat.postMessage", **message)["ts"]
        except Refused as refusal:
            return Outcome("failed", detail=f"The report did not reach {self._channel}. {refusal}")
        if not ts:
            return Outcome("done", receipt=report.receipt)
        return Outcome("done", receipt=stamp(channel=channel, ts=ts), detail=self._channel)

    def close(self) -> None:
        self._slack.close()

    def _conversation(self) -> str:
        directory, given = Directory(self._slack), self._channel
        if CHANNEL_ID.fullmatch(given):
            return given
        if given.lower() in ("me", "@me"):
            if not (member := self._slack.owner):
                raise Refused("A bot token does not say who you are. Report to slack:@YOUR-HANDLE.")
        elif given.startswith("@") or MEMBER_ID.fullmatch(given):
            member = directory.member(given)
        else:
            return directory.channel(given).id
        opened = self._slack.write("conversations.open", repeatable=True, users=member)
        return str(opened["channel"]["id"])

    def _posted_before(self, channel: str, report: Report) -> str | None:
        age = abs(datetime.now(UTC) - report.at)
        asked = {"channel": channel, "include_all_metadata": "true"}
        for page in self._slack.pages("conversations.history", "messages", **asked):
            if found := [raw["ts"] for raw in page if report_in(raw) == report.id]:
                return str(found[0])
            # The report's time is by this computer's clock, which may be wrong, or have been.
            earliest = min(report.at, self._slack.now - age) - _CLOCKS_DIFFER
            if page and float(page[-1]["ts"]) < earliest.timestamp():
                break
        return None

    def _revise(self, channel: str, ts: str, report: Report) -> str | None:
        """Its timestamp, if it is still there. What the person deleted is not posted again."""
        method, content = (
            ("chat.update", message_for(report)) if report.lines else ("chat.delete", {})
        )
        try:
            self._slack.write(method, repeatable=True, channel=channel, ts=ts, **content)
        except Refused as refusal:
            if refusal.code != "message_not_found":
                raise
            return None
        return ts if report.lines else None
