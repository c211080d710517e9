"""Coverage-guided fuzzing: python -m tests.fuzz TARGET [SECONDS]

It goes on after a fault, and prints the shortest input for each place that failed.
"""

import argparse
import importlib
import os
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path
from random import Random

_WORK = Path(__file__).parents[2] / "build" / "fuzz"
_ATHERIS = "atheris==3.0.0"
_SLOW_SECONDS = 5
"""Of processor time. Instrumented code is several times slower than the product."""


class TooSlow(BaseException):
    pass


def _atheris():
    """It has wheels for few systems, so it is kept out of the requirements and of .venv."""
    if not (_WORK / "lib" / "atheris").is_dir():
        install = ["pip", "install", "-q", "--python", sys.executable, "--target", _WORK / "lib"]
        subprocess.run([sys.executable, "-m", "uv", *install, _ATHERIS], check=True)
    sys.path.insert(0, str(_WORK / "lib"))
    return importlib.import_module("atheris")


def _too_slow(*_):
    raise TooSlow


class Campaign:
    def __init__(self, target, seconds):
        self._target, self._seconds = target, seconds
        self._executions, self._spent, self._slowest = 0, 0.0, (0.0, "")
        self._faults = {}

    def execute(self, data):
        text, started = data.decode(errors="ignore"), time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, _SLOW_SECONDS)
        try:
            self._target(text)
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            place = f"{type(error).__name__} at {last.filename}:{last.lineno}"
            if place not in self._faults or len(text) < len(self._faults[place][0]):
                self._faults[place] = text, str(error)[:600]
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        took = time.process_time() - started
        self._executions += 1
        self._spent += took
        self._slowest = max(self._slowest, (took, text))
        if self._spent > self._seconds:
            self._finish()

    def _finish(self):
        """libFuzzer never returns, so this is the end of the program."""
        for place, (text, message) in self._faults.items():
            print(f"{place}\n  {text!r}\n  {message}")
        print(f"{self._executions:,} executions, {len(self._faults)} faults.")
        print(f"The slowest took {self._slowest[0]:.2f} s: {self._slowest[1]!r:.300}", flush=True)
        os._exit(bool(self._faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("seconds", nargs="?", type=int, default=90, help="of processor time")
    options = parser.parse_args()
    atheris = _atheris()
    # The matcher runs the same few lines for every grammar, and instrumented it takes all the time.
    importlib.import_module("handoff_voice.assistant.notation")
    with atheris.instrument_imports(include=["handoff_voice", "scheduler"]):
        from tests.fuzz.inputs import edited, seeds
        from tests.fuzz.targets import TARGETS
    if (name := options.target) not in TARGETS:
        parser.error(f"there is no such target. Use: {', '.join(TARGETS)}")

    (corpus := _WORK / name).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        (corpus / f"seed-{number}").write_bytes(seed.encode())

    def mutate(data, longest, seed):
        if (random := Random(seed)).random() < 0.25:
            return atheris.Mutate(data, longest)
        return edited(data.decode(errors="ignore"), name, random).encode()[:longest]

    signal.signal(signal.SIGVTALRM, _too_slow)
    flags = [str(corpus), "-max_len=5000", "-verbosity=0", f"-artifact_prefix={_WORK}/"]
    campaign = Campaign(TARGETS[name], options.seconds)
    atheris.Setup([sys.argv[0], *flags], campaign.execute, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
