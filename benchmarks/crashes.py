"""Kills the real daemon during runs, answers, undo, recovery and migration, and audits the result.

    python -m benchmarks.crashes [KILLS] [FIRST_SEED]

Rounds alternate between a Dovecot with MOVE and one without. It exits with 1 after any breach.
"""

import sys
import tempfile
from collections import Counter
from importlib import import_module
from itertools import count
from pathlib import Path
from random import Random

_SCENES_A_ROUND, _MIGRATIONS_A_ROUND = 15, 2


def main() -> None:
    wanted, first = (int(word) for word in [*sys.argv[1:], *["500", "0"][len(sys.argv) - 1 :]])
    rounds, dovecot = map(import_module, ("tests.crashes.round", "tests.support.dovecot"))
    kills: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    without_move = dovecot.dovecot(capabilities="IMAP4rev1 LITERAL+ UIDPLUS")
    with dovecot.dovecot() as moving, without_move as copying:
        for seed in count(first):
            if kills.total() >= wanted:
                break
            with (
                tempfile.TemporaryDirectory() as folder,
                rounds.Round((moving, copying)[seed % 2], Path(folder), seed) as day,
            ):
                for scene in Random(seed).sample(rounds.SCENES, _SCENES_A_ROUND):
                    day.play(*scene)
                breaches = day.finish() or day.migrate(_MIGRATIONS_A_ROUND)
            kills += day.kills
            totals.update(rounds=1, messages=len(day.told.mail), breaches=len(breaches))
            print(f"seed {seed}: {kills.total()} kills so far", *breaches, sep="\n  ", flush=True)
    for (work, moment), times in sorted(kills.items()):
        print(f"{times:4}  {work}: {moment}")
    print(f"{kills.total()} kills, " + ", ".join(f"{n} {name}" for name, n in totals.items()))
    sys.exit(bool(totals["breaches"]))


if __name__ == "__main__":
    main()
