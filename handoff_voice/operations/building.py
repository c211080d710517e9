"""From a sentence to a saved workflow."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from handoff_voice.assistant.builder import Plan, read_sentence, try_sentence
from handoff_voice.assistant.builder.plan import MOST_CHARACTERS
from handoff_voice.assistant.builder.template_plan import TemplatePlan, read_template_sentence
from handoff_voice.domain.base import Value
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.runs import RunSummary
from handoff_voice.domain.workflows import Chore, Workflow
from handoff_voice.operations.naming import new_workflow
from handoff_voice.operations.orders import actions_of
from handoff_voice.operations.registry import perform
from handoff_voice.operations.templates import connected_servers, question_about, save_template
from handoff_voice.operations.workflows import WorkflowView, announce
from handoff_voice.runs.context import Context

NO_MAILBOX = "Which mailbox should I read? Connect one with: handoff connect imap"


class Build(Value):
    sentence: str
    activate: bool = False
    run: bool = False
    """The sentence can ask for either itself: "set it up and run it now"."""


class Built(Value):
    workflow: WorkflowView | None = None
    question: str | None = None
    run: RunSummary | None = None
    unhonoured: tuple[str, ...] = ()


def build(context: Context, request: Build) -> Built:
    if chosen := read_template_sentence(request.sentence, connected_servers(context)):
        return _build_template(context, chosen, request)
    chore = helped(context, Chore(sentence=request.sentence))
    plan = plan_of(chore)
    if plan.question and not _lacks_only_a_time(plan, chore.sentence):
        return Built(question=plan.question, unhonoured=plan.unhonoured)
    if not context.mailboxes():
        return Built(question=NO_MAILBOX, unhonoured=plan.unhonoured)
    workflow = save_plan(context, plan, request.sentence, activate=request.activate)
    run = _first_run(context, workflow) if request.run or plan.run_now else None
    question = None if run or workflow.triggered else plan.question
    return Built(workflow=workflow, question=question, run=run, unhonoured=plan.unhonoured)


def _build_template(context: Context, plan: TemplatePlan, request: Build) -> Built:
    unhonoured = tuple(plan.unhonoured)
    if question := question_about(context, plan):
        return Built(question=question, unhonoured=unhonoured)
    workflow = save_template(context, plan, request.sentence, activate=request.activate)
    run = _first_run(context, workflow) if request.run or "run_now" in plan.marks else None
    return Built(workflow=workflow, run=run, unhonoured=unhonoured)


def _first_run(context: Context, workflow: WorkflowView) -> RunSummary:
    return RunSummary.model_validate(perform(context, "run", {"workflow": workflow.id}))


def reword(context: Context, request: Chore) -> Chore:
    from handoff_voice.assistant.builder.rewording import reworded
    from handoff_voice.runs.providers import complete

    return reworded(request, partial(complete, context, "builder"))


def helped(context: Context, chore: Chore) -> Chore:
    """Only what the grammar cannot read costs tokens. With the model down, it stays unread."""
    if (plan := try_sentence(chore.sentence)) and not plan.unhonoured:
        return chore
    if context.settings.model != "none" and len(chore.sentence) <= MOST_CHARACTERS:
        with suppress(Unavailable):
            return Chore.model_validate(perform(context, "reword", chore.model_dump(mode="json")))
    return chore


def plan_of(chore: Chore) -> Plan:
    return replace(read_sentence(chore.sentence), wishes=chore.wishes)


def save_plan(context: Context, plan: Plan, sentence: str, *, activate: bool) -> WorkflowView:
    """The same chore said again is the same workflow, and keeps what it has learned."""
    store = context.store
    with context.home.lock("workflows"):
        known = store.find(Workflow)
        workflow = next((each for each in known if each.is_mail and _same_chore(each, plan)), None)
        workflow = workflow or new_workflow(context, plan.name)
        active = workflow.active or activate or plan.activate
        timing = plan.timing or (None if plan.on_new_mail else workflow.timing)
        unchanged = workflow.active and workflow.timing == timing
        # A ban that the sentence no longer holds is lifted.
        usual = Workflow.model_fields["actions"].default
        workflow = workflow.but(
            sentence=sentence,
            accounts=tuple(account.id for account in context.mailboxes()),
            orders=plan.orders,
            wishes=plan.wishes,
            only_orders=plan.only_orders,
            actions=tuple(dict.fromkeys([*usual, *workflow.actions, *actions_of(plan)])),
            protected=tuple(dict.fromkeys([*workflow.protected, *plan.protected])),
            timing=timing,
            on_new_mail=plan.on_new_mail or (workflow.on_new_mail and not plan.timing),
            active=active,
            scheduled_through=workflow.scheduled_through if unchanged else context.now(),
        )
        workflow = plan.limited(workflow)
        store.put(workflow)
    return announce(context, workflow)


def _lacks_only_a_time(plan: Plan, sentence: str) -> bool:
    """Such a workflow is whole: it runs when it is asked to."""
    return not plan.timing and read_sentence(f"{sentence}. Run it now.").question is None


def _same_chore(workflow: Workflow, plan: Plan) -> bool:
    def meanings(chore: Workflow | Plan) -> set[str]:
        parts = (*chore.orders, *chore.wishes)
        return {part.model_dump_json(exclude={"clause"}) for part in parts}

    # With another schedule it is a second workflow, as for a weekday and a weekend run.
    same_time = not (workflow.timing and plan.timing) or workflow.timing == plan.timing
    return workflow.name == plan.name and same_time and meanings(workflow) == meanings(plan)
