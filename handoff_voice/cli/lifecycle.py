"""Commands that start, show and stop the daemon."""

import subprocess
import sys
from contextlib import nullcontext, suppress
from typing import Annotated

import typer

from handoff_voice.cli.shell import Json, Shell
from handoff_voice.daemon.client import Client, connect
from handoff_voice.daemon.instance import has_screen, is_running, start_daemon
from handoff_voice.domain.errors import BadInput, HandoffError


def daemon(
    ctx: typer.Context,
    headless: Annotated[bool, typer.Option("--headless", help="No tray and no window.")] = False,
    console: Annotated[bool, typer.Option("--open", help="Show the console too.")] = False,
    no_restart: Annotated[
        bool, typer.Option("--no-restart", help="Leave a crash to a service manager.")
    ] = False,
) -> None:
    """Run the daemon, in the foreground. If it is already running, show it."""
    shell = Shell.of(ctx)
    if console and (headless or not has_screen()):
        raise BadInput("There is no screen to open the console on. Leave out --open.")
    if shell.daemon:
        state = shell.daemon.call("status")
        running = f"Handoff is already running (process {state['pid']})"
        if headless or not (has_screen() and state["screen"]):
            raise HandoffError(f"{running}. End it with: handoff stop")
        shell.daemon.call("console" if console else "open")
        shell.show(state, [f"{running}, and has opened its window."])
        return
    from handoff_voice.daemon.app import run_daemon

    def ready(state: Json) -> None:
        shell.show(state, [f"Handoff is running at {state['url']}. Stop it with Ctrl+C."])

    try:
        run_daemon(
            shell.home, headless=headless, console=console, restart=not no_restart, on_ready=ready
        )
    except HandoffError as error:
        # Started at login or after a crash, it has no terminal to say this in. With --open, the
        # installed app shows it.
        unseen = not (headless or console or shell.json or (sys.stderr and sys.stderr.isatty()))
        if unseen and has_screen() and not is_running(shell.home):
            _alert_apart(shell, str(error))
        raise


def _alert_apart(shell: Shell, text: str) -> None:
    """In a process of its own, so that whoever started this one is not kept waiting."""
    show = "import sys; from handoff_voice.desktop.alert import alert; alert(sys.argv[1])"
    nowhere = subprocess.DEVNULL
    command, env = [sys.executable, "-c", show, text], shell.home.environment()
    subprocess.Popen(command, env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere)


def status(ctx: typer.Context) -> None:
    """Say whether the daemon runs, and what trouble it has met."""
    shell = Shell.of(ctx)
    state: Json = {"running": False, "pid": None, "url": None}
    line = "Handoff is not running, so nothing runs on schedule. Start it with: handoff daemon"
    if shell.daemon:
        state = shell.daemon.call("status")
        line = f"Handoff is running (process {state['pid']}) at {state['url']}"
        if state["held_because"]:
            line += f" and is keeping quiet, because {state['held_because']}."
    troubles = state.pop("troubles", {})
    notices = [{"id": key, "text": text} for key, text in troubles.items()]
    with suppress(HandoffError) if troubles else nullcontext():
        notices += shell.call("notices")
    shell.show(state | {"notices": notices}, [line, *(notice["text"] for notice in notices)])


def dismiss(ctx: typer.Context) -> None:
    """Clear the notices that `status` and the window show."""
    shell = Shell.of(ctx)
    shell.show(shell.call("dismiss"), ["Dismissed."])


def stop(ctx: typer.Context) -> None:
    """Stop the daemon."""
    shell = Shell.of(ctx)
    stopped = shell.stop_daemon()
    line = "Stopped." if stopped else "Handoff was not running."
    shell.show({"running": False, "stopped": stopped}, [line])


def open_window(
    ctx: typer.Context,
    page: Annotated[str | None, typer.Argument(help="Such as rules or welcome.")] = None,
    orb: Annotated[bool, typer.Option("--orb", help="The small window instead.")] = False,
    link: Annotated[
        bool, typer.Option("--link", help="Print its private address, for a browser.")
    ] = False,
) -> None:
    """Show the console, starting the daemon if need be."""
    shell = Shell.of(ctx)
    if orb and (page or link):
        raise BadInput("A page and --link are for the console. Leave out --orb.")
    if link:
        client = shell.daemon or _started(shell)
        address = client.address.console(page)
        shell.show(client.call("status") | {"link": address}, [address])
        return
    client = running_daemon(shell)
    client.call("open" if orb else "console", {"page": page})
    shell.show(client.call("status"), [])


def running_daemon(shell: Shell) -> Client:
    """Started if need be, on a desktop."""
    if not (shell.daemon or has_screen()):
        raise BadInput("There is no screen to open it on. Use `handoff pending` instead.")
    return shell.daemon or _started(shell)


def see_to_daemon(shell: Shell, workflow: Json) -> None:
    """A workflow that is switched on needs the daemon. A script is told; for a person it starts."""
    if shell.daemon or not (workflow["active"] and workflow["triggered"]):
        return
    job, need = "keeps the schedule", "It runs by itself only while the daemon does"
    if workflow.get("place", "here") != "here":
        job, need = "brings you its questions", "Its questions reach you through the daemon"
    if shell.interactive:
        _started(shell)
        shell.tell(f"I have started the daemon, which {job}. End it with: handoff stop")
    else:
        shell.tell(f"{need}. Start that with: handoff daemon")


def _started(shell: Shell) -> Client:
    process = start_daemon(shell.home)
    client = shell.daemon = connect(shell.home, starting=lambda: process.poll() is None)
    if client is None:
        raise HandoffError("The daemon did not start. See why by running: handoff daemon")
    return client
