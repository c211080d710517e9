"""Tool servers: adding, listing, marking and removing them."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr

from handoff_voice.connectors.tools.addresses import checked_address
from handoff_voice.connectors.tools.calls import (
    checked_name,
    connection_named,
)
from handoff_voice.connectors.tools.catalogue import CATALOGUE, read_only_tools
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import Changed
from handoff_voice.operations.server_views import ServerView, server_view
from handoff_voice.operations.services import Connected, SignIn, connect_server
from handoff_voice.operations.settings import SetSetting, set_setting
from handoff_voice.runs.context import Context
from handoff_voice.store.protocol import update


class OneServer(Value):
    server: str


class AddServer(SignIn, OneServer):
    command: tuple[str, ...] = ()
    line: str = ""
    """The command as one line. It runs in the home folder."""
    url: str | None = None
    secrets: dict[str, SecretStr] = Field(default_factory=dict)
    """The command's own environment."""
    read_only: tuple[str, ...] = ()


class MarkTool(OneServer):
    tool: str
    read_only: bool = True


class ServiceView(Value):
    name: str
    title: str
    summary: str
    url: str
    api: str
    token: str
    """Where to get one. Empty if it takes none."""
    oauth: str
    connected: bool


class ToolView(Value):
    name: str
    description: str
    read_only: bool
    arguments: dict[str, Any]
    """Its JSON Schema."""


def catalogue(context: Context, request: Nothing) -> list[ServiceView]:
    connected = context.store.get_many(Connection, CATALOGUE)
    return [
        ServiceView.model_validate(
            each._asdict() | {"name": name, "connected": name in connected}, extra="ignore"
        )
        for name, each in CATALOGUE.items()
    ]


def add_server(context: Context, request: AddServer) -> Connected:
    """With no command or address, it signs in again to the server of that name."""
    name = checked_name(request.server, "A server")
    if name in CATALOGUE:
        raise BadInput(f"{name} is in the catalogue. Use another name, or: handoff connect {name}")
    known, command = context.store.get(Connection, name), request.command or _words(request.line)
    values = {each: secret.get_secret_value() for each, secret in request.secrets.items()}
    connection = Connection(id=name, read_only=request.read_only)
    if known and not (command or request.url):
        connection = connection.but(command=known.command, folder=known.folder, url=known.url)
        kept = {each: context.secrets.get(known.variable_name(each)) for each in known.variables}
        if lost := [each for each, value in kept.items() if value is None and each not in values]:
            raise BadInput(f"{name} has no value for {lost[0]}. Give it one.")
        values = {each: value or "" for each, value in kept.items()} | values
    elif bool(command) == bool(request.url):
        raise BadInput("Give either --url URL, or the server's command after --.")
    elif request.url:
        connection = connection.but(url=checked_address(request.url, "--url"))
    else:
        folder = Path.cwd() if request.command else Path.home()
        connection = connection.but(command=_located(command), folder=str(folder))
    if connection.url and values:
        raise BadInput("--secret is for a command. Use --token-stdin or --oauth with --url.")
    if connection.command and (request.token is not None or request.oauth):
        raise BadInput("A command gets its secrets from its environment. Use --secret VARIABLE.")
    # A wrong name is not quoted, since it may be the secret itself.
    if not all(re.fullmatch(r"[A-Za-z_]\w*", each) for each in values):
        raise BadInput("That is no variable's name. Use letters, digits and _.")
    return connect_server(context, connection.but(variables=tuple(values)), request, values)


def _words(line: str) -> tuple[str, ...]:
    """As a shell would split it, except that a backslash belongs to a Windows path."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.escape, reader.commenters = True, "", ""
    try:
        return tuple(map(os.path.expanduser, reader))
    except ValueError as error:
        raise BadInput("A quotation mark in the command is not closed. Close it.") from error


def _located(command: tuple[str, ...]) -> tuple[str, ...]:
    """The daemon may have another PATH."""
    if program := shutil.which(command[0]):
        return (str(Path(program).absolute()), *command[1:])
    if variable := re.match(r"(\w+)=", command[0]):
        raise BadInput(f"A command starts with its program. Give {variable[1]} as a secret.")
    return command


def remove_server(context: Context, request: OneServer) -> ServerView:
    connection = connection_named(context.store, request.server)
    if context.settings.tickets.startswith(f"{connection.id}:"):
        set_setting(context, SetSetting(name="tickets"))
    for name in connection.secret_names:
        context.secrets.delete(name)
    context.store.delete(Connection, connection.id)
    context.emit(Changed())
    return server_view(context, connection)


def list_tools(context: Context, request: OneServer) -> list[ToolView]:
    from handoff_voice.connectors.tools.server import ToolServer

    connection = connection_named(context.store, request.server)
    with ToolServer(connection, context.secrets, context.home.path) as server:
        return [
            ToolView(
                name=tool.name,
                description=tool.description,
                read_only=tool.read_only,
                arguments=tool.schema,
            )
            for tool in server.tools()
        ]


def mark_tool(context: Context, request: MarkTool) -> ServerView:
    connection, tool = connection_named(context.store, request.server), request.tool
    # Taking a mark away must work while the server is down.
    if tool not in read_only_tools(connection):
        from handoff_voice.connectors.tools.server import ToolServer

        with ToolServer(connection, context.secrets, context.home.path) as server:
            server.tool(tool)

    def marked(old: Connection) -> Connection:
        read_only, gated = set(old.read_only) - {tool}, set(old.gated) - {tool}
        (read_only if request.read_only else gated).add(tool)
        return old.but(read_only=tuple(sorted(read_only)), gated=tuple(sorted(gated)))

    connection = update(context.store, Connection, connection.id, marked) or connection
    context.emit(Changed())
    return server_view(context, connection)
