"""The readable text and the attachment names in a tree of MIME parts."""

import re
from dataclasses import dataclass, field

from handoff_voice.connectors.mail.charsets import decode
from handoff_voice.connectors.mail.html import html_to_text
from handoff_voice.connectors.mail.mime import Part

DEEPEST = 30
MOST_PARTS = 500
LONGEST_HTML = 300_000
_LONGEST_STUB = 400
_CALENDARS = ("text/calendar", "application/ics")
_MESSAGES = ("message/rfc822", "message/global", "message/partial")
_EVENT_LINE = re.compile(r"^(SUMMARY|DTSTART|LOCATION)(?:;[^:\n]*)?:(.*)$", re.MULTILINE)
_EVENT_WORDS = {"SUMMARY": "Event", "DTSTART": "When", "LOCATION": "Where"}
_META_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
_STARTS_AS_HTML = re.compile(r"\s*<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_POINTS_TO_HTML = re.compile(r"(?<![./])\bhtml\b|\bbrowser\b", re.IGNORECASE)


@dataclass
class _Allowance:
    """What is left for a whole message, with those that it encloses."""

    parts: int = MOST_PARTS
    html: int = LONGEST_HTML


@dataclass
class Body:
    """Gathers what `read` finds."""

    keep_history: bool
    attachments: list[str] = field(default_factory=list)
    enclosed: list[str] = field(default_factory=list)
    """Messages forwarded as attachments."""
    event: str = ""
    has_plain: bool = False
    has_html: bool = False
    left: _Allowance = field(default_factory=_Allowance)

    def read(self, part: Part, depth: int = 0) -> str:
        if depth > DEEPEST:
            return ""
        if part.kind in _MESSAGES:
            self._enclose(part, depth)
            return ""
        if not self.left.parts and part.kind.startswith("multipart/"):
            return ""
        if not (children := part.children(self.left.parts)):
            return self._read_leaf(part, depth)
        self.left.parts -= len(children)
        if part.kind == "multipart/alternative":
            return self._choose(children, depth)
        texts = (self.read(child, depth + 1).strip() for child in children)
        return "\n\n".join(text for text in texts if text)

    def _read_leaf(self, part: Part, depth: int) -> str:
        kind, name = part.kind, part.file_name
        follows_text = self.has_plain or self.has_html
        attached = depth > 0 and (part.is_attachment or (bool(name) and follows_text))
        readable = kind.startswith(("text/", "multipart/"))
        if attached or (name and not readable):
            self.attachments.append(name or kind)
        if kind in _CALENDARS or name.lower().endswith(".ics"):
            self.event = self.event or _event(_text(part))
            return ""
        if attached or not readable or (depth and kind.endswith(("vcard", "headers"))):
            return ""
        text = _text(part)
        if kind == "text/html" or _STARTS_AS_HTML.match(text):
            self.has_html = True
            html = text[: self.left.html]
            self.left.html -= len(html)
            return html_to_text(html, keep_history=self.keep_history)
        self.has_plain = self.has_plain or bool(text.strip())
        return text

    def _enclose(self, part: Part, depth: int) -> None:
        message = Part.of_message(part.content())
        self.attachments.append(part.file_name or "message.eml")
        inner = Body(keep_history=True, left=self.left)
        text = inner.read(message, depth + 1) or "\n\n".join(inner.enclosed)
        names = [name for name in ("from", "subject") if name in message.headers]
        header = "".join(f"{name.title()}: {message.headers.text(name)}\n" for name in names)
        self.enclosed.append(f"{header}\n{text}")

    def _choose(self, alternatives: list[Part], depth: int) -> str:
        """The plain text, unless it only says to read the HTML."""
        chosen = ""
        for part in sorted(alternatives, key=lambda part: part.kind != "text/plain"):
            stub = len(chosen) < _LONGEST_STUB and _POINTS_TO_HTML.search(chosen)
            if not chosen or stub or part.kind != "text/html":
                text = self.read(part, depth + 1).strip()
                if not chosen or (stub and len(text) > 2 * len(chosen)):
                    chosen = text
        return chosen


def _text(part: Part) -> str:
    data = part.content()
    charset = part.parameters.get("charset", "").partition(" ")[0]
    if not charset and (declared := _META_CHARSET.search(data, 0, 2000)):
        charset = declared[1].decode()
    text = decode(data, charset)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if part.parameters.get("format", "").lower() == "flowed":
        joint = "" if part.parameters.get("delsp", "").lower() == "yes" else " "
        text = "".join(
            line[:-1] + joint if line.endswith(" ") and line[0] not in ">-" else line + "\n"
            for line in text.split("\n")
        )
    return text


def _event(calendar: str) -> str:
    event = re.sub(r"\n[ \t]", "", calendar).partition("BEGIN:VEVENT")[2]
    facts = dict(reversed(_EVENT_LINE.findall(event)))
    lines = [f"{word}: {facts[name]}" for name, word in _EVENT_WORDS.items() if name in facts]
    return re.sub(r"\\([,;])", r"\1", "\n".join(lines)) or "Event"
