"""Commands that back up, restore and erase the state folder.

None needs the daemon or a store that opens, since either may be what is broken.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from handoff_voice.cli.shell import Shell, plain
from handoff_voice.daemon.instance import start_daemon
from handoff_voice.domain.errors import BadInput
from handoff_voice.store.shelf import Shelf
from handoff_voice.store.trouble import StoreTrouble


def backup(
    ctx: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="Or a folder. By default, it joins the daily ones.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show those that there are.")] = False,
) -> None:
    """Back up workflows, rules, history and settings. Sign-ins are left out."""
    shell = Shell.of(ctx)
    if listing:
        if file:
            raise BadInput("--list takes no file. Leave one of them out.")
        _list(shell)
        return
    from handoff_voice.store.backups import back_up, back_up_to
    from handoff_voice.store.sqlite import SqliteStore

    home, now = shell.home, datetime.now(UTC)
    if not (home.database_file.exists() or Shelf(home.path).backups()):
        raise BadInput(f"There is nothing to back up in {home.path}. Set Handoff up first.")
    with suppress(StoreTrouble):
        # Opening gives an older database its lineage, by which a restore knows its backups.
        SqliteStore(home.database).close()
    if file is None:
        path = back_up(home, "manual", now)
    else:
        path = file.absolute()
        path = path / f"handoff-{now.astimezone():%Y-%m-%d-%H%M%S}.zip" if path.is_dir() else path
        if path.exists():
            raise BadInput(f"{path} already exists. Name another file, or remove it.")
        try:
            back_up_to(home, path, now)
        except OSError as error:
            raise BadInput(f"Cannot write {path}: {error.strerror}. Name another file.") from error
    shell.show({"file": str(path)}, [f"Wrote {path}. It holds the text of mail: keep it private."])


def _list(shell: Shell) -> None:
    found = Shelf(shell.home.path).backups()
    listed = [{"file": str(each.path), "day": each.day, "reason": each.reason} for each in found]
    lines = [f"{each.day}  {each.reason:8}{each.path}" for each in found]
    shell.show(listed, lines or ["There is no backup yet. Make one with: handoff backup"])


def restore(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="By default, the newest backup.")] = None,
) -> None:
    """Go back to a backup. What it replaces is kept, and nothing done since is done again."""
    from handoff_voice.store import restoring

    shell = Shell.of(ctx)
    stopped: list[bool] = []
    try:
        done = restoring.restore(
            shell.home, file, datetime.now(UTC), lambda: stopped.append(shell.stop_daemon())
        )
    finally:
        if any(stopped) and shell.interactive:
            start_daemon(shell.home)
        elif any(stopped):
            shell.tell("The daemon was stopped for this. Start it again with: handoff daemon")
    lines = [f"Passed over {path}, which cannot be used." for path in done.skipped]
    lines.append(f"Restored the backup of {done.made.astimezone():%Y-%m-%d %H:%M}.")
    if done.replaced:
        lines.append(f"What it replaced is kept in {done.replaced}")
    if done.asking:
        lines.append(
            f"Not all that was done since is known, so the next run of {', '.join(done.asking)}"
            " asks about what it finds instead of acting."
        )
    lines.append("Sign-ins are in no backup. Check them with: handoff doctor")
    shell.show(done.model_dump(mode="json") | {"stopped": any(stopped)}, lines)


def erase(
    ctx: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    models: Annotated[
        bool | None,
        typer.Option(
            "--models/--keep-models",
            help="Handoff's cache of speech models, which all state folders share."
            " By default it is kept only with --state-dir.",
        ),
    ] = None,
) -> None:
    """Erase all that Handoff keeps on this computer, backups and sign-ins too."""
    from handoff_voice.desktop.autostart import start_at_login
    from handoff_voice.operations.erasing import erase_everything, left_in_aws

    shell = Shell.of(ctx)
    home = shell.home
    if shell.workspace:
        raise BadInput("This erases every workspace. For one, use: handoff workspaces remove NAME")
    if not yes:
        warning = (
            f"This erases Handoff's workflows, rules, history, sign-ins and backups, and the"
            f" tickets and drafts in {home.path}, for good. {left_in_aws(home) or ''}".strip()
        )
        if not shell.interactive:
            raise BadInput(f"{warning} To go on, add --yes.")
        typer.confirm(plain(f"{warning} Go on?"), abort=True)
    shell.stop_daemon()
    erased = erase_everything(
        home,
        models=not home.self_contained if models is None else models,
        first=lambda: start_at_login(home, False),
    )
    lines = ["Erased. Your mail, and what Handoff made in other places, are untouched."]
    lines += [f"Left alone, as it is not Handoff's: {path}" for path in erased.left]
    lines += [f"Left, since other programs or state folders share it: {p}" for p in erased.shared]
    shell.show(erased.model_dump(), [*lines, *filter(None, [erased.aws])])
