"""Each target's seeds, and edits of them that keep enough sense to get past a parser's door."""

import re
from functools import cache
from pathlib import Path
from random import Random

from handoff_voice.packets.records.conformance import example

_SEEDS = Path(__file__).with_name("seeds")
_TOKEN = re.compile(r"[^\W\d]+ ?|\d+ ?|\\u\w{4}|.", re.DOTALL)
_AWKWARD = (
    *("0", "00", "-1", "12 ", "13 ", "24 ", "29 ", "31 ", "60 ", "366", "9999 ", "9" * 30, "NaN"),
    *("\n", "\r", "\t", "\0", "\N{NO-BREAK SPACE}", "²", "٣", "İ", "ſ", "e\u0301", "\\ud800"),
    *("not ", "and ", ", ", ". ", '"', "[", "{", "&a ", "*a ", "!!"),
)


@cache
def seeds(target: str) -> list[str]:
    """A .txt file holds one on each line."""
    found = [example()] if target == "record" else []
    for path in sorted(_SEEDS.glob(f"{target}*")):
        text = path.read_text(encoding="utf-8")
        found += text.splitlines() if path.suffix == ".txt" else [text]
    return found


def edited(text: str, target: str, random: Random) -> str:
    """With a few words dropped, repeated, or taken from another seed."""
    tokens = _TOKEN.findall(text)
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(tokens))
        end = start + random.choice((0, 0, 1, 1, 2, 4))
        other = _TOKEN.findall(random.choice(seeds(target)) + " ")
        at = random.randrange(len(other))
        borrowed = [" " * (start == len(tokens)), *other[at : at + random.randint(1, 6)]]
        repeated = tokens[start:end] * random.choice((2, 2, 2, 40))
        tokens[start:end] = random.choice(
            ([], borrowed, borrowed, borrowed, [random.choice(_AWKWARD)], repeated)
        )
    return "".join(tokens)
