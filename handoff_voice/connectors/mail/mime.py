"""A message cut into its MIME parts.

The standard parser walks every line of every attachment, ends the header at one malformed line
and cannot open an encoded `message/rfc822`. This one cuts at boundaries and decodes on demand.
"""

import binascii
import codecs
import re
from urllib.parse import unquote_to_bytes

from handoff_voice.connectors.mail.charsets import decode
from handoff_voice.connectors.mail.headers import Headers, decode_words, from_base64, one_line

_LONGEST_HEADER = 200_000
_FIELD_START = re.compile(rb"[!-9;-~]+[ \t]*:")
# The line that opens a message in an mbox file, or the length that opens an Apple .emlx file.
_ENVELOPE = re.compile(rb"(?:>?From [^:\n].*|\d+ *)\n(?=[!-9;-~]+[ \t]*:)")
_KIND = re.compile(r"[\w.+-]+/[\w.+-]+")
_PARAMETER = re.compile(r'[;\s]([\w.-]+)(?:\*(\d{1,3}))?(\*?) ?= ?(?:"((?:\\.|[^"\\])*)"?|([^;]*))')
_FOOTER = re.compile(rb"\n\s{0,4}[-_]{2}")


class Part:
    def __init__(self, data: bytes, default_kind: str = "text/plain") -> None:
        """`data` has LF line ends."""
        head, self._body = _split(data)
        self.headers = Headers(head)
        content_type = self.headers.raw("content-type")
        kind = _KIND.match(content_type)
        self.kind = kind[0].lower() if kind else default_kind
        self.parameters = _parameters(content_type)

    @classmethod
    def of_message(cls, raw: bytes) -> "Part":
        """However a program saved it."""
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in raw[:4]:
            raw = raw.decode("utf-16", "replace").encode()
        raw = raw.removeprefix(codecs.BOM_UTF8).lstrip().replace(b"\r\n", b"\n")
        if b"\n\n" not in raw:
            raw = re.sub(rb"\r\n?", b"\n", raw)
        envelope = _ENVELOPE.match(raw)
        return cls(raw[envelope.end() :] if envelope else raw)

    @property
    def is_attachment(self) -> bool:
        return self.headers.raw("content-disposition").lower().startswith("attachment")

    @property
    def file_name(self) -> str:
        name = _parameters(self.headers.raw("content-disposition")).get("filename")
        return decode_words(name or self.parameters.get("name", ""))[:200]

    def content(self) -> bytes:
        encoding = self.headers.raw("content-transfer-encoding").lower()
        if "base64" in encoding:
            # A mailing list may add a plain footer below the encoded text.
            return from_base64(_FOOTER.split(self._body, maxsplit=1)[0])
        return binascii.a2b_qp(self._body) if "quoted-printable" in encoding else self._body

    def children(self, most: int) -> list["Part"]:
        """Empty unless this is a multipart whose boundary occurs."""
        if not self.kind.startswith("multipart/") or "boundary" not in self.parameters:
            return []
        delimiter = b"\n--" + self.parameters["boundary"].strip().encode()
        body, start, at = b"\n" + self._body, None, 0
        pieces: list[bytes] = []
        while len(pieces) < most and (found := body.find(delimiter, at)) >= 0:
            at = found + len(delimiter)
            rest = body[at : at + 200].partition(b"\n")[0]
            if rest.strip() not in (b"", b"--"):
                continue  # An inner boundary may begin with the outer one.
            if start is not None:
                pieces.append(body[start:found])
            start = at + len(rest) + 1
            if rest.strip():
                break
        else:
            if start is not None and len(pieces) < most:
                pieces.append(body[start:].removesuffix(delimiter[1:] + b"--\n"))
        default = "message/rfc822" if self.kind == "multipart/digest" else "text/plain"
        return [Part(piece, default) for piece in pieces]


def _split(data: bytes) -> tuple[bytes, bytes]:
    if not _FIELD_START.match(data, 0, 200):
        return b"", data.removeprefix(b"\n")
    head, _, body = data.partition(b"\n\n")
    # Unindented lines after the last field are a body that lacks its blank line.
    end = line_end = len(head)
    while not _FIELD_START.match(head, (start := head.rfind(b"\n", 0, line_end) + 1), start + 200):
        line_end = start - 1
        if not head.startswith((b" ", b"\t"), start) and not head.endswith(b";", 0, line_end):
            end = line_end
    return head[: min(end, _LONGEST_HEADER)], body if end == len(head) else data[end + 1 :]


def _parameters(field: str) -> dict[str, str]:
    """With RFC 2231's continuations and charsets."""
    found: dict[str, str] = {}
    extended: dict[str, list[tuple[int, bool, str]]] = {}
    for name, number, star, quoted, bare in _PARAMETER.findall(field):
        value = re.sub(r'\\(["\\])', r"\1", quoted) if "\\" in quoted else quoted or bare.strip()
        if number or star:
            extended.setdefault(name.lower(), []).append((int(number or 0), bool(star), value))
        else:
            found.setdefault(name.lower(), value)
    for name, pieces in extended.items():
        charset, data = "", b""
        for number, encoded, value in sorted(pieces):
            if encoded and number == 0 and value.count("'") >= 2:
                charset, _, value = value.split("'", 2)
            data += unquote_to_bytes(value) if encoded else value.encode()
        found[name] = one_line(decode(data, charset))
    return found
