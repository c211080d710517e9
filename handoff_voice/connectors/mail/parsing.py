"""A raw message as an Item."""

import hashlib
import re
from io import BytesIO

from handoff_voice.connectors.mail.abridging import abridged
from handoff_voice.connectors.mail.bodies import Body
from handoff_voice.connectors.mail.headers import Headers, without_controls
from handoff_voice.connectors.mail.mime import Part
from handoff_voice.connectors.mail.quoting import opens_with_forward, without_history
from handoff_voice.connectors.mail.signals import header_signals
from handoff_voice.domain.items import Item, Signal

TEXT_LIMIT = 8000
_MOST_REFERENCES = 20
# Nothing that filing adds belongs here: it would give the answer away to a learner.
_KEPT_HEADERS = (
    "auto-submitted",
    "content-type",
    "delivered-to",
    "importance",
    "precedence",
    "return-path",
    "sender",
    "user-agent",
    "x-mailer",
    "x-priority",
)
_FORWARD_SUBJECT = re.compile(r"(?:\[[^]]*\] ?|\[)?(?:fwd?|wg|tr|rv|enc|doorst) ?:", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\n\n+")


def parse_message(
    raw: bytes, *, limit: int | None = TEXT_LIMIT, keep_history: bool = False, key: str = ""
) -> Item:
    """Reads what can be read, however broken the message. `limit=None` keeps all of the text."""
    message = Part.of_message(raw if limit is None else abridged(BytesIO(raw)))
    headers = message.headers
    name, sender = (headers.people("from") or headers.people("sender") or [("", "")])[0]
    subject = headers.text("subject")[:1000]
    signals = header_signals(headers, sender)

    forward = bool(_FORWARD_SUBJECT.match(subject))
    body = Body(keep_history=keep_history or forward)
    text = body.read(message)[: None if limit is None else limit * 8]
    # What was forwarded is the point of a forward, so it is not history.
    forward = forward or opens_with_forward(text)
    if not (forward or keep_history):
        text = without_history(text)
    text = "\n\n".join([text.strip() or body.event, *body.enclosed])
    text = _tidy(text[: None if limit is None else limit * 2])

    if forward or (body.enclosed and Signal.AUTOMATED not in signals):
        signals.add(Signal.FORWARD)
    if body.event:
        signals.add(Signal.INVITATION)
    if body.has_html and not body.has_plain:
        signals.add(Signal.HTML_ONLY)

    key = key or hashlib.sha256(raw).hexdigest()[:24]
    message_id = _message_id(headers)
    references = list(dict.fromkeys(headers.ids("references") + headers.ids("in-reply-to")[:1]))
    del references[1 : 1 - _MOST_REFERENCES]
    return Item(
        key=key,
        sender=sender,
        sender_name=name[:200],
        to=headers.addresses("to"),
        cc=headers.addresses("cc"),
        reply_to=headers.addresses("reply-to"),
        subject=subject,
        text=text[:limit],
        received=headers.arrival(),
        message_id=message_id,
        references=tuple(references),
        thread=references[0] if references else message_id or key,
        list_id=headers.text("list-id").rpartition("<")[2].partition(">")[0].lower()[:200],
        attachments=tuple(body.attachments[:50]),
        signals=frozenset(signals),
        headers={name: headers.text(name)[:200] for name in _KEPT_HEADERS if name in headers},
    )


def _message_id(headers: Headers) -> str:
    if ids := headers.ids("message-id"):
        return ids[0]
    bare = headers.raw("message-id").partition(" ")[0].strip("<>")[:500]
    return f"<{bare}>" if bare else ""


def _tidy(text: str) -> str:
    lines = map(str.rstrip, without_controls(text).splitlines())
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
