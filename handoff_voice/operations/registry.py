"""The table of operations, and the one way to perform them by name.

An operation is `function(context, request) -> result`, with pydantic types on both sides. Its
module is imported when it is first performed, so that reading this table costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_type_hints

from handoff_voice.domain.errors import BadInput

if TYPE_CHECKING:
    from pydantic import BaseModel

    from handoff_voice.runs.context import Context

IN_WORKSPACE = "@workspace"
"""Among the arguments of any operation, it names the workspace to work in."""


class Operation(NamedTuple):
    target: str
    where: Literal["daemon", "worker", "caller", "either", "anywhere"] = "daemon"
    """`worker`: loads heavy libraries, so the daemon gives it to a child process.
    `caller`: handles the caller's own files or secrets, and is not offered on the socket.
    `either`: the command line does it itself, and the daemon gives it to a child process.
    `anywhere`: light enough for the command line and the daemon each to do it themselves."""

    spans: bool = False
    """It lists what all workspaces hold. Any other works within one: see `scoping.py`."""

    @property
    def is_local(self) -> bool:
        return self.where in ("caller", "either", "anywhere")


OPERATIONS = {
    "accounts": Operation("connecting:list_accounts"),
    "activity": Operation("activity:activity", spans=True),
    "add_agent": Operation("agents:add_agent"),
    "add_sample": Operation("sample:add_sample"),
    "add_server": Operation("tools:add_server", "either"),
    "add_workspace": Operation("workspaces:add_workspace", spans=True),
    "agents": Operation("agents:agents"),
    "allow": Operation("deciding:allow", "worker"),
    "answer": Operation("conversation:answer"),
    "ask_person": Operation("asking:ask_person", "caller", spans=True),
    "assist": Operation("assisting:assist", "worker"),
    "backtest": Operation("evidence:backtest", "worker"),
    "batch": Operation("waiting:batch"),
    "build": Operation("building:build"),
    "call_tool": Operation("tool_calls:call_tool", "worker"),
    "catalogue": Operation("tools:catalogue"),
    "choose_engines": Operation("engines:choose_engines", "either"),
    "check_cloud": Operation("cloud:check_cloud", "either", spans=True),
    "check_connection": Operation("connection_health:check_connection", "worker"),
    "check_for_updates": Operation("updates:check_for_updates", "either", spans=True),
    "close_runs": Operation("running:close_runs", "worker", spans=True),
    "cloud_policy": Operation("cloud:cloud_policy", "either", spans=True),
    "cloud_status": Operation("cloud:cloud_status", "either", spans=True),
    "collect_answer": Operation("asking:collect_answer", "caller", spans=True),
    "compare_skill": Operation("skill_history:compare_skill"),
    "connect_imap": Operation("connecting:connect_imap", "either"),
    "connect_maildir": Operation("connecting:connect_maildir", "either"),
    "connect_oauth": Operation("connecting:connect_oauth", "either"),
    "connect_service": Operation("services:connect_service", "either"),
    "decide": Operation("deciding:decide"),
    "deploy_cloud": Operation("cloud:deploy_cloud", "caller", spans=True),
    "destroy_cloud": Operation("cloud:destroy_cloud", "caller", spans=True),
    "diagnostics": Operation("diagnostics:diagnostics", spans=True),
    "discard_upload": Operation("uploads:discard_upload"),
    "disconnect": Operation("connecting:disconnect"),
    "dismiss": Operation("notices:dismiss"),
    "docs": Operation("manual:docs"),
    "doctor": Operation("doctor:doctor", "either", spans=True),
    "edit_agent": Operation("agents:edit_agent"),
    "edit_orders": Operation("workflow_details:edit_orders"),
    "edit_rule": Operation("rules:edit_rule"),
    "edit_workflow": Operation("workflows:edit_workflow"),
    "engines": Operation("engines:engines"),
    "export_workflow": Operation("workflow_files:export_workflow"),
    "export_workspace": Operation("workspace_export:export_workspace", "either"),
    "forget_rule": Operation("rules:forget_rule"),
    "held": Operation("waiting:held"),
    "history": Operation("templates:history"),
    "housekeep": Operation("housekeeping:housekeep", spans=True),
    "import_workflow": Operation("workflow_files:import_workflow"),
    "inspect_run": Operation("inspecting:inspect_run", spans=True),
    "keep_quiet": Operation("spell:keep_quiet"),
    "import_workspace": Operation("workspace_import:import_workspace", "either", spans=True),
    "last_look": Operation("updates:last_look", spans=True),
    "learn": Operation("evidence:learn", "worker"),
    "list_tools": Operation("tools:list_tools", "worker"),
    "mark_setup": Operation("setup:mark_setup"),
    "mark_tool": Operation("tools:mark_tool", "worker"),
    "more_sample": Operation("sample:more_sample"),
    "notices": Operation("notices:notices"),
    "open_original": Operation("originals:open_original"),
    "overview": Operation("overview:overview", spans=True),
    "parse_schedule": Operation("schedules:parse_schedule", "anywhere"),
    "pause": Operation("pausing:pause"),
    "paused": Operation("pausing:paused"),
    "pending": Operation("waiting:pending"),
    "prompt": Operation("conversation:prompt"),
    "publish": Operation("notices:publish", spans=True),
    "pull_from_cloud": Operation("cloud:pull_from_cloud", "either"),
    "push_to_cloud": Operation("cloud:push_to_cloud", "caller"),
    "read_doc": Operation("manual:read_doc"),
    "receipt": Operation("receipt:receipt", spans=True),
    "record": Operation("evidence:record", "worker"),
    "remove_agent": Operation("agents:remove_agent"),
    "remove_sample": Operation("sample:remove_sample"),
    "remove_server": Operation("tools:remove_server"),
    "remove_skill": Operation("skills:remove_skill"),
    "remove_workflow": Operation("workflows:remove_workflow"),
    "remove_workspace": Operation("workspaces:remove_workspace", spans=True),
    "rename_workspace": Operation("workspaces:rename_workspace", spans=True),
    "replay": Operation("mail_files:replay", "caller"),
    "report": Operation("notices:report"),
    "reports": Operation("reports:reports", spans=True),
    "restore_skill": Operation("skill_history:restore_skill"),
    "resume": Operation("pausing:resume"),
    "review_questions": Operation("packets:review_questions", spans=True),
    "reword": Operation("building:reword", "worker"),
    "rules": Operation("rules:rules"),
    "run": Operation("running:run", "worker"),
    "run_agent": Operation("workbench:run_agent", "worker"),
    "runs": Operation("running:runs", spans=True),
    "save_skill": Operation("skills:save_skill"),
    "say": Operation("conversation:say"),
    "select": Operation("deciding:select"),
    "servers": Operation("server_views:servers"),
    "servers_in_full": Operation("server_views:servers_in_full", "caller"),
    "set_key": Operation("engines:set_key", "either"),
    "set_setting": Operation("settings:set_setting"),
    "set_webhook": Operation("webhooks:set_webhook"),
    "settings": Operation("settings:settings"),
    "setup": Operation("setup:setup"),
    "show_agent": Operation("agents:show_agent"),
    "show_mail": Operation("mail_files:show_mail", "caller"),
    "show_skill": Operation("skills:show_skill"),
    "skill_history": Operation("skill_history:skill_history"),
    "skills": Operation("skills:skills"),
    "sound_devices": Operation("sound_tests:sound_devices", "worker"),
    "show_workflow": Operation("workflow_details:show_workflow"),
    "sync_cloud": Operation("cloud:sync_cloud", "worker", spans=True),
    "templates": Operation("templates:templates"),
    "tend": Operation("running:tend", spans=True),
    "transcript": Operation("transcript:transcript"),
    "try_microphone": Operation("sound_tests:try_microphone", "worker"),
    "try_speaker": Operation("sound_tests:try_speaker", "worker"),
    "undo": Operation("activity:undo", spans=True),
    "upload_part": Operation("uploads:upload_part"),
    "usage": Operation("usage:usage"),
    "use_template": Operation("templates:use_template"),
    "use_workspace": Operation("workspaces:use_workspace", spans=True),
    "webhook": Operation("webhooks:webhook", "caller"),
    "weeks": Operation("overview:weeks", spans=True),
    "why": Operation("activity:why", spans=True),
    "workflows": Operation("workflows:workflows"),
    "workspaces": Operation("workspaces:workspaces", spans=True),
    "write_replies": Operation("deciding:write_replies", "worker"),
}


def perform(context: "Context", name: str, args: dict[str, Any]) -> Any:
    """JSON in, JSON out."""
    from pydantic_core import to_jsonable_python

    from handoff_voice.operations.scoping import scoped
    from handoff_voice.store.trouble import needing_room

    if name not in OPERATIONS:
        raise BadInput(f"There is no operation {name!r}. Use one of: {', '.join(OPERATIONS)}.")
    operation, args = OPERATIONS[name], dict(args)
    named = str(args.pop(IN_WORKSPACE)) if IN_WORKSPACE in args else None
    if operation.spans:
        context, place = (scoped(context, {}, named) if named else context).everywhere, {}
    else:
        context = scoped(context, args, named)
        # A switch while a worker starts must not move its work.
        place = {IN_WORKSPACE: context.workspace}
    if operation.where in ("worker", "either") and context.worker:
        return context.worker(name, args | place, context.emit)
    with needing_room(context.home.path):
        return to_jsonable_python(_function(name)(context, request_for(name, args)))


def request_type(name: str) -> "type[BaseModel]":
    kind: type[BaseModel] = get_type_hints(_function(name))["request"]
    return kind


def request_for(name: str, args: dict[str, Any]) -> "BaseModel":
    from pydantic import ValidationError

    try:
        return request_type(name).model_validate(args, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise BadInput(f"Check {field}: {first['msg']}.") from error


def _function(name: str) -> Any:
    module, _, attribute = OPERATIONS[name].target.partition(":")
    return getattr(import_module(f"handoff_voice.operations.{module}"), attribute)
