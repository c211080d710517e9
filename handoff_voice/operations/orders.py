"""Adding orders to a mail workflow, whether they were said, typed or part of its sentence."""

from handoff_voice.assistant.builder import Plan
from handoff_voice.domain.actions import Action
from handoff_voice.domain.workflows import Workflow


def as_chore(words: str) -> str:
    """Alone, orders would be read as a chore that lacks a time."""
    return f"Triage my inbox. {words.strip(' .')}. Only when I ask."


def actions_of(plan: Plan) -> list[Action]:
    ordered = [order.action for order in plan.orders if order.action]
    return [*ordered, *(wish.action for wish in plan.wishes)]


def with_orders(workflow: Workflow, plan: Plan, words: str) -> Workflow:
    """An order replaces one about the same mail."""
    orders = {order.conditions: order for order in (*workflow.orders, *plan.orders)}
    wishes = {wish.mail: wish for wish in (*workflow.wishes, *plan.wishes)}
    return workflow.but(
        sentence=followed_by(workflow, f"Also, {words}"),
        orders=tuple(orders.values()),
        wishes=tuple(wishes.values()),
        actions=tuple(dict.fromkeys([*workflow.actions, *actions_of(plan)])),
        protected=tuple(dict.fromkeys([*workflow.protected, *plan.protected])),
    )


def followed_by(workflow: Workflow, words: str) -> str:
    """A hosted model is shown the sentence, so it must keep up with the orders."""
    return " ".join(f"{part.strip(' .')}." for part in (workflow.sentence, words) if part)
