"""From microphone audio to turns of text."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from speech.protocols import RATE, Expectation, Recogniser, Recognition, Samples
from speech.pump import Clock, Worker
from speech.turns import FRAME_SECONDS, ONSET_FRAMES, Step, TurnTaker
from speech.vad import FRAME

log = logging.getLogger(__name__)

_PRE_ROLL_FRAMES = 16
_RUN_ON_FRAMES = 5
# A local caption is a whole decode, and one under way would delay a short answer.
_CAPTION_INTERVAL = 1.3
_CHEAP_CAPTION_INTERVAL = 0.25
_CHEAP_CAPTION = 0.02


class Detector(Protocol):
    def probability(self, frame: Samples) -> float: ...


@dataclass(frozen=True)
class Turn:
    text: str
    """Empty when the sound was not speech."""
    began: float
    ended: float
    dictated: bool = False


@dataclass(eq=False)
class _Utterance:
    began: float
    ended: float
    captioned: float
    amending: bool
    dictated: bool
    recognition: Recognition | None = None
    """Touched only by the worker."""
    answer: str | None = None
    """The whole answer found in the present pause."""
    dropped: bool = False


class Listener:
    def __init__(
        self,
        recogniser: Recogniser,
        detector: Callable[[], Detector],
        expectation: Expectation,
        worker: Worker,
        clock: Clock,
    ) -> None:
        self._expectation = expectation
        self.on_caption: Callable[[str], None] = lambda _text: None
        self.on_turn: Callable[[Turn], None] = lambda _turn: None
        self.on_failure: Callable[[Exception], None] = lambda _error: None
        self.on_overlong: Callable[[], None] = self.release
        """It must end the turn, by `release` or by `drop`."""
        self.amending = False
        """Set while a new turn is likely to correct the last one."""
        self.dictating = False
        """Set while a new turn is free speech, to be heard with care and without hurry."""
        self._new_detector, self._worker, self._clock = detector, worker, clock
        self._detector: Detector | None = None
        self._taker = TurnTaker()
        self._rest: Samples = np.zeros(0, np.float32)
        self._pre_roll: deque[Samples] = deque(maxlen=_PRE_ROLL_FRAMES)
        self._lead_in = self._rest
        self._current: _Utterance | None = None
        self._finishing: list[_Utterance] = []
        self._decodes = 0
        self._caption_interval = _CAPTION_INTERVAL
        self.use(recogniser)

    def use(self, recogniser: Recogniser) -> None:
        """Audio that comes while the recogniser loads waits for it."""
        self._recogniser = recogniser
        self._worker.submit(recogniser.prepare, None, lambda error: self.on_failure(error))

    @property
    def hearing(self) -> bool:
        return self._current is not None

    @property
    def busy(self) -> bool:
        return self.hearing or bool(self._finishing)

    def hear(self, samples: Samples, at: float) -> None:
        """Takes audio of any length, whose last sample was captured at `at`."""
        self._rest = np.concatenate([self._rest, samples])
        while len(self._rest) >= FRAME:
            frame, self._rest = self._rest[:FRAME], self._rest[FRAME:]
            self._take(frame, at - len(self._rest) / RATE)

    def lead_in(self, samples: Samples) -> None:
        """Takes the audio from just before listening began. It counts if speech is under way."""
        self._lead_in = samples

    def hold(self) -> None:
        self._taker.held = True

    def release(self, end_turn: bool = True) -> None:
        self._taker.held = False
        if self._current and end_turn:
            self._end(self._current)

    def drop(self) -> None:
        """Forgets everything that has not been delivered."""
        for utterance in filter(None, [self._current, *self._finishing]):
            utterance.dropped = True
            self._worker.submit(partial(_cancel, utterance), None, log.debug)
        self._current, self._finishing = None, []
        self._taker.held = False
        self._taker.reset()
        self._detector = None
        self._pre_roll.clear()
        self._rest = self._lead_in = self._rest[:0]

    def _take(self, frame: Samples, at: float) -> None:
        # Made late, since the first one loads a model and the microphone must not wait for that.
        self._detector = self._detector or self._new_detector()
        step = self._taker.feed(self._detector.probability(frame))
        utterance = self._current
        if utterance is None:
            self._pre_roll.append(frame)
            if step is Step.START:
                self._start(at)
            return
        self._feed(utterance, frame)
        if not self._taker.silence:
            utterance.ended, utterance.answer = at, None
        if step is Step.PAUSE:
            self._decode_pause(utterance)
        elif step is Step.END:
            self._end(utterance)
        elif step is Step.OVERLONG:
            self.on_overlong()
        elif not self._taker.silence and at - utterance.captioned >= self._caption_interval:
            self._caption(utterance, at)

    def _start(self, at: float) -> None:
        began = at - ONSET_FRAMES * FRAME_SECONDS
        utterance = self._current = _Utterance(began, at, at, self.amending, self.dictating)
        recogniser = self._recogniser
        expectation = Expectation() if self.dictating else self._expectation
        self._taker.dictation = self.dictating

        def start() -> None:
            if not utterance.dropped:
                utterance.recognition = recogniser.start(expectation)

        self._worker.submit(start, None, partial(self._fail, utterance))
        if len(self._pre_roll) <= _RUN_ON_FRAMES:
            self._pre_roll.appendleft(self._lead_in)
        self._feed(utterance, np.concatenate(self._pre_roll))
        self._lead_in = self._rest[:0]
        self._pre_roll.clear()

    def _feed(self, utterance: _Utterance, samples: Samples) -> None:
        def feed() -> None:
            if utterance.recognition and not utterance.dropped:
                utterance.recognition.feed(samples)

        self._worker.submit(feed, None, partial(self._fail, utterance))

    def _decode(
        self, utterance: _Utterance, ask: Callable[[Recognition], str], done: Callable[[str], None]
    ) -> None:
        def work() -> str:
            recognition = utterance.recognition
            return ask(recognition).strip() if recognition and not utterance.dropped else ""

        def succeeded(text: str) -> None:
            self._decodes -= 1
            if not utterance.dropped:
                done(text)

        def failed(error: Exception) -> None:
            self._decodes -= 1
            self._fail(utterance, error)

        self._decodes += 1
        self._worker.submit(work, succeeded, failed)

    def _caption(self, utterance: _Utterance, at: float) -> None:
        if self._decodes:
            return
        utterance.captioned, asked = at, self._clock()

        def show(text: str) -> None:
            cheap = self._clock() - asked < _CHEAP_CAPTION
            self._caption_interval = _CHEAP_CAPTION_INTERVAL if cheap else _CAPTION_INTERVAL
            if text and utterance is self._current:
                self.on_caption(text)

        self._decode(utterance, lambda recognition: recognition.caption(), show)

    def _decode_pause(self, utterance: _Utterance) -> None:
        pause = self._taker.pauses

        def ask(recognition: Recognition) -> str:
            return recognition.so_far() if self._taker.is_current(pause) else ""

        def heard(text: str) -> None:
            if utterance is not self._current:
                return
            if text:
                utterance.captioned = self._clock()
                self.on_caption(text)
            complete = bool(text) and not utterance.dictated and self._expectation.is_complete(text)
            if complete and self._taker.is_current(pause):
                utterance.answer = text
            if self._taker.heard(pause, text, complete, utterance.amending) is Step.END:
                self._end(utterance)

        self._decode(utterance, ask, heard)

    def _end(self, utterance: _Utterance) -> None:
        self._current = None
        self._taker.reset()
        # An earlier turn that is still being decoded must be delivered first.
        wait_in_line = bool(self._finishing)
        self._finishing.append(utterance)

        def deliver(text: str) -> None:
            self._finishing.remove(utterance)
            self.on_turn(Turn(text, utterance.began, utterance.ended, utterance.dictated))

        if utterance.answer and not wait_in_line:
            self._worker.submit(partial(_cancel, utterance), None, log.debug)
            deliver(utterance.answer)
        else:
            self._decode(utterance, lambda recognition: recognition.finish(), deliver)

    def _fail(self, utterance: _Utterance, error: Exception) -> None:
        if not utterance.dropped:
            self.drop()
            self.on_failure(error)


def _cancel(utterance: _Utterance) -> None:
    if utterance.recognition:
        utterance.recognition.cancel()
