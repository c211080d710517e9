"""A file to attach to a bug report.

Nothing is scrubbed out of it, because nothing of the person's is put in: each value is a number, a
switch, a time, or a word that Handoff, Python or an installed package defines.
"""

import json
import os
import platform
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from typing import Any, Literal, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from handoff_voice.connectors.registry import MAILBOXES, TEMPLATES
from handoff_voice.connectors.tools.catalogue import CATALOGUE
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.notes import Notice
from handoff_voice.domain.runs import RunSummary
from handoff_voice.domain.workflows import INBOX_TEMPLATE, Workflow
from handoff_voice.operations.registry import OPERATIONS
from handoff_voice.runs.context import Context
from handoff_voice.store.home import Home
from handoff_voice.store.installation import DISTRIBUTION, installed_version
from handoff_voice.store.log_outline import latest_outlines, type_name
from handoff_voice.store.migrations import MIGRATIONS
from handoff_voice.store.settings import Settings, written_settings
from handoff_voice.store.survey import Survey

Json = dict[str, Any]

_FORMAT = 1
_RUNS, _LOG_RECORDS = 20, 200
_KINDS = {INBOX_TEMPLATE, *TEMPLATES, *MAILBOXES}
_RUN_FIELDS = {
    *("started", "cause", "late", "status", "retryable"),
    *("items", "handled", "asked", "held", "passed", "older"),
}
_NOTICES = {
    *OPERATIONS,
    *("problems", "skipped", "cap:run", "cap:day", "model", "model:fallback", "model:barren"),
    *("model:agent", "window", "hotkey", "start-at-login", "webhooks", "muted", "upgraded"),
    *("wake-word", "voice", "voice-fallback", "recogniser", "recogniser-fallback"),
}
_DESKTOPS = {"gnome", "kde", "xfce", "x-cinnamon", "mate", "lxqt", "sway", "hyprland", "cosmic"}


class Diagnostics(Value):
    file: str
    """A name for it."""
    text: str


def diagnostics(context: Context, request: Nothing) -> Diagnostics:
    return diagnostics_of(context.home)


def diagnostics_of(home: Home) -> Diagnostics:
    """It takes no context, which a damaged database would keep from opening."""
    now = datetime.now(UTC).replace(microsecond=0)
    document = {"format": _FORMAT, "made": now.isoformat(), "version": installed_version()}
    document |= _each_apart(
        system=_system,
        daemon_running=partial(home.is_locked, "daemon"),
        settings=partial(_settings, home),
        database=partial(_database, home),
        log=lambda: [each.model_dump(mode="json") for each in latest_outlines(home, _LOG_RECORDS)],
        packages=_packages,
    )
    name = f"handoff-diagnostics-{now:%Y%m%d-%H%M%S}.json"
    return Diagnostics(file=name, text=json.dumps(document, indent=2) + "\n")


def _each_apart(**parts: Callable[[], object]) -> Json:
    """Whatever is broken, the other parts are still wanted."""
    found: Json = {}
    for name, read in parts.items():
        try:
            found[name] = read()
        except Exception as error:
            found[name] = {"unreadable": getattr(error, "sqlite_errorname", type_name(error))}
    return found


def _system() -> Json:
    release = {}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
    desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":")
    return {
        "os": platform.system(),
        "release": _number(platform.mac_ver()[0] or platform.win32_ver()[1] or platform.release()),
        "distribution": f"{release.get('ID', '')} {_number(release.get('VERSION_ID', ''))}".strip(),
        "desktop": sorted(_DESKTOPS.intersection(desktops)),
        "wayland": bool(os.environ.get("WAYLAND_DISPLAY")),
        "machine": platform.machine(),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
    }


def _number(version: str) -> str:
    """Whoever builds a kernel or a package can end its version with their own name."""
    return re.split(r"[^\d.]", version)[0].rstrip(".")


def _packages() -> dict[str, str]:
    """Those that Handoff depends on. Others beside them could be the person's own."""
    found: dict[str, str] = {}
    wanted = [DISTRIBUTION]
    while wanted:
        name = re.sub(r"[_.]", "-", re.split(r"[^\w.-]", wanted.pop())[0]).lower()
        if name not in found:
            with suppress(metadata.PackageNotFoundError):
                package = metadata.distribution(name)
                found[name] = package.version.partition("+")[0]
                wanted += package.requires or []
    return dict(sorted(found.items()))


def _settings(home: Home) -> Json:
    try:
        written, state = written_settings(home.settings_file), "read"
    except BadInput:
        written, state = {}, "unreadable"
    return {
        "file": state if home.settings_file.exists() else "absent",
        "unknown_names": len(written.keys() - Settings.model_fields.keys()),
        "values": {name: _setting(name, written) for name in Settings.model_fields},
    }


def _setting(name: str, written: Json) -> object:
    """Checked alone, so that one bad value does not hide the rest."""
    field = Settings.model_fields[name]
    given = os.environ.get(f"HANDOFF_{name.upper()}", written.get(name, field.default))
    config = ConfigDict(str_strip_whitespace=True)
    try:
        value = TypeAdapter(field.rebuild_annotation(), config=config).validate_python(given)
    except ValidationError:
        return "invalid"
    if isinstance(value, bool | int | float) or get_origin(field.annotation) is Literal:
        return value
    return "default" if value == field.default else "set"


def _database(home: Home) -> Json | None:
    if not (path := home.database_file).exists():
        return None
    with closing(Survey(path)) as db:
        return {"schema": db.schema(), "expected_schema": len(MIGRATIONS)} | _each_apart(
            records=db.counts,
            accounts=lambda: Counter(_known(a.kind, _KINDS) for a in db.newest("account", Account)),
            connections=lambda: Counter(map(_connection, db.newest("connection", Connection))),
            workflows=lambda: Counter(map(_workflow, db.newest("workflow", Workflow))),
            notices=lambda: Counter(map(_notice, db.newest("notice", Notice))),
            runs=lambda: list(map(_run, db.newest("run", RunSummary, _RUNS))),
        )


def _connection(connection: Connection) -> str:
    way = "program" if connection.command else "http" if connection.url else "api"
    return f"{_known(connection.service, CATALOGUE)}, {way}, auth {connection.auth}"


def _workflow(workflow: Workflow) -> str:
    return f"{_known(workflow.template, _KINDS)}, {'on' if workflow.active else 'off'}"


def _notice(notice: Notice) -> str:
    """Its id may end with a workflow's or an agent's, which is made from a name."""
    kinds = (kind for kind in _NOTICES if f"{notice.id}:".startswith(f"{kind}:"))
    return max(kinds, key=len, default="other")


def _run(run: RunSummary) -> Json:
    return run.model_dump(mode="json", include=_RUN_FIELDS) | {
        "template": _known(run.template, _KINDS),
        "problems": len(run.problems),
        "model_trouble": bool(run.model_trouble),
    }


def _known(word: str, words: Collection[str]) -> str:
    return word if word in words else "other"
