"""Commands for settings and for checking the installation."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from handoff_voice.cli.shell import Json, Shell
from handoff_voice.daemon.instance import has_screen
from handoff_voice.store.trouble import StoreTrouble

settings = typer.Typer(help="Show and change settings.")


@settings.callback(invoke_without_command=True)
def _settings(ctx: typer.Context) -> None:
    if ctx.invoked_subcommand is None:
        list_settings(ctx)


@settings.command("list")
def list_settings(ctx: typer.Context) -> None:
    """Every setting, with its value."""
    shell = Shell.of(ctx)
    values = shell.call("settings")
    shell.show(values, [f"# {shell.home.settings_file}", *(_line(values, name) for name in values)])


@settings.command("set")
def set_setting(
    ctx: typer.Context,
    name: str,
    value: Annotated[str, typer.Argument(help="Leave it out to restore the default.")] = "",
) -> None:
    """Change one setting."""
    shell = Shell.of(ctx)
    values = shell.call("set_setting", {"name": name, "value": value})
    if name.replace("-", "_") == "start_at_login" and not shell.daemon:
        from handoff_voice.desktop.autostart import start_at_login

        start_at_login(shell.home, values["start_at_login"])
    shell.show(values, [_line(values, name.replace("-", "_"))])


def doctor(
    ctx: typer.Context,
    installed: Annotated[
        bool, typer.Option("--self-test", help="Check this copy of Handoff instead.")
    ] = False,
) -> None:
    """Check everything that is set up, and give the fix for what does not work."""
    shell = Shell.of(ctx)
    checks = _self_test() if installed else _checkup(shell)
    lines = [
        f"{each['status']:8}{each['check']}{': ' + each['fix'] if each['fix'] else ''}"
        for each in checks
    ]
    shell.show(checks, lines)
    if any(each["status"] == "failed" for each in checks):
        raise typer.Exit(1)


def _checkup(shell: Shell) -> list[Json]:
    try:
        checks: list[Json] = shell.call("doctor")
    except StoreTrouble as error:
        from handoff_voice.operations.doctor import Check, storage_checks

        rest = storage_checks(shell.home, datetime.now(UTC))[1:]
        failed = Check(check="database", status="failed", fix=str(error))
        checks = [check.model_dump() for check in (failed, *rest)]
    if has_screen():
        from handoff_voice.desktop.checks import desktop_checks

        checks += [check.model_dump() for check in desktop_checks()]
    return checks


def _self_test() -> list[Json]:
    from handoff_voice.cli.self_test import self_test

    return [check.model_dump() for check in self_test()]


def _line(values: Json, name: str) -> str:
    value = values[name]
    shown = str(value).lower() if isinstance(value, bool) else value
    return f"{name} = {'' if value is None else shown}"
