"""The daemon's process: the tray on the main thread, as macOS demands, and asyncio on another."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from handoff_voice.daemon.guard import crashes_in_a_row, guarded
from handoff_voice.daemon.instance import has_screen, module_command, sole_instance
from handoff_voice.daemon.logs import keep_log
from handoff_voice.daemon.restarts import tell_of_restart
from handoff_voice.daemon.service import Service
from handoff_voice.runs.context import Context
from handoff_voice.store.home import Home
from handoff_voice.store.trouble import StoreTrouble

if TYPE_CHECKING:
    from handoff_voice.desktop.tray import Tray

_HAD_TRAY = "HANDOFF_HAD_TRAY"


def run_daemon(
    home: Home,
    *,
    headless: bool,
    console: bool,
    restart: bool,
    on_ready: Callable[[dict[str, Any]], None],
) -> None:
    """Returns when it has been stopped."""
    crashes, had_tray = crashes_in_a_row(), os.environ.pop(_HAD_TRAY, "")
    with ExitStack() as guarding, sole_instance(home):
        keep_log(home)
        screen = not headless and has_screen()
        service: Future[Service] = Future()
        ended: Future[None] = Future()
        tray = _open_tray(service) if screen else None
        if had_tray and not tray:
            # The last daemon went down with its desktop: the person has logged out.
            return
        if crashes:
            with closing((context := Context.open(home)).store), suppress(StoreTrouble):
                tell_of_restart(context, crashes)

        def ready(state: dict[str, Any]) -> None:
            if restart:
                again = module_command("handoff_voice", "daemon", *["--headless"] * headless)
                environment = home.environment() | {_HAD_TRAY: "1" if tray else ""}
                guarding.enter_context(guarded(again, environment, crashes))
            on_ready(state)
            if console:
                service.result().request("console", {})

        async def serve() -> None:
            made = Service(home, tray.show if tray else None, screen=screen)
            service.set_result(made)
            await made.serve(ready)
            # Not left to the loop's own ending, which waits for calls to a stalled server.
            ended.set_result(None)

        def run_loop() -> None:
            try:
                asyncio.run(serve())
            except BaseException as error:
                if not ended.done():
                    ended.set_exception(error)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: service.add_done_callback(lambda s: s.result().stop()))
        threading.Thread(target=run_loop, name="loop", daemon=True).start()
        if tray:
            ended.add_done_callback(lambda _: tray.stop())
            tray.run()
        # Windows delivers no signal during a wait without a timeout.
        while not wait([ended], 1 if sys.platform == "win32" else None).done:
            pass
        ended.result()


def _open_tray(service: Future[Service]) -> "Tray | None":
    from handoff_voice.desktop.tray import open_tray

    return open_tray(lambda name, args: service.result().request(name, args))
