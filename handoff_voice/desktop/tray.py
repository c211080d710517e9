"""The tray icon and its menu."""

import importlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from handoff_voice.desktop.main_loops import CocoaLoop, GlibLoop, MainLoop, PlainLoop
from handoff_voice.desktop.tray_icon import TrayState, describe, draw

__all__ = ["Tray", "TrayState", "open_tray"]

log = logging.getLogger(__name__)


Request = Callable[[str, dict[str, Any]], object]
"""Asks the daemon for an operation. It is called on the tray's thread, so must return at once."""


class Tray:
    """Made by `open_tray`, on the main thread."""

    def __init__(self, pystray: Any, request: Request) -> None:
        self._wanted = self._shown = TrayState()
        self._loop: MainLoop
        icon_class = pystray.Icon
        backend = icon_class.__module__.rpartition("._")[2]
        if backend in ("appindicator", "gtk"):
            self._loop, icon_class = GlibLoop(), _without_notifier(icon_class)
        elif backend == "xorg":
            self._loop, icon_class = PlainLoop(), _on_its_own_thread(icon_class)
        elif backend == "darwin":
            self._loop = CocoaLoop(lambda: request("console", {}))
        else:
            self._loop = PlainLoop()
        menu = self._menu(pystray, request)
        self._icon = icon_class("handoff", draw(self._shown), describe(self._shown), menu)

    def run(self) -> None:
        """Show the icon and block the main thread until `stop`. Signal handlers still run."""
        self._loop.run(self._start, self._remove)

    def show(self, state: TrayState) -> None:
        """From any thread."""
        if state != self._wanted:
            self._wanted = state
            self._loop.call(self._redraw)

    def stop(self) -> None:
        """From any thread or a signal handler, even before `run`."""
        self._loop.stop()

    def _start(self) -> None:
        self._icon.run_detached(lambda _: self._loop.call(self._appear))

    def _appear(self) -> None:
        self._icon.visible = True

    def _remove(self) -> None:
        self._icon.stop()
        # On Windows its thread takes the icon away, which would otherwise stay after the exit.
        if thread := getattr(self._icon, "_thread", None):
            thread.join()

    def _redraw(self) -> None:
        state = self._wanted
        if state != self._shown:
            self._shown = state
            self._icon.icon = draw(state)
            self._icon.title = describe(state)
            self._icon.update_menu()

    def _menu(self, pystray: Any, request: Request) -> Any:
        def item(text: object, name: str, args: dict[str, Any] | None = None, **how: object) -> Any:
            # pystray picks the arguments to pass by counting a callable's parameters.
            return pystray.MenuItem(text, lambda: request(name, args or {}), **how)

        def switch(text: str, name: str) -> Any:
            return item(
                text, "toggle", {"name": name}, checked=lambda _: getattr(self._shown, name)
            )

        def pending(_item: object) -> str:
            return "Pending decisions" + (f" ({self._shown.count})" if self._shown.count else "")

        def schedules(*states: str) -> Callable[[object], bool]:
            return lambda _: self._shown.schedules in states

        breaks = pystray.Menu(
            item("For an hour", "pause", {"until": "an hour"}),
            item("Until tomorrow", "pause", {"until": "tomorrow"}),
            item("Until I resume", "pause"),
        )
        return pystray.Menu(
            # Many Linux panels show no tooltip.
            pystray.MenuItem(lambda _: describe(self._shown), None, enabled=False),
            pystray.Menu.SEPARATOR,
            item("Talk", "key"),
            item(pending, "open", {"view": "questions"}, enabled=lambda _: self._shown.count > 0),
            item("Receipt", "open", {"view": "receipt"}),
            item("Run now", "run_all"),
            pystray.MenuItem(
                "Pause", breaks, enabled=schedules("on"), visible=schedules("on", "none")
            ),
            item("Resume", "resume", visible=schedules("paused")),
            pystray.Menu.SEPARATOR,
            switch("Hands-free", "hands_free"),
            switch("Mute", "muted"),
            switch("Start at login", "start_at_login"),
            pystray.Menu.SEPARATOR,
            item("Open the console", "console", default=True),
            item("Quit", "stop"),
        )


def open_tray(request: Request) -> Tray | None:
    """None where there is no screen or no tray back end."""
    backends = [os.environ.get("PYSTRAY_BACKEND", "")]
    if sys.platform not in ("win32", "darwin"):
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return None
        # pystray's own search stops at a missing GTK typelib instead of trying the next.
        backends += ["gtk", "xorg"]
    for backend in backends:
        try:
            # GTK would otherwise load the OpenGL driver, up to 50 MB that a tray has no use for.
            with _variables(PYSTRAY_BACKEND=backend, GDK_GL="disable"):
                return Tray(importlib.import_module("pystray"), request)
        except Exception as error:  # Each toolkit has its own way to say "no screen".
            log.info("No tray from the %s back end: %s", backend or "usual", error)
    return None


@contextmanager
def _variables(**values: str) -> Iterator[None]:
    """Put back afterwards, so that the window and the browser do not inherit them."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def _on_its_own_thread(icon_class: Any) -> Any:
    """pystray's bare X11 icon starts a second set-up thread, which keeps the process alive.

    Its threads also share one X connection, on which python-xlib can wait for ever.
    """

    class Icon(icon_class):  # type: ignore[misc]
        _for_callers: Any = None

        @property
        def _display(self) -> Any:
            is_caller = self._for_callers and threading.current_thread() is not self._thread
            return self._for_callers if is_caller else self._for_loop

        @_display.setter
        def _display(self, display: Any) -> None:
            self._for_loop = display

        def _run_detached(self) -> None:
            self._thread = threading.Thread(target=self._run, name="tray", daemon=True)
            self._for_callers = importlib.import_module("Xlib.display").Display()
            self._thread.start()

        def _update_title(self) -> None:
            # python-xlib takes only Latin-1, and a trouble may name any folder.
            self._window.set_wm_name(self.title.encode("latin-1", "replace"))

        def _dock_window(self) -> None:
            # pystray asks twice as it appears, and a busy panel may then show nothing.
            if not self._systray_manager:
                super()._dock_window()

    return Icon


def _without_notifier(icon_class: Any) -> Any:
    """pystray's GTK icon resets SIGINT, and fails without a session bus or a notifier on it."""

    class Icon(icon_class):  # type: ignore[misc]
        def _run_detached(self) -> None:
            self._mark_ready()

        def _stop(self) -> None:
            self._remove_fs_icon()

    return Icon
