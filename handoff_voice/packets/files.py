"""Packets on disk: ID.json, with its Markdown beside it."""

import json
import os
import re
from pathlib import Path
from typing import Any

from handoff_voice.packets.packet import TOO_DEEP, Packet, PacketError, checked
from handoff_voice.packets.rendering import render_packet
from handoff_voice.store.files import read_text, write_shared

FOLDER = ".handoff"
"""Where a project keeps its packets."""
LONGEST = 1_000_000
_TOO_LONG = f"over {LONGEST:,} bytes. Link long texts as artifacts."


def read_document(path: Path) -> Any:
    if os.path.isfile(path) and path.stat().st_size > LONGEST:  # noqa: PTH113
        raise PacketError(f"{path} is {_TOO_LONG}")
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        before = re.findall(r'"(\w+)"\s*:', error.doc[: error.pos])
        near = f", in or after the field {before[-1]}" if before else ""
        raise PacketError(
            f"{path} is not whole JSON (line {error.lineno}{near}: {error.msg}). {_fix(error)}"
        ) from None
    except RecursionError:
        raise PacketError(f"{path} {TOO_DEEP}") from None
    except ValueError:
        raise PacketError(f"{path} has too long a number. Write it as text, in quotes.") from None


def _fix(error: json.JSONDecodeError) -> str:
    """For the ways in which a model writes what is nearly JSON."""
    if error.doc.startswith("```", error.pos):
        return "Remove the lines of ``` round it."
    if error.doc.startswith(("//", "/*", "#"), error.pos):
        return "Remove the comment."
    # Python 3.13 points at the comma, and earlier ones at the bracket after it.
    if re.compile(r",\s*[]}]").match(error.doc, max(error.doc.rfind(",", 0, error.pos + 1), 0)):
        return "Remove the comma before the closing bracket."
    return "Mend it, or let its writer finish."


def read_packet(path: str | os.PathLike[str]) -> Packet:
    return checked(read_document(Path(path)), str(path))


def write_packet(packet: Packet, folder: str | os.PathLike[str]) -> Path:
    """Returns the JSON file. It comes last and whole, so a reader never finds half of it."""
    stem = re.sub(r"[^\w.-]+", "-", packet.id).strip(".-")[:100] or "packet"
    path = Path(folder, f"{stem}.json")
    text = _readable(path, packet.model_dump(by_alias=True, exclude_none=True))
    try:
        if path.exists() and read_packet(path).id != packet.id:
            raise PacketError(f"{path} holds another packet. Give this one another id.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_shared(path.with_suffix(".md"), render_packet(packet))
        write_shared(path, text)
    except OSError as error:
        raise PacketError(f"Cannot write {path}: {error.strerror}. Check the folder.") from error
    return path


def revise_packet(path: Path, document: dict[str, Any], **changes: object) -> None:
    """Keeps its other fields as they are, and its Markdown in step unless that was edited."""
    before, after = (checked(each, str(path)) for each in (document, document | changes))
    beside, text = path.with_suffix(".md"), _readable(path, document | changes)
    try:
        if beside.is_file() and read_text(beside) == render_packet(before):
            write_shared(beside, render_packet(after))
        write_shared(path, text)
    except OSError as error:
        raise PacketError(f"Cannot write {path}: {error.strerror}. Check the folder.") from error


def _readable(path: Path, document: object) -> str:
    """Nothing is written that could not be read again."""
    if len((text := as_json(document)).encode()) > LONGEST:
        raise PacketError(f"{path} would be {_TOO_LONG}")
    return text


def as_json(document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
