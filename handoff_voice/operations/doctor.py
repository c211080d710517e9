"""Checks of what is set up. Each makes a real call, and each failure comes with its fix."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal

from handoff_voice.connectors.registry import open_tracker
from handoff_voice.connectors.tools.health import health
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.store.backups import unpack, workroom
from handoff_voice.store.home import Home
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.survey import Survey
from handoff_voice.store.trouble import LEAST_ROOM, damaged, trouble_with
from handoff_voice.store.workspaces import all_workspaces

_PROBE_SECONDS = 60
_SPEECH_SECONDS = 240
_ROOM = 100_000_000
_STALE = timedelta(days=7)


class Check(Value):
    check: str
    status: Literal["ok", "warning", "failed"]
    """A warning is something that Handoff works without."""
    fix: str = ""


def doctor(context: Context, request: Nothing) -> list[Check]:
    checks = [_needed("settings", lambda: context.settings)]
    readable = checks[0].status == "ok"
    checks += (stored := storage_checks(context.home, context.now()))
    if stored[0].status == "failed":
        return checks
    oldest = context.store.find(Run, limit=1)
    is_overdue = oldest and context.now() - oldest[0].started > _STALE
    if is_overdue and not Shelf(context.home.path).backups():
        fix = "There is none yet. The daemon makes one daily, and so does: handoff backup"
        checks.append(_optional("backup", False, fix))
    accounts = context.mailboxes()
    checks += [_needed(f"mailbox {a.address}", partial(_reach, context, a)) for a in accounts]
    for workspace in all_workspaces(context.store):
        inside = context.within(workspace.id)
        place = f" in {workspace.name}" if inside.workspace_name else ""
        own = [*_beyond_mail(inside), *(_tickets(inside) if readable else ())]
        checks += [each.but(check=each.check + place) for each in own]
    if not (accounts or context.store.count(Workflow)):
        checks.append(_optional("mailbox", False, "Connect one with: handoff connect imap"))
    if any(workflow.active for workflow in context.store.find(Workflow)):
        fix = "Nothing runs on schedule until you start it with: handoff daemon"
        checks.append(_optional("daemon", context.home.is_locked("daemon"), fix))
    if readable:
        checks += [*_configured(context), *_speech(context)]
    return [*checks, *_sound(), *_desktop()]


def storage_checks(home: Home, now: datetime) -> list[Check]:
    """They take no context, which a damaged database would keep from opening."""
    free = shutil.disk_usage(home.path).free
    size = home.database_file.stat().st_size if home.database_file.exists() else 0
    tight = f"Only {free // 10**6} MB is free on the disk that holds {home.path}. Free some space."
    checks = [_needed("database", partial(_read_through, home))]
    if free < LEAST_ROOM:
        return [*checks, Check(check="free space", status="failed", fix=tight)]
    checks.append(_optional("free space", free > _ROOM + 2 * size, tight))
    if shelved := Shelf(home.path).backups():
        checks.append(_backup_check(home, shelved[0].path, now))
    return checks


def _read_through(home: Home) -> None:
    with closing(SqliteStore(home.database)) as store, store.together():
        pass  # Only a writer meets another program's lock.
    try:
        with closing(Survey(home.database)) as database:
            if not database.is_sound():
                raise damaged(home.database)
    except sqlite3.Error as error:
        raise trouble_with(home.database, error) from error


def _backup_check(home: Home, newest: Path, now: datetime) -> Check:
    anew = "Make one with: handoff backup"
    try:
        with workroom(home) as room:
            made = unpack(newest, room / "checked.db").manifest.made
    except BadInput:
        return _optional("backup", False, f"The last backup, {newest}, cannot be used. {anew}")
    except HandoffError as error:
        return _optional("backup", False, f"The last backup could not be checked. {error}")
    stale = f"The last backup is from {made.astimezone():%Y-%m-%d}. {anew}"
    return _optional("backup", abs(now - made) < _STALE, stale)


def _reach(context: Context, account: Account) -> None:
    with context.source(account) as source:
        source.check()


def _beyond_mail(context: Context) -> Iterator[Check]:
    for connection in context.store.find(Connection):
        trial = partial(health, connection, context.store, context.secrets, context.home.path)
        yield _needed(f"connection {connection.id}", trial)
    for workflow in context.store.find(Workflow):
        for source in () if workflow.is_mail else context.accounts(workflow):
            yield _needed(f"workflow {workflow.id}", partial(_reach, context, source))


def _reach_tracker(context: Context, destination: str) -> None:
    with closing(open_tracker(destination, context.store, context.secrets)) as tracker:
        tracker.check()


def _tickets(context: Context) -> Iterator[Check]:
    settings = context.settings
    if settings.tickets != "folder":
        yield _needed("tickets", partial(_reach_tracker, context, settings.tickets))
    elif settings.tickets_folder:
        yield _needed("tickets folder", partial(_write_in, context.tickets_folder))


def _configured(context: Context) -> Iterator[Check]:
    settings = context.settings
    if settings.model != "none":
        yield model_check(context)
    if settings.tracing != "off":
        from handoff_voice.runs.tracing import collector_answers

        fix = "No collector takes traces. Start one, or set OTEL_EXPORTER_OTLP_ENDPOINT to yours."
        yield _optional("tracing", collector_answers(), fix)


def _write_in(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise HandoffError(
            f"Cannot write in {folder}: {error.strerror}. Set tickets_folder to another folder."
        ) from error


def model_check(context: Context) -> Check:
    from handoff_voice.runs.providers.trial import try_model

    name = f"model {context.settings.model}"
    try:
        trouble = try_model(context)
    except HandoffError as error:
        return Check(check=name, status="failed", fix=str(error))
    return _optional(name, trouble is None, trouble or "")


def _speech(context: Context) -> list[Check]:
    program = [sys.executable, "-m", "handoff_voice.operations.doctor_speech"]
    env = context.home.environment() | {"HF_HUB_OFFLINE": "1"}
    try:
        trial = subprocess.run(program, capture_output=True, env=env, timeout=_SPEECH_SECONDS)
        printed, finished = trial.stdout, trial.returncode == 0
    except subprocess.TimeoutExpired as late:
        printed, finished = late.stdout or b"", False
    lines = [line for line in printed.splitlines() if line.startswith(b'{"check"')]
    checks = [Check.model_validate_json(line) for line in lines]
    fix = f"A speech engine crashed or hung. To see why, run: {' '.join(program)}"
    return checks if finished else [*checks, _optional("speech", False, fix)]


def _sound() -> list[Check]:
    if not _works("import sounddevice"):
        return [_optional("sound", False, "Install PortAudio (on Debian: libportaudio2).")]
    return [
        _optional(
            name,
            _works(f"import sounddevice; sounddevice.query_devices(kind={kind!r})"),
            f"No {name} was found. Plug one in; meanwhile you can type and click.",
        )
        for name, kind in (("microphone", "input"), ("speaker", "output"))
    ]


def _desktop() -> list[Check]:
    if sys.platform == "win32":
        fix = "Questions open in the browser. Install Microsoft's WebView2 Runtime."
        return [_optional("window", _works("import orb_ui.window as w; w.load_webview()"), fix)]
    if sys.platform == "darwin":
        return [_optional("window", _works("import webview"), "Install Handoff again.")]
    webkit = "import gi; gi.require_version('WebKit2', '4.1')"
    fix = (
        "Questions open in the browser. For the orb's own window and the tray's menu, install"
        " WebKitGTK (on Debian: gir1.2-webkit2-4.1) and Handoff's `gtk` extra."
    )
    return [_optional("window", _works(webkit), fix)]


def _works(code: str) -> bool:
    """In a process of its own, since a native library can crash or hang."""
    try:
        probe = [sys.executable, "-c", code]
        return subprocess.run(probe, capture_output=True, timeout=_PROBE_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def _needed(name: str, attempt: Callable[[], object]) -> Check:
    try:
        attempt()
    except HandoffError as error:
        return Check(check=name, status="failed", fix=str(error))
    return Check(check=name, status="ok")


def _optional(name: str, works: bool, fix: str) -> Check:
    return Check(check=name, status="ok") if works else Check(check=name, status="warning", fix=fix)
