"""Telling the person when the database fails, and noticing when it works again."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import closing

from handoff_voice.domain.base import new_id
from handoff_voice.domain.notes import Memo
from handoff_voice.store.home import Home
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.trouble import LEAST_ROOM, StoreDamaged, StoreTrouble

_PAUSE_SECONDS = 2


class StoreWatch:
    """Used on the daemon's loop."""

    def __init__(self, home: Home, tell: Callable[[str | None], None]) -> None:
        """`tell` gets None when the trouble is over."""
        self._home, self._tell = home, tell
        self._trouble: StoreTrouble | None = None
        self._waiting: asyncio.Task[None] | None = None

    def met(self, error: StoreTrouble) -> None:
        # One fault shows itself in several ways, and is told once.
        if self._trouble is None:
            self._trouble = error
            self._tell(str(error))
            # Damage ends with a restore, and that with another daemon.
            if not isinstance(error, StoreDamaged):
                self._waiting = asyncio.create_task(self._wait_until_it_works())

    async def _wait_until_it_works(self) -> None:
        while self._trouble:
            await asyncio.sleep(_PAUSE_SECONDS)
            if await asyncio.to_thread(self._works):
                self._trouble = None
                self._tell(None)

    def _works(self) -> bool:
        try:
            # A connection of its own, so that waiting for a lock holds up no reader.
            with closing(SqliteStore(self._home.database)) as store:
                store.put(Memo(id="probe", text=new_id()))
            return shutil.disk_usage(self._home.path).free > LEAST_ROOM
        except (StoreTrouble, OSError):
            return False
