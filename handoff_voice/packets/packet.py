"""The packet, version 0.1. Fields that other writers add are kept."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from handoff_voice.domain.base import new_id
from handoff_voice.domain.errors import BadInput

DEEPEST = 30
TOO_DEEP = f"is nested too deeply, at over {DEEPEST} levels. Link such data as an artifact."
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class PacketError(BadInput):
    """Its text names the field at fault, and the file if there is one."""


def _said(text: str) -> str:
    if not text.strip():
        raise ValueError("It is blank")
    return text


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _stamp(given: object) -> object:
    if isinstance(given, datetime):
        return given.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(given, str):
        try:
            _moment(given)
        except ValueError:
            raise ValueError("Write a time such as 2026-03-02T09:00:00Z") from None
    return given


Said = Annotated[str, AfterValidator(_said)]
Stamp = Annotated[str, BeforeValidator(_stamp)]
"""Kept as it was written. One with no offset is in UTC."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


class Sender(_Part):
    agent: Said


class Recipient(_Part):
    agent: str | None = None
    role: str | None = None


class Repo(_Part):
    branch: str | None = None
    commit: str | None = None


class Artifact(_Part):
    type: Said
    path: str | None = None
    url: str | None = None
    label: str | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if not (self.path or self.url):
            raise ValueError("Give it a path or a url")
        return self


class Packet(_Part):
    version: Literal["0.1"]
    id: Said
    created_at: Stamp
    expires_at: Stamp | None = None
    sender: Sender = Field(alias="from")
    to: Recipient | None = None
    repo: Repo | None = None
    intent: Said
    summary: Said
    artifacts: tuple[Artifact, ...] = ()
    constraints: tuple[Said, ...] = ()
    decisions: tuple[Said, ...] = ()
    open_questions: tuple[Said, ...] = ()
    next_action: Said

    def has_expired(self, now: datetime | None = None) -> bool:
        now = now or datetime.now(UTC)
        return self.expires_at is not None and _moment(self.expires_at) <= now


def new_packet(*, agent: str, to: str | dict[str, str] | None = None, **fields: Any) -> Packet:
    """From `agent`. The other fields have the format's names, and the id and time have defaults."""
    usual = {"version": "0.1", "id": new_id(), "created_at": datetime.now(UTC)}
    parties = {"from": {"agent": agent}, "to": {"agent": to} if isinstance(to, str) else to}
    if unknown := fields.keys() - (Packet.model_fields.keys() - {"sender"}):
        raise PacketError(f"A packet has no field {min(unknown)}. Check its spelling.")
    return checked(usual | parties | fields, "The packet")


def checked(document: object, name: str) -> Packet:
    _check_writable(document, name)
    try:
        return Packet.model_validate(document)
    except ValidationError as error:
        faults = [_fault(each["loc"], each["type"], each["msg"]) for each in error.errors()[:5]]
        raise PacketError(f"{name} is not valid. {' '.join(faults)}") from None


def _check_writable(document: object, name: str) -> None:
    """JSON can be read that could not be written back, and an answer is written back."""
    waiting: list[tuple[tuple[int | str, ...], object]] = [((), document)]
    while waiting:
        place, value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            if len(place) == DEEPEST:
                raise PacketError(f"{name} {TOO_DEEP}")
            for step, each in value.items() if isinstance(value, dict) else enumerate(value):
                waiting += [(place, step), ((*place, step), each)]
        elif isinstance(value, str) and _HALF_A_CHARACTER.search(value):
            fault = _fault(place, "", "It has half of an escaped character. Remove that")
            legible = fault.encode(errors="replace").decode()
            raise PacketError(f"{name} is not valid. {legible}")


def _fault(place: tuple[int | str, ...], kind: str, message: str) -> str:
    field = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in place)[1:]
    words = {
        "missing": "It is missing. Add it",
        "model_type": "Write it as an object, in { }",
        "tuple_type": "Write it as a list, in [ ]",
        "string_type": "Write it as text, in quotes",
    }
    text = words.get(kind) or message.removeprefix("Value error, ")
    return f"{field}: {text}." if field else f"{text}."
