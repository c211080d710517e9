"""Connected services and tool servers as they are listed, with the workflows that rely on each."""

from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from handoff_voice.connectors.freeform.guidance import agent_of
from handoff_voice.connectors.freeform.options import FreeForm
from handoff_voice.connectors.registry import FREE_FORM, template_named
from handoff_voice.connectors.tools.catalogue import CATALOGUE, read_only_tools
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.sources import source_of
from handoff_voice.runs.context import Context


class ServerView(Value):
    id: str
    title: str
    service: str
    has_tools: bool
    command: tuple[str, ...]
    url: str
    api: str
    auth: str
    variables: tuple[str, ...]
    read_only: list[str]
    workflows: list[str]
    """The names of those that read from it, report to it or use its tools."""


def servers(context: Context, request: Nothing) -> list[ServerView]:
    return [server_view(context, connection) for connection in context.store.find(Connection)]


def servers_in_full(context: Context, request: Nothing) -> list[ServerView]:
    """With each command and address as it was given, so not for the socket."""
    return [
        server_view(context, each).but(command=each.command, url=each.url, api=each.api)
        for each in context.store.find(Connection)
    ]


def server_view(context: Context, connection: Connection) -> ServerView:
    """Only the program or the host: any argument, path or query may hold a secret."""
    workflows = context.store.find(Workflow)
    return ServerView(
        **connection.model_dump(include={"id", "service", "auth", "variables"}),
        title=CATALOGUE[connection.service].title if connection.service else connection.id,
        has_tools=connection.has_tools,
        # It splits at either kind of slash.
        command=tuple(PureWindowsPath(program).name for program in connection.command[:1]),
        url=_origin(connection.url),
        api=_origin(connection.api),
        read_only=sorted(read_only_tools(connection)),
        workflows=[each.name for each in workflows if connection.id in relied_on(context, each)],
    )


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return url and f"{parts.scheme}://{parts.netloc}"


def relied_on(context: Context, workflow: Workflow) -> set[str]:
    """The names of the connections that it needs, whether or not they are there."""
    if workflow.is_mail:
        return set()
    tools: tuple[str, ...] = ()
    if workflow.template == FREE_FORM:
        options = FreeForm.model_validate(source_of(context, workflow).choices)
        tools = options.chosen_with(agent_of(context.store, workflow))
    services = {template_named(workflow.template).service, workflow.report_to.partition(":")[0]}
    return {tool.partition(".")[0] for tool in tools} | (CATALOGUE.keys() & services)
