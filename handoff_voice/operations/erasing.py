"""Erasing all that Handoff keeps on this computer.

It takes no context, which a damaged database would keep from opening. The database goes last, since
it names the keyring's entries: an erasure that is cut off can be run again.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from handoff_voice.cloud.link import LINK_ID, Link
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.workflows import webhook_secret_name
from handoff_voice.runs.providers.keys import KEYED_PROVIDERS
from handoff_voice.store.backups import unpack, workroom
from handoff_voice.store.files import when_free
from handoff_voice.store.home import Home
from handoff_voice.store.own_files import cached_models, own_files, own_folders
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.survey import Survey
from handoff_voice.store.tenancy import alone_with, tenancy_file
from handoff_voice.store.workspaces import secret_name_in

_MOST_LISTED = 20


class Erased(Value):
    folder: str
    left: list[str]
    """The first of what is still in the folder, because it is not Handoff's."""
    shared: list[str]
    """Folders of models that were left."""
    aws: str | None
    """What remains there, and how to remove it."""


def erase_everything(home: Home, *, models: bool, first: Callable[[], None]) -> Erased:
    """`first` is called once no other process has the database."""
    aws = left_in_aws(home)
    with alone_with(home.database_file):
        first()
        if not home.self_contained:
            _forget_secrets(home)
        for path in [*(cached_models() if models else ()), *own_files(home)]:
            _remove(path)
    _remove(tenancy_file(home.database_file))
    for folder in [*own_folders(home), *[home.path] * (not home.self_contained)]:
        with suppress(OSError):  # It is not empty.
            folder.rmdir()
    left = sorted(home.path.glob("*"))[:_MOST_LISTED]
    return Erased(folder=str(home.path), left=list(map(str, left)), shared=_shared(), aws=aws)


def left_in_aws(home: Home) -> str | None:
    with closing(_survey(home.database_file)) as database:
        memo = next((each for each in database.salvage(Memo) if each.id == LINK_ID), None)
    if memo is None:
        return None
    link = Link.model_validate_json(memo.text)
    return (
        f"The deployment {link.name} stays in your AWS account, in {link.region}, with its table"
        " and secrets, and its workflows go on running. Remove it with:"
        f" HANDOFF_AWS_REGION={link.region} handoff cloud destroy --name {link.name} --delete-table"
    )


def _forget_secrets(home: Home) -> None:
    """A keyring cannot be listed, so the names come from the database and from its backups."""
    names = {*KEYED_PROVIDERS, *_secret_names(home.database_file)}
    for backup in Shelf(home.path).backups():
        # Neither a damaged backup nor a full disk may keep the rest from being erased.
        with suppress(HandoffError), workroom(home) as room:
            names.update(_secret_names(unpack(backup.path, room / "earlier.db").database))
    secrets = home.secrets()
    for name in sorted(names):
        secrets.delete(name)


def _secret_names(path: Path) -> Iterator[str]:
    with closing(_survey(path)) as database:
        yield from (account.id for account in database.salvage(Account) if account.is_mailbox)
        yield from (webhook_secret_name(workflow.id) for workflow in database.salvage(Workflow))
        for stored in database.salvage(Connection):
            connection = stored.but(id=stored.id.removeprefix(f"{stored.workspace}/"))
            yield from (secret_name_in(stored.workspace, n) for n in connection.secret_names)


def _survey(path: Path) -> Survey:
    return Survey(path if path.exists() else None)


def _remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            when_free(shutil.rmtree, path)
        else:
            when_free(path.unlink)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise HandoffError(
            f"Cannot remove {path}: {error.strerror}. Close what has it open, or check its"
            " permissions, and erase again."
        ) from error


def _shared() -> list[str]:
    from huggingface_hub import constants

    folders = [*{path.parent for path in cached_models()}, Path(constants.HF_HUB_CACHE)]
    return [str(folder) for folder in folders if folder.exists()]
