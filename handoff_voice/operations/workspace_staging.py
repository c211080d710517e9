"""Reading workspace.yml into records, on a copy of the store, so that a mistake changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from handoff_voice.assistant.phrasing import counted
from handoff_voice.connectors.freeform.options import ToolName
from handoff_voice.connectors.registry import OUTLETS
from handoff_voice.connectors.template import Several
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.base import Record
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.skills import Skill
from handoff_voice.domain.workflows import Break, Workflow
from handoff_voice.domain.workspaces import Workspace
from handoff_voice.operations.skill_format import read_skill
from handoff_voice.operations.skills import next_version
from handoff_voice.operations.workflow_files import meant_by, workflow_from
from handoff_voice.operations.workflow_format import read_fields
from handoff_voice.operations.workspace_connections import connection_from, mailbox_from
from handoff_voice.operations.workspace_format import (
    CarriedWorkflow,
    WorkspaceFields,
    check_distinct,
)
from handoff_voice.operations.workspace_memory import Memory, remembered, unpacked_memory
from handoff_voice.operations.workspace_rules import rules_from
from handoff_voice.operations.yaml_lines import Document
from handoff_voice.runs.context import Context
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.workspaces import workspace_with_id

_DAMAGED = "this memory is damaged. Export the workspace again, or delete it to start afresh."
_TOOLS = TypeAdapter(Several[ToolName])


class Staging:
    """`now` is the workspace as it is, and `then` as it would be. Close `then`'s store."""

    def __init__(self, now: Context, document: Document, fields: WorkspaceFields) -> None:
        self.now, self._document, self._fields = now, document, fields
        self.then = replace(now, store=SqliteStore(None)).within(now.workspace)
        for kind in (Workspace, Account, Workflow, Agent, Skill):
            self.then.store.put(*now.everywhere.store.find(kind))
        self.then.store.put(*now.store.find(Connection))
        self.changes: list[Record] = []
        self.mailboxes: list[Account] = []
        self.connections: list[Connection] = []
        self.workflows: list[tuple[Workflow, int]] = []
        """Each with the number of its rules in the file."""
        self.agents: list[Agent] = []
        self.skills: list[str] = []
        self.notes: list[str] = []
        self._named: dict[str, Account] = {}

    def read(self) -> None:
        self._read_mailboxes()
        for place, fields in enumerate(self._fields.connections):
            part = self._document.part("connections", place)
            self.connections.append(connection_from(self.now, part, fields))
        check_distinct(self._document, "connections", (each.id for each in self.connections))
        self.keep(*self.connections)
        self._read_skills()
        self._read_agents()
        for place in range(len(self._fields.workflows)):
            self._read_workflow(self._document.part("workflows", place))
        check_distinct(self._document, "workflows", (each.id for each, _ in self.workflows))

    def keep(self, *records: Record) -> None:
        changed = [each for each in records if self.then.store.get(type(each), each.id) != each]
        self.then.store.put(*changed)
        self.changes += changed

    def replaces(self, workflow: Workflow) -> bool:
        """Whether it is here already, and it, its options or its rules would change."""
        own = {workflow.id, *(() if workflow.is_mail else workflow.accounts)}
        touched = any(getattr(each, "workflow", each.id) in own for each in self.changes)
        return touched and self.now.store.get(Workflow, workflow.id) is not None

    def _read_mailboxes(self) -> None:
        for place, fields in enumerate(self._fields.mailboxes):
            account = mailbox_from(self.now, self._document.part("mailboxes", place), fields)
            self._named[(fields.id or account.address).lower()] = account
            if account.workspace == self.now.workspace:
                self.mailboxes.append(account)
            else:
                owner = workspace_with_id(self.now.store, account.workspace).name
                self.notes.append(
                    f"{account.address} stays in {owner}, as a mailbox belongs to one workspace."
                    " A workflow that reads no other is switched off until you give it one."
                )
        names = ((each.id or each.address).lower() for each in self._fields.mailboxes)
        check_distinct(self._document, "mailboxes", names)
        self.keep(*self.mailboxes)

    def _read_skills(self) -> None:
        for place, text in enumerate(self._fields.skills):
            try:
                file = read_skill(text, "in this skill")
            except BadInput as error:
                raise self._document.error(("skills", place), str(error)) from error
            self.skills.append(file.name)
            old = self.now.store.get(Skill, file.name)
            if old is None or old.text != file.text:
                self.keep(*next_version(old, file, self.now.now()))
        check_distinct(self._document, "skills", self.skills)

    def _read_agents(self) -> None:
        store = self.then.store
        for place, fields in enumerate(self._fields.agents):
            if lacking := [each for each in fields.skills if not store.get(Skill, each)]:
                text = f"there is no skill {lacking[0]!r}. Add it to skills, or remove it here."
                raise self._document.error(("agents", place, "skills"), text)
            agent = Agent(**dict(fields))
            others = {each.name.casefold() for each in store.find(Agent) if each.id != agent.id}
            if agent.name.casefold() in others:
                agent = agent.but(name=f"{agent.name} ({agent.id})")
            self.agents.append(agent)
            self.keep(agent)
        check_distinct(self._document, "agents", (each.id for each in self.agents))

    def _read_workflow(self, document: Document) -> None:
        fields = read_fields(document, CarriedWorkflow)
        old = meant_by(self.then, document, fields)
        # One that is here already knows better than an earlier file how far it has read.
        memory = None if self.now.store.get(Workflow, old.id) else self._memory(fields)
        if memory:
            old = old.but(timing=memory.timing, orders=memory.orders)
        own = [self._own_name(name) for name in fields.accounts]
        given = fields.but(accounts=tuple(filter(None, own)))
        with self._as_if_connected(fields):
            new, sources = workflow_from(self.then, document, given, old)
        if new.is_mail and not given.accounts and (own or document.data.get("accounts") == []):
            new = new.but(accounts=())
        rules = rules_from(self.now, document, fields.rules, new)
        new = self._finished(new, fields, rules, memory)
        self.keep(new, *sources)
        self.workflows.append((new, len(rules)))
        known = self.now.store.get_many(Rule, (rule.id for rule in rules))
        self.changes += [rule for rule in rules if known.get(rule.id) != rule]
        if memory:
            self._remember(memory, new, rules, fields.id or "")

    @contextmanager
    def _as_if_connected(self, fields: CarriedWorkflow) -> Iterator[None]:
        """A workflow outlives its connections, and so is exported and imported without them."""
        store, names = self.then.store, set(OUTLETS)
        with suppress(ValidationError):  # Reading the workflow says what is wrong.
            tools = _TOOLS.validate_python(fields.options.get("tools") or ())
            names |= {tool.partition(".")[0] for tool in tools}
        absent = names - store.get_many(Connection, names).keys()
        store.put(*(Connection(id=name, api="absent") for name in absent))
        try:
            yield
        finally:
            for name in absent:
                store.delete(Connection, name)

    def _own_name(self, name: str) -> str | None:
        """None for a mailbox that stays in another workspace."""
        account = self._named.get(name.lower())
        if account is None:
            return name
        return account.id if account.workspace == self.now.workspace else None

    def _finished(
        self, new: Workflow, fields: CarriedWorkflow, rules: list[Rule], memory: Memory | None
    ) -> Workflow:
        if not fields.actions:
            learned = memory.actions if memory and not new.is_mail else ()
            all_of_them = [*new.actions, *learned, *(rule.action for rule in rules)]
            new = new.but(actions=tuple(dict.fromkeys(all_of_them)))
        if idle := sum(rule.action not in new.actions and rule.state != "off" for rule in rules):
            self.notes.append(
                f"{new.name} ignores {counted(idle, 'rule')} whose action is not in its actions."
            )
        now, until = self.now.now(), fields.paused_until
        wanted = new.but(pause=Break(until=until) if fields.paused or until else None)
        if wanted.is_paused(now):
            new = wanted
        elif new.is_paused(now):
            new = new.but(pause=None, scheduled_through=now)
        new = new.but(active=new.active and bool(new.accounts))
        old = self.now.store.get(Workflow, new.id)
        if old and old == new.but(scheduled_through=old.scheduled_through):
            return old
        return new.but(scheduled_through=new.scheduled_through or now)

    def _memory(self, fields: CarriedWorkflow) -> Memory | None:
        if not (fields.id and (text := self._fields.memory.get(fields.id))):
            return None
        try:
            return unpacked_memory(self.now, text)
        except (ValueError, BadInput) as error:
            raise self._document.error(("memory", fields.id), _DAMAGED) from error

    def _remember(self, memory: Memory, workflow: Workflow, rules: list[Rule], id: str) -> None:
        names = {account.id: name for name, account in self._named.items()}
        try:
            records = list(remembered(self.then, memory, workflow, rules, names))
        except ValueError as error:
            raise self._document.error(("memory", id), _DAMAGED) from error
        # A workflow that was removed leaves its decisions, which undoing still needs.
        known = self.now.store.get_many(Decision, (each.id for each in records))
        self.changes += [each for each in records if each.id not in known]
