"""The executor node: an agent judges what is new, a chunk at a time, behind the gate.

The local judge goes first. A hosted model sees only what that would have to ask about, and what
it leaves unjudged goes back to the local judge. Each item is ruled on once.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import islice

from handoff_voice.connectors.protocol import Source
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.actions import CALL
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.events import ToolEvent
from handoff_voice.domain.items import Item
from handoff_voice.domain.verdicts import Verdict
from handoff_voice.judgement.judge import Judge
from handoff_voice.runs.embedded_model import EmbeddedModel
from handoff_voice.runs.gate import Gate
from handoff_voice.runs.learner import kept_judge
from handoff_voice.runs.ledger import intend, open_ledger
from handoff_voice.runs.progress import Progress
from handoff_voice.runs.providers import hosted_model
from handoff_voice.runs.providers.consulting import Consultation
from handoff_voice.runs.remit import Remit
from handoff_voice.runs.replies import written_reply
from handoff_voice.runs.usage import end_run
from handoff_voice.store.doubt import Doubt, warned

_MAIL_CHUNK, _OTHER_CHUNK = 500, 10_000
"""A chunk's reported items make one report, so a digest is not cut up."""
_FEW_CHUNKS, _LARGEST_MAIL_CHUNK = 20, 5_000
"""A move can cost the server time in proportion to the whole inbox, so a backlog takes few."""


class Executor:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._context = progress.context
        self._workflow = progress.workflow
        model = hosted_model(self._context, "judge", run=progress.run.id)
        self._hosted = Consultation(progress, model) if model else None
        self._asking = self._context.store.count(Decision, state="pending") > 0
        self._doubt = Doubt(self._context.store, self._workflow)

    async def judge_new_items(self) -> None:
        store = self._context.store
        with kept_judge(self._context, self._workflow) as judge:
            for account, source in self._progress.reachable():
                with self._progress.surviving(account):
                    new = {"state": "new", "workflow": self._workflow.id, "account": account.id}
                    size = self._chunk_size(account, store.count(Decision, **new))
                    while chunk := store.find(Decision, limit=size, newest_first=False, **new):
                        self._act(account, source, *await self._judge(judge, chunk))
        end_run(self._context, self._progress.run.id)

    def _chunk_size(self, account: Account, backlog: int) -> int:
        if not account.is_mailbox:
            return _OTHER_CHUNK
        # What a hosted model has judged is paid for, and should soon be stored.
        largest = _MAIL_CHUNK if self._hosted else _LARGEST_MAIL_CHUNK
        return min(max(_MAIL_CHUNK, backlog // _FEW_CHUNKS), largest)

    async def _judge(
        self, judge: Judge, chunk: Sequence[Decision]
    ) -> tuple[list[Decision], list[Entry]]:
        chunk = [self._without_old_approval(decision) for decision in chunk]
        remit = Remit(self._context, self._workflow, chunk)
        items = {decision.id: decision.item for decision in chunk if remit.may_judge(decision)}
        gate = Gate(self._workflow, judge, asking=self._asking)
        if self._hosted and self._hosted.is_open:
            await self._judge_locally(gate, judge, self._settled_locally(judge, items))
            await self._hosted.judge(gate, gate.unjudged(items))
        await self._judge_locally(gate, judge, gate.unjudged(items))
        self._asking = gate.asking
        judged, entries = [], []
        for decision in chunk:
            ruling, sure = gate.ruling(decision.id), decision.id in gate.passed
            if self._doubt.covers(decision.item):
                ruling, sure = warned(ruling.but(outcome="ask")), False
            change: dict[str, object] = {"state": "closed"}
            if sure and remit.may_do(decision, ruling.verdict.action):
                change = {"state": "settled", "ruling": ruling}
                entries.append(self._entry(decision, ruling.verdict))
            elif not sure and decision.id in items and remit.may_ask(decision):
                change = {"state": "held", "ruling": ruling}
            judged.append(decision.but(**change, run=self._progress.run.id))
        return judged, entries

    def _without_old_approval(self, decision: Decision) -> Decision:
        """It may have been withdrawn since a run that was cut off fetched the item."""
        hint = decision.item.hint
        if not (hint and hint.approved) or decision.run == self._progress.run.id:
            return decision
        return decision.but(item=decision.item.but(hint=hint.but(approved=False)))

    async def _judge_locally(self, gate: Gate, judge: Judge, items: Mapping[str, Item]) -> None:
        # The judge remembers only so many opinions, and the gate asks for each again.
        rest = iter(items.items())
        while some := dict(islice(rest, _MAIL_CHUNK)):
            await gate.hear(EmbeddedModel(judge, some), some, "", "Judge the new items.")

    def _settled_locally(self, judge: Judge, items: Mapping[str, Item]) -> dict[str, Item]:
        # A ruling changes the judge's counts, so a copy is asked.
        me = self._context.addresses(self._workflow)
        copy = Judge(self._workflow, me, judge.rules, judge.dump())
        return {
            id: item
            for id, item in items.items()
            # The hosted model proposed a tool call itself, so it has no second opinion to give.
            if item.takes(CALL) or copy.rule_on(item, copy.judge(item)).outcome != "ask"
        }

    def _entry(self, decision: Decision, verdict: Verdict) -> Entry:
        snoozed, reply = verdict.action.kind == "snooze", verdict.action.kind == "reply"
        return intend(
            self._context,
            decision,
            verdict.action,
            cause=self._progress.run.id,
            decided_by="rule" if verdict.basis == "rule" else "model",
            why=verdict.why,
            rule=verdict.rule,
            text=written_reply(self._context, decision, self._progress.run.id) if reply else "",
            until=self._context.now() + timedelta(days=1) if snoozed else None,
        )

    def _act(
        self, account: Account, source: Source, judged: list[Decision], entries: list[Entry]
    ) -> None:
        """A chunk's actions are performed together, so that they share requests."""
        progress = self._progress
        with open_ledger(self._context, account, source) as ledger:
            self._context.store.put(*judged, *entries)
            progress.add(items=len(judged), passed=sum(d.state == "closed" for d in judged))
            ended = ledger.carry_out(entries)
        progress.fail(ledger.postponed)
        failures = [entry.detail for entry in ended if entry.state == "failed"]
        progress.add(handled=len(ended) - len(failures))
        progress.note(failures)
        for action, count in Counter(e.action.label for e in ended if e.stands).items():
            self._context.emit(ToolEvent(run=progress.run.id, action=action, count=count))
