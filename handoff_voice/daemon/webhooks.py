"""The loopback listener for webhooks. It is open only while a workflow has one."""

import json
import logging
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from handoff_voice.domain.errors import HandoffError
from handoff_voice.operations.webhooks import MOST_A_MINUTE, MOST_WAITING, Pace, Reception, receive
from handoff_voice.runs.context import Context

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 1 << 20
_PATIENCE_SECONDS = 10
MOST_CONNECTIONS = 128
_SERVED_AT_ONCE = 16
_BUSY = b"HTTP/1.0 503 Service Unavailable\r\nRetry-After: 10\r\nContent-Length: 0\r\n\r\n"
_REPLIES: dict[Reception, tuple[HTTPStatus, str]] = {
    "accepted": (HTTPStatus.ACCEPTED, ""),
    "empty": (HTTPStatus.OK, ""),
    "repeated": (HTTPStatus.OK, ""),
    "refused": (HTTPStatus.UNAUTHORIZED, "Check both with: handoff workflows webhook ID"),
    "off": (HTTPStatus.CONFLICT, "Switch it on with: handoff workflows resume ID"),
    "full": (HTTPStatus.TOO_MANY_REQUESTS, f"{MOST_WAITING} deliveries wait. See: handoff status"),
    "hurried": (HTTPStatus.TOO_MANY_REQUESTS, f"Send at most {MOST_A_MINUTE} in a minute."),
}


class Listener(ThreadingHTTPServer):
    """Raises OSError if the port is taken. `on_delivery` gets a workflow's id, on a thread."""

    # On Windows, this would let a second program take the same port.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = MOST_CONNECTIONS

    def __init__(self, context: Context, port: int, on_delivery: Callable[[str], None]) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.context, self.on_delivery = context, on_delivery
        self.pace = Pace()
        self._open = threading.BoundedSemaphore(MOST_CONNECTIONS)
        self._served = threading.BoundedSemaphore(_SERVED_AT_ONCE)
        threading.Thread(target=self.serve_forever, args=(0.5,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """Each connection has a thread, even while it waits for its turn."""
        if self._open.acquire(blocking=False):
            return True
        with suppress(OSError):
            request.sendall(_BUSY)
        return False

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            with self._served:
                super().process_request_thread(request, client_address)
        finally:
            self._open.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.info("A webhook's request failed: %s", type(sys.exception()).__name__)


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, fix: str) -> None:
        self.status, self.fix = status, fix


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    timeout = _PATIENCE_SECONDS

    def do_POST(self) -> None:
        workflow = self.path.partition("?")[0].rstrip("/").removeprefix("/hooks/")
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            body = self._body()
            if "origin" in headers:
                raise _Refusal(HTTPStatus.FORBIDDEN, "Send it from a program, not a web page.")
            reception = receive(self.server.context, workflow, headers, body, self.server.pace)
        except _Refusal as refusal:
            self._reply(refusal.status, "refused", refusal.fix)
        except HandoffError as error:
            log.warning("A webhook cannot be taken: %s", error)
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, "failed", "Send it again later.")
        else:
            if reception == "accepted":
                self.server.on_delivery(workflow)
            status, fix = _REPLIES[reception]
            self._reply(status, reception, fix)

    def _body(self) -> bytes:
        try:
            if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
                return self._read(int(self.headers.get("Content-Length", 0)), MAX_BODY_BYTES)
            body = bytearray()
            while size := int(self.rfile.readline(100).partition(b";")[0], 16):
                body += self._read(size, MAX_BODY_BYTES - len(body))
                self.rfile.readline(2)
            return bytes(body)
        except ValueError as error:
            raise _Refusal(
                HTTPStatus.BAD_REQUEST, "Send the whole body, and its length."
            ) from error

    def _read(self, size: int, room: int) -> bytes:
        if size > room:
            fix = f"Send at most {MAX_BODY_BYTES:,} bytes."
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, fix)
        if size < 0 or len(data := self.rfile.read(size)) < size:
            raise ValueError
        return data

    def _reply(self, status: HTTPStatus, outcome: str, fix: str) -> None:
        body = json.dumps({"status": outcome} | ({"fix": fix} if fix else {})).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            self.send_header("Retry-After", "60")
        self.end_headers()
        self.wfile.write(body)
        # Closing on unread bytes resets the connection, and the sender never sees the reply.
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self.connection.settimeout(1)
            self.rfile.read(8 * MAX_BODY_BYTES)

    def log_message(self, format: str, *args: object) -> None:
        """A sender may have put a secret in the address."""
