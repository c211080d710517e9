"""The daemon's hold on the process that hears and speaks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any

from handoff_voice.daemon.children import Child
from handoff_voice.daemon.troubles import Tell
from handoff_voice.desktop.surroundings import Busy, Surroundings
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import VoiceState
from handoff_voice.runs.context import Context

log = logging.getLogger(__name__)

_COMMANDS = ("press", "release", "finish", "listen", "hush")
_GLANCE = timedelta(seconds=5)
_MISSED = (
    "Speech stopped unexpectedly, so your last words may not have been heard."
    " The window shows what still waits."
)
_GIVEN_UP = (
    "Speech keeps stopping, and is no longer restarted. Use the window, and run: handoff doctor"
)


class VoiceChild:
    """Runs on the daemon's loop. `tick` is what `scheduler.keep_time` calls."""

    def __init__(
        self,
        context: Context,
        report: Tell,
        look_around: Callable[[], Awaitable[Surroundings]],
        on_broken_off: Callable[[], None],
    ) -> None:
        """`on_broken_off` is called when a crash has ended a conversation that may go on."""
        self._on_broken_off = on_broken_off
        self._context, self._report, self._look_around = context, report, look_around
        self._child = Child(context.home, "handoff_voice.daemon.voice_process", self._ended)
        self._hands_free = self._started = False
        self._aside = False
        self._addressed = False
        """It was told to listen or speak, and has not yet said that it does."""
        self.wake = asyncio.Event()
        self.state = VoiceState(state="idle")
        self.rests_because: Busy | None = None

    @property
    def pids(self) -> list[int]:
        return self._child.pids

    @property
    def conversing(self) -> bool:
        return self.state.state in ("listening", "thinking", "speaking")

    def follow(self, state: VoiceState) -> None:
        self.state, self._addressed = state, False

    def heard(self) -> None:
        """Words have got through, so a crash is no longer news."""
        self._report("voice", "")

    def command(self, name: str) -> None:
        if name not in _COMMANDS:
            raise BadInput(f"The voice command is one of: {', '.join(_COMMANDS)}.")
        if name in ("press", "listen") or self._child.alive:
            self.send({"command": name})

    def send(self, message: dict[str, Any]) -> None:
        if not self._aside:
            self._addressed |= message["command"] in ("press", "listen", "ask", "speak")
            self._child.send(message)

    def configure(self, *, hands_free: bool) -> None:
        self._hands_free, self._started = hands_free, False
        if self._child.alive:
            self.send({"command": "configure"})
        self.wake.set()

    def stand_aside(self, aside: bool) -> None:
        """While the microphone is being tested, so that what is said is not acted on."""
        self._aside, self._started = aside, False
        if aside and self._child.alive:
            self._child.dismiss()
            self._context.emit(VoiceState(state="idle"))
        self.wake.set()

    def stop(self) -> None:
        self._child.stop()

    async def tick(self, now: datetime) -> datetime | None:
        """Keeps hands-free mode going, except while the person is busy or the screen is locked."""
        self.rests_because = (await self._look_around()).busy if self._hands_free else None
        if self.rests_because:
            self._started = False
            # A conversation that the person began is left to end.
            if self.state.state == "waiting_for_wake_word":
                self._child.dismiss()
                self._context.emit(VoiceState(state="idle"))
        elif self._hands_free and not self._started:
            self._started = True
            self.send({"command": "configure"})
        return now + _GLANCE if self._hands_free else None

    def _ended(self, status: int) -> None:
        missed = self.conversing or self._addressed
        self.follow(VoiceState(state="idle"))
        self._context.emit(self.state)
        if not status:
            self._report("voice", "")
            return
        log.warning("Speech ended with status %s", status)
        if self._child.keeps_crashing:
            self._report("voice", _GIVEN_UP)
            return
        self._started = False
        self.wake.set()
        if missed:
            self._report("voice", _MISSED)
            self._on_broken_off()
