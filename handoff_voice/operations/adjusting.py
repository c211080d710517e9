"""Everyday requests that change a workflow or a rule. "Undo" takes the last one back."""

import re
from collections.abc import Callable
from dataclasses import replace

from handoff_voice.assistant import phrasing
from handoff_voice.assistant.builder import Plan, try_sentence
from handoff_voice.assistant.builder.plan import DEFAULT_NAME
from handoff_voice.assistant.builder.readback import describe_order
from handoff_voice.assistant.requests import Request
from handoff_voice.assistant.retiming import is_routine, retimed
from handoff_voice.domain.events import Changed
from handoff_voice.domain.intents import Proposal
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.workflows import Timing, Workflow
from handoff_voice.operations import pausing, rules
from handoff_voice.operations.chores import run_now
from handoff_voice.operations.naming import rules_meant, workflows_meant
from handoff_voice.operations.orders import as_chore, followed_by, with_orders
from handoff_voice.operations.place import Before, Place
from handoff_voice.operations.reporting import NO_WORKFLOW, upcoming
from handoff_voice.operations.responses import Response
from handoff_voice.operations.workflows import announce, view_of
from handoff_voice.runs.context import Context
from handoff_voice.store.protocol import update

_DOING = re.compile(
    r"(?i)^(archiv|mov|fil|snooz|leav|mak|creat)ing|^(flag)ging|^(draft|ask|turn)ing"
)


def run(context: Context, request: Request, place: Place) -> Response | None:
    chosen = workflows_meant(context, request, place)
    if len(chosen) > 1:
        chosen = [each for each in chosen if each.active] or chosen
    replies = [run_now(context, workflow.id) for workflow in chosen]
    return Response(" ".join(dict.fromkeys(replies))) if replies else None


def pause(context: Context, request: Request, place: Place) -> Response | None:
    return _switch(
        context,
        request,
        place,
        lambda id: pausing.pause(context, pausing.Pause(workflow=id, until=request.when or None)),
    )


def resume(context: Context, request: Request, place: Place) -> Response | None:
    return _switch(
        context, request, place, lambda id: pausing.resume(context, pausing.Resume(workflow=id))
    )


def _switch(
    context: Context, request: Request, place: Place, act: Callable[[str | None], pausing.Told]
) -> Response | None:
    chosen = workflows_meant(context, request, place)
    if request.everything or not (request.what or len(chosen) == 1):
        chosen = context.everywhere.store.find(Workflow)
    if not chosen:
        return None if request.what else Response(NO_WORKFLOW)
    if request.what and len(chosen) > 1:
        return _which(chosen)
    one = chosen[0].id if len(chosen) == 1 and not request.everything else None
    before = Before(workflows=tuple(chosen))
    return Response(act(one).reply, own=True, before=before, workflow=one or "")


def switch_off(context: Context, request: Request, place: Place) -> Response | None:
    if request.everything:
        return pause(context, request, place)
    chosen = workflows_meant(context, request, place)
    if len(chosen) != 1:
        return _which(chosen) if chosen else None
    response = _changed(context, chosen[0], lambda old: old.but(active=False), "")
    return replace(response, reply=f"{chosen[0].name} is switched off.")


def remove(context: Context, request: Request, place: Place) -> Response | None:
    chosen = workflows_meant(context, request, place)
    if len(chosen) != 1:
        return _which(chosen) if chosen else None
    proposal = Proposal(
        operation="remove_workflow",
        args={"workflow": chosen[0].id},
        wording=f"remove {chosen[0].name}, with all that it has learned",
        irreversible=True,
    )
    return Response(phrasing.proposal([proposal]), own=True, proposals=(proposal,))


def reschedule(context: Context, request: Request, place: Place) -> Response | None:
    chosen, now = workflows_meant(context, request, place), context.now()
    if request.corrects and not (place.before and place.workflow):
        return None
    if not (chosen and (alone := retimed(None, request.when, now))):
        return None
    # While a message is being asked about, "move it to Friday" is about the message.
    if place.spoken and place.decisions and not request.what and alone.reading.startswith("once"):
        return None
    chosen = [each for each in chosen if each.timing] or chosen
    if len(chosen) > 1:
        return _which(chosen)
    (workflow,) = chosen
    new = retimed(workflow.timing, request.when, now)
    if new is None:
        old = workflow.timing.reading if workflow.timing else ""
        reply = f'It runs {old}. Give the whole new schedule, as in "move it to weekdays at nine".'
        return Response(reply, own=True, workflow=workflow.id)
    if request.maybe_once and workflow.timing and not is_routine(request.when):
        reply = f"Shall I change its schedule to {new.reading}?"
        return Response(reply, own=True, workflow=workflow.id, request=f"move it to {request.when}")
    timing = Timing(expression=new.expression, zone=new.zone, reading=new.reading)
    return _changed(
        context,
        workflow,
        lambda old: old.but(timing=timing, scheduled_through=now),
        f"{workflow.name} now runs {timing.reading}.",
    )


def amend(context: Context, request: Request, place: Place) -> Response | None:
    chosen = [each for each in workflows_meant(context, request, place) if each.is_mail]
    plan = _clauses(request.rest)
    # While a new chore is being described, further orders belong to that.
    if place.chore or not (chosen and plan):
        return None
    if not (plan.orders or plan.protected or plan.limits or plan.forbidden):
        return None
    dropped = phrasing.unhonoured(plan.unhonoured)
    if plan.question:
        return Response(f"{dropped} {plan.question} Then say it all again.".strip(), own=True)
    chosen = [each for each in chosen if each.active] or chosen

    def amended(old: Workflow) -> Workflow:
        kept = (o for o in old.orders if not (o.action and o.action.kind in plan.forbidden))
        new = old.but(
            name=old.name if plan.name == DEFAULT_NAME else plan.name,
            active=old.active or plan.activate,
            scheduled_through=old.scheduled_through if old.active else context.now(),
            orders=tuple(kept),
        )
        return plan.limited(with_orders(new, plan, request.rest))

    if len(chosen) > 1:
        return _which(chosen)
    response = _changed(context, chosen[0], amended, dropped, read_back=True)
    if not plan.run_now:
        return response
    return replace(response, reply=f"{response.reply} {run_now(context, chosen[0].id)}", own=False)


def drop(context: Context, request: Request, place: Place) -> Response | None:
    """As in "stop archiving newsletters"."""
    clause = _DOING.sub(lambda verb: f"{verb[1]}e" if verb[1] else verb[2] or verb[3], request.rest)
    plan, ban = _clauses(clause), _clauses(f"never {clause}")
    if ban and ban.forbidden and not ban.unhonoured:
        return amend(context, request._replace(rest=f"never {clause}"), place)
    if not plan or plan.unhonoured or len(plan.orders) != 1:
        return None
    (unwanted,) = plan.orders

    def without(old: Workflow) -> Workflow:
        kept = (each for each in old.orders if each.but(clause="") != unwanted.but(clause=""))
        return old.but(orders=tuple(kept), sentence=followed_by(old, f"No longer {clause}"))

    holders = [w for w in context.store.find(Workflow) if without(w).orders != w.orders]
    deed = describe_order(unwanted)
    if not holders:
        reply = f'No order says to {deed}. To forbid it, say "from now on, never {deed}".'
        return Response(reply, own=True)
    for workflow in holders:
        announce(context, update(context.store, Workflow, workflow.id, without) or workflow)
    reply = f"I've dropped the order to {deed}. Rules that your answers taught me still hold."
    return Response(reply, own=True, before=Before(workflows=tuple(holders)))


def change_rule(context: Context, request: Request, place: Place) -> Response:
    chosen = rules_meant(context, request, place)
    if not chosen:
        return Response("I have no such rule.", own=True)
    if len(chosen) > 1:
        some = "; ".join(phrasing.rule(rule) for rule in chosen[:3])
        return Response(f"{len(chosen)} rules fit that: {some}. Name it more exactly.")
    (rule,) = chosen
    if request.kind == "forget_rule":
        rules.forget_rule(context, rules.OneRule(rule=rule.id))
        done = "forgotten"
    else:
        on = request.kind == "rule_on"
        rules.edit_rule(context, rules.EditRule(rule=rule.id, state="active" if on else "off"))
        done = "switched on" if on else "switched off"
    reply = f"I've {done} this rule: {phrasing.rule(rule)}."
    return Response(reply, before=Before(rules=(rule,)), rule=rule.id)


def restore(context: Context, before: Before) -> Response:
    if not (before.workflows or before.rules):
        return Response("I cannot take that one back. Tell me what it should be.", own=True)
    now = context.now()
    with context.home.lock("workflows"), context.home.lock("rules"):
        standing = {workflow.id for workflow in context.everywhere.store.find(Workflow)}
        records: list[Workflow | Rule] = [r for r in before.rules if r.workflow in standing]
        records += [w.but(scheduled_through=now) for w in before.workflows if w.id in standing]
        context.store.put(*records)
    context.emit(Changed())
    kept = [each for each in records if isinstance(each, Workflow)]
    if before.rules or len(kept) != 1:
        what = "the rule" if before.rules else "your workflows"
        return Response(f"I've taken back the change to {what}.", own=True)
    reply = f"I've taken back the change to {kept[0].name}. {upcoming(view_of(context, kept[0]))}"
    return Response(reply, own=True, workflow=kept[0].id)


def _changed(
    context: Context,
    workflow: Workflow,
    change: Callable[[Workflow], Workflow],
    words: str,
    *,
    read_back: bool = False,
) -> Response:
    view = announce(context, update(context.store, Workflow, workflow.id, change) or workflow)
    parts = [view.reading, words] if read_back else [words, upcoming(view)]
    before = Before(workflows=(workflow,))
    return Response(" ".join(filter(None, parts)), own=True, before=before, workflow=workflow.id)


def _which(chosen: list[Workflow]) -> Response:
    names = [workflow.name for workflow in chosen]
    if len(set(names)) < len(names):
        names = [workflow.id.replace("-", " ") for workflow in chosen]
    return Response(f"Do you mean {phrasing.listed(names, 'or')}?", own=True, choosing=True)


def _clauses(words: str) -> Plan | None:
    """Orders on their own. With a schedule they are a new chore."""
    plan = try_sentence(as_chore(words))
    return None if plan is None or plan.timing or plan.on_new_mail else plan
