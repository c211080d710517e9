"""Credentials in prose, known by their shape or by the words before them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

REDACTED = "[REDACTED]"
SHORTEST_KNOWN = 4
"""Taking out a shorter secret wherever it stands would spoil ordinary words."""

_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort)|mot de passe|contraseña"
    r"|пароль|كلمة (?:المرور|السر)|पासवर्ड|密码|密碼|パスワード)"
)
_NAME = rf"(?:{_PASSWORD}|token|secret|(?:api|access|secret|private|account)[_ -]?key|_pwd)"
_VALUE = r"(?P<secret>\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”|\S++)"
_EDGE = r"(?<![A-Za-z0-9_-])"

# Each run of characters is bounded, possessive or entered only at its start, so time is linear.
_SHAPES = {
    "a private key": (
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?s:.*?)(?:-----END [A-Z0-9 ]{0,50}-----|\Z))"
    ),
    "an access token": (
        r"(?<![A-Za-z0-9])(?P<secret>(?:(?:sk|xox[a-z]|xapp|glpat)-|(?:gh[pousr]|github_pat|lin_api"
        r"|[sr]k_(?:live|test)|whsec|ntn)_|ya29\.)[A-Za-z0-9_-]{12,}+"
        r"|(?:hf|npm)_[A-Za-z0-9]{30,}+|(?:AIza|pypi-Ag)[A-Za-z0-9_-]{30,}+"
        r"|A[KS]IA[A-Z0-9]{16}(?![A-Z0-9]))"
    ),
    "a signed token": rf"(?a){_EDGE}(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)",
    "a webhook's secret": (
        r"(?a)(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)"
    ),
    "an authorization header": (
        r"(?i)authorization[\"']?[ \t]*+[:=][ \t\"']*+(?:bearer|basic|token)[ \t]++"
        r"(?P<secret>[^\s\"'`]++)"
    ),
    "a bearer token": r"(?ai)\bbearer[ \t]++(?P<secret>(?=[a-z._-]{0,40}\d)[\w.~+/=-]{8,}+)",
    "a password in an address": r"://[^\s/:@]*+:(?P<secret>[^\s/]+)@",
    "a secret in an address": (
        r"(?i)[?&#](?:amp;)?(?:[\w-]{0,30}(?:token|secret|password|signature|credential|[_-]key)"
        r"|apikey|key|sig|auth|pwd|pass|jwt|otp|code(?==[\w%.-]{12}))=(?P<secret>[^\s&#\"'<>)]++)"
    ),
    "a named secret": (
        rf"(?i){_NAME}[\"'*`]{{0,2}}[ \t]*+(?::=|=>|[:=：])(?![:=])(?:\*\*(?=\s))?[ \t]*+"
        rf"(?:\r?\n[ \t]*+(?=[^\s:]{{4,200}}+[ \t]*+(?:[\r\n]|\Z)))?{_VALUE}"
    ),
}
_PATTERNS = {kind: re.compile(shape) for kind, shape in _SHAPES.items()}
_IN_QUERY = re.compile(r"[?&][\w-]{0,40}\Z")
_TOLD = re.compile(
    rf"(?i)(?:{_NAME}|\bpin)(?: (?:for|to|of|on)(?: [^\s,;]{{1,60}}+){{1,3}}?)?"
    rf" (?:is|was)(?: now| still)?:?[ \t]++(?={_VALUE})"
)
_ENDS_CLAUSE = re.compile(r"[ \t]*+(?:[\r\n]|\Z)")
_DESCRIBES = re.compile(
    r"(?i)\w{2,40}ed|wrong|(?:in)?correct|(?:in)?valid|missing|empty|blank|weak|strong|set|unset|gone"
    r"|lost|old|new|stale|fine|ok|okay|good|bad|safe|secret|unknown|optional|below|above|here|there"
    r"|hidden|sent|long|short|ready|null|none|out|working|failing|expiring|broken|different"
)


class Credential(NamedTuple):
    """Where it is. It holds no part of the secret, so it is safe to print."""

    start: int
    end: int
    kind: str


def find_credentials(text: str) -> list[Credential]:
    """In order, and not overlapping."""
    return _merged([*_shaped(text), *_told(text)])


def is_token(word: str) -> bool:
    """Whether it starts as the keys of some known service do."""
    return bool(_PATTERNS["an access token"].match(word))


def without_credentials(text: str, known: Collection[str] = ()) -> str:
    """`known` are exact secrets, which go wherever they stand."""
    exact = [
        Credential(*found.span(), "a known secret")
        for secret in {part.strip() for whole in known for part in whole.splitlines()}
        if len(secret) >= SHORTEST_KNOWN
        for found in re.finditer(re.escape(secret), text)
    ]
    kept, position = [], 0
    for credential in _merged([*find_credentials(text), *exact]):
        kept.append(text[position : credential.start])
        position = credential.end
    return REDACTED.join([*kept, text[position:]])


def _shaped(text: str) -> Iterator[Credential]:
    for kind, pattern in _PATTERNS.items():
        for found in pattern.finditer(text):
            start, end = found.span("secret")
            if kind == "a named secret":
                if _IN_QUERY.search(text, max(0, found.start() - 41), found.start()):
                    end = start + len(found["secret"].partition("&")[0])
                if not re.search(r"[^\s\"'`,;.{}\[\]|>]", text[start:end]):
                    continue
            if not text[start:end].lstrip("\"'`“").startswith(REDACTED):
                yield Credential(start, end, kind)


def _told(text: str) -> Iterator[Credential]:
    """Takes "the password is tulip7", and leaves "the password is kept in the vault"."""
    position = 0
    while found := _TOLD.search(text, position):
        value = found["secret"].rstrip(".,;")
        start, position = found.span("secret")
        word = value.rstrip("!?:)")
        if not word or REDACTED in value or _DESCRIBES.fullmatch(word):
            continue
        plain = re.fullmatch(r"[A-Za-z][a-z]*+(?:-[a-z]++)?", word)
        last = word != found["secret"] or _ENDS_CLAUSE.match(text, position)
        if not plain or (last and re.match(f"(?i){_PASSWORD}", found[0])):
            yield Credential(start, start + len(value), "a named secret")


def _merged(found: list[Credential]) -> list[Credential]:
    merged: list[Credential] = []
    for each in sorted(found, key=lambda each: each.start):
        if merged and each.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(each.end, merged[-1].end))
        else:
            merged.append(each)
    return merged
