"""When to listen and when to speak.

No I/O and no threads: the devices, the workers and the clock are passed in.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from handoff_voice.daemon.conversation_display import Display
from handoff_voice.daemon.conversation_ear import Ear, Waker
from handoff_voice.daemon.conversation_floor import ANSWER_SECONDS, Floor
from handoff_voice.domain.errors import HandoffError
from speech.devices import Kind
from speech.listener import Listener, Turn
from speech.protocols import Samples, SpeechError
from speech.pump import Clock, Worker
from speech.talker import Talker
from speech.turns import LONGEST_DICTATION

log = logging.getLogger(__name__)

Json = dict[str, Any]

_ROOM_TAIL = 0.15
_FAILED = "Sorry, that did not work."
_TOO_LONG = "I stopped listening after {:g} seconds, and did nothing. {}"
_SAY_LESS = "Say it in shorter pieces."
_KEY_IS_DOWN = "The key is still down."
_CUT_SHORT = f"I stopped listening after {LONGEST_DICTATION / 60:g} minutes, and kept that much."
_BROKEN_OFF = "The microphone stopped while you spoke, so I did nothing."
_MUTED = "Handoff is muted. Unmute it in the tray, or with: handoff settings set muted false"


class Devices(Protocol):
    cancels_echo: bool

    @property
    def microphone_open(self) -> bool: ...

    def arrange(self, microphone: bool, speaker: bool, resting: bool) -> None: ...

    def nothing_was_heard(self) -> None: ...


@dataclass(frozen=True)
class Host:
    """What the conversation is held for: the daemon, or a terminal."""

    call: Callable[[str, Json], Json]
    """Runs an operation, on the worker."""
    publish: Callable[[Json], None]
    report: Callable[[str, str], None]
    """Takes a key and a line about its trouble, which is empty once the trouble has ended."""


class Conversation:
    def __init__(
        self,
        host: Host,
        devices: Devices,
        listener: Listener,
        talker: Talker,
        worker: Worker,
        clock: Clock,
    ) -> None:
        self._host, self._devices, self._worker = host, devices, worker
        self._listener, self._talker, self._playback = listener, talker, talker.playback
        self._display = Display(host.publish, clock)
        listener.on_turn = self._on_turn
        listener.on_overlong = self._on_overlong
        listener.on_caption = self._display.caption
        listener.on_failure = partial(self._fail, "recogniser")
        talker.on_failure = partial(self._fail, "voice")
        self._muted = False
        self._floor = Floor(self._playback, clock)
        self._ear = Ear(listener, self._floor, clock)
        self._awaited: object | None = None
        self._has_speaker = True

    def configure(self, muted: bool, waker: Waker | None) -> None:
        """There is a `waker` in hands-free mode."""
        if (muted and not self._muted) or (self._ear.waker and not waker):
            self.hush()
        if not muted:
            self._host.report("muted", "")
        self._muted, self._ear.waker = muted, waker

    def close(self) -> None:
        self._ear.waker = None
        self.hush()
        self.settle()

    @property
    def active(self) -> bool:
        return bool(self._floor.is_open or self._awaited or self._talker.speaking)

    @property
    def hands_free(self) -> bool:
        return self._ear.waker is not None and not self._muted

    def ask(self) -> None:
        if self._may_ask:
            self._call("prompt", {}, self._on_question)

    def put_question(self, said: Json) -> None:
        """As `ask`, with a result of `prompt` that the caller has already."""
        if self._may_ask:
            self._on_question(said)

    def listen(self, seconds: float = ANSWER_SECONDS) -> None:
        if self._muted:
            self._host.report("muted", _MUTED)
            return
        self._talker.stop()
        self._awaited, self._ear.cut_short = None, False
        self._floor.give(seconds)

    def press(self) -> None:
        self.listen()
        if self._floor.is_open:
            self._ear.press()

    def release(self) -> None:
        self._ear.release()

    def finish(self) -> None:
        """As the end of a hold, however short the press was."""
        self._ear.let_go()

    def hush(self) -> None:
        self._talker.stop()
        self._awaited = None
        self._ear.close()

    def on_lost(self, kind: Kind) -> None:
        if kind == "speaker":
            self._has_speaker = False
            if self._talker.speaking:
                self.hush()
        elif self._listener.hearing:
            # Half an answer may mean the opposite, and must not be acted on once sound is back.
            self._ear.close()
            self._display.reply(_BROKEN_OFF)
        elif not (self._awaited or self._listener.busy):
            self._ear.close()

    def on_heard(self, samples: Samples, at: float) -> None:
        if self._muted:
            return
        if not self._devices.cancels_echo and at < self._playback.silent_from + _ROOM_TAIL:
            return
        if self._ear.listening:
            self._ear.hear(samples, at)
            if not (self._playback.sounding or self._awaited):
                self._display.level(samples)
        elif self._ear.wakes(samples):
            self.listen()
            self._ear.catch_up()

    def on_played(self, samples: Samples) -> None:
        if self._playback.sounding:
            self._host.report("voice", "")
            self._display.level(samples)

    def settle(self) -> None:
        """Brings the devices and the display into line. Call after every event, and often."""
        hold = self._ear.hold
        if hold and hold.stuck:
            self._on_overlong()
        elif hold and hold.over:
            self._end_hold()
        person = self._ear.persons_turn
        if self._talker.speaking or self._awaited:
            self._floor.extend()
        elif self._floor.lapsed and not person:
            if self._floor.invited:
                self._devices.nothing_was_heard()
            self.hush()
        self._playback.paused = person and not self._floor.wary
        self._talker.advance(spare_time=not (person or self._awaited))
        deaf = self._talker.speaking and not (self._devices.cancels_echo or person)
        self._devices.arrange(
            microphone=(self._ear.listening or self.hands_free) and not deaf,
            # Opened ahead of the reply, which would otherwise wait for it.
            speaker=self.active and self._has_speaker,
            resting=not self.active,
        )
        self._display.state(self._state(), self._devices.microphone_open)

    @property
    def _may_ask(self) -> bool:
        """Someone who is answering gets the next question with the reply."""
        return not (self._muted or self._awaited or self._ear.persons_turn or self._floor.dictating)

    def _state(self) -> str:
        if self._muted:
            return "muted"
        if self._talker.speaking and not self._playback.paused:
            return "speaking" if self._talker.begun else "thinking"
        if self._listener.hearing or self._ear.hold:
            return "listening"
        if self._awaited or self._listener.busy:
            return "thinking"
        if self._floor.is_open:
            return "listening"
        return "waiting_for_wake_word" if self.hands_free else "idle"

    def _end_hold(self) -> None:
        self._ear.end_turn()
        if not self._listener.busy and not self._awaited:
            self._devices.nothing_was_heard()
            self.hush()

    def _on_overlong(self) -> None:
        """The start of a request is not acted on, since its end may take it back."""
        if self._floor.dictating and self._listener.hearing:
            self._ear.cut_short = True
            self._ear.end_turn()
        elif self._floor.invited:
            longest, advice = self._ear.longest, _KEY_IS_DOWN if self._ear.hold else _SAY_LESS
            self.hush()
            self._tell(_TOO_LONG.format(longest, advice))
        else:
            self._ear.close()

    def _on_turn(self, turn: Turn) -> None:
        floor, waker = self._floor, self._ear.waker
        if waker and floor.is_open and (rest := waker.removed_from(turn.text)) != turn.text:
            # The wake word is said again out of habit, or to cut in.
            turn = replace(turn, text=rest)
            if not self._ear.cut_short:
                self.listen()
        text = floor.words_for_us(turn)
        self._display.caption(text, final=True)
        self._host.report("recogniser", "")
        if not text:
            floor.false_alarms += self._talker.speaking
            return
        # A dictated "No, I can't come" takes nothing back.
        amends = floor.amends(turn.began) and not turn.dictated
        self._talker.stop()
        floor.after_turn(turn)
        self._call("say", {"text": text, "amends": amends, "spoken": True}, self._on_reply)

    def _on_question(self, said: Json) -> None:
        # The batch may have been answered in the window meanwhile.
        if said["listen"]:
            self._say(said["reply"])
            self._floor.offer()

    def _on_reply(self, said: Json) -> None:
        if self._ear.cut_short:
            self._ear.close()
            self._tell(f"{_CUT_SHORT} {said['reply']}")
            return
        self._say(said["reply"])
        if not self._floor.after_reply(said, hands_free=self.hands_free) and not self._ear.hold:
            self._ear.close()

    def _tell(self, text: str) -> None:
        """Words of its own, which no operation has shown in the window."""
        self._display.reply(text)
        self._say(text)

    def _say(self, text: str) -> None:
        self._floor.false_alarms, self._has_speaker = 0, True
        self._playback.paused = self._ear.persons_turn
        self._talker.say(text)

    def _call(self, operation: str, request: Json, then: Callable[[Json], None]) -> None:
        """Only the latest call's reply is spoken."""
        ticket = self._awaited = object()

        def done(result: Json) -> None:
            self._host.report("answer", "")
            if self._awaited is ticket:
                self._awaited = None
                then(result)

        def failed(error: Exception) -> None:
            self._fail("answer", error)
            if not self._muted:
                self._tell(_FAILED)

        self._worker.submit(lambda: self._host.call(operation, request), done, failed)

    def _fail(self, part: str, error: Exception) -> None:
        self.hush()
        text = str(error)
        if not isinstance(error, SpeechError | HandoffError):
            log.error("Speech failed in %s", part, exc_info=error)
            text = f"Speech failed ({type(error).__name__}: {error}). Run: handoff doctor"
        self._host.report(part, text)
