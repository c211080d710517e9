"""The daemon's part in a test of the microphone or the hotkey: it shows it, and stays out."""

from collections.abc import Callable

from handoff_voice.daemon.troubles import unless_store_fails
from handoff_voice.daemon.voice_child import VoiceChild
from handoff_voice.domain.events import SoundTest
from handoff_voice.operations.spell import current_spell
from handoff_voice.runs.context import Context


class Trials:
    def __init__(self, context: Context, voice: VoiceChild, on_change: Callable[[], None]) -> None:
        self._context, self._voice, self._on_change = context, voice, on_change
        self._test: SoundTest | None = None
        """The one that has the microphone."""

    @property
    def listening(self) -> bool:
        return bool(self._test and self._test.stage == "listening")

    def follow(self, event: SoundTest) -> None:
        old = self._test
        if event.stage in ("listening", "recognising"):
            self._test = event.but(level=0)
        elif event.stage == "over" and old and old.test == event.test:
            self._test = None
        if bool(old) != bool(self._test):
            self._voice.stand_aside(bool(self._test))
        if old != self._test:
            self._on_change()

    def end(self) -> None:
        """For a test whose process died."""
        if self._test:
            self.follow(self._test.but(stage="over"))

    def takes_press(self) -> bool:
        with unless_store_fails("A test of the hotkey"):
            if (spell := current_spell(self._context)) and spell.hotkey:
                self._context.emit(SoundTest(stage="pressed"))
                return True
        return False
