"""A workflow as a YAML file that a person can edit."""

from contextlib import suppress
from datetime import datetime
from typing import Any

import yaml

import scheduler
from handoff_voice.assistant.builder.readback import describe_order
from handoff_voice.connectors.registry import TEMPLATES
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.actions import Action
from handoff_voice.domain.base import Value, derived_id
from handoff_voice.domain.errors import BadChoice, BadInput
from handoff_voice.domain.workflows import INBOX_TEMPLATE, Order, Timing, Wish, Workflow
from handoff_voice.operations.agents import agent_id
from handoff_voice.operations.naming import new_workflow
from handoff_voice.operations.schedules import timing_from
from handoff_voice.operations.sources import (
    checked_options,
    checked_places,
    source_of,
    with_options,
)
from handoff_voice.operations.workflow_format import (
    ASK,
    FORMAT,
    OrderFields,
    WorkflowFields,
    read_fields,
)
from handoff_voice.operations.workflows import Named, WorkflowView, announce
from handoff_voice.operations.yaml_lines import Document
from handoff_voice.runs.context import Context
from scheduler.zones import named_zone

LONGEST_FILE = 500_000
_AS_THEY_ARE = {
    "name", "sentence", "active", "on_new_mail", "late_limit_minutes", "protected",
    "error_budget", "threshold", "questions_per_day", "only_orders",
    "template", "watch", "webhook", "report_to",
}  # fmt: skip
_FOR_MAIL: tuple[str, ...] = ("accounts", "orders", "only_orders", "wishes", "actions", "protected")
_BEYOND_MAIL: tuple[str, ...] = ("template", "options", "report_to")


class WorkflowFile(Value):
    text: str
    name: str = "The workflow file"


def export_workflow(context: Context, request: Named) -> WorkflowFile:
    workflow = context.workflow(request.workflow)
    fields = fields_of(context, workflow)
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)
    return WorkflowFile(text=text, name=f"{workflow.id}.yaml")


def import_workflow(context: Context, request: WorkflowFile) -> WorkflowView:
    """It replaces the workflow with its id, or else its name, which keeps what it has learned."""
    document = Document(request.text, request.name, longest=LONGEST_FILE)
    fields = read_fields(document, WorkflowFields)
    with context.home.lock("workflows"):
        new, sources = workflow_from(context, document, fields, meant_by(context, document, fields))
        if not new.accounts:
            raise BadInput("No mailbox is connected. Connect one with: handoff connect imap")
        context.store.put(new, *sources)
    return announce(context, new)


def fields_of(context: Context, workflow: Workflow) -> dict[str, Any]:
    timing = workflow.timing
    fields = workflow.model_dump(mode="json", include={"id", "agent", *_AS_THEY_ARE}) | {
        "format": FORMAT,
        "schedule": _phrase(timing, context.now()) if timing else None,
        "zone": timing.zone if timing else None,
        "accounts": [account_name(context, each) for each in context.mailboxes_of(workflow)],
        "orders": [_order_fields(order) for order in workflow.orders],
        "wishes": [{"mail": wish.mail, "do": wish.action.label} for wish in workflow.wishes],
        "actions": [action.label for action in workflow.actions],
    }
    fields["options"] = {} if workflow.is_mail else source_of(context, workflow).choices
    left_out = _BEYOND_MAIL if workflow.is_mail else _FOR_MAIL
    left_out = left_out if workflow.agent else (*left_out, "agent")
    return {name: fields[name] for name in WorkflowFields.model_fields if name not in left_out}


def meant_by(context: Context, document: Document, fields: WorkflowFields) -> Workflow:
    """The workflow of this workspace that the fields replace, or else a blank one."""
    known = context.store.find(Workflow)
    if not fields.id:
        same = [each for each in known if each.name == fields.name]
        if len(same) > 1:
            some = ", ".join(each.id for each in same)
            raise document.error(("name",), f"several have this name. Add an id, one of: {some}.")
        return same[0] if same else new_workflow(context, fields.name)
    # Where another workspace has the id, a second import must arrive at the same other one.
    ids = [fields.id, f"{fields.id[:50]}-{context.workspace[:29]}"]
    ids.append(f"{fields.id[:50]}-{derived_id(fields.id, context.workspace)}")
    taken = context.store.get_many(Workflow, ids)
    own = (taken[id] for id in ids if id in taken and taken[id].workspace == context.workspace)
    free = (Workflow(id=id, workspace=context.workspace, name="") for id in ids if id not in taken)
    return next(own, None) or next(free, None) or new_workflow(context, fields.id)


def workflow_from(
    context: Context, document: Document, fields: WorkflowFields, old: Workflow
) -> tuple[Workflow, list[Account]]:
    """What to store: the workflow, and the source that holds a template's options."""
    is_known = context.store.get(Workflow, old.id) is not None
    _check_template(document, fields, old if is_known else None)
    new = old.but(
        **fields.model_dump(include=_AS_THEY_ARE),
        agent=_agent(context, document, fields.agent),
        timing=_timing(document, fields, old, context.now()),
    )
    if (new.timing, new.active) != (old.timing, old.active):
        new = new.but(scheduled_through=context.now())
    try:
        if new.is_mail:
            return checked_places(context, _with_orders(context, document, fields, new)), []
        choices = checked_options(new.template, fields.options)
        new, source = with_options(context, new if is_known else new.but(actions=()), choices)
        return checked_places(context, new), [source]
    except BadChoice as error:
        raise document.error(error.where, str(error)) from error


def _agent(context: Context, document: Document, name: str | None) -> str | None:
    try:
        return agent_id(context, name)
    except BadInput as error:
        raise document.error(("agent",), str(error)) from error


def _check_template(document: Document, fields: WorkflowFields, old: Workflow | None) -> None:
    is_mail, names = fields.template == INBOX_TEMPLATE, [INBOX_TEMPLATE, *TEMPLATES]
    if fields.template not in names:
        raise document.error(("template",), f"there is no such template. Use: {', '.join(names)}.")
    if old and old.template != fields.template:
        text = f"{old.id} has the template {old.template}. Keep that, or use another id and name."
        raise document.error(("template",), text)
    for name in ("options",) if is_mail else _FOR_MAIL:
        if getattr(fields, name):
            text = f"the template {fields.template} has no {name}. Remove it, or change template."
            raise document.error((name,), text)


def _with_orders(
    context: Context, document: Document, fields: WorkflowFields, workflow: Workflow
) -> Workflow:
    orders = tuple(_order(each, workflow) for each in fields.orders)
    _check_one_action_each(document, orders)
    if fields.only_orders and fields.wishes:
        text = "wishes need all mail to be read. Remove them, or set only_orders to false."
        raise document.error(("only_orders",), text)
    wishes = tuple(Wish(mail=each.mail, action=each.do) for each in fields.wishes)
    ordered = [order.action for order in orders if order.action] + [w.action for w in wishes]
    usual = Workflow.model_fields["actions"].default
    return workflow.but(
        accounts=_accounts(context, document, fields),
        orders=orders,
        wishes=wishes,
        actions=tuple(dict.fromkeys([*(fields.actions or usual), *ordered])),
    )


def _phrase(timing: Timing, now: datetime) -> str:
    """In words, where those mean exactly the same."""
    with suppress(BadInput):
        if timing_from(timing.reading, now, timing.zone).expression == timing.expression:
            return timing.reading
    return " ".join(timing.expression.split())


def account_name(context: Context, account: Account) -> str:
    twins = [each for each in context.mailboxes() if each.address == account.address]
    return account.address if len(twins) == 1 else account.id


def _order_fields(order: Order) -> dict[str, Any]:
    conditions = {
        "teammates": order.teammates,
        "from": list(order.senders),
        "mentioning": list(order.words),
    }
    return {
        "mail": order.category,
        **{name: value for name, value in conditions.items() if value},
        "do": order.action.label if order.action else ASK,
    }


def _order(fields: OrderFields, old: Workflow) -> Order:
    order = Order(
        category=fields.mail,
        teammates=fields.teammates,
        senders=fields.senders,
        words=fields.mentioning,
        action=fields.do,
    )
    # An unchanged order keeps the person's words, and with them its record.
    unchanged = (each for each in old.orders if each.but(clause="") == order)
    return next(unchanged, order.but(clause=describe_order(order)))


def _check_one_action_each(document: Document, orders: tuple[Order, ...]) -> None:
    actions: dict[Order, Action | None] = {}
    for place, order in enumerate(orders):
        if actions.setdefault(order.conditions, order.action) != order.action:
            text = "an earlier order does something else with the same mail. Keep one."
            raise document.error(("orders", place), text)


def _timing(
    document: Document, fields: WorkflowFields, old: Workflow, now: datetime
) -> Timing | None:
    try:
        zone = named_zone(fields.zone).key if fields.zone else None
    except scheduler.ScheduleError as error:
        raise document.error(("zone",), str(error)) from error
    if not fields.schedule:
        return None
    # Read afresh, "every 2 weeks" could start in another week.
    kept = old.timing if old.timing and old.timing.zone == zone else None
    if kept and fields.schedule in (kept.reading, " ".join(kept.expression.split())):
        return kept
    try:
        timing = timing_from(fields.schedule, now, zone)
    except BadInput as error:
        raise document.error(("schedule",), str(error)) from error
    if zone and timing.zone != zone:
        text = f"the schedule says {timing.zone} and the zone says {zone}. Keep one."
        raise document.error(("zone",), text)
    return timing


def _accounts(context: Context, document: Document, fields: WorkflowFields) -> tuple[str, ...]:
    ids = []
    for place, name in enumerate(fields.accounts):
        try:
            ids.append(context.account(name).id)
        except BadInput as error:
            raise document.error(("accounts", place), str(error)) from error
    return tuple(dict.fromkeys(ids or [account.id for account in context.mailboxes()]))
