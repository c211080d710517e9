"""Telling an input that fails from a service that does, so that it holds up no other."""

from handoff_voice.connectors.freeform.inputs import Input
from handoff_voice.domain.errors import HandoffError

_MOST_STRIKES = 3
_OUTAGE = 2
"""So many inputs in a row that fail for the first time end the run."""


class Setbacks:
    """For one run. An input earns a strike only if a later one works, so an outage gives none."""

    def __init__(self, strikes: dict[str, int]) -> None:
        """`strikes` are kept between runs, for each input that has failed."""
        self._strikes = strikes
        self._in_a_row: list[Input] = []
        self._new_in_a_row = 0
        self.errors: dict[str, HandoffError] = {}
        """Of the inputs that are left for the next run."""

    @property
    def is_outage(self) -> bool:
        return self._new_in_a_row >= _OUTAGE

    def failed(self, given: Input, error: HandoffError) -> None:
        self._new_in_a_row += given.id not in self._strikes
        self._strikes.setdefault(given.id, 0)
        self._in_a_row.append(given)
        self.errors[given.id] = error

    def worked(self) -> list[tuple[Input, HandoffError]]:
        """Those that are now given up."""
        struck, self._in_a_row, self._new_in_a_row = self._in_a_row, [], 0
        for each in struck:
            self._strikes[each.id] += 1
        out = (each for each in struck if self._strikes[each.id] >= _MOST_STRIKES)
        return [(each, self.errors.pop(each.id)) for each in out]

    def forget_the_rest(self) -> None:
        """Once every input has been met."""
        for id in self._strikes.keys() - self.errors.keys():
            del self._strikes[id]
