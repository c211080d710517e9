"""Bringing a workflow back from the cloud.

The table gives it up before the desktop takes it, so it never has two owners. Cut off in between,
the next exchange finishes it.
"""

import platform

from handoff_voice.cloud.belongings import setup_in
from handoff_voice.cloud.clearing import PATIENCE, clear
from handoff_voice.cloud.edits import merge_rules, merged_workflow
from handoff_voice.cloud.following import following_id, following_of
from handoff_voice.cloud.joining import drop_notices, lacking
from handoff_voice.cloud.link import Cloud
from handoff_voice.cloud.mirror import collect, take_back, take_clouds_word
from handoff_voice.cloud.options import take_options
from handoff_voice.cloud.vault import Vault
from handoff_voice.domain.base import new_id
from handoff_voice.domain.cloud import Errand, Placement
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs import queueing
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.notices import report
from handoff_voice.store.protocol import update
from handoff_voice.store.workspaces import WorkspaceStore, secret_name_in


def pull(context: Context, cloud: Cloud, id: str, *, keep_copy: bool = False) -> None:
    table = cloud.table
    with table.lease(run_lock(id), patience=PATIENCE):
        there = table.get(Placement, id)
        if there is None or there != context.store.get(Placement, id):
            raise BadInput(f"{id} has just left the cloud. See: handoff cloud status")
        moved = there.moved("desktop", platform.node())
        context.store.put(following_of(context, id).but(pull=moved.move).memo)
        table.put(moved)
        finish_pull(context, cloud, id, keep_copy=keep_copy)


def finish_pull(context: Context, cloud: Cloud, id: str, *, keep_copy: bool = False) -> None:
    store, table = context.store, cloud.table
    with table.lease(run_lock(id), patience=PATIENCE):
        collect(context, cloud, id)
        merge_rules(context, cloud, id)
        take_options(context, cloud, id)
        known, theirs = following_of(context, id), table.get_many(Workflow, [id])[id]
        update(store, Workflow, id, lambda ours: merged_workflow(known.workflow, ours, theirs))
        if not known.belongings:
            store.put(*lacking(context, cloud, theirs))
        _bring_sign_ins(context, cloud, theirs, pushed=bool(known.belongings))
        with context.home.lock(queueing.LOCK):
            own = store.find(Errand, workflow=id)
            take_clouds_word(store, table, own)
            listed = table.find(Errand, workflow=id, state="sent")
            others = [e for e in listed if e.entry and e.id not in {each.id for each in own}]
            store.put(*others)
            _own(context, id)
        table.put(*(errand.but(state="ended") for errand in others))
        table.discard(Errand, [errand.id for errand in own])
        if not keep_copy:
            clear(context, cloud, id)


def seize(context: Context, id: str) -> None:
    """Takes it without the table's word, from this computer's copy as it is."""
    store = context.store
    with context.home.lock(queueing.LOCK):
        take_back(store, store.find(Errand, workflow=id))
        # The move that it was taken from, and the one by which the table gives it up.
        taken, own = store.get_many(Placement, [id])[id].move, following_of(context, id).pull
        store.put(Memo(id=_seized_id(id), text=taken, through=own or new_id()))
        _own(context, id)


def fence_if_seized(context: Context, cloud: Cloud, there: Placement) -> bool:
    """Stops the cloud running what was taken from it by force, now that it can be reached."""
    id, table = there.id, cloud.table
    if (seized := context.store.get(Memo, _seized_id(id))) is None:
        return False
    if is_ours := there.move in (seized.text, seized.through):
        with table.lease(run_lock(id), patience=PATIENCE):
            moved = there.moved("desktop", platform.node()).but(move=seized.through)
            if not table.swap(there, moved if there.state == "cloud" else there):
                return True
            clear(context, cloud, id)
    elif there.state == "desktop" and context.owns(id):
        text = f"{there.computer} pulled {id} too, so it runs on both computers. Remove it on one."
        report(context, f"pulled-twice:{id}", text)
    context.store.delete(Memo, seized.id)
    return is_ours


def _own(context: Context, id: str) -> None:
    context.store.delete(Placement, id)
    context.store.delete(Memo, following_id(id))
    drop_notices(context, id)


def _bring_sign_ins(context: Context, cloud: Cloud, workflow: Workflow, *, pushed: bool) -> None:
    """The computer that pushed it gets only renewals, so what was disconnected there stays so."""
    table = WorkspaceStore(cloud.table, workflow.workspace)
    there = table.get_many(Connection, setup_in(table, workflow.id).connections).values()
    store = WorkspaceStore(context.store, workflow.workspace)
    names = set(workflow.accounts)
    for connection in there:
        here = store.get(Connection, connection.id)
        if here is None and not pushed:
            store.put(here := connection)
        # A secret must never meet an address that it was not given for.
        if here and (here.url, here.api) == (connection.url, connection.api):
            names |= {secret_name_in(workflow.workspace, n) for n in connection.secret_names}
    Vault(cloud).bring_back(names, context.home.secrets())


def _seized_id(id: str) -> str:
    return f"seized:{id}"
