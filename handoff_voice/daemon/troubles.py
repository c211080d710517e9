"""Trouble that reaches the person even while the store cannot be used."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from handoff_voice.domain.errors import HandoffError
from handoff_voice.operations.notices import Report, report
from handoff_voice.runs.context import Context

log = logging.getLogger(__name__)

Tell = Callable[[str, str], None]
"""As `Notices.report`."""


class Notices:
    """For the daemon's own parts, which must carry on whether or not a notice can be saved."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._unsaved: dict[str, str] = {}

    def report(self, key: str, text: str) -> None:
        """The text is empty once the trouble has ended."""
        self._unsaved[key] = text
        self.save()

    def save(self) -> None:
        with unless_store_fails("A notice"):
            for key, text in list(self._unsaved.items()):
                report(self._context, Report(key=key, text=text))
                del self._unsaved[key]


@contextmanager
def unless_store_fails(what: str) -> Iterator[None]:
    """For what can wait or be done without. The daemon tells of the store's trouble itself."""
    try:
        yield
    except HandoffError as error:
        log.info("%s has to wait for the store: %s", what, error)
