"""What a ticket says in a shared tracker.

A tracker looks for mentions and references after it has read the Markdown, so a backslash does not
stop them. It leaves code alone, so whatever could be one is set as code, and can still be copied.
"""

import re
from dataclasses import dataclass

from handoff_voice.connectors import markdown
from handoff_voice.connectors.excerpts import visible
from handoff_voice.connectors.protocol import Task
from handoff_voice.domain.base import derived_id

_LONGEST_TITLE = 120
_LONGEST_FACT = 300
_LONGEST_ASK = 12_000
"""Escaped, it stays within GitHub's 65,536 characters."""
_PIECE = re.compile(r"""([^\s`<>\[\]()\\"]*[^\s`<>\[\]()\\".,;:!?])""")
_LIVE = re.compile(r"@|#\d|://|www\.|\w\.\w+/|[a-z]-\d", re.IGNORECASE)
# A stranger's words never start a line, so they cannot pass for this.
_SIGNATURE = re.compile(r"^Filed by Handoff: key (\w{16}), thread (\w{16})\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Wording:
    key: str
    thread: str
    title: str
    body: str


def wording_of(task: Task) -> Wording:
    item = task.item
    key, thread = derived_id("ask", item.key), derived_id("thread", item.thread or item.key)
    ask = (task.text or item.text).strip()
    lines = _cut(ask, _LONGEST_ASK).splitlines()
    facts = {
        "From": f"{item.sender_name} ({item.sender})" if item.sender_name else item.sender,
        "Subject": item.subject,
    }
    pointer = [f"- {name}: {_inert(_cut(it, _LONGEST_FACT))}" for name, it in facts.items() if it]
    if item.received:
        pointer.append(f"- When: {item.received:%Y-%m-%d %H:%M %z}")
    pointer += [f"- Source: {_link(item.link)}"] * bool(item.link)
    parts = [
        "\n".join(f"> {_inert(line)}".rstrip() for line in lines),
        "\n".join(pointer),
        f"Filed by Handoff: key {key}, thread {thread}",
    ]
    title = _title(item.subject) or _title(ask) or "(no subject)"
    return Wording(key, thread, title, "\n\n".join(filter(None, parts)))


def signature(body: str | None) -> tuple[str, str]:
    """The key and the thread that a ticket or a comment carries. Empty if it has none."""
    found = _SIGNATURE.search(body or "")
    return (found[1], found[2]) if found else ("", "")


def digest(*texts: str) -> str:
    """Of the words alone, because Linear rewrites the Markdown around them."""
    return derived_id(*sorted(set(re.findall(r"[^\W_]+", " ".join(texts)))))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _title(text: str) -> str:
    """A title is not Markdown, except that it may hold code."""
    plain = _cut(visible(text), _LONGEST_TITLE).replace("`", "'")
    return _PIECE.sub(lambda it: f"`{it[0]}`" if _LIVE.search(it[0]) else it[0], plain)


def _inert(line: str) -> str:
    words = visible(line).split()
    return " ".join(_inert_word(word, starts_line=not n) for n, word in enumerate(words))


def _inert_word(word: str, *, starts_line: bool) -> str:
    if not _LIVE.search(word):
        return markdown.line(word) if starts_line else markdown.inline(word)
    pieces = _PIECE.split(word)
    escaped = [f"`{it}`" if _LIVE.search(it) else markdown.line(it) for it in pieces]
    return "".join(escaped)


def _link(url: str) -> str:
    """Trackers link only to the web. Any other address, such as a `mid:`, is there to be copied."""
    link = markdown.link(url).replace("`", "%60")
    return link if url.startswith(("https://", "http://")) else f"`{link[1:-1]}`"
