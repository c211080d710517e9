"""One session with a tool server, through Strands' MCP client."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

from mcp import MCPError
from mcp.types import CONNECTION_CLOSED, PARSE_ERROR
from strands.tools.mcp import MCPClient

from handoff_voice.connectors.mail.headers import one_line
from handoff_voice.connectors.tools.catalogue import read_only_tools
from handoff_voice.connectors.tools.local import Program
from handoff_voice.connectors.tools.redaction import has_gaps, scrubbed
from handoff_voice.connectors.tools.remote import Site
from handoff_voice.connectors.tools.watchdog import Watchdog
from handoff_voice.domain.base import new_id
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput, HandoffError, SignInNeeded, Unavailable
from handoff_voice.store.home import Home
from handoff_voice.store.secrets import Secrets

START_SECONDS = 30.0
FIRST_START_SECONDS = 120.0
"""`uvx` and `npx` download the server first."""
CALL_SECONDS = 60.0
LONGEST_RESULT = 20_000
_STOP_SECONDS = 10.0
_MOST_PAGES = 100
_NEVER = 24 * 3600


@dataclass(frozen=True)
class Tool:
    server: str
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool


@dataclass(frozen=True)
class Result:
    ok: bool
    """False if the server said that the call failed."""
    text: str
    """Without the server's secrets, since it goes to a model, the store and the screen."""


class _Client(MCPClient):
    def _handle_tool_execution_error(self, tool_use_id: str, exception: Exception) -> NoReturn:
        """Strands would make a lost connection look like a tool's own refusal."""
        raise exception


class ToolServer:
    """A context manager. If a call raises, its outcome is unknown."""

    def __init__(
        self,
        connection: Connection,
        secrets: Secrets,
        folder: Path,
        *,
        named: Iterable[str] = (),
        first_time: bool = False,
    ) -> None:
        """`named` are the addresses that the person wrote, which `fetch` may reach if private."""
        self._connection, self._secrets, self._folder = connection, secrets, folder
        self._named, self._first_time = named, first_time
        self._stack = ExitStack()
        self._tools: list[Tool] | None = None

    def __enter__(self) -> Self:
        connection = self._connection
        if not connection.has_tools:
            raise BadInput(
                f"{connection.id} is connected with no tool server."
                f" Name one with: handoff connect {connection.id} --url URL"
            )
        # Its port may be a stranger's by now.
        if connection.offered and not Home(self._folder).is_locked(connection.host_lock):
            raise Unavailable(f"The program that offers {connection.id} is not running. Start it.")
        if has_gaps(connection):
            how = "-- COMMAND" if connection.command else "--url URL"
            verb = "connect" if connection.service else "tools add"
            raise SignInNeeded(
                f"The tool server {connection.id} was imported without the secret in its command"
                f" or address. Run: handoff {verb} {connection.id} {how}"
            )
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self) -> None:
        self._stack.close()
        connection, watchdog = self._connection, Watchdog()
        self._watchdog = watchdog
        with ExitStack() as stack:
            self._link = (
                Program(connection, self._secrets, self._named, stack)
                if connection.command
                else Site(connection, self._secrets, self._folder, watchdog.allow)
            )
            self._client = _Client(
                lambda: watchdog.over(self._link.open()),
                startup_timeout=_NEVER,
                application_name="Handoff",
            )
            stack.callback(self._stop)
            with self._step(FIRST_START_SECONDS if self._first_time else START_SECONDS):
                self._client.start()
            self._stack = stack.pop_all()

    def tools(self) -> list[Tool]:
        if self._tools is None:
            with self._step(START_SECONDS):
                self._tools = list({tool.name: tool for tool in self._listed()}.values())
        return self._tools

    def tool(self, name: str) -> Tool:
        if found := next((tool for tool in self.tools() if tool.name == name), None):
            return found
        server = self._connection.id
        raise BadInput(f"{server} has no tool {name!r}. See: handoff tools list {server}")

    def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        """A program that has crashed is started again, once. Only a read is sent twice."""
        if self._link.has_ended:
            self._start()
            return self._call(tool, arguments)
        try:
            return self._call(tool, arguments)
        except Unavailable:
            crashed = self._link.has_ended and not self._watchdog.expired
            if not (crashed and tool in read_only_tools(self._connection)):
                raise
        self._start()
        return self._call(tool, arguments)

    def _call(self, tool: str, arguments: dict[str, Any]) -> Result:
        with self._step(CALL_SECONDS):
            try:
                reply = self._client.call_tool_sync(new_id(), tool, arguments)
            except MCPError as error:
                if _is_loss(error) or self._link.trouble():
                    raise
                return Result(False, _shortened(self.scrubbed(error.message)))
        parts = [part.get("text", "[an image]") for part in reply["content"]]
        if not parts and "structuredContent" in reply:
            parts = [json.dumps(reply["structuredContent"], ensure_ascii=False)]
        return Result(reply["status"] == "success", _shortened(self.scrubbed("\n".join(parts))))

    def scrubbed(self, text: str) -> str:
        """A server may repeat what it was started or signed in with."""
        return scrubbed(text, self._connection, self._link.secrets)

    def _listed(self) -> Iterator[Tool]:
        server, marked, page = self._connection.id, read_only_tools(self._connection), None
        for _ in range(_MOST_PAGES):
            listed = self._client.list_tools_sync(page)
            for tool in (each.mcp_tool for each in listed):
                description = self.scrubbed(tool.description or "")
                yield Tool(server, tool.name, description, tool.input_schema, tool.name in marked)
            if not (page := listed.pagination_token):
                return
        raise HandoffError(f"The tool server {server} lists tools without end. Update it.")

    @contextmanager
    def _step(self, seconds: float) -> Iterator[None]:
        name = f"The tool server {self._connection.id}"
        try:
            with self._watchdog.limit(seconds):
                yield
        except HandoffError:
            raise
        except Exception as error:
            if self._watchdog.expired:
                late = f"{name} did not answer in {seconds:g} seconds. {self._link.fix}"
                raise Unavailable(late) from error
            if trouble := self._link.trouble():
                raise trouble from error
            if isinstance(error, MCPError) and not _is_loss(error):
                said = one_line(self.scrubbed(error.message))[:200]
                raise HandoffError(f'{name} refused, with "{said}". {self._link.fix}') from error
            if isinstance(error, ValueError | KeyError) or "structured content" in str(error):
                raise HandoffError(f"{name} sent a reply that is not valid. Update it.") from error
            raise self._link.ended() from error

    def _stop(self) -> None:
        # Strands raises again here what has already been told.
        with suppress(RuntimeError), self._watchdog.limit(_STOP_SECONDS):
            self._client.stop(None, None, None)


def _is_loss(error: MCPError) -> bool:
    """Whether the SDK made this error up, for want of a reply that it could read."""
    return error.code in (CONNECTION_CLOSED, PARSE_ERROR)


def _shortened(text: str) -> str:
    text = text.encode(errors="replace").decode()
    if len(text) <= LONGEST_RESULT:
        return text
    return f"{text[:LONGEST_RESULT]}\n[{len(text) - LONGEST_RESULT} more characters were left out]"
