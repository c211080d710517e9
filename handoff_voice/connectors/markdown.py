"""A stranger's words in Markdown, where they stay words."""

import re

from handoff_voice.connectors.excerpts import visible

_INLINE_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
_LINE_MARKUP = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)])")


def inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", visible(text))


def line(text: str) -> str:
    """For words that start a line."""
    return _LINE_MARKUP.sub(r"\1\\\2", inline(text))


def quote(text: str) -> str:
    return "\n".join(f"> {line(each)}".rstrip() for each in text.splitlines())


def link(url: str) -> str:
    """For a link that a connector built."""
    return "<" + re.sub(r"[\s<>]", lambda found: f"%{ord(found[0]):02X}", url) + ">"
