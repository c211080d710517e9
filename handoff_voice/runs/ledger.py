"""Every change to the outside world: intent first, then the act, then its outcome."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from handoff_voice.connectors.protocol import Outcome, Source, Task
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.actions import Action
from handoff_voice.domain.base import Record, new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry, EntryState
from handoff_voice.domain.errors import Postponed
from handoff_voice.domain.timelines import timed
from handoff_voice.domain.verdicts import Lesson
from handoff_voice.runs.context import Context
from handoff_voice.runs.destinations import Destinations, batches, destination_for
from handoff_voice.runs.replies import signed
from handoff_voice.runs.teaching import lessons_of_answer, lessons_of_undo, teach

_ANSWERABLE = ("pending", "held")


def intend(context: Context, decision: Decision, action: Action, **fields: Any) -> Entry:
    item = decision.item
    if item.hint:
        fields["text"] = fields.get("text") or item.hint.text or item.text
    elif action.kind == "ticket":
        from handoff_voice.domain.asks import find_ask

        ask = find_ask(item.text)
        fields["text"] = ask.sentence if ask else item.subject
    if action.kind == "reply":
        fields["text"] = signed(context, fields.get("text", ""))
    return Entry(
        id=new_id(),
        workspace=decision.workspace,
        workflow=decision.workflow,
        account=decision.account,
        decision=decision.id,
        item=item.key,
        at=context.now(),
        sender=item.sender,
        subject=item.subject,
        action=action,
        destination=destination_for(context, decision, action),
        **fields,
    )


def claim(context: Context, answer: Entry, *also: Record) -> bool:
    """Stores the entry, if it is the first answer to its decision."""
    while (asked := context.store.get(Decision, answer.decision)) and asked.state in _ANSWERABLE:
        if context.store.swap(asked, asked.but(state="settled"), answer, *also):
            return True
    return False


def own_entries(context: Context, account: Account, state: EntryState) -> list[Entry]:
    """Without those of a workflow that runs elsewhere, which may be acting on them now."""
    found = context.store.find(Entry, state=state, account=account.id)
    own = set(filter(context.owns, {entry.workflow for entry in found}))
    return [entry for entry in found if entry.workflow in own]


@contextmanager
def open_ledger(context: Context, account: Account, source: Source) -> Iterator["Ledger"]:
    """One holder an account. So what is found unfinished has no owner, and is settled first."""
    with context.home.lock(f"ledger-{account.id}"):
        ledger = Ledger(context, Destinations(context, account, source))
        if unknown := own_entries(context, account, "intended"):
            ledger.carry_out(unknown, retry=True)
        ledger.take_back(own_entries(context, account, "undoing"))
        for entry in own_entries(context, account, "snoozing"):
            if entry.until and entry.until <= context.now():
                ledger.end_snooze(entry)
        yield ledger


class Ledger:
    def __init__(self, context: Context, destinations: Destinations) -> None:
        self._context = context
        self._store = context.store
        self._destinations = destinations
        self.postponed: Postponed | None = None
        """Why entries are still unfinished. A tracker that is down holds up nothing else."""

    def carry_out(self, entries: Sequence[Entry], *, retry: bool = False) -> list[Entry]:
        """Performs entries that are already stored as intended, and returns those that ended."""
        ended: list[Entry] = []
        for alike in batches(entries):
            decisions = self._store.get_many(Decision, [entry.decision for entry in alike])
            tasks = [_task(entry, decisions[entry.decision], retry) for entry in alike]
            place = self._destinations.name_of(alike[0])
            try:
                with timed("tool", alike[0].action.kind, place, items=len(tasks)) as watch:
                    outcomes = self._destinations.of(alike[0]).perform(tasks)
                    if any(outcome.status == "failed" for outcome in outcomes):
                        watch.note(ending="failed")
            except Postponed as error:
                self.postponed = error
                continue
            records: list[Record] = []
            lessons: list[Lesson] = []
            for intended, outcome in zip(alike, outcomes, strict=True):
                entry, decision = _ended(intended, decisions[intended.decision], outcome)
                ended.append(entry)
                records += [entry, decision]
                if entry.stands and entry.decided_by == "person":
                    lessons += lessons_of_answer(self._context, decision, entry)
            teach(self._context, lessons, *records)
        return ended

    def take_back(self, entries: Sequence[Entry]) -> list[Entry]:
        """Reverses entries that are already stored as undoing, and returns those that ended."""
        ended, down = [], set()
        for entry in entries:
            if entry.destination not in down:
                try:
                    ended.append(self._undo(entry))
                except Postponed as error:
                    self.postponed = error
                    down.add(entry.destination)
        return ended

    def _undo(self, entry: Entry) -> Entry:
        """Returns it undone, or still standing with the reason in its detail."""
        decision, outcome = self._reverse(entry)
        if outcome.status != "done":
            reason = outcome.detail or "It has been moved or deleted since."
            entry = entry.but(state="snoozing" if entry.until else "done", detail=reason)
            self._store.put(entry)
            return entry
        lessons = lessons_of_undo(self._context, decision, entry)
        entry = entry.but(state="undone", detail=outcome.detail)
        question = decision.question or decision.id
        decision = decision.but(state="pending" if entry.ask_again else "closed", question=question)
        teach(self._context, lessons, entry, decision)
        return entry

    def end_snooze(self, entry: Entry) -> None:
        decision, outcome = self._reverse(entry)
        if outcome.status != "failed":
            ended = entry.but(state="undone", detail="The snooze ended.")
            self._store.put(ended, decision.but(state="closed"))

    def _reverse(self, entry: Entry) -> tuple[Decision, Outcome]:
        decision = self._store.get_many(Decision, [entry.decision])[entry.decision]
        outcome = self._destinations.of(entry).undo(_task(entry, decision, retry=False))
        return _relocated(decision, outcome), outcome


def _task(entry: Entry, decision: Decision, retry: bool) -> Task:
    return Task(entry.id, entry.action, decision.item, entry.text, retry, entry.receipt)


def _relocated(decision: Decision, outcome: Outcome) -> Decision:
    if not outcome.locator:
        return decision
    return decision.but(item=decision.item.but(locator=outcome.locator))


def _ended(entry: Entry, decision: Decision, outcome: Outcome) -> tuple[Entry, Decision]:
    entry = entry.but(state=outcome.status, receipt=outcome.receipt, detail=outcome.detail)
    if outcome.status == "gone":
        return entry, decision.but(state="closed")
    if outcome.status == "failed":
        # It goes back to the person, who must know if a call may have been made all the same.
        if decision.item.hint and (ruling := decision.ruling):
            verdict = ruling.verdict.but(why=outcome.detail)
            decision = decision.but(ruling=ruling.but(verdict=verdict))
        return entry, decision.but(state="pending" if decision.question else "held")
    return entry.but(state="snoozing") if entry.until else entry, _relocated(decision, outcome)
