"""Applying the person's answers, and taking actions back. Plain code: no model is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from handoff_voice.domain.accounts import Account
from handoff_voice.domain.actions import CALL, Action
from handoff_voice.domain.base import new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import BadInput, Unavailable
from handoff_voice.domain.events import Changed
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.ledger import Ledger, claim, intend, open_ledger
from handoff_voice.runs.queueing import queue_answers, queue_undoing

_ELSEWHERE = ("leave", "ticket", "report", "flag", "handoff")
"""What needs nothing of a template's source."""


def apply_answer(
    context: Context,
    decisions: Sequence[Decision],
    action: Action,
    *,
    cause: str | None = None,
    **fields: Any,
) -> list[Entry]:
    """One entry for each decision that this answer was the first to claim."""
    why = f"You told me to {action.wording}."
    if action.needs_words:
        why = f"{why[:-1]}: {fields['text']}"
    fields |= {"cause": cause or new_id(), "decided_by": "person", "why": why}
    return apply_entries(context, [intend(context, each, action, **fields) for each in decisions])


def apply_entries(context: Context, entries: Sequence[Entry]) -> list[Entry]:
    """For answers that are not yet stored. Those for the cloud come back queued."""
    ended, entries = queue_answers(context, entries)
    for account, alike in _by_account(entries).items():
        with _reached(context, account, [entry.action for entry in alike]) as ledger:
            # It may have been pushed while this waited for the ledger.
            queued, alike = queue_answers(context, alike)
            claimed = [entry for entry in alike if claim(context, entry)]
            with _kept_if_cut_off():
                ended += queued + (carried := ledger.carry_out(claimed))
                if ledger.postponed and len(carried) < len(claimed):
                    raise ledger.postponed
    return ended


def close_twins(context: Context, answered: Sequence[Decision]) -> None:
    """Several workflows can wonder about one message, and one answer does for them all."""
    twins = [
        each.twin_in(workflow)
        for workflow in context.everywhere.store.find(Workflow)
        for each in answered
        if workflow.id != each.workflow and (context.serving or context.owns(workflow.id))
    ]
    for twin in context.store.get_many(Decision, twins).values():
        if twin.state in ("pending", "held"):
            context.store.swap(twin, twin.but(state="closed"))


def undo_entries(context: Context, entries: Sequence[Entry], *, ask_again: bool) -> list[Entry]:
    """Each entry that still stood, as it is afterwards."""
    calls = [entry for entry in entries if entry.action == CALL]
    ended = [each.but(detail="Reverse it in the service itself.") for each in calls if each.stands]
    queued, entries = queue_undoing(context, [e for e in entries if e not in calls], ask_again)
    ended += queued
    for account, alike in _by_account(entries).items():
        actions = [entry.action for entry in alike]
        with _reached(context, account, actions) as ledger, _kept_if_cut_off():
            queued, alike = queue_undoing(context, alike, ask_again)
            ended += queued
            undoing = [
                entry.but(state="undoing", ask_again=ask_again and entry.decided_by == "person")
                for entry in context.store.get_many(Entry, [each.id for each in alike]).values()
                if entry.stands
            ]
            # All at once, so that an undo that is cut off is finished whole.
            context.store.put(*undoing)
            ended += (taken := ledger.take_back(undoing))
            if ledger.postponed and len(taken) < len(undoing):
                raise ledger.postponed
    return ended


def _by_account(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.account, []).append(entry)
    return groups


@contextmanager
def _reached(context: Context, account_id: str, actions: Sequence[Action]) -> Iterator[Ledger]:
    account = context.store.get(Account, account_id)
    if account is None:
        raise BadInput("That mailbox is no longer connected. Connect it again first.")
    with context.source(account) as source:
        # A server that cannot be reached fails here, before anything is claimed.
        if account.is_mailbox or any(action.kind not in _ELSEWHERE for action in actions):
            source.check()
        try:
            with open_ledger(context, account, source) as ledger:
                yield ledger
        finally:
            context.emit(Changed())


@contextmanager
def _kept_if_cut_off() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise Unavailable(f"{error} I have noted it, and will finish it when I can.") from error
