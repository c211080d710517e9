"""Commands for how things stand, and for past runs."""

from typing import Annotated

import typer

from handoff_voice.cli.reports import local_time, run_lines
from handoff_voice.cli.shell import Json, Shell, counted

runs = typer.Typer(help="Past runs.")

After = Annotated[str, typer.Option(metavar="ID", help="The last one of the page before.")]


def overview(
    ctx: typer.Context, weeks: Annotated[int, typer.Option(help="How many to show.")] = 12
) -> None:
    """Show what is waiting, the latest and next runs, and each week's figures."""
    shell = Shell.of(ctx)
    found = shell.call("overview") | shell.call("weeks", {"weeks": weeks})
    lines = [notice["text"] for notice in found["notices"]]
    lines.append(f"{counted(len(found['questions']), 'question')} waiting.")
    lines += [_run_line(run) for run in found["latest"]]
    for each in found["upcoming"]:
        when = f"on {local_time(each['at'])}" if each["at"] else "when something arrives"
        lines.append(f"{each['name']} runs next {when}.")
    lines += [
        f"Week of {week['monday']}: {counted(week['questions'], 'question')},"
        f" {_percent(week['share_alone'])} handled alone, error {_percent(week['error'])}"
        for week in found["weeks"]
        if week["judged"] or week["questions"]
    ]
    if found["budget"]:
        lines.append(f"The error budget is {_percent(found['budget'])}.")
    shell.show(found, lines)


@runs.callback(invoke_without_command=True)
def _runs(ctx: typer.Context) -> None:
    if ctx.invoked_subcommand is None:
        list_runs(ctx)


@runs.command("list")
def list_runs(ctx: typer.Context, limit: int = 20, after: After = "") -> None:
    """The latest runs, newest first."""
    shell = Shell.of(ctx)
    found = shell.call("runs", {"limit": limit, "after": after})
    shell.show(found, [_run_line(run) for run in found] or ["Nothing has run yet."])


@runs.command()
def show(ctx: typer.Context, run_id: str) -> None:
    """Every node, model turn and tool call of one run, with its time and cost."""
    shell = Shell.of(ctx)
    run = shell.call("inspect_run", {"run": run_id})
    lines = [_run_line(run), *run["problems"], run["model_trouble"]]
    lines += [_span_line(span) for span in run["spans"] or []]
    if run["spans"] is None:
        lines.append("No timeline was recorded for this run.")
    lines.append(f"It cost ${run['usage']['usd']:.4f}.")
    lines.append(f"See what it did with: handoff activity --run {run['id']}")
    shell.show(run, filter(None, lines))


def _run_line(run: Json) -> str:
    notes = [run["late"] and "late", run["missed"] and f"also for {run['missed']} missed"]
    lateness = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return (
        f"{run['id']}  {local_time(run['started'])}  {run['workflow']}  {run['status']}"
        f"{lateness}  {run['error'] or run_lines(run)[0]}"
    )


def _span_line(span: Json) -> str:
    name = span["name"] or f"{span['times']} more"
    tokens = span["input_tokens"] + span["output_tokens"]
    notes = [
        name if span["kind"] == "node" else f"{span['kind']}: {name}",
        span["place"],
        span["items"] and counted(span["items"], "item"),
        tokens and f"{counted(tokens, 'token')}, ${span['usd']:.4f}",
        span["ending"] != "done" and span["ending"],
    ]
    indent = "  " * (span["kind"] in ("model", "tool"))
    times = f"{span['start_ms'] / 1000:9.3f} s {span['ms']:10.1f} ms"
    return f"{times}  {indent}{', '.join(filter(None, notes))}"


def _percent(share: float | None) -> str:
    return "not measured" if share is None else f"{share:.1%}"
