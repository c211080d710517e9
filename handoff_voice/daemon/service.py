"""The daemon's loop: it serves operations, keeps the timetable and passes events round."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import scheduler
from handoff_voice.daemon.attention import Attention
from handoff_voice.daemon.cloud_watch import CloudWatch
from handoff_voice.daemon.instance import next_address, write_address
from handoff_voice.daemon.mail_watch import MailWatch
from handoff_voice.daemon.server import Server
from handoff_voice.daemon.store_watch import StoreWatch
from handoff_voice.daemon.timetable import Timetable
from handoff_voice.daemon.triggers import Triggers
from handoff_voice.daemon.worker import Workers, is_sign_in
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import Changed, Event, Reply, SettingsChanged
from handoff_voice.domain.runs import Cause
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.registry import OPERATIONS, perform
from handoff_voice.operations.updates import claim_daily_look
from handoff_voice.runs.context import Context
from handoff_voice.runs.lifecycle import answered_runs
from handoff_voice.runs.notices import report, resolve, trouble_key
from handoff_voice.store.home import Home
from handoff_voice.store.trouble import StoreTrouble

if TYPE_CHECKING:
    from handoff_voice.desktop.tray_icon import TrayState

log = logging.getLogger(__name__)

Json = dict[str, Any]

_TENDING = timedelta(minutes=5)
_CLOSING_DELAY = 3.0
"""Closing a run starts a process, which should not compete with the reply to the last answer."""
_HOUSEKEEPING_DELAY, _HOUSEKEEPING_DELAYS = 60.0, 30
"""Runs come first, after starting or waking too. But a daemon that is never idle is backed up."""
_SHORTEST_TURN = timedelta(seconds=0.7)
"""From the start of a spoken word until it has been recognised."""
_THREADS = 32


class Service:
    """Made on its loop. `request` and `stop` may be called from any thread."""

    def __init__(
        self, home: Home, show_tray: Callable[["TrayState"], None] | None, *, screen: bool
    ) -> None:
        self._loop = asyncio.get_running_loop()
        # A run holds its thread for as long as it takes, and answers must not queue behind runs.
        self._loop.set_default_executor(ThreadPoolExecutor(_THREADS))
        self._show_tray, self._screen = show_tray, screen
        self._workers = Workers(home)
        self._context = Context.open(
            home, emit=self._emit, worker=self._workers.perform, start=self.request
        )
        self._address = next_address(home)
        self._server = Server(self._address.token, self._handle)
        self._changed, self._stopping = asyncio.Event(), asyncio.Event()
        self._timetable = Timetable(self._context, self._perform, self._changed)
        self._mail_watch = MailWatch(self._context, self._mail_arrived)
        self._triggers = Triggers(self._context, self._prompt, self._packets_changed)
        self._cloud_watch = CloudWatch(self._context)
        self._store_watch = StoreWatch(home, self._tell_of_store)
        self._tasks: dict[object, asyncio.Task[None]] = {}
        self._tended: datetime | None = None
        self._at_work = 0

    async def serve(self, on_ready: Callable[[Json], None]) -> None:
        self._address = self._address._replace(port=await self._server.start(self._address.port))
        self._attention = Attention(
            self._context, self._address, self._show_tray, self.request, screen=self._screen
        )
        write_address(self._context.home, self._address)
        self._spawn("clock", scheduler.keep_time(self._tick, self._changed))
        self._spawn("attention", self._attention.keep())
        on_ready(self._status)
        await self._stopping.wait()
        for task in self._tasks.values():
            task.cancel()
        self._triggers.close()
        self._workers.stop()
        await self._attention.close()
        await self._server.close()

    def stop(self) -> None:
        self._soon(self._stopping.set)

    def request(self, name: str, args: Json) -> None:
        """Starts an operation that nobody waits for. Its failure becomes a notice."""
        self._soon(lambda: self._spawn(object(), self._unattended(name, args)))

    @property
    def _status(self) -> Json:
        return {"running": True, "pid": self._address.pid, "url": self._address.url}

    async def _handle(self, name: str, args: Json, send_event: Callable[[Json], None]) -> Any:
        attention = self._attention
        match name:
            case "status":
                return self._status | attention.status | {"troubles": attention.troubles}
            case "stop":
                self.stop()
            case "open":
                attention.open(args.get("view"))
            case "console":
                attention.open_console(str(args["page"]) if args.get("page") else None)
            case "desktop_checks":
                from handoff_voice.desktop.checks import desktop_checks

                checks = await asyncio.to_thread(desktop_checks) if self._screen else []
                return [check.model_dump() for check in checks]
            case "later":
                attention.answered_by_hand()
                attention.later()
            case "key":
                for down in (True, False) if args.get("down") is None else [bool(args["down"])]:
                    attention.key.on_key(down)
            case "voice":
                attention.voice(str(args.get("command")))
            case "toggle":
                setting = str(args.get("name"))
                value = not getattr(attention.settings, setting, None)
                await self._perform("set_setting", {"name": setting, "value": value})
            case "cancel_sign_in":
                self._workers.cancel_sign_in()
            case "run_all":
                self._run_all()
            case _:
                if name in OPERATIONS and OPERATIONS[name].where == "caller":
                    raise BadInput(f"{name} is only offered on the command line.")
                typed = name == "say" and not args.get("spoken")
                if typed or name in ("decide", "select", "answer", "undo"):
                    attention.answered_by_hand()
                elif name == "say":
                    args = {"began": (self._context.now() - _SHORTEST_TURN).isoformat()} | args
                result = await self._perform(name, args, send_event)
                if name in ("say", "answer") and result["intent"] == "later":
                    attention.later()
                return result
        return {}

    def _run_all(self) -> None:
        """All but those that are switched off. With none, the window invites a first chore."""
        workflows = self._context.store.find(Workflow)
        chosen = [each for each in workflows if each.active or not each.has_trigger]
        for workflow in chosen:
            self.request("run", {"workflow": workflow.id})
        if not chosen:
            self._attention.open(None)

    async def _perform(
        self, name: str, args: Json, send_event: Callable[[Json], None] = lambda _: None
    ) -> Any:
        def emit(event: Event) -> None:
            send_event(event.model_dump(mode="json"))
            # A dry run, and a sign-in's link or code, are shown to their caller alone.
            if not (args.get("dry_run") or (isinstance(event, Reply) and is_sign_in(name, args))):
                self._emit(event)

        context = replace(self._context, emit=emit)
        if name == "publish":  # Touches no disk, and its events must keep their order.
            return perform(context, name, args)
        self._at_work += 1
        try:
            return await asyncio.to_thread(perform, context, name, args)
        except HandoffError as error:
            if isinstance(error, StoreTrouble):
                self._store_watch.met(error)
            if name == "run":  # It may have been cut off.
                self._changed.set()
            raise
        finally:
            self._at_work -= 1
            if not self._at_work:
                self._attention.work_ended()

    async def _unattended(self, name: str, args: Json) -> None:
        try:
            result = await self._handle(name, args, lambda _: None)
            error = result.get("error") if name == "run" else None
        except StoreTrouble:
            return  # It has been told.
        except HandoffError as failure:
            error = str(failure)
        if error:
            report(self._context, trouble_key(args["workflow"]) if name == "run" else name, error)
        elif name != "run":
            resolve(self._context, name)

    def _emit(self, event: Event) -> None:
        self._soon(lambda: self._dispatch(event))

    def _dispatch(self, event: Event) -> None:
        self._server.broadcast(event.model_dump(mode="json"))
        self._attention.notice(event)
        if isinstance(event, Changed | SettingsChanged):
            self._changed.set()

    def _mail_arrived(self, account: str) -> None:
        self._soon(lambda: self._timetable.mail_arrived(account))

    def _prompt(self, workflow: str, cause: Cause) -> None:
        self._soon(lambda: self._timetable.prompt(workflow, cause))

    def _packets_changed(self) -> None:
        self._soon(lambda: self._spawn(object(), self._quietly("review_questions")))

    async def _tick(self, now: datetime) -> datetime:
        """After every change, and when the clock says so."""
        upcoming = look = None
        try:
            upcoming = await self._timetable.tick(now)
            self._mail_watch.arrange()
            self._attention.review()
            if "close" not in self._tasks and answered_runs(self._context):
                self._spawn("close", self._quietly("close_runs", delay=_CLOSING_DELAY))
            self._triggers.arrange()
            if self._attention.settings.check_for_updates and claim_daily_look(self._context):
                self._spawn(object(), self._quietly("check_for_updates", {"unattended": True}))
            look = self._watch_cloud(now)
        except StoreTrouble as error:
            self._store_watch.met(error)
        except Exception:
            # A bug must not stop the clock for good.
            log.exception("The timetable could not be kept")
        if self._tended is None or abs(now - self._tended) >= _TENDING:
            self._tended = now
            if "tend" not in self._tasks:
                self._spawn("tend", self._quietly("tend"))
            if "housekeep" not in self._tasks:
                self._spawn("housekeep", self._keep_house())
        return min(filter(None, [upcoming, look, self._tended + _TENDING]))

    async def _keep_house(self) -> None:
        for _ in range(_HOUSEKEEPING_DELAYS):
            await asyncio.sleep(_HOUSEKEEPING_DELAY)
            if not self._at_work:
                break
        await self._unattended("housekeep", {})

    def _tell_of_store(self, text: str | None) -> None:
        self._attention.trouble("store", text)
        if text is None:
            self._tended = None
            self._changed.set()

    def _watch_cloud(self, now: datetime) -> datetime | None:
        if "cloud" in self._tasks:
            return None
        if (look := self._cloud_watch.next_look(now)) is None or look > now:
            return look
        self._cloud_watch.looking(now)
        self._spawn("cloud", self._quietly("sync_cloud"))
        self._tasks["cloud"].add_done_callback(lambda _: self._changed.set())
        return None

    async def _quietly(self, name: str, args: Json | None = None, delay: float = 0) -> None:
        """For upkeep. Trouble that lasts is met again by the next run, which reports it."""
        await asyncio.sleep(delay)
        try:
            await self._perform(name, args or {})
        except HandoffError as error:
            log.info("%s has to wait: %s", name, error)

    def _spawn(self, key: object, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            del self._tasks[key]
            error = None if task.cancelled() else task.exception()
            if isinstance(error, StoreTrouble):
                self._store_watch.met(error)
            elif error:
                log.error("A task failed", exc_info=error)

        self._tasks[key] = asyncio.create_task(work)
        self._tasks[key].add_done_callback(finished)

    def _soon(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(call)
