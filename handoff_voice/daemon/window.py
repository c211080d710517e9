"""The orb's window and the console, or the browser where there is no webview."""

import asyncio
import logging
import webbrowser
from collections.abc import Callable

from handoff_voice.daemon.children import Child
from handoff_voice.daemon.instance import Address
from handoff_voice.daemon.troubles import unless_store_fails
from handoff_voice.domain.events import Show, TurnPage, View
from handoff_voice.operations.deciding import Select, select
from handoff_voice.runs.context import Context

log = logging.getLogger(__name__)

_NO_WEBVIEW = 3

Report = Callable[[str, str], None]


class _Frame:
    def __init__(self, context: Context, report: Report, on_closed: Callable[[], None]) -> None:
        self._context, self._report, self._on_closed = context, report, on_closed
        self._child = Child(context.home, "orb_ui", self._ended)
        self._page = ""
        self._focus = self.in_browser = False
        """Each opening is then a new tab."""

    def close(self) -> None:
        self._child.dismiss()

    def stop(self) -> None:
        self._child.stop()

    def _ended(self, status: int) -> None:
        self.in_browser = status == _NO_WEBVIEW
        if self.in_browser:
            loop = asyncio.get_running_loop()
            loop.run_in_executor(None, self._open_browser, loop)
            return
        if status:
            log.warning("The window ended with status %s", status)
            self._report("window", "The window closed unexpectedly. Run: handoff doctor")
        else:
            self._report("window", "")
        self._on_closed()

    def _open_browser(self, loop: asyncio.AbstractEventLoop) -> None:
        # A command line can be read by every user of the machine, so the token goes by a file.
        path = self._context.home.path / "open.html"
        path.touch(mode=0o600)
        path.write_text(f'<meta http-equiv="refresh" content="0;url={self._page}">', "utf-8")
        if not webbrowser.open(path.as_uri(), autoraise=self._focus):
            text = "There is no webview or browser to show questions in. Run: handoff doctor"
            loop.call_soon_threadsafe(self._report, "window", text)


class Window(_Frame):
    def __init__(
        self, context: Context, address: Address, report: Report, on_closed: Callable[[], None]
    ) -> None:
        super().__init__(context, report, on_closed)
        self._base = f"{address.url}#token={address.token}"

    def open(self, *, focus: bool, view: View | None = None) -> None:
        if self._child.alive:
            if focus:
                self._child.send({"command": "raise"})
            if view:
                self._context.emit(Show(view=view))
            return
        with unless_store_fails("Choosing the first question"):
            select(self._context, Select())
        self._page = self._base + ("" if view in (None, "questions") else f"&view={view}")
        # Such a window goes away by itself once it has nothing to show.
        self._page += "" if focus else "&passing"
        self._focus = focus
        place = str(self._context.home.path / "window.json")
        self._child.send({"url": self._page, "focus": focus, "state_file": place})


class Console(_Frame):
    def __init__(self, context: Context, address: Address, report: Report) -> None:
        super().__init__(context, report, lambda: None)
        self._address, self._focus = address, True

    def open(self, page: str | None) -> None:
        if not self._child.alive:
            self._page = self._address.console(page)
            self._child.send({"url": self._page, "console": True})
            return
        self._child.send({"command": "raise"})
        if page:
            self._context.emit(TurnPage(page=page))
