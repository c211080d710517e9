"""A tool server's command and address without the secrets that people write into them.

A command is not prose, so more is taken from it than `packets/credentials.py` would find: any value
with a telling name, and any word that looks random.
"""

import json
import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from handoff_voice.domain.connections import Connection
from handoff_voice.packets.credentials import SHORTEST_KNOWN, is_token

LEFT_OUT = "SECRET_LEFT_OUT"

_TELLING = (
    r"(?:secret|passw|pwd|credential|auth(?!or\b)|cookie|(?:token|key|pass|pat|sig)(?![a-z]))"
)
_FLAG = re.compile(rf"(?i)(?!--no-)--?[\w-]*{_TELLING}[\w-]*(?<!file)(?<!path)")
_PATTERNS = [
    # Each keeps its first group, and loses the rest.
    re.compile(r"(://[^/\s:@]*:)(?!\d+/)\S+(?=@)"),
    re.compile(r"((?:^|[\s=])[\w.-]+:)[^/\s]+(?=@(?!sha\d+:|latest\b|\^?\d+(?:\.\d+){0,2}$))"),
    re.compile(r"(\s(?:-u|--user)[ =][^\s:]+:)(?!\d+\b)\S+"),
    re.compile(r"(?i)(https?://)[^/\s:@]+(?=@)"),
    re.compile(r"(?i)(\b(?:bearer|basic) +)[^\s\"']+"),
    re.compile(rf"(?i)({_TELLING}[\w-]{{0,40}}\\?\"\s*:\s*\\?\")(?!bearer |basic )[^\"\\]+"),
    re.compile(rf"(?i)({_TELLING}[\w-]{{0,40}}'\s*:\s*')(?!bearer |basic )[^']+"),
    re.compile(rf"(?i)({_TELLING}[\w-]{{0,40}}[\"']\s*:\s*)\d+"),
    re.compile(rf"(?i)({_TELLING}[\w-]{{0,40}}: ++)(?!bearer |basic )[^\s\"']+"),
    re.compile(rf"(?i)(;\s*[\w ]*{_TELLING}[\w-]{{0,40}}=)[^;]+(?=;|$)"),
    re.compile(rf"(?i)(^[\w-]*{_TELLING}[\w-]*(?:=|: *+))(?!bearer |basic |//).+"),
    re.compile(rf"(?i)({_TELLING}[\w-]{{0,40}}=)(?:\"[^\"]*\"|'[^']*'|[^\s&;\"']+)"),
    re.compile(rf"(?i)(\s--[\w-]*{_TELLING}[\w-]*\s+)(?!-)\S+"),
]
_WORD = re.compile(r"[A-Za-z0-9_+=-]{16,}")
_QUERY_VALUE = re.compile(r"([?&#][^=&]*=)[^&]+")
_PLAIN_OPTION = re.compile(
    rf"(?<=[?&])(?![^=&]*(?i:{_TELLING}))[^=&]*=(?:[a-z_,-]{{1,15}}|\d{{1,5}})(?=&|$)"
)


def without_secrets(connection: Connection, known: Collection[str]) -> Connection:
    """`known` are its stored secrets. Others are recognised by their name or by their look."""
    command, previous = [], ""
    for word in connection.command:
        named = _FLAG.fullmatch(previous) and not word.startswith("--")
        if previous in ("-u", "--user"):
            word = re.sub(r"(:)(?!\d+$).+", rf"\1{LEFT_OUT}", word, count=1)
        command.append(LEFT_OUT if named else _cleaned(word, known))
        previous = word
    # No name says whether a value in a server's own query is a secret.
    url = _cleaned(_QUERY_VALUE.sub(rf"\1{LEFT_OUT}", connection.url), known)
    return connection.but(command=tuple(command), url=url, api=_cleaned(connection.api, known))


def scrubbed(text: str, connection: Connection, known: Collection[str]) -> str:
    """What a server said, without a stored secret or one from its own command or address."""
    secrets = {line.strip() for secret in known for line in secret.splitlines()}
    # Or `?read_only=true` would take every "true" out of a reply.
    connection = connection.but(url=_PLAIN_OPTION.sub("", connection.url))
    clean = without_secrets(connection, known)
    given, left = (*connection.command, connection.url), (*clean.command, clean.url)
    for whole, gapped in zip(given, left, strict=True):
        if found := re.fullmatch("(.+?)".join(map(re.escape, gapped.split(LEFT_OUT))), whole, re.S):
            secrets.update(found.groups(), map(unquote, found.groups()))
    forms = {
        form
        for secret in secrets
        if len(secret) >= SHORTEST_KNOWN
        for form in (secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace"))
    }
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, "[secret]")
    return text


def has_gaps(connection: Connection) -> bool:
    return any(LEFT_OUT in part for part in (*connection.command, connection.url, connection.api))


def _cleaned(text: str, known: Collection[str]) -> str:
    for secret in known:
        if len(secret) >= SHORTEST_KNOWN:
            text = text.replace(secret, LEFT_OUT)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{LEFT_OUT}", text)
    if re.fullmatch(r"(?:[/~]|\.+/|[A-Za-z]:\\)[^\s=]*", text):
        # A folder may well be named by a hash.
        return text
    return _WORD.sub(lambda word: LEFT_OUT if _looks_random(word[0]) else word[0], text)


def _looks_random(word: str) -> bool:
    """A name is words and a version or two. A key keeps changing between kinds of character."""
    if is_token(word):
        return True
    changes = re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", word)
    return len(changes) >= 5 or bool(re.search(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{20}", word))
