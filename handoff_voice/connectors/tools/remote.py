"""A tool server over streamable HTTP: rate limits are waited out, and failures name their fix."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import streamable_http_client

from handoff_voice.connectors.api import LONGEST_WAIT_SECONDS, TIMEOUT_SECONDS, stated_wait
from handoff_voice.connectors.network import system_trust
from handoff_voice.connectors.tools.grants import access_token
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import HandoffError, SignInNeeded, Unavailable
from handoff_voice.store.secrets import Secrets

LARGEST_REPLY_BYTES = 8 * 2**20
_SHORTEST_WAIT = 0.5


class Site(httpx2.AsyncClient):
    """The SDK turns every HTTP failure into one error, so the cause is noted here."""

    fix = "Check the network and its address, and try again."
    has_ended = False
    """Only a request can tell."""

    def __init__(
        self, connection: Connection, secrets: Secrets, folder: Path, allow: Callable[[float], None]
    ) -> None:
        """`allow` is told of each wait, so that it does not count as hanging."""
        super().__init__(
            verify=system_trust(),
            trust_env=not connection.offered,
            timeout=httpx2.Timeout(TIMEOUT_SECONDS, read=None),
            headers={"Accept-Encoding": "identity"},
        )
        self._connection, self._secrets, self._folder = connection, secrets, folder
        self._name, self._allow = f"The tool server {connection.id}", allow
        self._trouble: HandoffError | None = None
        self.secrets: set[str] = set()
        """Every token that the server was sent."""

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        session = streamable_http_client(
            self._connection.url, http_client=self, max_sse_event_size=LARGEST_REPLY_BYTES
        )
        async with self, session as streams:
            yield streams

    def trouble(self) -> HandoffError | None:
        """What went wrong with the latest request, beneath MCP."""
        return self._trouble

    def ended(self) -> HandoffError:
        return Unavailable(f"{self._name} cannot be reached, or does not speak MCP. {self.fix}")

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if request.method != "POST":
            await self._sign(request)
            return await super().send(request, **options)
        self._trouble = None
        try:
            response = await self._post(request, options)
        except HandoffError as error:
            self._trouble = error
            raise
        if response.status_code >= 500:
            fault = f"has a fault ({response.status_code})"
            self._trouble = Unavailable(f"{self._name} {fault}. Try again later.")
        elif response.status_code == 403:
            self._trouble = self._refused("does not allow that with this sign-in")
        response.stream = _Capped(response.stream, self._too_large)
        return response

    async def _post(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        """Neither a 401 nor a 429 was acted on, so even a write can be sent again."""
        waited, refused = 0.0, None
        while True:
            token = await self._sign(request, refused)
            response = await super().send(request, **options)
            if response.status_code not in (401, 429):
                return response
            await response.aclose()
            if response.status_code == 401:
                if refused or self._connection.auth != "oauth":
                    raise self._refused("refused the sign-in" if token else "needs a sign-in")
                refused = token
                continue
            wait = max(stated_wait(response) or 0, _SHORTEST_WAIT)
            if (waited := waited + wait) > LONGEST_WAIT_SECONDS:
                raise Unavailable(f"{self._name}'s rate limit is used up. Try again later.")
            self._allow(wait)
            await anyio.sleep(wait)

    async def _sign(self, request: httpx2.Request, refused: str | None = None) -> str | None:
        connection, token = self._connection, None
        if connection.auth == "oauth":
            token = await anyio.to_thread.run_sync(
                access_token, connection, self._secrets, self._folder, refused
            )
        elif connection.auth == "token":
            token = self._secrets.get(connection.token_name)
        if token:
            self.secrets.add(token)
            request.headers["Authorization"] = f"Bearer {token}"
        return token

    def _refused(self, how: str) -> SignInNeeded:
        other = " (or --oauth)" if self._connection.auth == "none" else ""
        return SignInNeeded(f"{self._name} {how}. Run: {self._connection.reconnect}{other}")

    def _too_large(self) -> HandoffError:
        size = f"{LARGEST_REPLY_BYTES // 2**20} MB"
        self._trouble = HandoffError(f"{self._name} sent more than {size}. Ask it for less.")
        return self._trouble


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, too_large: Callable[[], HandoffError]) -> None:
        self._stream, self._too_large = stream, too_large

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LARGEST_REPLY_BYTES:
                raise self._too_large()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
