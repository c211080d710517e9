"""What a person said of some work, sorted into a packet's fields."""

import re
from typing import NamedTuple

from handoff_voice.packets.records.words import UNSPACED

_SENTENCE_END = re.compile(
    r"(?<=[.!?;])\s+|(?<=[。？！])|\n+|,? but (?=(?:don['’]?t|do not|never)\b)"
)
_FORBIDS = re.compile(r"(?i)(?:please )?(?:don['’]?t|do not|never|avoid|it must|you must)\b")
_EMPTY = frozenset(
    """a about after again agent all an and anything appropriate as asap at be best can care carry
    check continue could deal do done email everything figure finish fix for get go handle have he
    help her him i into investigate is issue it just keep later look mail make me message more my
    necessary need needed needful needs next no now of off ok okay on one out over please problem
    proceed redacted rest right see she should so solve something soon sort step steps stuff sure
    take task tbd thank thanks that the their them then there these they thing things think this
    those through to todo up us want wants we what whatever with work would yes you your""".split()  # noqa: SIM905
)
_FEWEST_WORDS, _FEWEST_UNSPACED = 3, 5


class Instructions(NamedTuple):
    next_action: str
    constraints: list[str]
    open_questions: list[str]

    @property
    def is_hollow(self) -> bool:
        """ "Look into it" would send an agent off with nothing but a stranger's text."""
        if sum(map(len, UNSPACED.findall(self.next_action))) >= _FEWEST_UNSPACED:
            return False
        words = [word.strip(".,;:!?\"'()[]") for word in self.next_action.casefold().split()]
        return len(words) < _FEWEST_WORDS or not any(
            word not in _EMPTY and any(map(str.isalnum, word)) for word in words
        )


def instructions_in(words: str) -> Instructions:
    steps, constraints, questions = [], [], []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(words))):
        asks_politely = re.match(r"(?i)(can|could|would|will) you\b", sentence)
        if sentence.endswith(("?", "？")) and not asks_politely:
            questions.append(sentence)
        elif _FORBIDS.match(sentence):
            constraints.append(sentence)
        else:
            steps.append(sentence)
    return Instructions(" ".join(steps), constraints, questions)
