"""Writing a workspace as workspace.yml."""

import re
from typing import Any

import yaml

from handoff_voice.assistant.phrasing import counted
from handoff_voice.connectors.tools.redaction import LEFT_OUT, has_gaps
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.base import Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.skills import Skill
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.workflow_files import account_name, fields_of
from handoff_voice.operations.workflow_format import FORMAT
from handoff_voice.operations.workspace_connections import shareable
from handoff_voice.operations.workspace_format import AgentFields, ConnectionFields, MailboxFields
from handoff_voice.operations.workspace_memory import packed_memory
from handoff_voice.operations.workspace_rules import rule_fields
from handoff_voice.operations.yaml_lines import tidied
from handoff_voice.runs.context import Context
from handoff_voice.store.workspaces import workspace_named, workspace_with_id

Json = dict[str, Any]

_HEADING = "# A Handoff workspace. It holds no passwords or tokens, but does name people.\n"
_MEMORY = """\
# How far each workflow has read, and what it has learned beyond its rules. Do not edit this.
# To share the file, delete it all from here on: the workflows then start afresh.
"""


class Export(Value):
    workspace: str | None = None
    """None for the current one."""


class Exported(Value):
    yaml: str
    file: str = "workspace.yml"
    notes: list[str]
    """What the file does not carry, and the person would miss."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only in double quotes is a letter escaped.
        odd = tidied(text) != text or not re.sub(r"\n", "", text).isprintable()
        style = '"' if odd else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def export_workspace(context: Context, request: Export) -> Exported:
    if request.workspace is not None:
        context = context.within(workspace_named(context.store, request.workspace).id)
    store, settings = context.store, context.settings
    mailboxes = [each for each in context.mailboxes() if not each.sample]
    demos = {each.id for each in context.mailboxes() if each.sample}
    workflows = [each for each in store.find(Workflow) if demos.isdisjoint(each.accounts)]
    connections = [shareable(context, each) for each in store.find(Connection)]
    used = store.get_many(Agent, (each.agent for each in workflows if each.agent))
    agents = [used[id] for id in sorted(used)]
    skills = store.get_many(Skill, (id for agent in agents for id in agent.skills))
    fields = {
        "format": FORMAT,
        "name": workspace_with_id(store, context.workspace).name,
        "tickets": settings.tickets,
        "tickets_folder": settings.tickets_folder,
        "mailboxes": [_mailbox(context, each) for each in mailboxes],
        "connections": [_filled(each, ConnectionFields) for each in connections],
        "skills": [skills[id].text for id in sorted(skills)],
        "agents": [_filled(each, AgentFields) for each in agents],
        "workflows": [_workflow(context, each) for each in workflows],
    }
    text = _HEADING + _dumped({name: value for name, value in fields.items() if value})
    if workflows:
        # By hand, since the library takes seconds over a megabyte.
        text += f"{_MEMORY}memory:\n"
        for each in workflows:
            lines = packed_memory(context, each).splitlines()
            text += f"  '{each.id}': |\n" + "".join(f"    {line}\n" for line in lines)
    notes = ["The file leaves out the demo's mailbox and its workflows."] if demos else []
    notes += _left_behind(context, workflows, connections)
    return Exported(yaml=text, notes=notes)


def _dumped(fields: Json) -> str:
    text = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    if tidied(text) == text:
        return text
    # Reading would change such letters, but not their escapes.
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, width=100)


def _filled(record: Value, kind: type[Value]) -> Json:
    values = record.model_dump(mode="json", exclude_defaults=True)
    return {name: values[name] for name in kind.model_fields if name in values}


def _mailbox(context: Context, account: Account) -> Json:
    name = account_name(context, account)
    values: Json = account.options | {
        "address": account.address,
        "kind": account.kind,
        "id": None if name == account.address else name,
        "port": int(account.options.get("port", 0)),
        "learn_from_folders": account.learn_from_folders,
    }
    return {name: values[name] for name in MailboxFields.model_fields if values.get(name)}


def _workflow(context: Context, workflow: Workflow) -> Json:
    fields = fields_of(context, workflow)
    del fields["format"]
    if workflow.pause and workflow.is_paused(context.now()):
        until = workflow.pause.until
        fields |= {"paused_until": until.isoformat()} if until else {"paused": True}
    rules = context.store.find(Rule, workflow=workflow.id)
    return fields | {"rules": [rule_fields(each) for each in rules]}


def _left_behind(
    context: Context, workflows: list[Workflow], connections: list[Connection]
) -> list[str]:
    count, notes = context.store.count, []
    states = ("new", "pending", "held")
    if waiting := sum(count(Decision, workflow=w.id, state=s) for w in workflows for s in states):
        notes.append(
            f"The file leaves out {counted(waiting, 'item')} still waiting for your answer, which"
            " will not be asked about again elsewhere. Answer here first, then export again."
        )
    accounts = {id for each in workflows for id in each.accounts}
    states = ("snoozing", "intended", "undoing")
    if unfinished := sum(count(Entry, account=id, state=s) for id in accounts for s in states):
        notes.append(
            f"Only this copy of Handoff can finish {counted(unfinished, 'action')} still under way,"
            " such as bringing back snoozed mail. Keep it running until then."
        )
    notes += [
        f"Part of {each.id}'s command or address looked like a secret, and reads {LEFT_OUT}."
        for each in connections
        if has_gaps(each)
    ]
    if commands := ", ".join(each.id for each in connections if len(each.command) > 1):
        notes.append(
            f"The file holds the command of {commands}. Read it before you share the file, since a"
            " secret that has no telling name stays in."
        )
    return notes
