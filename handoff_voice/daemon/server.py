"""The loopback server: the page's files over HTTP, operations and events over a WebSocket."""

import asyncio
import hmac
import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import Server as Listener
from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.typing import Subprotocol

from handoff_voice.domain.errors import BadInput, HandoffError
from orb_ui import PAGE

log = logging.getLogger(__name__)

Frame = dict[str, Any]
Handler = Callable[[str, dict[str, Any], Callable[[dict[str, Any]], None]], Awaitable[Any]]

PROTOCOL = Subprotocol("handoff.v1")
MAX_FRAME_BYTES = 1 << 20
MAX_ANSWERED_BYTES = 32 << 20
"""A frame that is too large is refused in words up to here, and by closing beyond."""
MAX_UNSENT_FRAMES = 10_000
CLOSING_SECONDS = 2

_HOST_NAMES = ("127.0.0.1", "localhost")
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_BUG = "Handoff hit a bug and could not finish that. Its log has the details; please report it."
_TOO_LARGE = f"The daemon takes at most {MAX_FRAME_BYTES >> 20} MB in one request. Send less."
_MALFORMED = 'That is not a request. Send JSON such as {"id": 1, "op": "batch", "args": {}}.'


class _Client:
    """One connection's outgoing frames, kept in order without making the sender wait."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self._unsent: asyncio.Queue[str] = asyncio.Queue(MAX_UNSENT_FRAMES)
        self._writer = asyncio.create_task(self._write())

    def send(self, text: str) -> None:
        if self._writer.done():
            return
        try:
            self._unsent.put_nowait(text)
        except asyncio.QueueFull:
            # It has stopped reading. Cut off, it can reconnect and ask afresh.
            self._connection.transport.abort()

    def forget(self) -> None:
        self._writer.cancel()

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._connection.send(await self._unsent.get())


class Server:
    """Listens on 127.0.0.1 and passes each request to `handle(op, args, send_event)`.

    `send_event` reaches that request's caller alone, and may be called from any thread.
    """

    def __init__(self, token: str, handle: Handler) -> None:
        self._token = f"token.{token}".encode()
        self._handle = handle
        self._listener: Listener | None = None
        self._subscribers: set[_Client] = set()
        self._requests: set[asyncio.Task[None]] = set()

    async def start(self, port: int = 0) -> int:
        """Listen on `port`, or on a free one if it is taken. Returns the port in use."""
        try:
            self._listener = await self._listen(port)
        except OSError:
            self._listener = await self._listen(0)
        return int(next(iter(self._listener.sockets)).getsockname()[1])

    def broadcast(self, event: dict[str, Any]) -> None:
        """Send an event to every client that subscribed. Call it on the server's loop."""
        text = json.dumps({"event": event})
        for client in self._subscribers:
            client.send(text)

    async def close(self) -> None:
        """Stop listening, give requests under way a moment to answer, and cancel the rest."""
        if self._requests:
            await asyncio.wait(self._requests, timeout=CLOSING_SECONDS)
        if self._listener is not None:
            self._listener.close()
            # A browser's spare connection that never sends a request would hold this up.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._listener.wait_closed(), CLOSING_SECONDS)
        for request in self._requests:
            request.cancel()

    async def _listen(self, port: int) -> Listener:
        chatter = logging.getLogger(f"{__name__}.connections")
        # At debug level the library logs headers, and one of them holds the token.
        chatter.setLevel(logging.WARNING)
        return await serve(
            self._converse,
            "127.0.0.1",
            port,
            process_request=self._screen,
            select_subprotocol=_select_protocol,
            max_size=MAX_ANSWERED_BYTES,
            compression=None,
            # Loopback peers cannot vanish unnoticed, and a ping would time out across sleep.
            ping_interval=None,
            close_timeout=1,
            server_header=None,
            logger=chatter,
        )

    def _screen(self, connection: ServerConnection, request: Request) -> Response | None:
        """Answer a plain request or refuse one; None lets the upgrade go ahead."""
        hosts = [f"{name}:{connection.local_address[1]}" for name in _HOST_NAMES]
        named = request.headers.get_all("Host")
        if len(named) != 1 or named[0].lower() not in hosts:
            return connection.respond(HTTPStatus.FORBIDDEN, f"Use http://{hosts[0]}/.\n")
        host = named[0].lower()
        if any(origin != f"http://{host}" for origin in request.headers.get_all("Origin")):
            return connection.respond(HTTPStatus.FORBIDDEN, "Only Handoff's page may call this.\n")

        path = request.path.partition("?")[0]
        if path != "/ws":
            return _page_file(path, host) or connection.respond(HTTPStatus.NOT_FOUND, "Not here.\n")

        offered = ",".join(request.headers.get_all("Sec-WebSocket-Protocol"))
        offers = [offer.strip().encode(errors="replace") for offer in offered.split(",")]
        if not any(hmac.compare_digest(offer, self._token) for offer in offers):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "Wrong token. Run: handoff open\n")
        if PROTOCOL.encode() not in offers:
            return connection.respond(HTTPStatus.BAD_REQUEST, f"Offer the protocol {PROTOCOL}.\n")
        return None

    async def _converse(self, connection: ServerConnection) -> None:
        client = _Client(connection)
        try:
            with suppress(ConnectionClosed):
                async for message in connection:
                    self._receive(client, message)
        finally:
            self._subscribers.discard(client)
            client.forget()

    def _receive(self, client: _Client, message: str | bytes) -> None:
        try:
            frame = json.loads(message)
        except (ValueError, RecursionError):
            frame = None
        if not isinstance(frame, dict):
            frame = {}
        number, op, args = frame.get("id"), frame.get("op"), frame.get("args", {})
        if _is_too_large(message):
            client.send(_failure(number, BadInput(_TOO_LARGE)))
        elif not isinstance(op, str) or not isinstance(args, dict):
            client.send(_failure(number, BadInput(_MALFORMED)))
        elif op == "subscribe":
            self._subscribers.add(client)
            client.send(json.dumps({"id": number, "result": {}}))
        else:
            # Held by the server, not the connection: closing a window must not stop a run.
            request = asyncio.create_task(self._answer(client, number, op, args))
            self._requests.add(request)
            request.add_done_callback(self._requests.discard)

    async def _answer(self, client: _Client, number: object, op: str, args: Frame) -> None:
        loop = asyncio.get_running_loop()

        def send_event(event: Frame) -> None:
            loop.call_soon_threadsafe(client.send, json.dumps({"id": number, "event": event}))

        try:
            result = await self._handle(op, args, send_event)
            text = json.dumps({"id": number, "result": result}, allow_nan=False)
        except HandoffError as error:
            text = _failure(number, error)
        except Exception:
            log.exception("The operation %r failed", op)
            text = _failure(number, HandoffError(_BUG))
        # Lets the events already on their way go out before the result.
        await asyncio.sleep(0)
        client.send(text)


def _is_too_large(message: str | bytes) -> bool:
    return len(message.encode() if isinstance(message, str) else message) > MAX_FRAME_BYTES


def _select_protocol(connection: ServerConnection, offered: Sequence[Subprotocol]) -> Subprotocol:
    return PROTOCOL


def _failure(number: object, error: HandoffError) -> str:
    return json.dumps({"id": number, "error": str(error), "kind": type(error).__name__})


def _page_file(path: str, host: str) -> Response | None:
    # Looked up in a listing, so a request never gets to spell a path on disk.
    served = (file for file in PAGE.rglob("*") if file.suffix in _CONTENT_TYPES)
    files = {f"/{file.relative_to(PAGE).as_posix()}": file for file in served}
    file = files.get(f"{path}index.html" if path.endswith("/") else path)
    if file is None:
        return None
    body = file.read_bytes()
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        f"connect-src ws://{host}/ws; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )
    headers = {
        "Content-Type": _CONTENT_TYPES[file.suffix],
        "Content-Length": str(len(body)),
        "Content-Security-Policy": policy,
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
        "Connection": "close",
    }
    return Response(HTTPStatus.OK, "OK", Headers(headers), body)
