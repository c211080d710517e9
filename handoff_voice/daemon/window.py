"""The orb's window and the console, or the browser where there is no webview."""

import asyncio
import logging
import signal
import webbrowser
from abc import ABC, abstractmethod
from collections.abc import Callable

from handoff_voice.daemon.children import Child
from handoff_voice.daemon.instance import Address
from handoff_voice.daemon.troubles import Tell, unless_store_fails
from handoff_voice.domain.events import Show, TurnPage, View
from handoff_voice.operations.deciding import Select, select
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions

log = logging.getLogger(__name__)

_NO_WEBVIEW = 3
_ENDED_ON_PURPOSE = (0, -signal.SIGINT, -signal.SIGTERM)


class _Frame(ABC):
    _name: str

    def __init__(self, context: Context, report: Tell, on_closed: Callable[[], None]) -> None:
        self._context, self._report, self._on_closed = context, report, on_closed
        self._child = Child(context.home, "orb_ui", self._ended)
        self._page = ""
        self._focus = self.in_browser = False
        """Each opening is then a new tab."""

    @property
    def is_open(self) -> bool:
        return self._child.alive

    def close(self) -> None:
        self._child.dismiss()

    def stop(self) -> None:
        self._child.stop()

    @abstractmethod
    def _recover(self) -> None:
        """After a crash."""

    def _ended(self, status: int) -> None:
        self.in_browser = status == _NO_WEBVIEW
        if self.in_browser:
            loop = asyncio.get_running_loop()
            loop.run_in_executor(None, self._open_browser, loop)
            return
        if status in _ENDED_ON_PURPOSE:
            self._report(self._name, "")
        else:
            log.warning("The %s ended with status %s", self._name, status)
            if self._child.keeps_crashing:
                fix = "Use it in a browser, with handoff open --link, and run: handoff doctor"
                self._report(self._name, f"The {self._name} keeps closing unexpectedly. {fix}")
            else:
                self._recover()
        if not self.is_open:
            self._on_closed()

    def _open_browser(self, loop: asyncio.AbstractEventLoop) -> None:
        # A command line can be read by every user of the machine, so the token goes by a file.
        path = self._context.home.path / "open.html"
        path.touch(mode=0o600)
        path.write_text(f'<meta http-equiv="refresh" content="0;url={self._page}">', "utf-8")
        if not webbrowser.open(path.as_uri(), autoraise=self._focus):
            text = "There is no webview or browser to show questions in. Run: handoff doctor"
            loop.call_soon_threadsafe(self._report, self._name, text)


class Window(_Frame):
    _name = "window"

    def __init__(
        self, context: Context, address: Address, report: Tell, on_closed: Callable[[], None]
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
        self._start(focus=focus, view=view)

    def _recover(self) -> None:
        """On the same question, which is the one that a spoken answer applies to."""
        with unless_store_fails("Opening the window again"):
            if pending_questions(self._context):
                self._start(focus=False, view=None)

    def _start(self, *, focus: bool, view: View | None) -> None:
        self._page = self._base + ("" if view in (None, "questions") else f"&view={view}")
        # Such a window goes away by itself once it has nothing to show.
        self._page += "" if focus else "&passing"
        self._focus = focus
        place = str(self._context.home.path / "window.json")
        self._child.send({"url": self._page, "focus": focus, "state_file": place})


class Console(_Frame):
    _name = "console"

    def __init__(self, context: Context, address: Address, report: Tell) -> None:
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

    def _recover(self) -> None:
        self.open(None)
        text = "The console closed unexpectedly and was opened again. Redo what you had not saved."
        self._report(self._name, text)
