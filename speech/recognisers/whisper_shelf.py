"""Keeps Whisper base loaded, and small only while it is in use."""

import logging
import math
import threading
import time

from speech.protocols import SpeechError
from speech.recognisers.whisper_conversion import converted_model
from speech.recognisers.whisper_model import WhisperModel

log = logging.getLogger(__name__)


class ModelShelf:
    def __init__(self, linger: float = 300, retry: float = 600) -> None:
        """Small is unloaded after `linger` seconds without use.

        If it cannot be had, it is tried again at its first use after `retry` seconds.
        """
        self._linger, self._retry = linger, retry
        self._retry_at = math.inf
        self._lock = threading.RLock()
        self._models: dict[str, WhisperModel] = {}
        self._has_small = True
        self._unloading: threading.Timer | None = None

    def prepare(self) -> None:
        """Fetches both models, so that no answer ever waits for a download."""
        with self._lock:
            if "base" not in self._models:
                self._models["base"] = WhisperModel("base")
                self._fetch_small()

    def get(self, size: str) -> WhisperModel:
        """Base stands in for small where that cannot be had."""
        with self._lock:
            self.prepare()
            if size == "small" and time.monotonic() >= self._retry_at:
                self._retry_at = math.inf
                threading.Thread(target=self._fetch_small, name="download", daemon=True).start()
            elif size == "small" and self._has_small:
                try:
                    return self._small()
                except SpeechError as error:
                    self._go_without_small(error)
            return self._models["base"]

    def _fetch_small(self) -> None:
        try:
            converted_model("small")
        except SpeechError as error:
            self._go_without_small(error)
        else:
            self._has_small = True

    def _small(self) -> WhisperModel:
        model = self._models["small"] = self._models.get("small") or WhisperModel("small")
        if self._unloading:
            self._unloading.cancel()
        self._unloading = threading.Timer(self._linger, self._models.pop, ("small", None))
        self._unloading.daemon = True
        self._unloading.start()
        return model

    def _go_without_small(self, error: SpeechError) -> None:
        if self._has_small:
            log.warning("Hearing less well, with the smaller speech model alone. %s", error)
        self._has_small, self._retry_at = False, time.monotonic() + self._retry
