"""Once a day: a backup, and then letting old history go."""

from contextlib import closing, suppress
from datetime import date
from typing import Literal

from pydantic import ValidationError

from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.trouble import StoreFull

_ID = "housekeeping"
_MOST_DAYS = 3651


class _Diary(Value):
    version: Literal[1] = 1
    days: tuple[date, ...] = ()
    """Those on which it was done, in the order in which they came."""


class Housekept(Value):
    backup: str | None = None
    """The file, if one was made."""
    trimmed: int = 0


def housekeep(context: Context, request: Nothing) -> Housekept:
    """Cheap unless it is due. Then the daemon gives it to a worker."""
    if not _is_due(context):
        return Housekept()
    if context.worker:
        return Housekept(**context.worker("housekeep", {}, context.emit))
    with context.home.lock("housekeeping"):
        if not _is_due(context):
            return Housekept()
        today, backup = _today(context), None
        if not Shelf(context.home.path).has("daily", today):
            backup = _daily_backup(context)
        diary = _Diary(days=(*_days(context), today)[-_MOST_DAYS:])
        trimmed = _trim(context, diary)
        context.store.put(Memo(id=_ID, text=diary.model_dump_json()))
    return Housekept(backup=backup, trimmed=trimmed)


def _daily_backup(context: Context) -> str:
    from handoff_voice.store.backups import back_up

    try:
        return str(back_up(context.home, "daily", context.now()))
    except StoreFull as error:
        # Not the store's trouble, which ends as soon as there is room for the ledger.
        raise HandoffError(
            f"There is no room for the daily backup in {context.home.path}. Free some space."
        ) from error


def _is_due(context: Context) -> bool:
    """A clock that goes to and fro between two dates makes them count once."""
    store = context.store
    is_in_use = store.count(Workflow) or store.count(Account)
    return bool(is_in_use) and _today(context) not in _days(context)[-2:]


def _today(context: Context) -> date:
    return context.now().astimezone().date()


def _days(context: Context) -> tuple[date, ...]:
    memo = context.store.get(Memo, _ID)
    with suppress(ValidationError):
        return _Diary.model_validate_json(memo.text if memo else "{}").days
    return ()


def _trim(context: Context, diary: _Diary) -> int:
    from handoff_voice.runs.tallies import current_tallies
    from handoff_voice.store.retention import cutoff_for, trim_history
    from handoff_voice.store.sqlite import SqliteStore

    try:
        keep = context.settings.history_days
    except BadInput:
        # Whatever else needs the settings reports them. Nothing goes on a guess.
        return 0
    if (cutoff := cutoff_for(diary.days, keep, context.now())) is None:
        return 0
    current_tallies(context)  # While the runs can still be counted.
    with closing(SqliteStore(context.home.database)) as store:
        return trim_history(store, cutoff, context.now())
