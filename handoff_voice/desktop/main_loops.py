"""Ways to block the main thread for a tray while Python's signal handlers still run.

A handler only runs when the main thread executes Python, which a toolkit's own loop may not do
for hours. Each loop here is woken by the signal itself, so none has to poll.
"""

import importlib
import itertools
import logging
import queue
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

log = logging.getLogger(__name__)

Call = Callable[[], None]
_PARTING_SECONDS = 1.0

before_termination: list[Call] = []
"""Called when macOS ends the process at logout, which it does without returning from `run`."""


class MainLoop(Protocol):
    def run(self, first: Call, last: Call) -> None:
        """Block the main thread until `stop`. The two are called where `call` would call them."""

    def call(self, function: Call) -> None:
        """Have the loop call `function`. Safe from any thread, and before `run`."""

    def stop(self) -> None:
        """End `run`. Safe from any thread or a signal handler, and before `run`."""


class GlibLoop:
    """For GTK. PyGObject wakes this loop on a signal by itself."""

    def __init__(self) -> None:
        from gi.repository import GLib

        self._glib = GLib
        self._loop = GLib.MainLoop()
        # GTK's own tray icon trips an assertion that harms nothing, and would alarm a terminal.
        critical = GLib.LogLevelFlags.LEVEL_CRITICAL
        GLib.log_set_handler("Gdk", critical, lambda _, __, text: log.debug("GTK: %s", text))

    def run(self, first: Call, last: Call) -> None:
        first()
        try:
            self._loop.run()
        finally:
            last()

    def call(self, function: Call) -> None:
        self._glib.idle_add(function)

    def stop(self) -> None:
        self.call(self._loop.quit)


class CocoaLoop:
    """For macOS, where only the main thread may touch the tray."""

    def __init__(self, on_reopen: Callable[[], object]) -> None:
        """Opening an app that is running starts no second process, but calls `on_reopen`."""
        self._kit = importlib.import_module("AppKit")
        self._helper = importlib.import_module("PyObjCTools.AppHelper")
        self._app = self._kit.NSApplication.sharedApplication()
        self._app.setActivationPolicy_(self._kit.NSApplicationActivationPolicyAccessory)

        class HandoffDelegate(self._kit.NSObject):  # type: ignore[misc,name-defined]
            def applicationShouldHandleReopen_hasVisibleWindows_(
                self, _app: object, _visible: bool
            ) -> bool:
                on_reopen()
                return False

            def applicationWillTerminate_(self, _notification: object) -> None:
                for function in before_termination:
                    function()

        # The application does not keep its delegate alive.
        self._delegate = HandoffDelegate.alloc().init()
        self._app.setDelegate_(self._delegate)

    def run(self, first: Call, last: Call) -> None:
        first()
        reader, writer = socket.socketpair()

        def relay() -> None:
            with reader:
                while reader.recv(64):
                    self.call(lambda: None)

        threading.Thread(target=relay, name="signals", daemon=True).start()
        with writer, _signals_written_to(writer):
            try:
                self._app.run()
            finally:
                last()

    def call(self, function: Call) -> None:
        self._helper.callAfter(function)

    def stop(self) -> None:
        self.call(self._quit)

    def _quit(self) -> None:
        self._app.stop_(None)
        # The application only notices that it was stopped after its next event.
        self._kit.NSEvent.startPeriodicEventsAfterDelay_withPeriod_(0, 0.1)


class PlainLoop:
    """For Windows and bare X11, where pystray pumps its messages on a thread of its own.

    Without its window, pystray waits for ever, in calls and in threads that it starts. So it is
    called from a daemon thread, which makes its threads daemons too.
    """

    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._calls: queue.SimpleQueue[Call | None] = queue.SimpleQueue()
        self._stopped = False

    def run(self, first: Call, last: Call) -> None:
        caller = threading.Thread(target=self._serve, args=[first, last], daemon=True)
        caller.start()
        with self._reader, self._writer, _signals_written_to(self._writer):
            while not self._stopped:
                self._reader.recv(64)
        self._calls.put(None)
        caller.join(_PARTING_SECONDS)

    def call(self, function: Call) -> None:
        self._calls.put(function)

    def stop(self) -> None:
        self._stopped = True
        # Full means that a wake-up is already due; closed, that the loop has ended.
        with suppress(OSError):
            self._writer.send(b"\0")

    def _serve(self, first: Call, last: Call) -> None:
        for function in itertools.chain([first], iter(self._calls.get, None), [last]):
            try:
                function()
            except Exception as error:  # The window and the notifications still tell.
                log.warning("The tray failed: %r", error)


@contextmanager
def _signals_written_to(writer: socket.socket) -> Iterator[None]:
    writer.setblocking(False)
    previous = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
