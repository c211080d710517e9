"""A private PulseAudio with a virtual microphone and speaker, and a person to talk into it."""

import atexit
import hashlib
import os
import subprocess
import tempfile
import threading
import time
import wave
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import soxr

from speech.protocols import RATE, Samples
from speech.voices.piper import PiperVoice
from tests.support.waiting import wait_until

PERSON = "en_US-john-medium"
"""Not the voice that Handoff speaks with."""
AUDIBLE = 0.01
_RAW = ["--raw", "--format=float32le", f"--rate={RATE}", "--channels=1"]


@cache
def _piper(voice: str) -> PiperVoice:
    piper = PiperVoice(voice, steady=True)
    atexit.register(piper.close)
    return piper


def synthesise(text: str, voice: str = PERSON) -> Samples:
    """The text at 16 kHz, with no silence at either end. Kept, since Piper is slow to start."""
    key = hashlib.sha256(f"{voice} {text}".encode()).hexdigest()[:24]
    kept = Path(tempfile.gettempdir(), f"handoff-test-speech-2-{os.getuid()}", f"{key}.npy")
    if not kept.exists():
        (sound,) = _piper(voice).speak(text)
        samples = 0.5 * soxr.resample(sound.samples, sound.rate, RATE)
        loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
        kept.parent.mkdir(exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}.npy")
        np.save(partial, samples[loud[0] : loud[-1] + 1])
        partial.replace(kept)
    loaded: Samples = np.load(kept)
    return loaded


def write_wav(path: Path, samples: Samples) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


class Recording:
    """What a device has carried so far, at 16 kHz."""

    def __init__(self, source: str, env: dict[str, str]) -> None:
        self._process = subprocess.Popen(
            ["parec", "-d", source, "--latency-msec=10", *_RAW], env=env, stdout=subprocess.PIPE
        )
        self._blocks: list[tuple[float, Samples]] = []
        self._flowing = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        assert self._flowing.wait(60), f"nothing came from {source}"

    def _read(self) -> None:
        assert self._process.stdout
        while len(block := self._process.stdout.read(640)) == 640:
            self._blocks.append((time.monotonic(), np.frombuffer(block, np.float32)))
            self._flowing.set()

    @property
    def samples(self) -> Samples:
        return np.concatenate([block for _, block in list(self._blocks)])

    def audible_times(self, after: float = 0.0) -> list[float]:
        """When each 10 ms of sound arrived, by `time.monotonic`."""
        blocks = list(self._blocks)
        return [at for at, block in blocks if at > after and np.abs(block).max() > AUDIBLE]

    def start_of(self, clip: Samples, after: float) -> float:
        """When a known sound began, even among others."""
        blocks = [(at, block) for at, block in list(self._blocks) if at > after]
        heard = np.concatenate([block for _, block in blocks])
        size = len(heard) + len(clip)
        likeness = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(clip, size).conj(), size)
        return blocks[int(np.argmax(likeness[: len(heard)])) // len(blocks[0][1])][0]

    def has_spoken(self, quiet_for: float = 1.0) -> bool:
        """Whether there was sound, and then silence."""
        times = self.audible_times()
        return bool(times) and self._blocks[-1][0] - times[-1] >= quiet_for

    def save(self, path: Path) -> Path:
        return write_wav(path, self.samples)

    def stop(self) -> None:
        self._process.terminate()
        self._reader.join()
        self._process.communicate()


class SoundServer:
    def __init__(self, folder: Path, rate: int, hiss: bool) -> None:
        self._folder, self._rate, self._hiss = folder, rate, hiss
        self._running = ExitStack()
        self.env = {"PULSE_SERVER": f"unix:{folder}/sock"}
        """Add this to the environment of a process that should use the virtual devices."""

    def start(self) -> None:
        folder, sink = self._folder, f"rate={self._rate} channels=1 norewinds=1"
        (folder / "sock").unlink(missing_ok=True)
        self.process = self._run(
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("-L", f"module-null-sink sink_name=spk {sink}"),
            *("-L", f"module-null-sink sink_name=micfeed {sink}"),
            *("-L", "module-remap-source source_name=mic master=micfeed.monitor"),
            *("-L", f"module-native-protocol-unix socket={folder}/sock auth-anonymous=1"),
            HOME=str(folder),
            XDG_RUNTIME_DIR=str(folder),
        )
        wait_until((folder / "sock").exists, "PulseAudio has started")
        self.pactl("set-default-sink", "spk")
        self.pactl("set-default-source", "mic")
        if self._hiss:
            how = ("--raw", "--latency-msec=500", "--volume=6000")  # About -62 dB.
            self._run("pacat", "-d", "micfeed", *how, "/dev/urandom")

    def kill(self) -> None:
        self._running.close()

    def _run(self, *command: str, **env: str) -> subprocess.Popen:
        process = subprocess.Popen(
            command, env=os.environ | self.env | env, stderr=subprocess.DEVNULL
        )
        self._running.callback(process.wait)
        self._running.callback(process.kill)
        return process

    def pactl(self, *arguments: str) -> str:
        return subprocess.run(
            ["pactl", *arguments],
            env=os.environ | self.env,
            check=True,
            capture_output=True,
            text=True,
        ).stdout.strip()

    def play(self, samples: Samples) -> None:
        """Returns once the sound has gone into the microphone."""
        subprocess.run(
            ["pacat", "-d", "micfeed", "--latency-msec=100", *_RAW],
            input=samples.astype("<f4").tobytes(),
            env=os.environ | self.env,
            check=True,
        )

    def say(self, text: str, voice: str = PERSON) -> None:
        self.play(synthesise(text, voice))

    @contextmanager
    def record(self, source: str = "spk.monitor") -> Iterator[Recording]:
        """Records the speaker. The recording can still be read afterwards."""
        recording = Recording(source, os.environ | self.env)
        try:
            yield recording
        finally:
            recording.stop()

    @contextmanager
    def echo(self, decibels: float = -12) -> Iterator[None]:
        """Lets the microphone hear the speaker, as a laptop's does."""
        module = self.pactl(
            "load-module",
            "module-loopback",
            "source=spk.monitor",
            "sink=micfeed",
            "latency_msec=60",
            "adjust_time=0",
        )
        try:
            stream = self.pactl("list", "short", "sink-inputs").splitlines()[-1].split()[0]
            self.pactl("set-sink-input-volume", stream, f"{10 ** (decibels / 20):.4f}")
            yield
        finally:
            self.pactl("unload-module", module)

    def plug_in(self, name: str, kind: str = "source") -> None:
        """A second microphone that hears the same as the first, or with "sink" a second speaker."""
        if kind == "source":
            self.pactl(
                "load-module",
                "module-remap-source",
                "master=micfeed.monitor",
                f"source_name={name}",
                f"source_properties=device.description={name}",
            )
        else:
            self.pactl(
                "load-module",
                "module-null-sink",
                f"sink_name={name}",
                "norewinds=1",
                f"sink_properties=device.description={name}",
            )

    def unplug(self, name: str) -> None:
        modules = (line.split() for line in self.pactl("list", "short", "modules").splitlines())
        names = {f"source_name={name}", f"sink_name={name}"}
        self.pactl("unload-module", next(words[0] for words in modules if names & set(words)))

    def open_microphones(self) -> list[str]:
        sources = (line.split() for line in self.pactl("list", "short", "sources").splitlines())
        names = {index: name for index, name, *_ in sources if not name.endswith(".monitor")}
        streams = self.pactl("list", "short", "source-outputs").splitlines()
        return [names[index] for line in streams if (index := line.split()[1]) in names]

    def microphone_is_open(self) -> bool:
        return bool(self.open_microphones())


@contextmanager
def sound_server(rate: int = 48_000, hiss: bool = True) -> Iterator[SoundServer]:
    """Without `hiss` the microphone gives exact zeros, as only a broken or blocked one does."""
    with tempfile.TemporaryDirectory(prefix="pulse-") as folder:
        server = SoundServer(Path(folder), rate, hiss)
        try:
            server.start()
            yield server
        finally:
            server.kill()
