"""A large message, cut down to what is worth reading. The message itself is never changed."""

import re
from typing import BinaryIO

READ_WHOLE = 256 << 10
MOST_KEPT = 1 << 20
MOST_SEARCHED = 150 << 20
"""The largest message that Exchange takes. Other services stop well before."""

_BASE64 = re.compile(rb"[A-Za-z0-9+/]{60,}+\r?\n")
_KIND = re.compile(rb"(?i)content-type:\s*(image|audio|video|application)?")
# Of one run of base64. A small attachment may be an invitation.
_LINES_OF_TEXT, _LINES_OF_ATTACHMENT = 2000, 200


def abridged(file: BinaryIO) -> bytes:
    """Without the bulk of its attachments, so that the text behind them is still reached."""
    if len(start := file.read(READ_WHOLE + 1)) <= READ_WHOLE:
        return start
    file.seek(0)
    kept, searched, run, allowed = bytearray(), 0, 0, _LINES_OF_TEXT
    while len(kept) < MOST_KEPT and searched < MOST_SEARCHED and (line := file.readline(MOST_KEPT)):
        searched += len(line)
        run = run + 1 if _BASE64.fullmatch(line) else 0
        if not run and (kind := _KIND.match(line)):
            allowed = _LINES_OF_ATTACHMENT if kind[1] else _LINES_OF_TEXT
        if run <= allowed:
            kept += line
    return bytes(kept[:MOST_KEPT])
