"""Commands for what is waiting and what was done."""

from typing import Annotated

import typer

from handoff_voice.cli.history import After
from handoff_voice.cli.reports import guess_line, local_time, message_line
from handoff_voice.cli.shell import Json, Shell, counted
from handoff_voice.domain.errors import Unavailable

ActionId = Annotated[str | None, typer.Argument(help="The latest action by default.")]

_DECIDERS = {"person": "you", "rule": "a rule", "model": "Handoff"}


def pending(
    ctx: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Also show what was left without a question.")
    ] = False,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="First drop what you dealt with in your mail program.")
    ] = False,
) -> None:
    """List what is waiting for you."""
    shell = Shell.of(ctx)
    try:
        waiting = shell.call("pending", {"refresh": refresh})
    except Unavailable as error:
        if not refresh:
            raise
        shell.tell(f"This list may be out of date. {error}")
        waiting = shell.call("pending")
    shown = [item for item in waiting if everything or not item["held"]]
    lines = [
        line
        for item in shown
        for line in (
            f"{item['id']}  {message_line(item)}",
            *(
                f"    {each}"
                for each in [*item["details"].splitlines(), guess_line(item), *_options(item)]
            ),
        )
    ]
    usual = "archive it" if shown and shown[0]["mail"] else "yes"
    usual = "answer: WORDS" if shown and "answer" in shown[0]["options"] else usual
    lines.append(f'Answer with: handoff answer "{usual}"' if shown else "Nothing is waiting.")
    if held := len(waiting) - len(shown):
        lines.append(f"{counted(held, 'more unsure item')} left unasked: handoff pending --all")
    shell.show(waiting, lines)


def answer(
    ctx: typer.Context,
    phrase: str,
    decision: Annotated[str | None, typer.Option(help="The first pending one by default.")] = None,
) -> None:
    """Answer a question, in the words that you would say."""
    shell = Shell.of(ctx)
    said = shell.call("answer", {"text": phrase, "decision": decision})
    shell.show({"applied": said["applied"], "reply": said["reply"]}, [said["reply"]])


def activity(
    ctx: typer.Context,
    limit: int | None = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Or their beginnings.")] = "",
    by: Annotated[str | None, typer.Option(metavar="WHO", help="person, rule or model.")] = None,
    workflow: Annotated[str | None, typer.Option(help="Only what this workflow did.")] = None,
    run: Annotated[str | None, typer.Option(help="Only what this run did alone.")] = None,
    after: After = "",
) -> None:
    """List what was done, newest first."""
    shell = Shell.of(ctx)
    # A person wants a screenful. A script that names no limit wants everything.
    limit = 30 if limit is None and not shell.json else limit
    wanted = {"search": search, "by": by, "workflow": workflow, "run": run, "after": after}
    actions = shell.call("activity", wanted | {"limit": limit})
    none = "No action matches." if any(wanted.values()) else "Nothing has been done yet."
    shell.show(actions, [_action_line(each) for each in actions] or [none])


def why(ctx: typer.Context, action_id: ActionId = None) -> None:
    """Say why something was done."""
    shell = Shell.of(ctx)
    action = shell.call("why", {"action": action_id})
    rule = f"Change the rule with: handoff rules edit {action['rule']}" if action["rule"] else ""
    shell.show(action, filter(None, [_action_line(action), action["why"], action["detail"], rule]))


def undo(
    ctx: typer.Context,
    action_id: ActionId = None,
    run: Annotated[str | None, typer.Option(help="Undo all that this run did alone.")] = None,
    decision: Annotated[str | None, typer.Option(help="Undo your answer, and ask again.")] = None,
) -> None:
    """Take an action back. The message then stays where it is."""
    shell = Shell.of(ctx)
    chosen = {"action": action_id, "run": run, "decision": decision}
    result = shell.call("undo", chosen | {"ask_again": decision is not None})
    shell.show(result, [result["reply"]])


def _options(item: Json) -> list[str]:
    """Of an agent's question."""
    return [f"- {each[7:]}" for each in item["options"] if each.startswith("answer:")]


def _action_line(action: Json) -> str:
    state = "" if action["state"] == "done" else f" ({action['state']})"
    return (
        f"{action['id']}  {local_time(action['at'])}  {action['action']}{state}"
        f" by {_DECIDERS[action['decided_by']]}: {message_line(action)}"
    )
