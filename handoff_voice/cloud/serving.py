"""What the runtime does when it is woken for a workflow: its errands, upkeep, and any run owed."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from handoff_voice.cloud.belongings import Setup, setup_in
from handoff_voice.cloud.link import Cloud
from handoff_voice.cloud.memory import mirror, mirrored_id, rule_texts
from handoff_voice.cloud.vault import Vault
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.cloud import Errand, Placement
from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.domain.notes import Memo
from handoff_voice.domain.rules import Rule
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.errands import carry_out
from handoff_voice.runs.lifecycle import close_answered_runs, start_run
from handoff_voice.runs.notices import report, resolve, upkeep_key
from handoff_voice.runs.occurrences import conclude, owed_run, report_failure, skip
from handoff_voice.runs.rule_titles import title_rules
from handoff_voice.runs.upkeep import tend_accounts
from handoff_voice.store.home import Home
from handoff_voice.store.settings import Settings, checked_settings

_PAUSES = (15, 60, 240)
"""Seconds before each further try at a scheduled run. After them, it waits to be woken again."""


@dataclass(frozen=True)
class _CloudHome(Home):
    """Leases stand in for file locks, and fence every write that is made under them."""

    cloud: Cloud = field(kw_only=True)
    setup: Setup = field(kw_only=True)

    def secrets(self) -> Vault:
        return Vault(self.cloud)

    def settings(self) -> Settings:
        return checked_settings(self.setup.settings)

    def lock(self, name: str) -> AbstractContextManager[object]:
        return self.cloud.table.lease(name)


def serve(
    cloud: Cloud,
    memory: str,
    id: str,
    at: datetime | None,
    sleep: Callable[[float], None] = time.sleep,
) -> None:
    """`at` is when the tick was due, in case this clock is behind the scheduler's."""
    for pause in _PAUSES:
        if _attend(cloud, memory, id, at, last_try=False):
            return
        sleep(pause)
    _attend(cloud, memory, id, at, last_try=True)


def _attend(cloud: Cloud, memory: str, id: str, at: datetime | None, *, last_try: bool) -> bool:
    """Whether nothing is left that trying again soon could mend."""
    table = cloud.table
    with table.lease(run_lock(id)), tempfile.TemporaryDirectory() as folder:
        placement = table.get(Placement, id)
        if placement is None or placement.state != "cloud":
            return True
        setup = setup_in(table, id)
        _keep_local_time(setup.zone)
        context = Context(_CloudHome(Path(folder), cloud=cloud, setup=setup), table, serving=id)
        _keep_up(context, id)
        _run_as_asked(context, id)
        done = _run_if_owed(context, context.workflow(id), at, last_try=last_try)
        close_answered_runs(context)
        title_rules(context)
        _mirror_rules(context, cloud, memory, id)
    return done


def _keep_local_time(zone: str) -> None:
    """Days and schedules follow the laptop. A session serves one workflow, so no other minds."""
    os.environ["TZ"] = zone
    getattr(time, "tzset", dict)()


def _keep_up(context: Context, id: str) -> None:
    store, workflow = context.store, context.workflow(id)
    try:
        while errands := [e for e in store.find(Errand, workflow=id, state="sent") if e.entry]:
            for ended in carry_out(context, errands):
                store.put(*ended)
        tend_accounts(context, context.accounts(workflow))
    except HandoffError as error:
        # With nothing to finish, the next run meets the same trouble and tells of it.
        if any(errand.entry for errand in store.find(Errand, workflow=id, state="sent")):
            text = f"Your answers for {workflow.name} have to wait. {_with_fix(id, error)}"
            report(context, upkeep_key(id), text)
            return
    resolve(context, upkeep_key(id))


def _run_as_asked(context: Context, id: str) -> None:
    for errand in context.store.find(Errand, workflow=id, state="sent"):
        if errand.kind == "run":
            try:
                outcome = {"run": start_run(context, context.workflow(id), older=errand.older).id}
            except HandoffError as error:
                outcome = {"refusal": str(error)}
            # It is gone if whoever asked has given up.
            context.store.swap(errand, errand.but(state="ended", **outcome))


def _run_if_owed(
    context: Context, workflow: Workflow, at: datetime | None, *, last_try: bool
) -> bool:
    now = max(context.now(), at or context.now())
    owed = owed_run(workflow, now) if workflow.active and not workflow.is_paused(now) else None
    if owed is None:
        return True
    if owed.skipped:
        skip(context, workflow, owed)
        return True
    try:
        run = start_run(
            context, workflow, cause="schedule", late=owed.late, due=owed.at, missed=owed.missed
        )
        error, retryable = run.error, run.retryable
    except HandoffError as failure:
        error, retryable = str(failure), isinstance(failure, Unavailable)
    if error and retryable:
        if last_try:
            report_failure(context, workflow, error)
        return False
    conclude(context, workflow, owed, error and _with_fix(workflow.id, HandoffError(error)))
    return True


def _with_fix(id: str, error: HandoffError) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    return f"{error} | A new sign-in reaches the cloud with: handoff cloud push {id}"


def _mirror_rules(context: Context, cloud: Cloud, memory: str, id: str) -> None:
    store = context.store
    texts = rule_texts(store.find(Rule, workflow=id))
    wanted = Memo(id=mirrored_id(id), text=derived_id(memory, *texts))
    if (last := store.get(Memo, wanted.id)) == wanted or not (last or texts):
        return
    # First, so that a pull knows that there may be something to remove.
    store.put(wanted.but(text=""))
    if mirror(cloud.aws, memory, id, texts, context.now()):
        store.put(wanted)
