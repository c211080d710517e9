"""A program with a tray: states come as JSON lines, and what happens is printed."""

import json
import signal
import sys
import threading
from functools import partial

from handoff_voice.desktop.tray import TrayState, open_tray

say = partial(print, flush=True)


def follow(tray):
    with open(0, "rb", buffering=0) as lines:
        for line in lines:
            tray.show(TrayState(**json.loads(line)))
    tray.stop()


def main():
    tray = open_tray(lambda name, args: say(name, *args.values()))
    if tray is None:
        return say("no tray")

    def on_signal(number, _frame):
        say(signal.Signals(number).name)
        tray.stop()

    signal.signal(signal.SIGINT, on_signal)
    signal.signal(signal.SIGTERM, on_signal)
    if "--no-window" in sys.argv:
        # As on Windows when no window can be made: its thread ends before it is ready.
        sys.modules["pystray"].Icon._run = lambda _icon: None
    if "--stop-first" in sys.argv:
        tray.stop()
    threading.Thread(target=follow, args=[tray], daemon=True).start()
    tray.run()
    return say("stopped")


if __name__ == "__main__":
    main()
