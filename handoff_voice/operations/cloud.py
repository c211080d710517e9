"""Setting Handoff up in the person's AWS account, and moving workflows there and back."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import Field

from handoff_voice.assistant.phrasing import listed
from handoff_voice.cloud import deployment, following, pulling, pushing
from handoff_voice.cloud.belongings import setup_in
from handoff_voice.cloud.fitness import ticks_of
from handoff_voice.cloud.following import following_of, in_cloud
from handoff_voice.cloud.link import Cloud, Link, link_of, linked, reach, save_link
from handoff_voice.cloud.schedules import schedule_names
from handoff_voice.cloud.sync import TROUBLE_KEY, sync
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.cloud import Errand, Placement
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput, HandoffError, Unavailable
from handoff_voice.domain.events import Changed, Reply
from handoff_voice.operations.workflows import WorkflowView, view_of
from handoff_voice.runs.context import Context
from handoff_voice.runs.errands import finish_errands
from handoff_voice.runs.notices import resolve
from handoff_voice.runs.placement import check_here, place_of
from handoff_voice.store.backups import back_up
from handoff_voice.store.trouble import StoreTrouble


class Deployment(Value):
    name: str | None = Field(default=None, pattern=r"^[a-z][a-z0-9]{2,19}$")
    """By default the one in use, or else `handoff`."""


class Deployed(Value):
    name: str
    region: str
    changed: bool


class Readiness(Value):
    ready: bool
    missing: list[str]


class Push(Value):
    workflows: tuple[str, ...] = Field(min_length=1)
    agreed: tuple[str, ...] | None = ()
    """Whose secrets may be uploaded, as the preview gave them. None for whatever is needed."""
    preview: bool = False


class Pushed(Value):
    workflows: list[WorkflowView]
    secrets: list[str]


class Pull(Value):
    workflow: str
    force: bool = False


class Destroy(Deployment):
    delete_table: bool = False


class Destroyed(Value):
    pulled: list[str]
    table_kept: bool


class InCloud(WorkflowView):
    questions: int
    unsent: int
    """Answers and undos that the cloud has not carried out yet."""


class Status(Value):
    deployed: bool
    name: str | None = None
    region: str | None = None
    trouble: str | None = None
    workflows: list[InCloud] = Field(default_factory=list)


def deploy_cloud(context: Context, request: Deployment) -> Deployed:
    cloud = _named(context, request)
    link = Link(name=cloud.aws.name, region=cloud.aws.region)
    if link != link_of(context) and (there := in_cloud(context)):
        raise BadInput(f"{listed(there, 'and')} must be pulled back before you use another name.")
    changed = deployment.deploy(cloud.aws, _saying(context))
    save_link(context, link)
    sync(context, cloud)
    return Deployed(name=link.name, region=link.region, changed=changed)


def check_cloud(context: Context, request: Deployment) -> Readiness:
    try:
        cloud = _named(context, request)
        missing = deployment.missing(cloud.aws) or _unscheduled(context, cloud)
    except Unavailable as error:
        missing = [str(error)]
    return Readiness(ready=not missing, missing=missing)


def cloud_policy(context: Context, request: Deployment) -> dict[str, Any]:
    return deployment.desktop_policy(_named(context, request).aws)


def cloud_status(context: Context, request: Nothing) -> Status:
    if (link := link_of(context)) is None:
        return Status(deployed=False)
    trouble = None
    try:
        sync(context, linked(context))
    except HandoffError as error:
        trouble = str(error)
    count = context.store.count
    workflows = [
        InCloud(
            **dict(_view(context, each.id)),
            questions=count(Decision, state="pending", workflow=each.id),
            unsent=count(Errand, workflow=each.id),
        )
        for each in context.store.find(Placement)
    ]
    where = link.model_dump(include={"name", "region"})
    return Status(deployed=True, trouble=trouble, workflows=workflows, **where)


def sync_cloud(context: Context, request: Nothing) -> Nothing:
    if link_of(context):
        sync(context, linked(context))
    return Nothing()


def push_to_cloud(context: Context, request: Push) -> Pushed:
    workflows = list({w.id: w for w in map(context.workflow, request.workflows)}.values())
    context = context.everywhere
    cloud = linked(context)
    secrets = pushing.secrets_for(context, cloud, workflows)
    if not request.preview:
        if request.agreed is not None and set(secrets) - set(request.agreed):
            raise BadInput(
                f"Nothing was moved. It needs {listed(secrets, 'and')} in your AWS account's"
                " Secrets Manager. To agree to that, add --yes."
            )
        _ = cloud.deployed
        _catch_up(context, cloud)
        with context.home.lock(following.LOCK):
            for workflow in workflows:
                pushing.push(context, cloud, workflow.id)
        _note_move(context)
        sync(context, cloud)
    return Pushed(workflows=[_view(context, each.id) for each in workflows], secrets=secrets)


def pull_from_cloud(context: Context, request: Pull) -> WorkflowView:
    whole = context.everywhere
    cloud = linked(whole)
    _catch_up(whole, cloud)
    id = context.workflow(request.workflow).id
    with context.home.lock(following.LOCK):
        if place_of(whole, id) == "elsewhere":
            check_here(whole, id)
        try:
            if not whole.owns(id):
                pulling.pull(whole, cloud, id)
        except HandoffError:
            if not request.force:
                raise
            if not whole.owns(id):
                pulling.seize(whole, id)
    _come_home(whole, cloud)
    return _view(whole, id)


def destroy_cloud(context: Context, request: Destroy) -> Destroyed:
    """Workflows come back first, so that none is left with nowhere to run."""
    cloud, link = _named(context, request), link_of(context)
    is_ours = link is not None and link.name == cloud.aws.name
    pulled: list[str] = []
    if is_ours:
        _catch_up(context, cloud)
        with context.home.lock(following.LOCK):
            for id in (pulled := in_cloud(context)):
                pulling.pull(context, cloud, id, keep_copy=True)
        _come_home(context, cloud)
    _check_unused(cloud)
    deployment.destroy(cloud.aws, table=request.delete_table, say=_saying(context))
    if is_ours:
        save_link(context, None)
    return Destroyed(pulled=pulled, table_kept=not request.delete_table)


def _named(context: Context, request: Deployment) -> Cloud:
    link = link_of(context)
    if link and request.name in (None, link.name):
        return linked(context)
    return reach(context, request.name or "handoff", None)


def _catch_up(context: Context, cloud: Cloud) -> None:
    """Trouble with one workflow must not stop the move of another, which meets its own."""
    with suppress(HandoffError):
        sync(context, cloud)


def _note_move(context: Context) -> None:
    """A restore that did not know of it would run the workflow in both places, or in neither."""
    # The move has been made, and the daily backup tells of trouble that lasts.
    with suppress(StoreTrouble):
        back_up(context.home, "move", context.now())


def _come_home(context: Context, cloud: Cloud) -> None:
    _note_move(context)
    _catch_up(context, cloud)
    if not in_cloud(context):
        resolve(context, TROUBLE_KEY)
    # What cannot be finished now is finished with the next upkeep.
    with suppress(HandoffError):
        finish_errands(context)
    context.emit(Changed())


def _check_unused(cloud: Cloud) -> None:
    try:
        left = [each for each in cloud.table.find(Placement) if each.state == "cloud"]
    except Unavailable:
        return  # The table has gone already, or the destroying meets the same trouble.
    for each in left:
        raise BadInput(
            f"{each.computer} still runs {each.id} in the cloud. There, first run:"
            f" handoff cloud pull {each.id}"
        )


def _unscheduled(context: Context, cloud: Cloud) -> list[str]:
    link, missing = link_of(context), []
    for id in in_cloud(context) if link and link.name == cloud.aws.name else ():
        workflow, zone = following_of(context, id).workflow, setup_in(cloud.table, id).zone
        due = workflow.active and ticks_of(workflow, zone, context.now())
        if due and not schedule_names(cloud, id):
            missing.append(f"{id} has no schedule in EventBridge. Run: handoff cloud push {id}")
    return missing


def _view(context: Context, id: str) -> WorkflowView:
    workflow = context.workflow(id)
    return view_of(context.within(workflow.workspace), workflow)


def _saying(context: Context) -> Callable[[str], None]:
    return lambda text: context.emit(Reply(text=text))
