"""Piper's neural voices. piper-tts is GPL, so it runs as a program and is never imported."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from speech.models import fetch_model
from speech.protocols import Sound, SpeechError
from speech.voices.kept import kept_sound
from speech.voices.programs import NO_WINDOW, has_words, plain_line, take_wav

_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)")
# Piper's raw output does not mark where a sentence ends. Its log does, when it writes files.
_WROTE = re.compile(r":Wrote .*?(\d+\.wav)$")
_PATIENCE = 60.0


class _Stopped(SpeechError):
    pass


class PiperVoice:
    name = "Piper"

    def __init__(
        self,
        voice: str = "en_US-ljspeech-medium",
        steady: bool = False,
        stock: Collection[str] = (),
    ) -> None:
        """A `steady` voice says a sentence the same way every time.

        The sentences in `stock` are kept on disk. No others are, since they may quote a message.
        """
        self._voice, self._stock = voice, stock
        self._flags = ["--noise-scale", "0", "--noise-w-scale", "0"] if steady else []
        self._lock = threading.Lock()
        self._program: subprocess.Popen[str] | None = None
        self._folder = Path()

    def prepare(self) -> None:
        with self._lock:
            if self._program is None:
                self._synthesise("Ready.")

    def speak(self, sentence: str) -> Iterator[Sound]:
        line = plain_line(sentence)

        def make() -> Sound:
            with self._lock:
                return self._synthesise(line)

        if sentence in self._stock:
            yield kept_sound(f"{self._voice} {line}", make)
        elif has_words(line):
            yield make()

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _synthesise(self, line: str) -> Sound:
        began = time.monotonic()
        try:
            return self._ask(line)
        except _Stopped:
            # One that crashed gets a second chance. One that hung has had its time.
            if time.monotonic() - began >= _PATIENCE:
                raise
        return self._ask(line)

    def _ask(self, line: str) -> Sound:
        if self._program is None or self._program.poll() is not None:
            self._stop()
            self._program = self._start()
        program = self._program
        assert program.stdin and program.stderr
        watchdog = threading.Timer(_PATIENCE, program.kill)
        watchdog.daemon = True
        watchdog.start()
        last_words = "no reason given"
        try:
            with contextlib.suppress(OSError):
                print(line, file=program.stdin, flush=True)
            for logged in program.stderr:
                if wrote := _WROTE.search(logged.strip()):
                    return take_wav(self._folder / wrote[1])
                last_words = logged.strip() or last_words
        finally:
            watchdog.cancel()
        self._stop()
        raise _Stopped(
            f"Piper stopped ({last_words}). Choose another voice in the settings if it recurs."
        )

    def _start(self) -> "subprocess.Popen[str]":
        parts = _NAME.fullmatch(self._voice)
        if parts is None:
            raise SpeechError(
                f"{self._voice!r} is not a Piper voice. Use a name such as en_US-ljspeech-medium."
            )
        folder = "/".join(parts.group("language", "locale", "speaker", "quality"))
        # Piper looks for the configuration beside the model.
        fetch_model(_REPOSITORY, f"{folder}/{self._voice}.onnx.json")
        model = fetch_model(_REPOSITORY, f"{folder}/{self._voice}.onnx")
        self._folder = Path(tempfile.mkdtemp(prefix="piper-"))
        return subprocess.Popen(
            [sys.executable, "-m", "piper", *self._flags, "-m", model, "-d", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "PYTHONIOENCODING": "utf-8", "PYTHONSAFEPATH": "1"},
            creationflags=NO_WINDOW,
        )

    def _stop(self) -> None:
        program, self._program = self._program, None
        if program is not None:
            with contextlib.suppress(OSError), program:
                program.kill()
            shutil.rmtree(self._folder, ignore_errors=True)
