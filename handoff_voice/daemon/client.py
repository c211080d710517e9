"""Calling the running daemon's operations from another process."""

import itertools
import json
import queue
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from handoff_voice.daemon.instance import Address, is_running, read_address
from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.store.home import Home
from handoff_voice.store.trouble import error_named

Json = dict[str, Any]

_START_SECONDS = 30.0
_LOST = "The daemon stopped before it answered. See what was done with: handoff activity"


class Client:
    """Any thread may call."""

    def __init__(self, address: Address) -> None:
        from websockets.sync.client import connect
        from websockets.typing import Subprotocol

        self.address = address
        self._closing = ExitStack()
        connection = connect(
            f"ws://127.0.0.1:{address.port}/ws",
            subprotocols=[Subprotocol("handoff.v1"), Subprotocol(f"token.{address.token}")],
            proxy=None,
            compression=None,
            max_size=None,
            ping_interval=None,
            open_timeout=_START_SECONDS,
            close_timeout=1,
        )
        self._socket = self._closing.enter_context(connection)
        self._ids = itertools.count(1)
        self._calls: dict[int, queue.SimpleQueue[Json]] = {}
        self._on_broadcast: Callable[[Json], None] = lambda _event: None
        threading.Thread(target=self._read, name="daemon-client", daemon=True).start()

    def call(
        self, name: str, args: Json | None = None, on_event: Callable[[Json], None] | None = None
    ) -> Any:
        from websockets.exceptions import ConnectionClosed

        id = next(self._ids)
        frames = self._calls[id] = queue.SimpleQueue()
        try:
            self._socket.send(json.dumps({"id": id, "op": name, "args": args or {}}))
            while "event" in (frame := frames.get()):
                if on_event:
                    on_event(frame["event"])
        except ConnectionClosed as error:
            raise Unavailable(_LOST) from error
        finally:
            del self._calls[id]
        if "error" in frame:
            raise error_named(frame["kind"], frame["error"])
        return frame["result"]

    def subscribe(self, on_event: Callable[[Json], None]) -> None:
        """Every event, on the reading thread, which must not be made to wait for a call."""
        self._on_broadcast = on_event
        self.call("subscribe")

    def close(self) -> None:
        self._closing.close()

    def _read(self) -> None:
        from websockets.exceptions import ConnectionClosed

        with suppress(ConnectionClosed):
            for text in self._socket:
                frame = json.loads(text)
                if "id" not in frame:
                    self._on_broadcast(frame["event"])
                elif frames := self._calls.get(frame["id"]):
                    frames.put(frame)
        for frames in list(self._calls.values()):
            frames.put({"error": _LOST, "kind": Unavailable.__name__})


def connect(home: Home, *, starting: Callable[[], bool] = lambda: False) -> Client | None:
    """None if no daemon runs. One that is starting up is waited for."""
    deadline = time.monotonic() + _START_SECONDS
    while (running := is_running(home)) or starting():
        from websockets.exceptions import WebSocketException

        if running and (address := read_address(home)):
            with suppress(OSError, WebSocketException):
                return Client(address)
        if time.monotonic() > deadline:
            raise HandoffError(
                f"The daemon does not answer. End its process; its log is in {home.log_file}."
            )
        time.sleep(0.05)
    return None
