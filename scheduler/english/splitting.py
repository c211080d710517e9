"""Cuts a phrase into clauses, and says where the reading stopped if it cannot."""

import re
from functools import cache

from scheduler.english.clauses import CLAUSES, Clause, filler, repeats
from scheduler.english.plan import Said
from scheduler.english.words import simplify
from scheduler.errors import EXAMPLE, TOO_OFTEN, ScheduleError
from scheduler.zones import take_zone


def read_clauses(phrase: str) -> Said:
    text, plural = simplify(phrase)
    if re.search(r"\b(seconds|secs?|\d+ s)\b|\b(every|\d) 2th($| starting)|\bat 2th \d", text):
        raise ScheduleError(TOO_OFTEN)
    clauses, unread = _split(text)
    if unread:
        raise ScheduleError(_complaint(phrase, unread))
    said = Said(repeats=plural)
    for clause, groups in clauses:
        clause(said, *groups)
    if said == Said(repeats=plural):
        raise ScheduleError(f"{phrase!r} does not say when. {EXAMPLE}")
    return said


def fits_clauses(phrase: str) -> bool:
    """Whether every word belongs to a clause, even if the clauses contradict each other."""
    phrase = re.sub(
        r"(?i)\b(?!mon|tue|wed|thu|fri|sat|sun)[a-z]{2,}(/[a-z][\w+-]+)+", "UTC", phrase
    )
    clauses, unread = _split(simplify(take_zone(phrase)[0])[0])
    return not unread and any(clause not in (filler, repeats) for clause, _ in clauses)


def _split(text: str) -> tuple[list[tuple[Clause, tuple[str | None, ...]]], str]:
    """The clauses at the start of the text, and what follows them."""
    clauses = []
    while text:
        for pattern, clause in _compiled():
            if found := pattern.match(text):
                clauses.append((clause, found.groups()))
                text = text[found.end() :]
                break
        else:
            break
    return clauses, text


@cache
def _compiled() -> list[tuple[re.Pattern[str], Clause]]:
    return [(re.compile(rf"(?:{pattern})(?: |$)"), clause) for pattern, clause in CLAUSES]


def _complaint(phrase: str, unread: str) -> str:
    """Quotes the person's own words, from where the reading stopped."""
    words = phrase.split()
    tails = (" ".join(words[index:]) for index in range(len(words)))
    tail = next((tail for tail in tails if simplify(tail)[0] == unread), phrase)
    where = "" if tail == " ".join(words) else f" in {' '.join(words)!r}"
    return f"I cannot read {tail!r}{where} as a schedule. {EXAMPLE}"
