"""Checking what a person chose for a workflow: a template's options, its folder, its reports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from handoff_voice.connectors.registry import FREE_FORM, OUTLETS, template_named
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadChoice, nearest_or_all
from handoff_voice.domain.shells import FULL_PATH_FIX
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context

_TEXT_FILES = (".md", ".markdown", ".txt")


def checked_options(template: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """As they are stored. One that is left blank has its default."""
    kind = template_named(template).options
    try:
        filled = {name: value for name, value in given.items() if value not in (None, "", [])}
        chosen: dict[str, Any] = kind.model_validate(filled).model_dump(mode="json")
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        name = str(first["loc"][0]) if first["loc"] else "the options"
        text = f"Check {name}. {first['msg'].removeprefix('Value error, ').rstrip('.')}."
        if len(first["loc"]) == 1 and first["type"] == "missing":
            text = f"The option {name} is missing. {kind.model_fields[name].description}"
        elif len(first["loc"]) == 1 and first["type"] == "extra_forbidden":
            fix = nearest_or_all(name, kind.model_fields)
            text = f"There is no option {name!r}. {fix}"
        raise BadChoice(text, ("options", *first["loc"])) from error
    return chosen


def source_of(context: Context, workflow: Workflow) -> Account:
    """It outlives its workflow, so that what was done can still be undone."""
    id = derived_id("source", workflow.workspace, workflow.id, workflow.template)
    blank = Account(id=id, workspace=workflow.workspace, kind=workflow.template, address="")
    return context.store.get(Account, id) or blank


def with_options(
    context: Context, workflow: Workflow, choices: dict[str, Any]
) -> tuple[Workflow, Account]:
    """The two records to store. A watch on the template's own folder moves with that folder."""
    source, template = source_of(context, workflow), template_named(workflow.template)
    if template.watches and source.choices:
        old, new = (
            template.watches(template.options.model_validate(each))
            for each in (source.choices, choices)
        )
        workflow = workflow.but(watch=new) if workflow.watch == old else workflow
    had: Any = source.choices.get("tools", ())
    for tool in choices["tools"] if workflow.template == FREE_FORM else ():
        # One that it has already stays, for when its server is connected again.
        if (
            tool not in had
            and context.store.get(Connection, server := tool.partition(".")[0]) is None
        ):
            text = f"No tool server is called {server!r}. See them with: handoff tools"
            raise BadChoice(text, ("options", "tools"))
    return workflow.but(accounts=(source.id,)), source.but(choices=choices)


def lacking_service(context: Context, template: str) -> str | None:
    if template == FREE_FORM and context.settings.model == "none":
        return "That needs a hosted model. Choose one with: handoff settings set model NAME"
    return _unconnected(context, template_named(template).service)


def checked_places(context: Context, workflow: Workflow) -> Workflow:
    """With its folder and its destination spelled in full."""
    report_to = _destination(context, workflow.report_to)
    reports = not workflow.is_mail and template_named(workflow.template).reports
    if report_to != "notification" and not reports:
        raise BadChoice(f"{workflow.name} makes no reports. Leave that out.", ("report_to",))
    if not workflow.watch:
        return workflow.but(watch=None, report_to=report_to)
    folder = _absolute("watch", workflow.watch)
    if not folder.is_dir():
        raise BadChoice(f"There is no folder {folder}. Make it, or name another.", ("watch",))
    written = [context.home.path, context.tickets_folder]
    written += [Path(report_to.removeprefix("file:"))] if report_to.startswith("file:") else []
    for path in written:
        if path.resolve().is_relative_to(folder.resolve()):
            text = f"Handoff writes to {path}, and would read that back. Watch another folder."
            raise BadChoice(text, ("watch",))
    return workflow.but(watch=str(folder), report_to=report_to)


def _destination(context: Context, said: str) -> str:
    said = said.strip()
    kind, _, place = (part.strip() for part in said.partition(":"))
    if said.lower() in ("", "notification", "notifications"):
        return "notification"
    if said.startswith("#"):
        kind, place = "slack", said
    if kind.lower() in OUTLETS and place:
        if lacking := _unconnected(context, kind.lower()):
            raise BadChoice(lacking, ("report_to",))
        return f"{kind.lower()}:{place}"
    path = place if kind.lower() == "file" else said
    if not path.lower().endswith(_TEXT_FILES):
        text = f"Reports cannot go to {said!r}. Use notification, file:NAME.md or slack:#CHANNEL."
        raise BadChoice(text, ("report_to",))
    return f"file:{_absolute('report_to', path)}"


def _absolute(field: str, text: str) -> Path:
    """The daemon has a working folder of its own."""
    try:
        if (path := Path(text).expanduser()).is_absolute():
            return path
    except RuntimeError:  # As for ~nobody.
        pass
    raise BadChoice(f"{text!r} is not a full path. {FULL_PATH_FIX}", (field,))


def _unconnected(context: Context, service: str | None) -> str | None:
    connection = context.store.get(Connection, service) if service else None
    if service is None or (connection and connection.api):
        return None
    return f"That needs {service}. Connect it with: handoff connect {service}"
