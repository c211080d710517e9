"""Bringing a backup up to date with what has been done since, so that none of it is done again.

What the person set up and what Handoff learned go back to the backup. What happened in the world
cannot go back, so its records are carried over from the later database, as far as that can be read.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from itertools import islice

from handoff_voice.domain.accounts import Account
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.base import Record
from handoff_voice.domain.cloud import Errand, Placement
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.items import Item
from handoff_voice.domain.notes import Memo, Notice
from handoff_voice.domain.reports import Report
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.runs import Run
from handoff_voice.domain.skills import Skill, SkillVersion
from handoff_voice.domain.timelines import Timeline
from handoff_voice.domain.usage import DayUsage, Usage
from handoff_voice.domain.verdicts import Lesson, Ruling, Verdict
from handoff_voice.domain.workflows import Workflow
from handoff_voice.domain.workspaces import Workspace
from handoff_voice.store.doubt import WARNING, begin_doubt, warned
from handoff_voice.store.protocol import R, every
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.survey import Survey

_HISTORY = (Entry, Run, Timeline, Report, Delivery, Usage, DayUsage)
_PASSING = (Errand, Placement, Notice)
"""The end of one of these is told by its absence."""
_LEARNED = ("learner", "studied", "tallies", "workspace")
"""The purposes of the memos that go back with the lessons and the set-up."""
_OF_A_WORKFLOW = ("cursor", "asked", "doubt")
_OPEN = ("new", "pending", "held")
_AT_ONCE = 500


class Carrying:
    """Into a backup's database that nothing else has open."""

    def __init__(self, store: SqliteStore) -> None:
        self._store = store
        self._read: defaultdict[type[Record], set[str]] = defaultdict(set)
        self._in_cloud: set[str] = set()
        self._kept_place: set[str] = set()
        """The workflows of which it is known how far they have read each of their sources."""

    def take(self, later: Survey) -> None:
        """Of several, take the latest last."""
        store = self._store
        self._read.clear()
        self._kept_place.clear()
        self._copy(later, Decision)
        lost_decisions = later.missed
        for kind in (*_HISTORY, *_PASSING):
            self._copy(later, kind)
        self._in_cloud = set(self._read[Placement])
        self._take_workflows(later)
        # Sign-ins are in no backup, so what they belong to stays as it is.
        self._copy(later, Connection)
        placed = store.get_many(Workflow, self._in_cloud).values()
        sources = {id for workflow in placed for id in workflow.accounts}
        self._copy(later, Account, lambda a: a.is_mailbox or a.id in sources or self._lacks(a))
        self._copy(later, Workspace, self._lacks)

        def is_carried(memo: Memo) -> bool:
            # The items whose decisions were lost have to be found again.
            return not (self._goes_back(memo) or (lost_decisions and _parts(memo)[0] == "cursor"))

        self._copy(later, Memo, is_carried)
        # A workflow in the cloud has gone on learning there, and this is only its copy.
        self._copy(later, Rule, lambda rule: rule.workflow in self._in_cloud)
        self._copy(later, Lesson, lambda lesson: lesson.workflow in self._in_cloud)
        if any(workflow.agent for workflow in placed):
            for needed in (Agent, Skill, SkillVersion):
                self._copy(later, needed, self._lacks)

    def finish(self, now: datetime, *, whole: bool) -> list[Workflow]:
        """`whole`: the last one taken knows all that followed. Returns the workflows in doubt."""
        store = self._store
        if whole:
            self._drop_what_ended()
        else:
            self._mend()
            self._question_the_unfinished()
            store.begin_lineage()
        self._close_orphans()
        doubted = [w for w in store.find(Workflow) if not (whole and w.id in self._kept_place)]
        store.put(*(begin_doubt(workflow, now) for workflow in doubted))
        return doubted

    def _copy(
        self, later: Survey, kind: type[R], wanted: Callable[[R], bool] = lambda _: True
    ) -> None:
        records = later.salvage(kind)
        while some := list(islice(records, _AT_ONCE)):
            self._read[kind].update(record.id for record in some)
            self._store.put(*filter(wanted, some))

    def _lacks(self, record: Record) -> bool:
        return self._store.get(type(record), record.id) is None

    def _take_workflows(self, later: Survey) -> None:
        for workflow in later.salvage(Workflow):
            in_cloud = workflow.id in self._in_cloud
            if kept := workflow if in_cloud else self._store.get(Workflow, workflow.id):
                through = workflow.scheduled_through or kept.scheduled_through
                self._store.put(kept.but(scheduled_through=through))
                if set(kept.accounts) <= set(workflow.accounts):
                    self._kept_place.add(workflow.id)

    def _goes_back(self, memo: Memo) -> bool:
        purpose, workflow = _parts(memo)
        return purpose in _LEARNED and workflow not in self._in_cloud

    def _unread(self, kind: type[R], **fields: str) -> list[R]:
        return [r for r in every(self._store, kind, **fields) if r.id not in self._read[kind]]

    def _drop_what_ended(self) -> None:
        ended: list[Record] = [each for kind in _PASSING for each in self._unread(kind)]
        disconnected = [account for account in self._unread(Account) if account.is_mailbox]
        for account in disconnected:
            reading = (w for w in self._store.find(Workflow) if account.id in w.accounts)
            self._store.put(*(workflow.without_account(account.id) for workflow in reading))
        ended += [*disconnected, *self._unread(Connection), *self._unread(Entry, state="queued")]
        ended += (rule for rule in self._unread(Rule) if rule.workflow in self._in_cloud)
        ended += (
            memo
            for memo in self._unread(Memo)
            if not (_parts(memo)[0] in _OF_A_WORKFLOW or self._goes_back(memo))
        )
        for record in ended:
            self._store.delete(type(record), record.id)

    def _mend(self) -> None:
        """Where one of two records that belong together was lost."""
        store = self._store
        for entry in every(store, Entry):
            decision = store.get(Decision, entry.decision)
            is_claimed = entry.stands or entry.state in ("intended", "undoing")
            if decision is None:
                state = "settled" if is_claimed else "closed"
                store.put(_decision_of(entry).but(state=state))
            elif is_claimed and decision.state in _OPEN:
                store.put(decision.but(state="settled"))
        for report in every(store, Report):
            known = store.get_many(Entry, [line.task for line in report.lines])
            if len(known) < len(report.lines):
                store.put(report.but(lines=tuple(x for x in report.lines if x.task in known)))
        for placement in store.find(Placement):
            if store.get(Workflow, placement.id) is None:
                store.delete(Placement, placement.id)
            elif store.get(Memo, f"following:{placement.id}") is None:
                # As another computer's, nothing runs it here, and the next exchange follows it.
                store.put(placement.but(state="desktop"))

    def _question_the_unfinished(self) -> None:
        """A retry looks before it acts, but cannot see a draft that has since been sent."""
        store, asked = self._store, set()
        for entry in self._unread(Entry, state="intended"):
            if store.get(Placement, entry.workflow) is None:
                decision = store.get_many(Decision, [entry.decision])[entry.decision]
                verdict = Verdict(action=entry.action, confidence=None, why="", basis="guess")
                ruling = warned(decision.ruling or Ruling(outcome="ask", verdict=verdict))
                question = decision.question or decision.id
                again = decision.but(state="pending", question=question, ruling=ruling)
                store.put(entry.but(state="failed", detail=WARNING), again)
                asked.add(decision.id)
        for state in ("pending", "held"):
            unknown = (each for each in self._unread(Decision, state=state) if each.id not in asked)
            store.put(*(each.but(ruling=warned(each.ruling)) for each in unknown if each.ruling))

    def _close_orphans(self) -> None:
        """As removing a workflow does, for those that were made since the backup."""
        store = self._store
        kept = {workflow.id for workflow in store.find(Workflow)}

        def is_gone(workflow: str) -> bool:
            # Those that are never stored have a full stop in their ids.
            return workflow not in kept and "." not in workflow

        with store.together():
            for state in _OPEN:
                for decision in store.find(Decision, state=state):
                    if is_gone(decision.workflow):
                        store.delete(Decision, decision.id)
            for status in ("running", "needs_you"):
                waiting = store.find(Run, status=status)
                store.put(*(run.completed() for run in waiting if is_gone(run.workflow)))
            for delivery in store.find(Delivery, state="waiting"):
                if is_gone(delivery.workflow):
                    store.delete(Delivery, delivery.id)
            mailboxes = {account.id for account in store.find(Account) if account.is_mailbox}
            for memo in store.find(Memo):
                purpose, workflow = _parts(memo)
                # Made again, it must find the mail whose questions have just gone.
                reads_mail = memo.id.rpartition(":")[2] in mailboxes
                if purpose == "cursor" and reads_mail and is_gone(workflow):
                    store.delete(Memo, memo.id)


def _parts(memo: Memo) -> tuple[str, str]:
    """Its purpose, and the workflow that it may be about."""
    purpose, workflow, *_ = [*memo.id.split(":"), ""]
    return purpose, workflow


def _decision_of(entry: Entry) -> Decision:
    return Decision(
        id=entry.decision,
        workspace=entry.workspace,
        workflow=entry.workflow,
        account=entry.account,
        run="",
        at=entry.at,
        item=Item(key=entry.item, sender=entry.sender, subject=entry.subject),
    )
