"""Connecting the catalogue's services. Nothing is stored until its sign-in has worked."""

import re
from contextlib import closing

from pydantic import Field, SecretStr

from handoff_voice.connectors import registry
from handoff_voice.connectors.access import Access, access_to
from handoff_voice.connectors.tools.addresses import checked_address
from handoff_voice.connectors.tools.catalogue import CATALOGUE, FETCH, Service
from handoff_voice.domain.base import Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import Changed, Reply
from handoff_voice.domain.notes import Notice
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.settings import SetSetting, set_setting
from handoff_voice.runs.context import Context
from handoff_voice.runs.notices import resolve, trouble_key


class SignIn(Value):
    token: SecretStr | None = None
    oauth: bool = False
    client_id: str | None = None
    client_secret: SecretStr | None = None
    callback_port: int = Field(default=0, ge=0, le=65535)


class ConnectService(SignIn):
    service: str
    url: str | None = None
    api_url: str | None = None
    tickets: str | None = None
    """The repository, or the team's key. With no token, the saved one is used."""


class Connected(Value):
    id: str
    auth: str
    user: str = ""
    tools: int | None = None
    """None if the tool server was not asked."""
    tickets: str
    notes: list[str] = Field(default_factory=list)


class _Unsaved:
    """Secrets on trial."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def set(self, name: str, value: str) -> None:
        self._values[name] = value

    def delete(self, name: str) -> None:
        self._values.pop(name, None)


def connect_service(context: Context, request: ConnectService) -> Connected:
    if request.service not in CATALOGUE:
        raise BadInput(f"There is no service {request.service!r}. Use: {', '.join(CATALOGUE)}.")
    name, service = request.service, CATALOGUE[request.service]
    url = checked_address(request.url, "--url") if request.url else service.url
    connection = Connection(id=name, service=name, url=url)
    if service.api and not request.oauth:
        return _connect_api(context, connection, request)
    if request.tickets or request.api_url:
        raise BadInput(f"{service.title}'s API needs a token. Use --token-stdin, not --oauth.")
    if name == FETCH:
        from handoff_voice.connectors.tools.fetching import fetch_command

        return connect_server(context, connection.but(command=fetch_command()), SignIn())
    if not (request.oauth or request.token):
        raise _no_token(service)
    # A new sign-in for a company's own server must go there again, and not to the public one.
    if not request.url and (known := context.store.get(Connection, name)) and known.url:
        connection = connection.but(url=known.url)
    if request.token and not (service.token or connection.url != service.url):
        raise BadInput(f"{service.title}'s server takes no token. Use --oauth.")
    return connect_server(context, connection, request)


def connect_server(
    context: Context, connection: Connection, how: SignIn, variables: dict[str, str] | None = None
) -> Connected:
    """Proves a tool server by listing its tools."""
    from handoff_voice.connectors.tools.server import ToolServer

    if how.oauth and how.token:
        raise BadInput("Give either --token-stdin or --oauth, not both.")
    secrets = {connection.variable_name(name): value for name, value in (variables or {}).items()}
    if how.token is not None:
        connection = connection.but(auth="token")
        secrets[connection.token_name] = _checked_token(how.token)
    elif how.oauth:
        connection = connection.but(auth="oauth")
        # The API's token goes on serving templates and tickets.
        known = context.store.get(Connection, connection.id)
        if known and known.api and (token := context.secrets.get(known.token_name)):
            connection, secrets[known.token_name] = connection.but(api=known.api), token
        secrets |= _consent(context, connection, how)
    trial = _Unsaved(secrets)
    with ToolServer(connection, trial, context.home.path, first_time=True) as server:
        tools = [tool.name for tool in server.tools()]
        for name in connection.read_only:
            server.tool(name)
    _keep(context, connection, secrets)
    return Connected(
        id=connection.id, auth=connection.auth, tools=len(tools), tickets=context.settings.tickets
    )


def _consent(context: Context, connection: Connection, how: SignIn) -> dict[str, str]:
    from handoff_voice.connectors.tools.consent import ask_consent
    from handoff_voice.connectors.tools.grants import OwnClient, earlier_client

    client = earlier_client(connection, context.secrets)
    if how.client_id:
        secret = how.client_secret.get_secret_value() if how.client_secret else None
        client = OwnClient(id=how.client_id, secret=secret, port=how.callback_port)
    granted: dict[str, str] = {}
    ask_consent(connection, _Unsaved(granted), client, lambda text: context.emit(Reply(text=text)))
    return granted


def _connect_api(context: Context, connection: Connection, request: ConnectService) -> Connected:
    name, service = connection.id, CATALOGUE[connection.id]
    known = context.store.get(Connection, name)
    if request.token is None:
        if not (request.tickets and known and known.api) or request.api_url or request.url:
            raise _no_token(service)
        connection, access = known, access_to(name, context.store, context.secrets)
    else:
        # A new token for a company's own server must go there again, and not to the public one.
        api = known.api if known and known.api else service.api
        if request.api_url:
            api = checked_address(request.api_url, "--api-url").rstrip("/")
        url = connection.url if request.url or api == service.api else ""
        if known and known.api == api and not request.url:
            url = known.url
        connection = connection.but(api=api, url=url, auth="token")
        access = Access(api, _checked_token(request.token))
    user = registry.load(service.whoami)(access)
    place, notes = _ticket_place(context, name, access, request.tickets)
    if request.token is not None:
        _keep(context, connection, {connection.token_name: access.token})
    if place:
        set_setting(context, SetSetting(name="tickets", value=f"{name}:{place}"))
    tickets = context.settings.tickets
    return Connected(id=name, auth=connection.auth, user=user, tickets=tickets, notes=notes)


def _ticket_place(
    context: Context, name: str, access: Access, asked: str | None
) -> tuple[str, list[str]]:
    """Where tickets are to go from now on, if that changes, and what the person should know."""
    place, notes = (asked or "").strip(), []
    if name == "linear":
        teams: list[str] = registry.load("linear:teams")(access)
        keys = ", ".join(teams) or "none"
        place = place.upper()
        if place and place not in teams:
            raise BadInput(f"Linear has no team {place} for this key. Its teams are: {keys}.")
        if not place and len(teams) == 1 and context.settings.tickets == "folder":
            place = teams[0]
        if not place and not context.settings.tickets.startswith("linear:"):
            notes.append(f"For tickets, run: handoff connect linear --team KEY (teams: {keys})")
    elif place and name == "github":
        found = re.fullmatch(r"(?:https://[^/]+/)?([\w.-]+/[\w.-]+?)(?:\.git|/issues|/)?", place)
        if not found:
            raise BadInput(f"{place!r} is no repository. Write it as OWNER/REPO.")
        place = found[1]
    elif place:
        raise BadInput(f"{name} takes no tickets. Use one of: {', '.join(registry.TRACKERS)}.")
    if place:
        with closing(registry.load(registry.TRACKERS[name])(access, place)) as tracker:
            tracker.check()
        if name == "github" and registry.load("github.api:is_public")(access, place):
            notes.append(f"{place} is public: anyone can read the mail that its tickets quote.")
    return place, notes


def _keep(context: Context, connection: Connection, secrets: dict[str, str]) -> None:
    """Connecting again renews the sign-in. Marks stay only while it is the same server."""
    known = context.store.get(Connection, connection.id)
    if known and (known.command, known.url) == (connection.command, connection.url):
        marked = tuple(dict.fromkeys([*known.read_only, *connection.read_only]))
        connection = connection.but(read_only=marked, gated=known.gated)
    if known and _addresses(known) != _addresses(connection):
        # In this order, a crash leaves neither server's secret beside the other's address.
        for name in known.secret_names:
            context.secrets.delete(name)
        context.store.put(connection)
    for name, value in secrets.items():
        context.secrets.set(name, value)
    context.store.put(connection)
    for name in known.secret_names if known else ():
        if name not in secrets:
            context.secrets.delete(name)
    for workflow in context.store.find(Workflow):
        notice = context.store.get(Notice, trouble_key(workflow.id))
        if notice and connection.id in notice.text.lower():
            resolve(context, notice.id)
    context.emit(Changed())


def _addresses(connection: Connection) -> tuple[object, ...]:
    return connection.command, connection.url, connection.api


def _checked_token(given: SecretStr) -> str:
    token = given.get_secret_value().strip().removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]+", token):
        raise BadInput("That is no token: it is empty, or has spaces or odd letters. Copy it anew.")
    return token


def _no_token(service: Service) -> BadInput:
    return BadInput(f"No token was given. Pipe it in, with --token-stdin. {service.token}".strip())
