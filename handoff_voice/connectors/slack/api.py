"""Slack's Web API, where a refusal arrives as a reply with `ok: false`."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import cached_property
from typing import Any

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.api import Api
from handoff_voice.connectors.mail.headers import one_line
from handoff_voice.domain.errors import BadInput, HandoffError, SignInNeeded, Unavailable

Json = dict[str, Any]

PAGE_SIZE = 200
_RECONNECT = "handoff connect slack"
_SIGNED_OUT = ("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive")
_PASSING = (
    "ratelimited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_FIXES = {
    "not_in_channel": "Handoff is not in that channel. Join it, or /invite the Slack app there.",
    "channel_not_found": "Slack shows no such channel. Check it, or /invite the Slack app there.",
    "is_archived": "That channel is archived. Choose another.",
    "missing_scope": "The Slack token lacks the scope {needed}. Add it to the Slack app, "
    f"reinstall the app, and run: {_RECONNECT}",
    "not_allowed_token_type": f"That needs a user or bot token. Run: {_RECONNECT}",
    "restricted_action": "The workspace does not let Handoff post there. Choose another channel.",
    "edit_window_closed": "That message is too old to edit. Delete it in Slack.",
    "cant_update_message": "This token may not edit that message. Edit it in Slack.",
    "cant_delete_message": "This token may not delete that message. Delete it in Slack.",
}


class Refused(BadInput):
    """Slack said no to one request, and did nothing."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Slack:
    def __init__(self, access: Access) -> None:
        bearer = {"Authorization": f"Bearer {access.token}"}
        self._api = Api("Slack", access.url, lambda: bearer, reconnect=_RECONNECT)

    @cached_property
    def identity(self) -> Json:
        return self.write("auth.test", repeatable=True)

    @property
    def owner(self) -> str | None:
        """The person whose token it is. A bot's token is nobody's."""
        return None if self.identity.get("bot_id") else self.identity["user_id"]

    @property
    def now(self) -> datetime:
        return self._api.now

    def read(self, method: str, **arguments: str | int) -> Json:
        return self._call("GET", method, params=arguments)

    def write(self, method: str, *, repeatable: bool = False, **arguments: object) -> Json:
        headers = {"Content-Type": "application/json; charset=utf-8"}
        return self._call("POST", method, json=arguments, headers=headers, repeatable=repeatable)

    def pages(self, method: str, field: str, **arguments: str | int) -> Iterator[list[Json]]:
        """A page may be short, or empty, and still not be the last."""
        followed = set()
        while True:
            reply = self.read(method, limit=PAGE_SIZE, **arguments)
            yield reply.get(field) or []
            cursor = (reply.get("response_metadata") or {}).get("next_cursor")
            if not cursor:
                return
            if cursor in followed:
                raise Unavailable("Slack sent the same page twice. Try again later.")
            followed.add(cursor)
            arguments["cursor"] = cursor

    def each(self, method: str, field: str, **arguments: str | int) -> Iterator[Json]:
        return (entry for page in self.pages(method, field, **arguments) for entry in page)

    def permalink(self, channel: str, ts: str, thread: str = "") -> str:
        """The form that chat.getPermalink gives, without its request."""
        link = f"{self.identity['url'].rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{link}?thread_ts={thread}&cid={channel}" if thread not in ("", ts) else link

    def close(self) -> None:
        self._api.close()

    def _call(self, verb: str, method: str, **options: Any) -> Json:
        reply = self._api.json(self._api.request(verb, f"/{method}", **options))
        if not isinstance(reply, dict) or "ok" not in reply:
            raise Unavailable(f"That address is not Slack's API. Run: {_RECONNECT}")
        if not reply["ok"]:
            raise _error(reply)
        return reply


def whoami(access: Access) -> str:
    with closing(Slack(access)) as slack:
        return one_line(f"{slack.identity['user']} in {slack.identity['team']}")


def _error(reply: Json) -> HandoffError:
    code = one_line(str(reply.get("error", "no reason")))
    if code in _SIGNED_OUT:
        return SignInNeeded(f"Slack refused the sign-in ({code}). Run: {_RECONNECT}")
    if code in _PASSING:
        return Unavailable(f"Slack has a fault ({code}). Try again later.")
    if code not in _FIXES:
        return Refused(f"Slack refused ({code}). Ask the workspace's admin about the app.", code)
    return Refused(_FIXES[code].format(needed=one_line(str(reply.get("needed", "it needs")))), code)
