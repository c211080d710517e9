"""Messages saved as files: what the judge sees of them, and how it would have fared."""

import hashlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from handoff_voice.connectors.mail.abridging import MOST_SEARCHED, abridged
from handoff_voice.connectors.mail.parsing import parse_message
from handoff_voice.domain.actions import Action
from handoff_voice.domain.base import Value
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.items import Item
from handoff_voice.runs.context import Context
from handoff_voice.runs.history import arrival
from handoff_voice.store.files import read_bytes

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_LAYOUT = "Give a folder with one subfolder of raw messages for each answer."


class ShowMail(Value):
    files: list[Path]


class MailView(Value):
    sender: str
    subject: str
    text: str
    signals: list[str]
    attachments: tuple[str, ...]


class Replay(Value):
    folder: Path
    corrections: bool = False
    daily: bool = False


class Traced(Value):
    file: str
    alone: bool
    action: str | None


class Replayed(Value):
    items: int
    alone: int
    wrong: int
    asked: int
    trace: list[Traced]


class Filed(NamedTuple):
    arrived: datetime
    digest: bytes
    """Breaks ties, which the order of the files would do by giving the folder away."""
    file: str
    item: Item
    action: Action


def show_mail(context: Context, request: ShowMail) -> list[MailView]:
    items = [parse_message(_read(path)) for path in request.files]
    shown = {"sender", "subject", "text", "attachments"}
    return [MailView(**i.model_dump(include=shown), signals=sorted(i.signals)) for i in items]


def replay(context: Context, request: Replay) -> Replayed:
    from handoff_voice.judgement import replay as replaying
    from handoff_voice.judgement.people import guess_owner

    mail = read_filed_mail(request.folder)
    steps = replaying.replay(
        [(filed.item, filed.action) for filed in mail],
        replaying.replay_workflow(filed.action for filed in mail),
        guess_owner(filed.item for filed in mail),
        corrections=request.corrections,
        daily=request.daily,
    )
    alone = sum(step.alone for step in steps)
    return Replayed(
        items=len(steps),
        alone=alone,
        wrong=sum(step.wrong for step in steps),
        asked=len(steps) - alone,
        trace=[
            Traced(file=f.file, alone=step.alone, action=step.ruling.verdict.action.folder or None)
            for f, step in zip(mail, steps, strict=True)
        ],
    )


def read_filed_mail(folder: Path) -> list[Filed]:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. {_LAYOUT}")
    mail = []
    for answer in folder.iterdir():
        action = Action(kind="move", folder=_legible(answer.name))
        for path in answer.rglob("*"):
            if path.is_file() and path.name not in _LITTER:
                item = parse_message(raw := _read(path))
                name = _legible(path.relative_to(folder).as_posix())
                mail.append(Filed(arrival(item), hashlib.sha256(raw).digest(), name, item, action))
    if not mail:
        raise BadInput(f"{folder} has no messages in subfolders. {_LAYOUT}")
    return sorted(mail, key=lambda filed: filed[:3])


def _read(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return abridged(file) if file.seekable() else file.read(MOST_SEARCHED)
    return read_bytes(path)  # Which says why it cannot be read.


def _legible(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="backslashreplace").decode()
