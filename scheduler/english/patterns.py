"""The pieces that clauses are built from, over the vocabulary of `words.py`."""

import re

from scheduler.english.dates import DAY, MONTH
from scheduler.english.words import DAYS, MONTHS


def list_of(item: str) -> str:
    return rf"{item}(?: (?:and )?{item})*"


UNIT = "(?:minute|hour|day|week|month|quarter|year)"
DAY_LIST = list_of(rf"(?:{DAY}(?: (?:to|until) {DAY})?|weekday|weekend(?: day)?)\b")
MONTH_LIST = list_of(rf"{MONTH}(?: to {MONTH})?\b")
PLACES = list_of(r"-?\d{1,3}th")
NUMBER = rf"\d{{1,2}}(?![\w:/]| (?:times|{UNIT}|to \d))"
DAY_NUMBERS = list_of(rf"(?:\d{{1,2}}th(?! {DAY})|{NUMBER})")
TIME = rf"\d{{1,2}}(?::\d\d)?(?:[ap]m)?(?![\w:/]| (?:times|{UNIT}|{MONTH})\b)"
CLEAR_TIME = r"\d{1,2}(?::\d\d(?:[ap]m)?|[ap]m)"
PART = "(?:morning|afternoon|evening|night)"
EXCEPT = "(?:except|excluding|but not|but|not|other than|apart from|skip|skipping)"


def numbers_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d+", text)]


def _members(text: str, names: tuple[str, ...]) -> set[int]:
    """The indexes of the names in a list, whose ranges may wrap as "fri to mon" does."""
    members: set[int] = set()
    for first, last in re.findall(r"\b(?!and|day)(\w{3})\b(?: (?:to|until) (\w{3}))?", text):
        start = names.index(first)
        length = (names.index(last or first) - start) % len(names) + 1
        members |= {(start + offset) % len(names) for offset in range(length)}
    return members


def weekdays_in(text: str) -> set[int]:
    return _members(text.replace("weekday", "mon to fri").replace("weekend", "sat to sun"), DAYS)


def months_in(text: str) -> set[int]:
    return {index + 1 for index in _members(text, MONTHS)}
