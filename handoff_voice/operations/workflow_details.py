"""One workflow in full, and changing a mail workflow's orders one at a time."""

from itertools import islice

from handoff_voice.assistant.builder import Plan
from handoff_voice.assistant.builder.readback import describe_order
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.workflows import Chore, Order, Wish, Workflow
from handoff_voice.operations.building import helped, plan_of
from handoff_voice.operations.orders import as_chore, followed_by, with_orders
from handoff_voice.operations.webhooks import webhook_url
from handoff_voice.operations.workflows import Named, WorkflowView, announce, view_of
from handoff_voice.runs.context import Context
from handoff_voice.runs.occurrences import schedule_of
from handoff_voice.store.protocol import update

_TIMES_SHOWN = 5


class WorkflowDetails(WorkflowView):
    upcoming: list[str]
    mailboxes: tuple[str, ...]
    """Their ids."""
    protected: tuple[str, ...]
    orders: list[str]
    only_orders: bool
    webhook_url: str | None


class EditOrders(Named):
    add: str | None = None
    """In words. It replaces an order about the same mail."""
    remove: str | None = None
    """As it is listed, or its number from 1."""
    only_orders: bool | None = None


def show_workflow(context: Context, request: Named) -> WorkflowDetails:
    workflow = context.workflow(request.workflow)
    view, upcoming = view_of(context, workflow), []
    if view.next and workflow.timing:
        times = schedule_of(workflow.timing).after(workflow.owed_after(context.now()))
        upcoming = [time.isoformat() for time in islice(times, _TIMES_SHOWN)]
    return WorkflowDetails(
        **dict(view),
        upcoming=upcoming,
        mailboxes=workflow.accounts if workflow.is_mail else (),
        protected=workflow.protected,
        orders=[_wording(each) for each in _listed(workflow)],
        only_orders=workflow.only_orders,
        webhook_url=webhook_url(context, workflow) if workflow.webhook else None,
    )


def edit_orders(context: Context, request: EditOrders) -> WorkflowDetails:
    """The orders that stay keep their record."""
    workflow = context.workflow(request.workflow)
    if not workflow.is_mail:
        raise BadInput(f"{workflow.name} reads no mail, so it has no orders. Change its options.")
    plan = None if request.add is None else _orders_in(context, request.add)

    def edited(old: Workflow) -> Workflow:
        new = old if request.remove is None else _without(old, request.remove)
        new = with_orders(new, plan, request.add or "") if plan else new
        if request.only_orders is not None:
            new = new.but(only_orders=request.only_orders)
        if new.only_orders and new.wishes:
            raise BadInput("An order for the hosted model needs all mail to be read. Allow that.")
        return new

    announce(context, update(context.store, Workflow, workflow.id, edited) or workflow)
    return show_workflow(context, Named(workflow=workflow.id))


def _orders_in(context: Context, words: str) -> Plan:
    """All of the words must be orders, since nothing is read back before it is saved."""
    plan = plan_of(helped(context, Chore(sentence=as_chore(words))))
    if plan.question:
        raise BadInput(f"{plan.question} Say it again with that in it.")
    if plan.unhonoured:
        raise BadInput(f'I cannot do "{plan.unhonoured[0]}". Leave it out, or say it another way.')
    if plan.timing or plan.on_new_mail or plan.limits or plan.forbidden:
        raise BadInput("A schedule, a limit or a ban is no order. Set it by editing the workflow.")
    if not (plan.orders or plan.wishes or plan.protected):
        raise BadInput('I found no order in that. Try one such as "archive newsletters".')
    return plan


def _without(workflow: Workflow, named: str) -> Workflow:
    for number, each in enumerate(_listed(workflow), 1):
        if named in (str(number), _wording(each)):
            return workflow.but(
                sentence=followed_by(workflow, f"No longer {_wording(each)}"),
                orders=tuple(order for order in workflow.orders if order != each),
                wishes=tuple(wish for wish in workflow.wishes if wish != each),
            )
    see = f"See them with: handoff workflows orders {workflow.id}"
    raise BadInput(f"{workflow.name} has no order {named!r}. {see}")


def _listed(workflow: Workflow) -> list[Order | Wish]:
    return [*workflow.orders, *workflow.wishes]


def _wording(each: Order | Wish) -> str:
    if isinstance(each, Order):
        return describe_order(each)
    return f"{each.action.plural_wording} if they are {each.mail}, as the hosted model judges"
