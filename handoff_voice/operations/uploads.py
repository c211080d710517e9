"""A file from the page, in parts, since one frame of the socket holds only a mebibyte."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import Base64Bytes, Field

from handoff_voice.domain.base import Value, new_id
from handoff_voice.domain.errors import BadInput
from handoff_voice.operations.short_lived import new_file
from handoff_voice.runs.context import Context
from handoff_voice.store.files import when_free

LARGEST = 200 << 20
_KEPT = timedelta(hours=1)

UploadId = Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]


class Upload(Value):
    upload: UploadId


class Part(Value):
    base64: Base64Bytes
    upload: UploadId | None = None
    """None for the first part."""


def upload_part(context: Context, request: Part) -> Upload:
    path = uploaded(context, request.upload) if request.upload else _begun(context)
    if path.stat().st_size + len(request.base64) > LARGEST:
        when_free(path.unlink)
        raise BadInput(f"That file is over {LARGEST >> 20} MB. Choose one that Handoff exported.")
    with path.open("ab") as file:
        file.write(request.base64)
    return Upload(upload=path.name)


def discard_upload(context: Context, request: Upload) -> Upload:
    with suppress(FileNotFoundError):
        when_free((_folder(context) / request.upload).unlink)
    return request


def uploaded(context: Context, id: str) -> Path:
    if (path := _folder(context) / id).exists():
        return path
    raise BadInput("Handoff no longer has that file. Choose it again.")


def _begun(context: Context) -> Path:
    # A window that was closed halfway leaves its file behind.
    return new_file(context, _folder(context) / new_id(), _KEPT)


def _folder(context: Context) -> Path:
    return context.home.path / "uploads"
