"""Moving a workflow to the cloud.

The desktop gives it up before the table takes it, so it never has two owners. Cut off in between,
it has none until the next exchange asks the table which way it went.
"""

import platform
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from handoff_voice.cloud.belongings import MODEL_KEYS, Belongings, belongings_of, setup_in
from handoff_voice.cloud.clearing import PATIENCE, clear
from handoff_voice.cloud.fitness import check_belongings, check_triggers
from handoff_voice.cloud.following import Following, following_id, following_of, rules_of
from handoff_voice.cloud.history import history_of
from handoff_voice.cloud.link import Cloud
from handoff_voice.cloud.sharing import readers_here
from handoff_voice.cloud.vault import Vault
from handoff_voice.domain.cloud import Placement
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput, HandoffError, SignInNeeded
from handoff_voice.domain.events import Reply
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.errands import finish_errands
from handoff_voice.runs.notices import problems_key, report_key, resolve, trouble_key
from handoff_voice.runs.placement import check_here, place_of
from handoff_voice.runs.providers.keys import find_key

_RECORDS_BETWEEN_WORDS = 5000


def secrets_for(context: Context, cloud: Cloud, workflows: Sequence[Workflow]) -> list[str]:
    """Whose secrets a push would upload. It refuses what cannot go, and changes nothing."""
    whose: list[str] = []
    for workflow in workflows:
        if place_of(context, workflow.id) == "elsewhere":
            check_here(context, workflow.id)
        own = belongings_of(context, workflow)
        check_triggers(context, workflow)
        check_belongings(context, workflow, own, cloud.aws.endpoint)
        _check_alone(context, workflow, workflows)
        whose += [own.secrets[name] for name in _secrets(context, own)]
    return list(dict.fromkeys(whose))


def push(context: Context, cloud: Cloud, id: str) -> None:
    """For one that is there already, it sends its belongings and secrets again."""
    if context.owns(id):
        _move(context, cloud, id)
        return
    own = belongings_of(context, context.workflow(id))
    with cloud.table.lease(run_lock(id), patience=PATIENCE):
        if cloud.table.get(Placement, id) != context.store.get(Placement, id):
            raise BadInput(f"{id} has just left the cloud. See: handoff cloud status")
        if not following_of(context, id).belongings:
            _check_connected(context, cloud, context.workflow(id))
        _send_belongings(context, cloud, id, own)
    sent = {"belongings": own.digest, "reach": own.reach, "schedule": "", "woken": None}
    context.store.put(following_of(context, id).but(**sent, source=own.source).memo)


def settle_push(context: Context, cloud: Cloud, here: Placement) -> None:
    """Finds out whether it arrived. The lease fences off a write that is still on its way."""
    with cloud.table.lease(run_lock(here.id), patience=PATIENCE):
        there = cloud.table.get(Placement, here.id)
        # After further moves it cannot be known, and having no owner is the safer mistake.
        if there and (there.move == here.move or there.moves > here.moves):
            context.store.put(here.but(state="cloud"))
            return
        context.store.delete(Placement, here.id)
        context.store.delete(Memo, following_id(here.id))
        if there is None or there.state != "cloud":
            clear(context, cloud, here.id)


def _move(context: Context, cloud: Cloud, id: str) -> None:
    store, table = context.store, cloud.table
    finish_errands(context)
    with ExitStack() as held:
        held.enter_context(context.home.lock(run_lock(id)))
        workflow = context.workflow(id)
        for account in sorted(workflow.accounts):
            held.enter_context(context.home.lock(f"ledger-{account}"))
        held.enter_context(table.lease(run_lock(id), patience=PATIENCE))
        if (there := table.get(Placement, id)) and there.state == "cloud":
            raise BadInput(
                f"{there.computer} already runs a workflow called {id} in the cloud."
                " Pull that one back there, or give this one another id."
            )
        own, rules = belongings_of(context, workflow), rules_of(context, id)
        try:
            clear(context, cloud, id)
            _send_history(context, cloud, id)
            table.put(workflow, *rules.values())
            _send_belongings(context, cloud, id, own)
            position = table.position()
        except HandoffError:
            with suppress(HandoffError):
                clear(context, cloud, id)
            raise
        sent = {"belongings": own.digest, "reach": own.reach, "woken": context.now()}
        known = Following(position=position, workflow=workflow, rules=rules, source=own.source)
        known = known.but(**sent)
        there = there or Placement(id=id, state="desktop", computer="", move="", moves=0)
        placement = there.moved("cloud", platform.node())
        store.put(placement.but(state="moving"), known.memo)
        table.put(placement)
        store.put(placement)
    for key in (trouble_key(id), problems_key(id), report_key(id)):
        resolve(context, key)


def _send_history(context: Context, cloud: Cloud, id: str) -> None:
    sent = 0
    for page in history_of(context.store, id):
        cloud.table.put(*page)
        if (sent + len(page)) // _RECORDS_BETWEEN_WORDS > sent // _RECORDS_BETWEEN_WORDS:
            context.emit(Reply(text=f"{sent + len(page):,} records of {id} are sent."))
        sent += len(page)


def _send_belongings(context: Context, cloud: Cloud, id: str, own: Belongings) -> None:
    Vault(cloud).give(id, _secrets(context, own))
    cloud.table.put(*own.records)


def _secrets(context: Context, own: Belongings) -> dict[str, str]:
    secrets = context.home.secrets()
    found = {n: find_key(secrets, n) if n in MODEL_KEYS else secrets.get(n) for n in own.secrets}
    for mailbox in own.mailboxes:
        if not found[mailbox.id]:
            raise SignInNeeded(f"This computer has no sign-in for {mailbox.address}. Connect it.")
    return {name: value for name, value in found.items() if value}


def _check_connected(context: Context, cloud: Cloud, workflow: Workflow) -> None:
    """A push replaces its secrets, and a computer that only follows it has none of them."""
    store = context.within(workflow.workspace).store
    for name in setup_in(cloud.table, workflow.id).connections:
        if store.get(Connection, name) is None:
            raise SignInNeeded(
                f"This computer has no sign-in for {name}. Connect it, or first get it with:"
                f" handoff cloud pull {workflow.id}"
            )


def _check_alone(context: Context, workflow: Workflow, going: Sequence[Workflow]) -> None:
    ids = [each.id for each in going]
    for other in readers_here(context, workflow):
        if other.id not in ids and context.owns(workflow.id):
            raise BadInput(
                f"{other.name} reads the same mailbox here, and the two would repeat each other."
                f" Switch it off, or run: handoff cloud push {' '.join([*ids, other.id])}"
            )
