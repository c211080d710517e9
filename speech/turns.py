"""When a turn starts and ends. Pure: time passes only by the frames that are fed."""

import re
from enum import Enum, auto

from speech.protocols import RATE
from speech.vad import FRAME, SPEECH

FRAME_SECONDS = FRAME / RATE
ONSET_FRAMES = 2
_SILENT = 0.35
LONGEST_TURN, LONGEST_DICTATION = 60.0, 180.0

# Seconds of silence that end a turn.
_AFTER_ANSWER = 0.15
# One word often starts a longer answer, as in "no, archive it".
_AFTER_ONE_WORD = 0.28
_AFTER_SECOND_THOUGHT = 0.6
_AFTER_NOISE = 0.35
_AFTER_SENTENCE = 1.0
_AFTER_UNFINISHED = 2.0
_AFTER_DICTATED, _AFTER_UNFINISHED_DICTATED = 2.2, 3.5
_TRAILS_OFF = re.compile(
    r"(,|\.\.\.|…|-|—|\b(a|about|actually|an|and|are|as|at|because|but|er|every|for|from|hmm|if|in"
    r"|into|is|my|of|or|saying|so|than|the|then|to|uh|um|wait|when|which|with)[.?!]?)$",
    re.IGNORECASE,
)
# A whole answer by itself, but what follows it would mean the opposite if it were heard alone.
_NEGATES = re.compile(r"\b(don['’]?t|not|never)\W*$", re.IGNORECASE)


class Step(Enum):
    START = auto()
    PAUSE = auto()
    """Time to decode what there is, and to pass the text to `heard`."""
    END = auto()
    OVERLONG = auto()
    """The turn has reached its limit, and the person has not finished."""


class TurnTaker:
    def __init__(self) -> None:
        self.held = False
        """While the push-to-talk key is down, no silence ends the turn."""
        self.dictation = False
        """Someone who composes a message stops to think between its sentences."""
        self.pauses = 0
        self.reset()

    def reset(self) -> None:
        self.in_turn = False
        self.silence = 0.0
        self._onset = 0
        self._length = 0.0
        self._patience: float | None = None

    def feed(self, probability: float) -> Step | None:
        """Takes one frame's chance of being speech."""
        if not self.in_turn:
            self._onset = self._onset + 1 if probability >= SPEECH else 0
            self.in_turn = self._onset >= ONSET_FRAMES
            return Step.START if self.in_turn else None
        self._length += FRAME_SECONDS
        was_speaking = not self.silence
        if probability >= (_SILENT if was_speaking else SPEECH):
            self.silence, self._patience = 0.0, None
        else:
            self.silence += FRAME_SECONDS
            if was_speaking:
                self.pauses += 1
                return Step.PAUSE
        return self._end_if_due()

    def is_current(self, pause: int) -> bool:
        """Whether nothing has been said since that pause began."""
        return self.in_turn and self.silence > 0 and pause == self.pauses

    def heard(self, pause: int, text: str, complete: bool, amending: bool = False) -> Step | None:
        """Takes the text up to a pause, which sets how long the pause may last."""
        if not self.is_current(pause):
            return None
        if not text:
            self._patience = _AFTER_NOISE
        elif self.dictation:
            unfinished = _TRAILS_OFF.search(text) or _NEGATES.search(text)
            self._patience = _AFTER_UNFINISHED_DICTATED if unfinished else _AFTER_DICTATED
        elif _NEGATES.search(text):
            self._patience = _AFTER_UNFINISHED
        elif complete and amending:
            # The "no" of "no, wait, leave it" is a whole answer too.
            self._patience = _AFTER_SECOND_THOUGHT
        elif complete:
            self._patience = _AFTER_ANSWER if " " in text else _AFTER_ONE_WORD
        else:
            self._patience = _AFTER_UNFINISHED if _TRAILS_OFF.search(text) else _AFTER_SENTENCE
        return self._end_if_due()

    def _end_if_due(self) -> Step | None:
        waited = self._patience is not None and self.silence >= self._patience
        if waited and not self.held:
            return Step.END
        if self._length < (LONGEST_DICTATION if self.dictation else LONGEST_TURN):
            return None
        # A recogniser that is still loading has set no patience, though the words ended long ago.
        finished = self.silence >= _AFTER_UNFINISHED_DICTATED and not self.held
        return Step.END if finished else Step.OVERLONG
