"""Calling one tool by hand."""

import json
from contextlib import suppress
from typing import Any

from pydantic import Field

from handoff_voice.connectors.tools.calls import (
    OUTCOME_UNKNOWN,
    Call,
    connection_named,
)
from handoff_voice.connectors.tools.catalogue import read_only_tools
from handoff_voice.connectors.tools.fetching import addresses_in
from handoff_voice.domain.actions import CALL
from handoff_voice.domain.base import Value, new_id
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import Changed
from handoff_voice.operations.tools import OneServer
from handoff_voice.runs.context import Context

_LONGEST_DETAIL = 300


class CallTool(OneServer):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    written: dict[str, str] = Field(default_factory=dict)
    """More arguments as text, which the tool's schema says how to read."""
    confirmed: bool = False
    """Needed unless the tool is read-only."""


class Called(Value):
    text: str
    action: str | None = None
    """Its line in the ledger. A read-only call has none."""


def call_tool(context: Context, request: CallTool) -> Called:
    from handoff_voice.connectors.tools.server import ToolServer

    connection = connection_named(context.store, request.server)
    name = f"{connection.id}.{request.tool}"
    changes = request.tool not in read_only_tools(connection)
    if changes and not request.confirmed:
        raise BadInput(
            f"{name} may change something. Add --yes, or if it only reads, run:"
            f" handoff tools read-only {connection.id} {request.tool}"
        )
    named = addresses_in(json.dumps([request.arguments, request.written], ensure_ascii=False))
    with ToolServer(connection, context.secrets, context.home.path, named=named) as server:
        fields = server.tool(request.tool).schema.get("properties", {})
        read = {key: _read(text, fields.get(key)) for key, text in request.written.items()}
        call = Call(server=connection.id, tool=request.tool, arguments=request.arguments | read)
        entry = _begun(context, call) if changes else None
        try:
            result = server.call(call.tool, call.arguments)
        except HandoffError as error:
            raise type(error)(f"{OUTCOME_UNKNOWN} {error}" if changes else str(error)) from error
    detail = " ".join(result.text.split())[:_LONGEST_DETAIL]
    if entry:
        context.store.put(entry.but(state="done" if result.ok else "failed", detail=detail))
        context.emit(Changed())
    if not result.ok:
        see = f"See its arguments with: handoff tools list {connection.id}"
        raise HandoffError(f'{name} failed, with "{detail}". {see}')
    return Called(text=result.text, action=entry.id if entry else None)


def _begun(context: Context, call: Call) -> Entry:
    """Nothing ever retries it, so it is stored as it must read if the process dies now."""
    id = new_id()
    entry = Entry(
        id=id,
        workflow="",
        account="",
        decision="",
        item=id,
        cause=id,
        at=context.now(),
        sender=call.server,
        subject=call.wording,
        action=CALL,
        decided_by="person",
        why="You called it by hand.",
        state="failed",
        detail=OUTCOME_UNKNOWN,
    )
    context.store.put(entry)
    return entry


def _read(text: str, schema: object) -> object:
    """`limit=5` is a number and `title=5` is not."""
    kinds = [schema, *schema.get("anyOf", [])] if isinstance(schema, dict) else []
    allowed = str([kind.get("type") for kind in kinds if isinstance(kind, dict)])
    if "string" in allowed:
        return text
    with suppress(ValueError):
        value = json.loads(text)
        return [text] if "array" in allowed and not isinstance(value, list | None) else value
    return [text] if "array" in allowed else text
