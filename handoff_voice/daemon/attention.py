"""The daemon's dealings with the person: the tray, the window, the voice, the key, notifications.

Everything here runs on the daemon's loop.
"""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import scheduler
from handoff_voice.daemon.announcer import Announcer
from handoff_voice.daemon.bulletins import Request, trouble_bulletin
from handoff_voice.daemon.instance import Address
from handoff_voice.daemon.talk_key import TalkKey
from handoff_voice.daemon.trials import Trials
from handoff_voice.daemon.troubles import Notices
from handoff_voice.daemon.voice_child import VoiceChild
from handoff_voice.daemon.window import Console, Window
from handoff_voice.desktop.autostart import start_at_login
from handoff_voice.desktop.notifications import Bulletin, Notifier
from handoff_voice.desktop.surroundings import Surroundings, look_around
from handoff_voice.domain.base import Nothing
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import (
    Caption,
    Event,
    RunEvent,
    SettingsChanged,
    SoundTest,
    View,
    VoiceState,
)
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.notices import notices
from handoff_voice.operations.pausing import paused
from handoff_voice.operations.registry import perform
from handoff_voice.operations.spell import current_spell
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions
from handoff_voice.store.settings import Settings

if TYPE_CHECKING:
    from handoff_voice.desktop.tray_icon import Activity, Schedules, TrayState

log = logging.getLogger(__name__)


class Attention:
    def __init__(
        self,
        context: Context,
        address: Address,
        show_tray: Callable[["TrayState"], None] | None,
        request: Request,
        *,
        screen: bool,
    ) -> None:
        self._context, self._show_tray, self._screen = context, show_tray, screen
        self._request, self._notices = request, Notices(context)
        self._report = self._notices.report
        self._window = Window(context, address, self._report, self.answered_by_hand)
        self._console = Console(context, address, self._report)
        self._voice = VoiceChild(context, self._report, self._look_around, self._ask_again)
        self._notifier = Notifier(context.home.path / "icon.png")
        self._announcer = Announcer(context, self, self._look_around, request)
        self._trials = Trials(context, self._voice, self._draw)
        self.key = TalkKey(
            self._key_asks, partial(self._report, "hotkey"), intercept=self._trials.takes_press
        )
        self._working: set[str] = set()
        self._count, self._has_notices = 0, False
        self.troubles: dict[str, str] = {}
        """What `trouble` was told and is not over yet, by key."""
        self._schedules: Schedules = "none"
        self.settings = Settings.model_construct()
        self._configure()

    @property
    def status(self) -> dict[str, Any]:
        return {
            "screen": self._screen,
            "working": self.working,
            "voice": self._voice.state.model_dump(),
            "hotkey": self.settings.hotkey if self.key.bound else None,
            "held_because": self._announcer.held_because or self._voice.rests_because,
        }

    @property
    def working(self) -> bool:
        return bool(self._working)

    @property
    def conversing(self) -> bool:
        return self._voice.conversing

    async def keep(self) -> None:
        """Until cancelled."""
        tasks = [scheduler.keep_time(self._voice.tick, self._voice.wake)]
        if self._screen:
            tasks += [scheduler.keep_time(self._announce, self._announcer.wake)]
        await asyncio.gather(*tasks, self._notifier.deliver())

    async def close(self) -> None:
        self.key.close()
        self._window.stop()
        self._console.stop()
        self._voice.stop()
        await self._notifier.close()

    def notice(self, event: Event) -> None:
        if isinstance(event, VoiceState):
            if (self._voice.state.state, event.state) == ("waiting_for_wake_word", "listening"):
                self._called()
            self._voice.follow(event)
            self.key.follow(event)
            if self._announcer.owes_question:
                self._announcer.wake.set()
        elif isinstance(event, RunEvent):
            (self._working.add if event.status == "running" else self._working.discard)(event.run)
            self._announcer.wake.set()
        elif isinstance(event, SettingsChanged):
            self._configure()
        elif isinstance(event, SoundTest):
            self._trials.follow(event)
            return
        else:
            if isinstance(event, Caption) and event.final and event.text:
                self._voice.heard()
            return
        self._draw()

    def trouble(self, key: str, text: str | None) -> None:
        """Tells the person once, without the store, which may be the trouble. None ends it."""
        if self.troubles.get(key) == (text or None):
            return
        if text:
            self.troubles[key] = text
        else:
            del self.troubles[key]
            self._announcer.wake.set()
        if self._screen:
            self.notify(f"trouble {key}", trouble_bulletin([text], self._request) if text else None)
        self._draw()

    def review(self) -> None:
        """Reads what is waiting, and the settings, which may have been edited by hand.

        Raises what the store raises.
        """
        self._notices.save()
        if self._read_settings() != self.settings:
            self._context.emit(SettingsChanged())
        self._count = len(pending_questions(self._context))
        self._has_notices = bool(notices(self._context, Nothing()))
        if paused(self._context, Nothing()).paused:
            self._schedules = "paused"
        else:
            on = any(workflow.active for workflow in self._context.store.find(Workflow))
            self._schedules = "on" if on else "none"
        self._announcer.wake.set()
        self._draw()

    def work_ended(self) -> None:
        """No worker is left, so no run is either, even one whose process died."""
        self._trials.end()
        if self._working:
            self._working.clear()
            self._announcer.wake.set()
            self._draw()

    def open(self, view: View | None) -> None:
        """Because the person asked."""
        if not self._screen:
            raise BadInput(
                "The daemon has no screen. Answer with `handoff answer`, or start it on a desktop."
            )
        if view not in (None, *get_args(View)):
            raise BadInput(f"The view is one of: {', '.join(get_args(View))}.")
        self._window.open(focus=True, view=view)
        if view in (None, "questions"):
            self._announcer.seen()

    def open_console(self, page: str | None) -> None:
        if not self._screen:
            raise BadInput("The daemon has no screen. For a browser, run: handoff open --link")
        self._console.open(page)

    def later(self) -> None:
        self._announcer.later()
        self._window.close()

    def voice(self, command: str) -> None:
        self._voice.command(command)
        if command in ("press", "listen"):
            self._announcer.owes_question = False

    def answered_by_hand(self) -> None:
        """The question being spoken is no longer the one on show."""
        self._announcer.owes_question = False
        self.voice("hush")

    def show_batch(self) -> None:
        self._window.open(focus=False, view="questions")

    def ask(self, *, read_aloud: bool) -> None:
        if self.settings.muted:
            return
        if read_aloud:
            self._voice.send({"command": "ask"})
        else:
            said = perform(self._context, "prompt", {"discreet": True})
            self._voice.send({"command": "speak", "text": said["reply"], "listen": said["listen"]})

    def notify(self, topic: str, bulletin: Bulletin | None) -> None:
        if self.settings.notifications or bulletin is None:
            self._notifier.show(topic, bulletin)

    async def _announce(self, now: datetime) -> datetime | None:
        try:
            if spell := current_spell(self._context):
                return spell.until
            return await self._announcer.tick(now)
        except HandoffError as error:
            log.info("Announcing has to wait: %s", error)
        except Exception:
            # A bug must not silence Handoff for good.
            log.exception("Nothing could be announced")
        return now + timedelta(minutes=1)

    async def _look_around(self) -> Surroundings:
        try:
            return await look_around(self._voice.pids) if self._screen else Surroundings()
        except Exception:
            log.exception("The system did not say what the person is doing")
            return Surroundings()

    def _ask_again(self) -> None:
        if self._window.is_open and self.settings.announce:
            self._announcer.owes_question = True
            self._announcer.wake.set()

    def _key_asks(self, command: str) -> None:
        self.voice(command)
        if command == "press":
            self._called()

    def _called(self) -> None:
        """By the key or the wake word. The person may be typing, so the focus stays with them."""
        if self._screen and not self._window.in_browser:
            self._window.open(focus=False)
            self._announcer.seen()

    def _read_settings(self) -> Settings:
        try:
            settings = self._context.settings
        except BadInput as error:
            self._report("settings", str(error))
            return self.settings
        self._report("settings", "")
        return settings

    def _configure(self) -> None:
        self.settings = settings = self._read_settings()
        self._voice.configure(hands_free=settings.hands_free and not settings.muted)
        if self._screen:
            self.key.use(settings.hotkey)
        try:
            start_at_login(self._context.home, settings.start_at_login)
        except HandoffError as error:
            self._report("start-at-login", str(error))
        else:
            self._report("start-at-login", "")
        self._announcer.wake.set()

    def _draw(self) -> None:
        if self._show_tray is None:
            return
        from handoff_voice.desktop.tray_icon import TrayState

        state = TrayState(
            activity=self._activity(),
            count=self._count,
            schedules=self._schedules,
            hands_free=self.settings.hands_free,
            muted=self.settings.muted,
            microphone_open=self._voice.state.microphone_open or self._trials.listening,
            start_at_login=self.settings.start_at_login,
            trouble=next(reversed(self.troubles.values()), ""),
        )
        self._show_tray(state)

    def _activity(self) -> "Activity":
        if self._voice.state.state == "listening" or self._trials.listening:
            return "listening"
        if self._working:
            return "working"
        if self._has_notices or self.troubles:
            return "trouble"
        if self._count:
            return "waiting"
        return "paused" if self._schedules == "paused" else "idle"
