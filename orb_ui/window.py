"""The windows around the pages. Each blocks the main thread until it is closed or told to be."""

import importlib
import logging
import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from orb_ui import PAGE, focus, place, theme

_GTK = sys.platform not in ("win32", "darwin")
_MARGIN = 80
_FIXES = {
    "win32": "Install Microsoft's WebView2 Runtime.",
    "darwin": "Reinstall Handoff, so that PyObjC comes with it.",
}
_GTK_FIX = "Install gir1.2-webkit2-4.1 and PyGObject (the handoff-voice[gtk] extra)."


class NoWebview(Exception):
    """This machine cannot show the window. The message is one line, with the fix."""


def show_console(url: str, commands: Iterable[str]) -> None:
    webview = load_webview()
    webview.settings["ALLOW_DOWNLOADS"] = True
    screen = min(webview.screens, key=lambda screen: abs(screen.x) + abs(screen.y))
    window = webview.create_window(
        "Handoff console",
        url,
        width=min(place.CONSOLE_WIDTH, screen.width - _MARGIN),
        height=min(place.CONSOLE_HEIGHT, screen.height - _MARGIN),
        min_size=(560, 480),
        text_select=True,
        background_color=theme.background(),
    )
    _keep_open(webview, window, commands, threading.Lock())


def show_orb(url: str, take_focus: bool, state_file: Path, commands: Iterable[str]) -> None:
    webview = load_webview()
    # Positions given to pywebview are relative to a screen, and those it reports are not.
    screens = sorted(webview.screens, key=lambda screen: abs(screen.x) + abs(screen.y))
    x, y = place.recall(state_file, [place.Area(s.x, s.y, s.width, s.height) for s in screens])
    window = webview.create_window(
        "Handoff",
        url,
        screen=screens[0],
        x=x - screens[0].x,
        y=y - screens[0].y,
        width=place.WIDTH,
        height=place.HEIGHT,
        resizable=False,
        frameless=True,
        easy_drag=False,
        # Without the focus it would otherwise open behind whatever has it.
        on_top=True,
        focus=take_focus,
        # Otherwise pywebview injects a style element, which the page's policy forbids.
        text_select=True,
        background_color=theme.background(),
    )
    if not take_focus:
        focus.accept_focus_only_on_click(window)

    saving = threading.Lock()

    def moved(x: int, y: int) -> None:
        with saving:
            place.remember(state_file, x, y)

    window.events.moved += moved
    _keep_open(webview, window, commands, saving)


def _keep_open(
    webview: Any, window: Any, commands: Iterable[str], saving: "threading.Lock"
) -> None:
    def close() -> None:
        if _GTK:
            # WebKit takes a second to wind down, in which a request to open would be lost.
            with saving:
                os._exit(0)
        window.destroy()

    def state_changed(_change: str, key: str, _value: object) -> None:
        if key == "closed":
            close()

    def obey() -> None:
        for command in commands:
            if command == "raise":
                focus.bring_forward(window)
        close()

    if _GTK:
        window.events.closing += close
        window.events.before_show += lambda: _end_with_the_page(window)
    # Shared state, since pywebview's exposed functions need eval and the policy forbids it.
    window.state += state_changed
    window.events.shown += lambda: threading.Thread(target=obey, daemon=True).start()
    webview.start(gui="gtk" if _GTK else None, icon=_gtk_icon() if _GTK else None)


def _end_with_the_page(window: Any) -> None:
    """WebKit draws in a process of its own, whose crash would leave a blank window on top."""
    view = window.native.get_child().get_child()
    if view.get_name() == "GtkViewport":
        view = view.get_child()
    view.connect("web-process-terminated", lambda *_: os._exit(1))


def _gtk_icon() -> str | None:
    """Given a picture that GTK has no loader for, pywebview never shows the window."""
    from gi.repository import GdkPixbuf

    path = str(PAGE / "icon.svg")
    return path if GdkPixbuf.Pixbuf.get_file_info(path)[0] else None


def load_webview() -> Any:
    logging.getLogger("pywebview").disabled = True
    try:
        if _GTK:
            _prepare_gtk()
        import webview
        from webview.guilib import initialize

        renderer = initialize("gtk" if _GTK else None).renderer
    except NoWebview:
        raise
    except Exception as error:  # Each toolkit has its own way to be missing.
        raise _missing() from error
    # Without WebView2, pywebview falls back on Internet Explorer, which cannot run the page.
    if renderer == "mshtml" or (_GTK and renderer != "gtkwebkit2"):
        raise _missing()
    if sys.platform == "darwin":
        # pywebview has just asked for a place in the Dock.
        kit = importlib.import_module("AppKit")
        accessory = kit.NSApplicationActivationPolicyAccessory
        kit.NSApplication.sharedApplication().setActivationPolicy_(accessory)
    logging.getLogger("pywebview").disabled = False
    return webview


def _prepare_gtk() -> None:
    # Wayland lets no window choose its place or stay on top, so prefer XWayland.
    os.environ.setdefault("GDK_BACKEND", "x11,wayland")
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import GLib

    GLib.set_prgname("handoff")
    from gi.repository import Gtk

    if not Gtk.init_check()[0]:
        raise NoWebview("There is no screen to open the window on. Run Handoff from a desktop.")


def _missing() -> NoWebview:
    fix = _FIXES.get(sys.platform, _GTK_FIX)
    return NoWebview(f"The window needs a web view, and there is none. {fix}")
