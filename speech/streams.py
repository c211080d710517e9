"""PortAudio streams, each at its device's own rate."""

import contextlib
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import soxr

from speech import pulse
from speech.devices import Device, Kind
from speech.playback import Playback
from speech.protocols import RATE, Samples, SpeechError

# The microphone is open all day in hands-free mode, and each block costs a wake-up.
_MICROPHONE_BLOCK, _MICROPHONE_BUFFER = 0.032, 0.1
_SPEAKER_BLOCK, _SPEAKER_BUFFER = 0.02, 0.06
_STALLED = 3.0
_STUCK = 15.0


@cache
def _portaudio() -> Any:
    if sys.platform == "linux":
        # ALSA prints a line to the terminal for every late block. getpid is a handler that does
        # nothing, and that an audio thread can call without waiting for Python.
        with contextlib.suppress(OSError):
            ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(ctypes.CDLL(None).getpid)
    try:
        import sounddevice
    except OSError as error:
        raise SpeechError("PortAudio is missing. Install the libportaudio2 package.") from error
    return sounddevice


def rescan() -> None:
    """PortAudio lists devices only when it starts. No stream may be open."""
    _portaudio()._terminate()
    _portaudio()._initialize()


def list_devices(kind: Kind) -> list[Device]:
    served = pulse.list_devices(kind)
    if served is not None:
        return served
    portaudio = _portaudio()
    side = "input" if kind == "microphone" else "output"
    try:
        default = portaudio.query_devices(kind=side)
    except portaudio.PortAudioError:
        return []
    # Windows lists each device once for every one of its sound interfaces.
    return [
        Device(d["name"], int(d["default_samplerate"]), d["index"] == default["index"], d["index"])
        for d in portaudio.query_devices()
        if d[f"max_{side}_channels"] and d["hostapi"] == default["hostapi"]
    ]


@contextlib.contextmanager
def _or_exit(device: Device) -> Iterator[None]:
    """PortAudio waits for ever on a sound server that dies or stalls at the wrong moment.

    It cannot be used again in that process, so the process ends. Without a server, a long wait
    may be the system asking for the person's leave.
    """

    def give_up() -> None:
        with contextlib.suppress(OSError):
            os.write(2, b"The sound server does not answer. Restart PulseAudio or PipeWire.\n")
        os._exit(1)

    timer = threading.Timer(_STUCK, give_up)
    timer.daemon = True
    if device.server_name:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Stream:
    """An open device. `deliver` gets its sound and the time, on the audio thread."""

    def __init__(
        self,
        kind: Kind,
        device: Device,
        deliver: Callable[["Stream", Samples, float], None],
        playback: Playback,
    ) -> None:
        self.device = device
        self.opened = self._last_block = time.monotonic()
        self._deliver, self._playback = deliver, playback
        # Better qualities hold back more audio, and this one is already clean to 16 bits.
        self._resampler = soxr.ResampleStream(device.rate, RATE, 1, quality="LQ")
        portaudio = _portaudio()
        listens = kind == "microphone"
        which: int | str | None = device.index
        if device.server_name:
            os.environ["PULSE_SOURCE" if listens else "PULSE_SINK"] = device.server_name
            os.environ["PIPEWIRE_NODE"] = device.server_name
            names = {found["name"] for found in portaudio.query_devices()}
            which = next((name for name in ("pulse", "pipewire") if name in names), None)
        opener = portaudio.RawInputStream if listens else portaudio.RawOutputStream
        try:
            with _or_exit(device):
                self._stream = opener(
                    device=which,
                    samplerate=device.rate,
                    channels=1,
                    dtype="float32",
                    blocksize=int(device.rate * (_MICROPHONE_BLOCK if listens else _SPEAKER_BLOCK)),
                    latency=_MICROPHONE_BUFFER if listens else _SPEAKER_BUFFER,
                    callback=self._capture if listens else self._play,
                )
                self._latency = float(self._stream.latency)
                self._stream.start()
        except portaudio.PortAudioError as error:
            self.close()
            raise SpeechError(
                f"The {kind} {device.name} would not open. "
                "Close the program that is using it, or choose another in the settings."
            ) from error

    @property
    def alive(self) -> bool:
        """An unplugged device ends its stream on some systems, and only goes quiet on others."""
        return bool(self._stream.active) and time.monotonic() - self._last_block < _STALLED

    def resample(self, samples: Samples) -> Samples:
        resampled: Samples = self._resampler.resample_chunk(samples)
        return resampled

    def close(self) -> None:
        with contextlib.suppress(AttributeError), _or_exit(self.device):
            self._stream.close(ignore_errors=True)
        # soxr complains at exit about any resampler that a thread still refers to.
        del self._resampler

    def _capture(self, buffer: Any, _count: int, _times: object, _status: object) -> None:
        self._last_block = time.monotonic()
        self._deliver(self, np.frombuffer(bytes(buffer), np.float32), self._last_block)

    def _play(self, buffer: Any, count: int, _times: object, _status: object) -> None:
        self._last_block = time.monotonic()
        block = self._playback.read(count, self.device.rate, self._latency)
        buffer[:] = block.tobytes()
        self._deliver(self, block, self._last_block)
