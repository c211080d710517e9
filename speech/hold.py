"""How long the push-to-talk key counts as held."""

import math

from speech.pump import Clock

_SHORTEST = 0.4
# People let go of the key during their last syllable.
_TAIL = 0.3


class Hold:
    def __init__(self, clock: Clock, longest: float) -> None:
        """Made at the press."""
        self._clock, self._pressed, self._longest = clock, clock(), longest
        self._ends = math.inf

    @property
    def is_tap(self) -> bool:
        """Or a hold that was over before this process could hear it."""
        return self._clock() - self._pressed < _SHORTEST

    @property
    def over(self) -> bool:
        return self._clock() >= self._ends

    @property
    def stuck(self) -> bool:
        return self._ends == math.inf and self._clock() - self._pressed >= self._longest

    def let_go(self) -> None:
        self._ends = self._clock() + _TAIL
