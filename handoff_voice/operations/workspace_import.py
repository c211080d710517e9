"""Importing workspace.yml: all of it or none, and nothing risky that was not agreed to."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Literal

from handoff_voice.connectors.registry import FREE_FORM, TRACKERS
from handoff_voice.connectors.tools.catalogue import CATALOGUE, how_to_add
from handoff_voice.domain.base import Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.workflows import Workflow
from handoff_voice.domain.workspaces import OWN_SETTINGS, Workspace
from handoff_voice.operations import skills
from handoff_voice.operations.server_views import relied_on
from handoff_voice.operations.settings import SetSetting, set_setting
from handoff_voice.operations.uploads import UploadId, uploaded
from handoff_voice.operations.workflows import view_of, webhook_secret_name
from handoff_voice.operations.workspace_connections import (
    SignInAgain,
    connection_sign_ins,
    mailbox_sign_ins,
    reach_of,
)
from handoff_voice.operations.workspace_format import WorkspaceFields, read_workspace
from handoff_voice.operations.workspace_risks import risks
from handoff_voice.operations.workspace_staging import Staging
from handoff_voice.operations.workspaces import new_workspace, tell_of_change
from handoff_voice.operations.yaml_lines import Document
from handoff_voice.runs.context import Context
from handoff_voice.store.files import read_text
from handoff_voice.store.workspaces import as_current, current_workspace, find_workspace


class Import(Value):
    text: str = ""
    upload: UploadId | None = None
    """A file from the page, instead of `text`."""
    file: str = "workspace.yml"
    name: str | None = None
    """Instead of the one in the file."""
    preview: bool = False
    agreed: tuple[str, ...] = ()
    """The risks that the person was shown and accepted, word for word."""


class Brought(Value):
    id: str
    name: str
    reading: str
    active: bool
    triggered: bool
    rules: int
    change: Literal["new", "replaced", "unchanged"]


class Imported(Value):
    id: str
    name: str
    new: bool
    changed: bool
    current: bool
    workflows: list[Brought]
    mailboxes: list[str]
    connections: list[str]
    agents: list[str]
    skills: list[str]
    sign_ins: list[SignInAgain]
    risks: list[str]
    notes: list[str]


def import_workspace(context: Context, request: Import) -> Imported:
    """It adds and replaces. What the workspace holds and the file does not is left as it is."""
    text = read_text(uploaded(context, request.upload)) if request.upload else request.text
    document = Document(text, request.file)
    fields = read_workspace(document)
    with ExitStack() as stack:
        for lock in ("workspaces", skills.LOCK, "workflows", "rules"):
            stack.enter_context(context.home.lock(lock))
        workspace, is_new = _target(context, document, request.name, fields)
        inside = context.within(workspace.id)
        if "tickets" not in fields.model_fields_set:
            unsaid = OWN_SETTINGS - fields.model_fields_set
            fields = fields.but(**{name: getattr(inside.settings, name) for name in unsaid})
        staging = Staging(inside, document, fields)
        stack.enter_context(closing(staging.then.store))
        own = _own_settings(document, fields)
        if not workspace.is_default:
            staging.keep(workspace.model_copy(update=own))
        staging.read()
        if len({account.sample for account in staging.then.mailboxes()}) > 1:
            raise BadInput(
                f"{workspace.name} holds the demo's mailbox, which is never mixed with real mail."
                " Import under another name, or first remove it with: handoff disconnect"
                f" {inside.mailboxes()[0].address}"
            )
        result = _described(staging, workspace, fields, is_new=is_new)
        if request.preview:
            return result
        if unseen := [each for each in result.risks if each not in request.agreed]:
            raise BadInput(
                f"Nothing was imported, as this needs your agreement: {' | '.join(unseen)}"
                " | If you trust the file, add --yes."
            )
        _store(staging, own, switch=is_new and result.current)
    if result.changed:
        tell_of_change(context)
    return result


def _target(
    context: Context, document: Document, name: str | None, fields: WorkspaceFields
) -> tuple[Workspace, bool]:
    if known := find_workspace(context.store, name or fields.name):
        return known, False
    try:
        return new_workspace(context, name or fields.name), True
    except BadInput as error:
        if name:
            raise
        raise document.error(("name",), str(error)) from error


def _own_settings(document: Document, fields: WorkspaceFields) -> dict[str, object]:
    if not re.fullmatch(rf"folder|({'|'.join(TRACKERS)}):\S+", fields.tickets):
        text = "tickets cannot go there. Use folder, github:OWNER/REPO or linear:TEAM."
        raise document.error(("tickets",), text)
    return {name: getattr(fields, name) for name in OWN_SETTINGS}


def _store(staging: Staging, own: dict[str, object], *, switch: bool) -> None:
    context = staging.now
    # First, so that not even a crash leaves an old secret beside a new address.
    for connection in staging.connections:
        if not _keeps_secrets(context, connection):
            known = context.store.get(Connection, connection.id) or connection
            for name in {*known.secret_names, *connection.secret_names}:
                context.secrets.delete(name)
    context.store.put(*staging.changes, *([as_current(context.workspace)] if switch else []))
    for name, value in own.items():
        if getattr(context.settings, name) != value:
            set_setting(context, SetSetting(name=name, value=str(value or "")))


def _keeps_secrets(context: Context, connection: Connection) -> bool:
    known = context.store.get(Connection, connection.id)
    return known is not None and reach_of(known) == reach_of(connection)


def _described(
    staging: Staging, workspace: Workspace, fields: WorkspaceFields, *, is_new: bool
) -> Imported:
    now = staging.now
    sign_ins = list(mailbox_sign_ins(now, staging.mailboxes))
    for each in staging.connections:
        sign_ins += connection_sign_ins(now, each, keeps_secrets=_keeps_secrets(now, each))
    moves_tickets = any(getattr(now.settings, n) != getattr(fields, n) for n in OWN_SETTINGS)
    current = now.within(current_workspace(now.store))
    # On a new computer, nobody wants to be left in the empty workspace.
    in_use = current.store.count(Workflow) or current.store.count(Connection) or current.mailboxes()
    return Imported(
        id=workspace.id,
        name=workspace.name,
        new=is_new,
        changed=bool(staging.changes) or moves_tickets,
        current=current.workspace == workspace.id or (is_new and not in_use),
        workflows=[_brought(staging, *each) for each in staging.workflows],
        mailboxes=[each.address for each in staging.mailboxes],
        connections=[each.id for each in staging.connections],
        agents=[each.name for each in staging.agents],
        skills=staging.skills,
        sign_ins=sign_ins,
        risks=risks(staging, fields.tickets),
        notes=[*staging.notes, *_notes(staging, fields, moves_tickets=moves_tickets)],
    )


def _brought(staging: Staging, workflow: Workflow, rules: int) -> Brought:
    shown = {"id", "name", "reading", "active", "triggered"}
    is_known = staging.now.store.get(Workflow, workflow.id) is not None
    return Brought(
        **view_of(staging.then, workflow).model_dump(include=shown),
        rules=rules,
        change="new" if not is_known else "replaced" if staging.replaces(workflow) else "unchanged",
    )


def _notes(staging: Staging, fields: WorkspaceFields, *, moves_tickets: bool) -> Iterator[str]:
    now, workflows = staging.now, [each for each, _ in staging.workflows]
    if moves_tickets:
        folder = f"the folder {fields.tickets_folder}" if fields.tickets_folder else "a folder"
        service, _, place = fields.tickets.partition(":")
        where = f"{place}, in {CATALOGUE[service].title}" if place else folder
        yield f"Tickets go to {where}."
    for id in fields.memory.keys() - {str(each.get("id")) for each in fields.workflows}:
        yield f"The file remembers {id}, but no workflow in it has that id, so that is left out."
    for each in workflows:
        for name in sorted(relied_on(staging.then, each)):
            if staging.then.store.get(Connection, name) is None:
                command = f"handoff --workspace {now.workspace} {how_to_add(name)}"
                yield f"{each.name} uses {name}, which is not connected. Run: {command}"
        if each.webhook and now.secrets.get(webhook_secret_name(each.id)) is None:
            command = f"handoff workflows webhook {each.id}"
            yield f"The webhook of {each.name} needs a new secret. Make one with: {command}"
    if now.settings.model == "none":
        for each in workflows:
            if each.template == FREE_FORM or each.wishes or each.agent:
                command = "handoff settings set model NAME"
                yield f"{each.name} uses a hosted model. Choose one with: {command}"
