"""When the person has the floor, and which of their words are meant for Handoff."""

import math
from dataclasses import dataclass
from typing import Any

from handoff_voice.assistant.answers import understand
from speech.listener import Turn
from speech.own_voice import LONGEST_ECHO, is_own_voice, says_stop
from speech.playback import Playback
from speech.pump import Clock

ANSWER_SECONDS = 8.0
_DICTATION_SECONDS = 15.0
_AFTERTHOUGHT_SECONDS = 3.0
_AMENDS_WITHIN = 4.0
_MOST_FALSE_ALARMS = 3
_MOST_MISSES = 3


@dataclass
class _Window:
    """A time in which speech is taken as meant for Handoff. It starts when Handoff falls silent."""

    seconds: float
    quiet_from: float
    invited: bool = True
    """False while Handoff thinks, or has asked nothing: then only a recognised answer counts."""
    engaged: bool = True
    """False while Handoff has spoken up unasked and the person has not answered yet."""
    opened: float = -math.inf
    dictation: bool = False
    """Handoff has asked for words to write down, so nothing that is said is a short answer."""


class Floor:
    def __init__(self, playback: Playback, clock: Clock) -> None:
        self._playback, self._clock = playback, clock
        self._window: _Window | None = None
        self._last_turn = -math.inf
        self._misses = 0
        self.false_alarms = 0
        """Sounds that cut into the present reply and held no words for Handoff."""

    @property
    def is_open(self) -> bool:
        return self._window is not None

    @property
    def invited(self) -> bool:
        return bool(self._window and self._window.invited)

    @property
    def dictating(self) -> bool:
        return bool(self._window and self._window.dictation)

    @property
    def listening(self) -> bool:
        window = self._window
        # Nothing said before a question has begun to sound can be its answer.
        return bool(window and (window.engaged or self._playback.silent_from > window.opened))

    @property
    def wary(self) -> bool:
        """Noise or echo keeps cutting in, so this reply plays on and yields only to "stop"."""
        return self.false_alarms >= _MOST_FALSE_ALARMS

    @property
    def lapsed(self) -> bool:
        window = self._window
        return bool(window and self._clock() - window.quiet_from >= window.seconds)

    def give(self, seconds: float) -> None:
        """Because the person asked for it."""
        self._misses = 0
        self._window = _Window(seconds, self._clock(), dictation=self.dictating)

    def offer(self) -> None:
        """With a question that Handoff is about to ask."""
        now, engaged = self._clock(), bool(self._window and self._window.engaged)
        self._window = _Window(ANSWER_SECONDS, now, engaged=engaged, opened=now)

    def extend(self) -> None:
        if self._window:
            self._window.quiet_from = self._clock()

    def close(self) -> None:
        self._window, self._misses, self._last_turn = None, 0, -math.inf

    def amends(self, at: float) -> bool:
        """Whether what begins then is likely to correct the last turn."""
        return (self.is_open and not self.invited) or at - self._last_turn <= _AMENDS_WITHIN

    def words_for_us(self, turn: Turn) -> str:
        window, playback = self._window, self._playback
        if not turn.text or window is None:
            return ""
        intent = understand(turn.text)
        if intent and intent.name == "stop":
            return turn.text
        over_speech = turn.began < playback.silent_from
        drowned = self.wary and turn.ended < playback.silent_from + LONGEST_ECHO
        if drowned or is_own_voice(turn, playback, intent is not None):
            return "stop" if says_stop(turn, playback) else ""
        # A correction may come in pieces, such as "no, wait", that mean nothing alone.
        invited = window.invited or turn.began - self._last_turn <= _AMENDS_WITHIN
        overheard = not invited or (over_speech and not window.engaged)
        return "" if overheard and intent is None else turn.text

    def after_turn(self, turn: Turn) -> None:
        self._last_turn = turn.ended
        self._window = _Window(_AFTERTHOUGHT_SECONDS, self._clock(), invited=False)

    def after_reply(self, said: dict[str, Any], *, hands_free: bool) -> bool:
        """Takes a result of `say`. False if the conversation should end with that reply."""
        understood = said["intent"] or said["applied"] or said.get("dictation")
        self._misses = 0 if understood else self._misses + 1
        # A television would otherwise keep the conversation going for ever.
        if said["intent"] == "stop" or self._misses >= _MOST_MISSES:
            return False
        if said.get("dictation"):
            self._window = _Window(_DICTATION_SECONDS, self._clock(), dictation=True)
        elif said["listen"] or hands_free:
            self._window = _Window(ANSWER_SECONDS, self._clock())
        else:
            self._window = _Window(_AFTERTHOUGHT_SECONDS, self._clock(), invited=False)
        return True
