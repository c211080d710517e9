import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from speech.devices import Device, default_device, was_unplugged
from speech.protocols import RATE, Sound
from speech.pump import Pump
from speech.sound_card import DeviceChoice, SoundCard
from tests.support.sound import sound_server
from tests.support.waiting import wait_until

HEADSET, BUILT_IN = "bluez_input.00_11_22", "alsa_input.pci-0000_00_1f"


def tone(seconds):
    return (0.3 * np.sin(np.arange(seconds * RATE) * 2 * np.pi * 440 / RATE)).astype(np.float32)


class Desk:
    def __init__(self, server):
        self.server, self.pump = server, Pump()
        self.card = SoundCard(self.pump)
        self.microphone, self.speaker = True, False
        self.heard, self.lost, self.troubles = [], [], {}
        self.card.on_heard = lambda samples, _at: self.heard.append(samples)
        self.card.on_lost = self._lose
        self.card.on_trouble = self.troubles.__setitem__

    def _lose(self, kind):
        self.lost.append(kind)
        self.speaker &= kind != "speaker"

    def until(self, condition):
        def step():
            while not self.pump.caught_up:
                self.pump.run_next(0)
            self.card.arrange(self.microphone, self.speaker, resting=False)
            return condition()

        wait_until(step, "the sound card has settled")

    def listens_to(self, name):
        self.until(lambda: self.server.open_microphones() == [name])
        self.heard.clear()
        self.until(lambda: any(block.any() for block in self.heard))


@pytest.fixture
def desk(request, monkeypatch):
    with sound_server(**getattr(request, "param", {})) as server:
        for name in ("PULSE_SOURCE", "PULSE_SINK", "PIPEWIRE_NODE"):
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("PULSE_SERVER", server.env["PULSE_SERVER"])
        desk = Desk(server)
        yield desk
        desk.card.close()


@pytest.mark.slow
@pytest.mark.parametrize("desk", [{"rate": 8_000}, {"rate": 44_100}], indirect=True)
def test_a_microphone_at_any_rate_is_heard_at_the_right_pitch(desk):
    desk.listens_to("mic")
    desk.server.play(tone(1))
    desk.until(lambda: sum(np.abs(block).max(initial=0) > 0.1 for block in desk.heard) > 10)
    heard = np.concatenate(desk.heard)
    assert np.argmax(np.abs(np.fft.rfft(heard))) * RATE / len(heard) == pytest.approx(440, abs=5)


@pytest.mark.slow
def test_an_unplugged_microphone_is_reported_and_reopened_when_it_is_back(desk):
    desk.listens_to("mic")
    desk.server.unplug("mic")
    desk.until(lambda: desk.lost)
    assert desk.troubles["microphone"].startswith("There is no microphone.")
    assert not desk.card.microphone_open
    desk.server.plug_in("usb")
    desk.listens_to("usb")
    assert desk.troubles["microphone"] == ""


@pytest.mark.slow
@pytest.mark.parametrize("desk", [{"hiss": False}], indirect=True)
def test_a_microphone_that_gives_only_zeros_is_reported_until_it_works(desk):
    desk.until(lambda: desk.card.nothing_was_heard() or desk.troubles.get("microphone"))
    assert "Unmute it" in desk.troubles["microphone"]
    desk.server.play(tone(1))
    desk.until(lambda: not desk.troubles["microphone"])


@pytest.mark.slow
def test_the_chosen_microphone_is_used_whenever_it_is_connected(desk):
    desk.card.choose(DeviceChoice(microphone="podcast"))
    desk.listens_to("mic")
    assert "'podcast' is not connected" in desk.troubles["microphone-missing"]
    desk.server.plug_in("Podcaster")
    desk.listens_to("Podcaster")
    assert desk.troubles["microphone-missing"] == ""


@pytest.mark.slow
def test_hands_free_keeps_a_bluetooth_headset_out_of_call_mode(desk):
    for name in (HEADSET, BUILT_IN):
        desk.server.plug_in(name)
    desk.server.pactl("set-default-source", HEADSET)
    desk.listens_to(HEADSET)
    desk.card.choose(DeviceChoice(prefer_built_in=True))
    desk.listens_to(BUILT_IN)


@pytest.mark.slow
def test_speech_does_not_move_to_the_speakers_when_headphones_disconnect(desk):
    desk.server.plug_in("headphones", "sink")
    desk.server.pactl("set-default-sink", "headphones")
    desk.microphone, desk.speaker = False, True
    desk.card.playback.add("A long message.", Sound(tone(120), RATE))
    with desk.server.record("headphones.monitor") as worn:
        desk.until(worn.audible_times)
    desk.server.unplug("headphones")
    desk.until(lambda: desk.lost == ["speaker"])
    assert "spk" in desk.server.pactl("info")
    with desk.server.record() as room:
        desk.until(lambda: len(room.samples) > RATE)
    assert not room.samples[RATE // 2 :].any()


@pytest.mark.slow
def test_nothing_is_played_to_the_room_when_the_chosen_speaker_is_missing(desk):
    desk.card.choose(DeviceChoice(speaker="headphones"))
    desk.microphone, desk.speaker = False, True
    desk.card.playback.add("A message.", Sound(tone(1), RATE))
    desk.until(lambda: desk.lost == ["speaker"])
    assert "'headphones' is not connected" in desk.troubles["speaker"]
    assert not desk.card.playback.sounding


def test_pulling_the_headphone_jack_counts_as_unplugging_and_pushing_it_in_does_not():
    worn, open_air = (
        Device("Built-in Audio", 48_000, server_name="alsa_output.pci", port=port)
        for port in ("analog-output-headphones", "analog-output-speaker")
    )
    assert was_unplugged(worn, [open_air])
    assert not was_unplugged(open_air, [worn])


@pytest.mark.parametrize(
    ("default", "other", "used"),
    [
        ("Sam's AirPods Pro", "MacBook Air Microphone", 1),
        ("Headset (WH-1000XM4 Hands-Free AG Audio)", "Microphone Array (Realtek Audio)", 1),
        ("USB Podcast Microphone", "MacBook Air Microphone", 0),
        ("Sam's AirPods Pro", "Line In", 0),
    ],
)
def test_hands_free_passes_over_only_a_wireless_default(default, other, used):
    devices = [Device(default, 48_000, is_default=True), Device(other, 48_000)]
    assert default_device(devices, prefer_built_in=True) == devices[used]


OPEN_A_STALLED_SERVER = """
from speech import streams
(device,) = streams.list_devices("microphone")
streams.rescan()
print(flush=True)
input()
streams._STUCK = 0.2
streams.Stream("microphone", device, print, None)
"""


@pytest.mark.slow
def test_a_process_that_is_stuck_on_the_sound_server_ends_and_says_why():
    command = [sys.executable, "-c", OPEN_A_STALLED_SERVER]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        sound_server() as server,
        subprocess.Popen(command, env=os.environ | server.env, **pipes) as process,
    ):
        process.stdout.readline()
        server.process.send_signal(signal.SIGSTOP)
        said = process.communicate(b"\n")[1]
    assert (process.returncode, b"Restart PulseAudio" in said) == (1, True)
