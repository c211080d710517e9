"""Keeps the right microphone and speaker open for as long as they are needed, and no longer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from speech import pulse
from speech.devices import Device, Kind, default_device, find_device, was_unplugged
from speech.echo import EchoCanceller
from speech.playback import Playback
from speech.protocols import Samples, SpeechError
from speech.pump import Pump
from speech.streams import Stream, list_devices, rescan

_RETRY = 2.0
_RESCAN = 30.0
_ZEROS_WHILE_WAITING = 15.0
_ZEROS_IN_A_TURN = 1.5
_NONE = "There is no {}. {}, or use the window."
_START_THE_SERVER = "The sound server does not answer: start PulseAudio or PipeWire"


@dataclass(frozen=True)
class DeviceChoice:
    microphone: str | None = None
    speaker: str | None = None
    prefer_built_in: bool = False


class SoundCard:
    """All methods, and all callbacks, run on the pump's thread."""

    def __init__(self, pump: Pump) -> None:
        self.on_heard: Callable[[Samples, float], None] = lambda _samples, _at: None
        self.on_played: Callable[[Samples], None] = lambda _samples: None
        self.on_lost: Callable[[Kind], None] = lambda _kind: None
        self.on_trouble: Callable[[str, str], None] = lambda _key, _text: None
        """Gets an empty text when the trouble has ended."""
        self.cancels_echo = False
        """Set once the canceller is known to load."""
        self.playback = Playback(time.monotonic)
        self._pump = pump
        self._choice = DeviceChoice()
        self._microphone: Stream | None = None
        self._speaker: Stream | None = None
        self._canceller: EchoCanceller | None = None
        self._watcher: pulse.Watcher | None = None
        self._only_zeros = self._reopened_for_zeros = self._devices_changed = False
        self._speaker_gone = self._stopped_before = False
        self._retry_at = 0.0
        self._scanned = time.monotonic()

    @property
    def microphone_open(self) -> bool:
        return self._microphone is not None

    def choose(self, choice: DeviceChoice) -> None:
        if choice != self._choice:
            self._choice, self._retry_at = choice, 0.0
            self._close_microphone()
            self._close_speaker()

    def open_early(self, choice: DeviceChoice) -> bool:
        """Starts the microphone before the pump runs. A failure is left for `arrange` to meet."""
        self.choose(choice)
        self._microphone, self._only_zeros = self._open("microphone"), True
        return self.microphone_open

    def arrange(self, microphone: bool, speaker: bool, resting: bool) -> None:
        """Opens, closes and repairs. While `resting`, a short gap in the audio does no harm."""
        speaker = self._check_speaker() and speaker
        self._check_microphone(resting)
        if not microphone:
            self._close_microphone()
            self._retry_at = 0.0
        if not speaker:
            self._close_speaker()
        if microphone and not self._microphone and time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + _RETRY
            self._microphone, self._only_zeros = self._open("microphone"), True
        if speaker and not self._speaker:
            self._speaker = self._open("speaker")
            if self._speaker:
                self.on_trouble("speaker", "")

    def nothing_was_heard(self) -> None:
        """Someone was expected to speak. Says so if the microphone is the likely reason."""
        if self._gave_zeros_for(_ZEROS_IN_A_TURN):
            self._report_zeros()

    def close(self) -> None:
        self._close_microphone()
        self._close_speaker()
        if self._watcher:
            self._watcher.close()

    def _check_speaker(self) -> bool:
        """False if it has just been lost."""
        speaker = self._speaker
        lost = speaker is not None and (
            not speaker.alive
            or (self._devices_changed and was_unplugged(speaker.device, list_devices("speaker")))
        )
        if lost:
            self._close_speaker()
            self.on_lost("speaker")
        if self._speaker_gone:
            self._speaker_gone = self.playback.held = False
        return not lost

    def _check_microphone(self, resting: bool) -> None:
        changed, self._devices_changed = self._devices_changed, False
        if changed:
            self._retry_at = 0.0
        if not (microphone := self._microphone):
            return
        if self._gave_zeros_for(_ZEROS_WHILE_WAITING) and resting and not self._reopened_for_zeros:
            self._reopened_for_zeros = True
            self._report_zeros()
            self._close_microphone()
        elif changed:
            best = self._pick("microphone", list_devices("microphone"))
            if best is None or best.server_name != microphone.device.server_name:
                self._close_microphone()
        elif not microphone.alive:
            # It gets a second chance first, which may also find a better reason.
            if self._stopped_before:
                name = microphone.device.name
                self.on_trouble("microphone", f"The microphone {name} has stopped. Reconnect it.")
            self._stopped_before = True
            self._close_microphone()
        elif resting and not self._watcher and time.monotonic() - self._scanned > _RESCAN:
            self._close_microphone()

    def _gave_zeros_for(self, seconds: float) -> bool:
        stream = self._microphone
        return bool(stream and self._only_zeros and time.monotonic() - stream.opened >= seconds)

    def _report_zeros(self) -> None:
        assert self._microphone
        self.on_trouble(
            "microphone",
            f"The microphone {self._microphone.device.name} gives only silence. "
            "Unmute it, and allow microphone access in the system's privacy settings.",
        )

    def _open(self, kind: Kind) -> Stream | None:
        devices, device = None, None
        try:
            if not (self._microphone or self._speaker or (self._watcher and self._watcher.alive)):
                rescan()
                self._scanned = time.monotonic()
            devices = list_devices(kind)
            device = self._pick(kind, devices)
            if device is None:
                raise SpeechError(_NONE.format(kind, "Connect one"))
            if device.server_name and not (self._watcher and self._watcher.alive):
                if self._watcher:
                    self._watcher.close()
                self._watcher = pulse.Watcher(self._on_change)
            return Stream(kind, device, self._deliver, self.playback)
        except SpeechError as error:
            served = device.server_name if device else devices == []
            down = served and pulse.is_down()
            self.on_trouble(kind, _NONE.format(kind, _START_THE_SERVER) if down else str(error))
            self.on_lost(kind)
            return None

    def _pick(self, kind: Kind, devices: list[Device]) -> Device | None:
        listens = kind == "microphone"
        wanted = self._choice.microphone if listens else self._choice.speaker
        found = find_device(devices, wanted) if wanted else None
        if listens and (found or not wanted):
            self.on_trouble("microphone-missing", "")
        if found:
            return found
        default = default_device(devices, listens and self._choice.prefer_built_in)
        if wanted and default:
            missing = f"The {kind} {wanted!r} is not connected"
            choices = ", ".join(device.name for device in devices)
            # What was meant for headphones is not played to the room.
            if not listens:
                raise SpeechError(f"{missing}. Connect it, or choose one of: {choices}.")
            self.on_trouble(
                "microphone-missing",
                f"{missing}, so {default.name} is used. Connect it, or choose one of: {choices}.",
            )
        return default

    def _on_change(self, speaker_gone: bool) -> None:
        """On the watcher's thread. The server moves a stream to another speaker at once."""
        if speaker_gone:
            self.playback.held = True
        self._pump.post(partial(self._note_change, speaker_gone))

    def _note_change(self, speaker_gone: bool) -> None:
        self._devices_changed = True
        self._speaker_gone |= speaker_gone

    def _deliver(self, stream: Stream, samples: Samples, at: float) -> None:
        self._pump.post(partial(self._receive, stream, samples, at))

    def _receive(self, stream: Stream, samples: Samples, at: float) -> None:
        if stream is self._speaker:
            self.on_played(samples)
            if self._canceller:
                self._canceller.played(stream.resample(samples))
        elif stream is self._microphone:
            if self._only_zeros and samples.any():
                self._only_zeros = self._reopened_for_zeros = self._stopped_before = False
                self.on_trouble("microphone", "")
            heard = stream.resample(samples)
            if self._speaker and self.cancels_echo:
                self._canceller = self._canceller or EchoCanceller()
                heard = self._canceller.clean(heard)
            self.on_heard(heard, at)

    def _close_microphone(self) -> None:
        if self._microphone:
            self._microphone.close()
        self._microphone = self._canceller = None

    def _close_speaker(self) -> None:
        if self._speaker:
            self._speaker.close()
        self._speaker = self._canceller = None
