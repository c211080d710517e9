"""What has arrived for a free-form workflow: deliveries, files and mail."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from handoff_voice.connectors.template import Kit
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.items import Item
from handoff_voice.domain.workflows import Workflow

_ABSENT_FILES_KEPT = 1000
"""A file may only be away for a while, as on a drive that is unplugged."""


@dataclass(frozen=True)
class Input:
    id: str
    title: str
    text: str
    take: Callable[[], None]
    """Notes it as dealt with. Until then, every run is given it again."""


class Taken(BaseModel):
    deliveries: list[str] = Field(default_factory=list)
    files: dict[str, str] = Field(default_factory=dict)
    mailboxes: dict[str, str] = Field(default_factory=dict)
    messages: dict[str, list[str]] = Field(default_factory=dict)
    """By mailbox, those from past its cursor."""


def arrivals(
    kit: Kit, workflow: Workflow, taken: Taken, problems: list[str], troubles: list[HandoffError]
) -> Iterator[Input]:
    """A folder or a mailbox that cannot be read adds to `troubles`, and the others go on."""
    origins = [_deliveries(kit, workflow, taken)]
    if workflow.watch:
        origins.append(_files(Path(workflow.watch).expanduser(), taken, problems))
    if workflow.on_new_mail:
        origins += [_mail(kit, account, taken, problems) for account in kit.mailboxes]
        if not kit.mailboxes:
            text = "It runs on new mail, but no mailbox is connected. See: handoff connect"
            troubles.append(BadInput(text))
    for origin in origins:
        try:
            yield from origin
        except HandoffError as error:
            troubles.append(error)


def _deliveries(kit: Kit, workflow: Workflow, taken: Taken) -> Iterator[Input]:
    waiting = kit.store.find(Delivery, workflow=workflow.id, state="waiting")
    taken.deliveries = [each.id for each in waiting if each.id in taken.deliveries]
    for delivery in waiting:
        if delivery.id not in taken.deliveries and delivery.body.strip():
            take = partial(taken.deliveries.append, delivery.id)
            yield Input(f"delivery {delivery.id}", "A webhook's delivery", delivery.body, take)


def _files(folder: Path, taken: Taken, problems: list[str]) -> Iterator[Input]:
    from handoff_voice.connectors.documents import changed_files

    changed = changed_files(folder, taken.files)
    absent = [name for name in taken.files if not os.path.lexists(folder / name)]
    for name in absent[:-_ABSENT_FILES_KEPT]:
        del taken.files[name]
    for path, digest in changed.items():
        name, text = path.relative_to(folder).as_posix(), ""
        take = partial(taken.files.update, {name: digest})
        try:
            text = _words(path)
        except BadInput as error:
            # Told once. It is read again when it changes.
            problems.append(str(error))
        if text.strip():
            yield Input(f"file {name} {digest}", f"The file {name}", text, take)
        else:
            take()


def _words(path: Path) -> str:
    """A model can read any text, such as a CSV file or a log."""
    from handoff_voice.connectors.documents import LARGEST_TEXT, is_document, read_document
    from handoff_voice.store.files import read_text

    try:
        plain = not is_document(path) and path.stat().st_size <= LARGEST_TEXT
        if plain and path.suffix.lower() != ".pdf" and "\0" not in (text := read_text(path)):
            return text
    except OSError:
        pass
    return read_document(path)


def _mail(kit: Kit, account: str, taken: Taken, problems: list[str]) -> Iterator[Input]:
    cursor = taken.mailboxes.get(account)
    with kit.mailboxes[account]() as mailbox:
        # Read to the end first, since a server hangs up on a fetch that waits for a model.
        pages = [
            (page.items if cursor else (), page.cursor, page.problems)
            for page in mailbox.fetch(cursor)
        ]
    given, whole = taken.messages.setdefault(account, []), True
    for items, after, unread in pages:
        problems += unread
        for item in items:
            if item.key not in given:
                take = partial(given.append, item.key)
                yield Input(f"mail {account} {item.key}", _title(item), _message(item), take)
        # The cursor stays before a message that failed.
        if whole := whole and all(item.key in given for item in items):
            taken.mailboxes[account] = after
    if whole:
        del taken.messages[account]


def _title(item: Item) -> str:
    return f"Mail from {item.sender}: {item.subject}"


def _message(item: Item) -> str:
    sender = f"{item.sender_name} <{item.sender}>".strip()
    return f"From: {sender}\nTo: {', '.join(item.to)}\nSubject: {item.subject}\n\n{item.text}"
