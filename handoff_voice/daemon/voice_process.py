"""The daemon's child that hears and speaks. It exits when idle, which frees the speech models.

Commands come as JSON lines on standard input. Everything else goes through the daemon's socket.
"""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from handoff_voice.daemon.children import GRACE_SECONDS
from handoff_voice.daemon.client import Json, connect
from handoff_voice.daemon.logs import keep_log
from handoff_voice.domain.errors import HandoffError
from handoff_voice.store.home import Home
from speech.protocols import SpeechError
from speech.pump import Pump, ThreadWorker
from speech.sound_card import DeviceChoice, SoundCard

if TYPE_CHECKING:
    from handoff_voice.daemon.voice_loop import VoiceLoop

log = logging.getLogger("handoff_voice.voice")


class VoiceProcess:
    def __init__(self, lines: Iterable[bytes], idle_seconds: float = 60.0) -> None:
        self._idle_seconds = idle_seconds
        self._pump = Pump()
        # In order, and off the thread that handles audio.
        self._outbox = ThreadWorker(self._pump, "events")
        self._outbox.start()
        self._ended = self._spoken_to = False
        self._last_busy = time.monotonic()
        self._loop: VoiceLoop
        threading.Thread(target=self._read, args=[lines], name="commands", daemon=True).start()

    def serve(self, home: Home, call: Callable[[str, Json], Any]) -> None:
        """Returns when the lines end, or when there has long been nothing to say or hear."""

        def publish(event: Json) -> None:
            self._outbox.submit(partial(call, "publish", {"event": event}), None, log.debug)

        def report(key: str, text: str) -> None:
            if text:
                log.warning("Speech has trouble: %s", key)
            request = {"key": f"voice-{key}", "text": text}
            self._outbox.submit(partial(call, "report", request), None, log.debug)

        card = SoundCard(self._pump)
        try:
            # The person is talking already. What they say queues up while the rest is imported.
            settings = call("settings", {})
            if self._spoken_to and not settings["muted"]:
                names = ("microphone", "speaker", "hands_free")
                if card.open_early(DeviceChoice(*(settings[name] for name in names))):
                    publish({"type": "voice", "state": "listening", "microphone_open": True})
            from handoff_voice.daemon.conversation import Host
            from handoff_voice.daemon.voice_loop import VoiceLoop

            self._loop = VoiceLoop(home, self._pump, card, Host(call, publish, report))
            self._loop.run(until=self._is_over)
        except (SpeechError, HandoffError) as error:
            card.close()
            report("recogniser", str(error))
        self._outbox.drain(5)

    def _is_over(self) -> bool:
        conversation = self._loop.conversation
        if conversation.active or conversation.hands_free:
            self._last_busy = time.monotonic()
        return self._ended or time.monotonic() - self._last_busy >= self._idle_seconds

    def _read(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            try:
                command = json.loads(line)
            except ValueError:
                command = line
            self._spoken_to |= command in ({"command": "press"}, {"command": "listen"})
            self._pump.post(partial(self._obey, command))
        self._pump.post(partial(setattr, self, "_ended", True))

    def _obey(self, command: object) -> None:
        conversation, self._last_busy = self._loop.conversation, time.monotonic()
        match command:
            case {"command": "speak", "text": str(text), "listen": bool(listen)}:
                conversation.put_question({"reply": text, "listen": listen})
            case {"command": "ask"}:
                conversation.ask()
            case {"command": "press"}:
                conversation.press()
            case {"command": "release"}:
                conversation.release()
            case {"command": "finish"}:
                conversation.finish()
            case {"command": "listen"}:
                conversation.listen()
            case {"command": "hush"}:
                conversation.hush()
            case {"command": "configure"}:
                self._loop.configure()
            case _:
                log.warning("Not a command: %.80r", command)


def _commands() -> Iterator[bytes]:
    # Not sys.stdin: a thread that is blocked on its buffer would abort the interpreter at exit.
    yield from os.fdopen(0, "rb", buffering=0)
    # A daemon that was killed cannot end this process if it is stuck, with the microphone open.
    threading.Timer(GRACE_SECONDS, os._exit, [1]).start()


def main() -> None:
    process = VoiceProcess(_commands())
    home = Home.find()
    keep_log(home)
    client = connect(home)
    if client is None:
        sys.exit("Handoff is not running. Start it with: handoff daemon")
    process.serve(home, client.call)
    # A model may still be loading on another thread, and would crash an orderly shutdown.
    os._exit(0)


if __name__ == "__main__":
    main()
