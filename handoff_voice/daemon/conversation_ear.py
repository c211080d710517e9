"""From the microphone, the key and the wake word to a turn."""

from typing import Protocol

import numpy as np

from handoff_voice.daemon.conversation_floor import Floor
from speech.hold import Hold
from speech.listener import Listener
from speech.protocols import RATE, Samples
from speech.pump import Clock
from speech.turns import LONGEST_DICTATION, LONGEST_TURN

# The wake word is spotted this late, in samples, by when the next word may have begun.
_WAKE_LAG = RATE // 5


class Waker(Protocol):
    def hears(self, samples: Samples) -> bool: ...

    def removed_from(self, text: str) -> str: ...


class Ear:
    def __init__(self, listener: Listener, floor: Floor, clock: Clock) -> None:
        self._listener, self._floor, self._clock = listener, floor, clock
        self._before_waking: Samples = np.zeros(0, np.float32)
        self.waker: Waker | None = None
        self.hold: Hold | None = None
        self.cut_short = False
        """A dictation has reached its limit, and nothing more is heard until its reply."""

    @property
    def listening(self) -> bool:
        return self._floor.listening and not self.cut_short

    @property
    def persons_turn(self) -> bool:
        return self._listener.busy or self.hold is not None

    @property
    def longest(self) -> float:
        return LONGEST_DICTATION if self._floor.dictating else LONGEST_TURN

    def hear(self, samples: Samples, at: float) -> None:
        self._listener.amending = self._floor.amends(at)
        self._listener.dictating = self._floor.dictating
        self._listener.hear(samples, at)

    def wakes(self, samples: Samples) -> bool:
        if self.cut_short or not self.waker:
            return False
        self._before_waking = np.concatenate([self._before_waking, samples])[-_WAKE_LAG:]
        return self.waker.hears(samples)

    def catch_up(self) -> None:
        """On what was said while the wake word was being spotted."""
        self._listener.lead_in(self._before_waking)

    def press(self) -> None:
        self.hold = Hold(self._clock, self.longest)
        self._listener.hold()

    def release(self) -> None:
        """After a tap, the turn goes on until a pause ends it."""
        if self.hold and self.hold.is_tap:
            self.hold = None
            self._listener.release(end_turn=False)
        else:
            self.let_go()

    def let_go(self) -> None:
        if self.hold:
            self.hold.let_go()

    def end_turn(self) -> None:
        self.hold = None
        self._listener.release()

    def close(self) -> None:
        """What is being said is dropped."""
        self._listener.drop()
        self._floor.close()
        self.hold, self.cut_short = None, False
