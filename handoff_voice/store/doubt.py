"""After a restore that lost part of the ledger: which items may have been dealt with already.

Those are all that a workflow finds until it has once run to the end, and after that any mail from
before the restore. They are asked about, however sure the judge is.
"""

from datetime import datetime

from handoff_voice.domain.items import Item
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.verdicts import Ruling
from handoff_voice.domain.workflows import Workflow
from handoff_voice.store.protocol import Store

WARNING = "Handoff was restored from a backup, and may have dealt with this already."
_CAUGHT_UP = "caught up"


def begin_doubt(workflow: Workflow, now: datetime) -> Memo:
    return Memo(id=_id(workflow), workspace=workflow.workspace, through=now.isoformat())


def warned(ruling: Ruling) -> Ruling:
    why = f"{WARNING} {ruling.verdict.why.removeprefix(WARNING).strip()}".strip()
    return ruling.but(verdict=ruling.verdict.but(why=why))


class Doubt:
    """For one run."""

    def __init__(self, store: Store, workflow: Workflow) -> None:
        self._store, self._memo = store, store.get(Memo, _id(workflow))

    def covers(self, item: Item) -> bool:
        if self._memo is None:
            return False
        if self._memo.text != _CAUGHT_UP:
            return True
        restored = datetime.fromisoformat(self._memo.through)
        return item.hint is None and item.received is not None and item.received <= restored

    def caught_up(self) -> None:
        """Call it when every source has been read to its end, and all that was new is judged."""
        if self._memo and self._memo.text != _CAUGHT_UP:
            self._store.swap(self._memo, self._memo.but(text=_CAUGHT_UP))


def _id(workflow: Workflow) -> str:
    return f"doubt:{workflow.id}"
