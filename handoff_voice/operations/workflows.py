"""Listing, changing and removing workflows."""

from datetime import datetime
from typing import Any

from pydantic import Field, JsonValue

from handoff_voice.assistant.builder import card_of, read_back
from handoff_voice.assistant.builder.readback import Card, template_card, template_read_back
from handoff_voice.connectors.freeform.guidance import agent_of
from handoff_voice.connectors.registry import FREE_FORM, template_named
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.cloud import Placement
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import Changed, WorkflowSaved
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.runs import Run
from handoff_voice.domain.verdicts import Lesson
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.agents import agent_id
from handoff_voice.operations.schedules import next_time, timing_from, unspoken_zone
from handoff_voice.operations.sources import (
    checked_options,
    checked_places,
    source_of,
    with_options,
)
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.notices import problems_key, report_key, resolve, trouble_key
from handoff_voice.runs.placement import Place, check_not_in_cloud, place_of
from handoff_voice.runs.tallies import current_tallies
from handoff_voice.store.protocol import update


class WorkflowView(Value):
    id: str
    name: str
    active: bool
    paused: bool
    paused_until: datetime | None
    sentence: str
    reading: str
    schedule: str | None
    on_new_mail: bool
    next: str | None
    accounts: list[str]
    error_budget: float
    threshold: float | None
    questions_per_day: int
    late_limit_minutes: int | None
    template: str
    agent: str | None
    options: dict[str, JsonValue]
    watch: str | None
    webhook: bool
    report_to: str
    triggered: bool
    """Whether anything but a request can start it."""
    place: Place


class Named(Value):
    workflow: str


class EditWorkflow(Named):
    """What is None stays as it is."""

    name: str | None = Field(default=None, max_length=200)
    active: bool | None = None
    schedule: str | None = None
    """In words, or as cron. Empty for none."""
    on_new_mail: bool | None = None
    error_budget: float | None = Field(default=None, gt=0, le=0.5)
    threshold: float | None = Field(default=None, ge=0, le=1)
    questions_per_day: int | None = Field(default=None, ge=0, le=10_000)
    late_limit_minutes: int | None = Field(default=None, ge=0, le=525_600)
    """0 for no limit."""
    accounts: tuple[str, ...] | None = None
    protected: tuple[str, ...] | None = None
    options: dict[str, JsonValue] | None = None
    """Those that are named replace what they were."""
    watch: str | None = None
    """Empty for none."""
    webhook: bool | None = None
    report_to: str | None = None
    agent: str | None = None
    """Empty for none."""


def workflows(context: Context, request: Nothing) -> list[WorkflowView]:
    return [view_of(context, workflow) for workflow in context.store.find(Workflow)]


def edit_workflow(context: Context, request: EditWorkflow) -> WorkflowView:
    workflow = context.workflow(request.workflow)
    changes = _changes(context, request)
    if workflow.is_mail and request.options:
        raise BadInput(f"{workflow.name} has no options. Change its orders in words or as a file.")
    if not workflow.is_mail and (request.accounts or request.protected):
        raise BadInput(f"{workflow.name} reads no mail. See its options with: handoff templates")
    wanted, source = workflow.but(**changes), None
    if request.options:
        given = source_of(context, workflow).choices | request.options
        wanted, source = with_options(context, wanted, checked_options(workflow.template, given))
    if (wanted.watch, wanted.report_to) != (workflow.watch, workflow.report_to):
        changes |= checked_places(context, wanted).model_dump(include={"watch", "report_to"})
    if place_of(context, workflow.id) == "cloud" and changes.keys() - {"active"}:
        from handoff_voice.cloud.fitness import check_triggers

        check_triggers(context, wanted)
    if source:
        context.store.put(source)

    def edited(old: Workflow) -> Workflow:
        new = old.but(**changes)
        if new.active and not new.accounts:
            raise BadInput(f"{new.name} reads no mailbox. Give it one with --account.")
        new = new.but(pause=None) if request.active is not None else new
        # Times that passed while it was paused, or under another schedule, are not owed.
        rescheduled = (new.timing, new.active, new.pause) != (old.timing, old.active, old.pause)
        return new.but(scheduled_through=context.now()) if rescheduled else new

    saved = update(context.store, Workflow, workflow.id, edited) or workflow
    if request.webhook is False:
        context.secrets.delete(webhook_secret_name(workflow.id))
    return announce(context, saved)


def remove_workflow(context: Context, request: Named) -> WorkflowView:
    """With what it learned. What it did stays in the ledger, and can still be undone."""
    store, workflow = context.store, context.workflow(request.workflow)
    view = view_of(context, workflow)
    with context.home.lock(run_lock(workflow.id)):
        check_not_in_cloud(context, workflow.id)
        # First, so that one that is half removed does not run without its rules.
        update(store, Workflow, workflow.id, lambda old: old.but(active=False))
        for state in ("new", "pending", "held"):
            for decision in store.find(Decision, state=state, workflow=workflow.id):
                store.delete(Decision, decision.id)
        waiting = store.find(Run, status="needs_you", workflow=workflow.id)
        store.put(*(run.completed() for run in waiting))
        for rule in store.find(Rule, workflow=workflow.id):
            store.delete(Rule, rule.id)
        current_tallies(context)  # While its corrections can still be counted.
        for lesson in store.find(Lesson, workflow=workflow.id):
            store.delete(Lesson, lesson.id)
        for memo in store.find(Memo):
            if memo.id.split(":")[1:2] == [workflow.id] and not _outlives(memo, workflow):
                store.delete(Memo, memo.id)
        for delivery in store.find(Delivery, workflow=workflow.id):
            store.delete(Delivery, delivery.id)
        if workflow.webhook:
            context.secrets.delete(webhook_secret_name(workflow.id))
        store.delete(Workflow, workflow.id)
        store.delete(Placement, workflow.id)
    for key in (trouble_key(workflow.id), problems_key(workflow.id), report_key(workflow.id)):
        resolve(context, key)
    context.emit(Changed())
    return view


def _outlives(memo: Memo, workflow: Workflow) -> bool:
    is_cursor = memo.id.startswith("cursor:") and not workflow.is_mail
    return is_cursor and template_named(workflow.template).keeps_cursor


def view_of(context: Context, workflow: Workflow) -> WorkflowView:
    addresses, now = context.addresses(workflow), context.now()
    pause = workflow.pause if workflow.is_paused(now) else None
    upcoming: datetime | None = None
    if workflow.active and workflow.timing and not (pause and pause.until is None):
        upcoming = next_time(workflow.timing, workflow.owed_after(now))
    return WorkflowView(
        **workflow.model_dump(include=set(WorkflowView.model_fields) - {"accounts"}),
        reading=_words(context, workflow)[0],
        options={} if workflow.is_mail else source_of(context, workflow).choices,
        triggered=workflow.has_trigger,
        place=place_of(context, workflow.id),
        schedule=workflow.timing.reading if workflow.timing else None,
        next=upcoming.isoformat() if upcoming else None,
        accounts=addresses,
        paused=pause is not None,
        paused_until=pause.until if pause else None,
    )


def announce(context: Context, workflow: Workflow) -> WorkflowView:
    """Tells the window that it was saved."""
    view = view_of(context, workflow)
    card = _words(context, workflow)[1]
    context.emit(WorkflowSaved(name=view.name, reading=view.reading, **card._asdict()))
    context.emit(Changed())
    return view


def webhook_secret_name(workflow: str) -> str:
    return f"webhook:{workflow}"


def _words(context: Context, workflow: Workflow) -> tuple[str, Card]:
    reading, card = _own_words(context, workflow, agent := agent_of(context.store, workflow))
    if agent and workflow.template == FREE_FORM:
        reading += f" The agent {agent.name} does the work."
    elif agent:
        unused = ", and its tools are not offered" * bool(agent.tools)
        once = ", once you choose one" * (context.settings.model == "none")
        reading += f" The agent {agent.name} guides the hosted model{once}{unused}."
    return reading, card


def _own_words(context: Context, workflow: Workflow, agent: Agent | None) -> tuple[str, Card]:
    if workflow.is_mail:
        workflow = workflow.but(accounts=tuple(context.addresses(workflow)))
        return read_back(workflow), card_of(workflow)
    template = template_named(workflow.template)
    choices: dict[str, Any] = source_of(context, workflow).choices
    if agent and workflow.template == FREE_FORM:
        choices = choices | {"tools": list(dict.fromkeys([*choices["tools"], *agent.tools]))}
    chosen = template.options.model_validate(choices)
    reading, reports = template.read_back(chosen), template.reports
    return (
        template_read_back(workflow, reading, reports=reports),
        template_card(workflow, reading, reports=reports),
    )


def _changes(context: Context, request: EditWorkflow) -> dict[str, Any]:
    changes = request.model_dump(exclude_none=True, exclude={"workflow", "schedule", "options"})
    if request.name is not None:
        changes["name"] = " ".join(request.name.split())
        if not changes["name"]:
            raise BadInput("A workflow needs a name. Give it one.")
    if request.error_budget is not None:
        if request.threshold is not None:
            raise BadInput("Give an error budget or a threshold, not both.")
        changes["threshold"] = None
    if request.schedule is not None:
        phrase = request.schedule.strip()
        zone = unspoken_zone(context.workflow(request.workflow).timing)
        changes["timing"] = timing_from(phrase, context.now(), zone) if phrase else None
    if request.late_limit_minutes == 0:
        changes["late_limit_minutes"] = None
    if request.accounts is not None:
        changes["accounts"] = tuple(dict.fromkeys(context.account(n).id for n in request.accounts))
    if request.agent is not None:
        changes["agent"] = agent_id(context, request.agent)
    if request.protected is not None:
        changes["protected"] = tuple(name.strip() for name in request.protected if name.strip())
    return changes
