"""What every command works through: the state folder, the daemon if one runs, and the terminal."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from handoff_voice.daemon.client import Client, connect
from handoff_voice.daemon.instance import is_running
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.operations.registry import IN_WORKSPACE, OPERATIONS, perform
from handoff_voice.store.home import Home

if TYPE_CHECKING:
    from handoff_voice.domain.events import Event
    from handoff_voice.runs.context import Context

Json = dict[str, Any]

_STOP_SECONDS = 30


@dataclass
class Shell:
    output: TextIO
    json: bool = False
    state_dir: Path | None = None
    workspace: str | None = None
    """None for the current one."""

    @staticmethod
    def of(ctx: typer.Context) -> "Shell":
        assert isinstance(ctx.obj, Shell)
        return ctx.obj

    @cached_property
    def home(self) -> Home:
        return Home.find(self.state_dir)

    @cached_property
    def daemon(self) -> Client | None:
        return connect(self.home)

    @cached_property
    def context(self) -> "Context":
        from handoff_voice.runs.context import Context

        return Context.open(self.home)

    @property
    def interactive(self) -> bool:
        return not self.json and bool(sys.stdin) and sys.stdin.isatty() and self.output.isatty()

    def call(
        self, name: str, args: Json | None = None, on_event: Callable[[Json], None] | None = None
    ) -> Any:
        """Performs an operation: in the daemon if one runs, and otherwise here."""
        if self.workspace:
            args = {**(args or {}), IN_WORKSPACE: self.workspace}
        if not OPERATIONS[name].is_local:
            _check_encoding(args)
            if self.daemon:
                return self.daemon.call(name, args, on_event)
        from dataclasses import replace

        def emit(event: "Event") -> None:
            data = event.model_dump(mode="json")
            if on_event:
                on_event(data)
            if self.daemon and event.type in ("changed", "settings"):
                self.daemon.call("publish", {"event": data})

        before = self._unsent()
        result = perform(replace(self.context, emit=emit), name, args or {})
        if self._unsent() not in ("", before) and not self.daemon:
            try:
                perform(self.context, "sync_cloud", {})
            except HandoffError as error:
                self.tell(f"The cloud has not been told yet. {error}")
                self.tell("The daemon sends it when it can, and so does: handoff cloud status")
        return result

    def stop_daemon(self) -> bool:
        """Whether one ran. It has ended when this returns."""
        if not self.daemon:
            return False
        self.daemon.call("stop")
        deadline = time.monotonic() + _STOP_SECONDS
        while is_running(self.home):
            if time.monotonic() > deadline:
                pid = self.daemon.address.pid
                raise HandoffError(f"The daemon has not stopped. End process {pid} by hand.")
            time.sleep(0.05)
        return True

    def _unsent(self) -> str:
        from handoff_voice.domain.cloud import Placement

        if not self.context.store.count(Placement):
            return ""
        from handoff_voice.cloud.following import unsent

        return unsent(self.context)

    def show(self, result: object, lines: Iterable[str]) -> None:
        """The command's result: one JSON document, or lines for a person."""
        if self.json:
            print(json.dumps(result), file=self.output, flush=True)
        else:
            self.write(*lines)

    def write(self, *lines: str) -> None:
        """For a person. With --json it goes to standard error."""
        for line in lines:
            print(plain(line), file=sys.stderr if self.json else self.output, flush=True)

    def use_utf8(self) -> None:
        """For a file on standard output. A pipe's own encoding, on Windows, would lose letters."""
        getattr(self.output, "reconfigure", dict)(encoding="utf-8")

    def tell(self, line: str) -> None:
        """Progress and warnings."""
        print(plain(line), file=sys.stderr, flush=True)

    def tell_replies(self, event: Json) -> None:
        """As `on_event`, it tells what an operation says on its way."""
        if event["type"] == "reply":
            for line in event["text"].splitlines():
                self.tell(line)

    def close(self) -> None:
        if daemon := vars(self).get("daemon"):
            daemon.close()
        if context := vars(self).get("context"):
            context.store.close()


def _check_encoding(args: Json | None) -> None:
    """Bytes that were not text could be acted on, but never stored."""
    try:
        json.dumps(args, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise BadInput("That is not UTF-8 text. Check the terminal's encoding.") from error


def standard_input() -> str:
    # Windows PowerShell puts a byte-order mark before what it pipes.
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")


def plain(line: str) -> str:
    """Mail must not move the cursor, start a line of its own or turn the text around."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
