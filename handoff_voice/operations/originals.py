"""Opening the message behind a card, in the person's own mail program.

The account decides how. Nothing in a message chooses the program, the scheme or a file's name.
"""

import os
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from handoff_voice.connectors.links import webmail_link
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Value
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.operations.short_lived import new_file
from handoff_voice.runs.context import Context

_KEPT = timedelta(days=1)
_OPENER_SECONDS = 3
"""An opener fails at once or not at all, but may stay for as long as the program that it starts."""


class OpenOriginal(Value):
    decision: str


class Opened(Value):
    reply: str


def open_original(context: Context, request: OpenOriginal) -> Opened:
    decision = context.store.get(Decision, request.decision)
    if decision is None:
        raise BadInput(f"There is no decision {request.decision!r}. See: handoff pending")
    account = context.store.get(Account, decision.account)
    if account is None:
        raise BadInput("That mailbox is no longer connected. Connect it again first.")
    if decision.item.link:
        _launch(decision.item.link)
        return Opened(reply="It is opening.")
    if decision.item.hint:
        raise BadInput("There is no more to it than the card shows.")
    if link := webmail_link(account, decision.item.message_id):
        _launch(link)
        return Opened(reply="It is opening in your browser.")
    _launch(str(_saved_copy(context, account, decision)))
    return Opened(reply="A copy is opening in your mail program.")


def _saved_copy(context: Context, account: Account, decision: Decision) -> Path:
    with context.mailbox(account) as mailbox:
        raw = mailbox.original(decision.item)
    if raw is None:
        raise HandoffError("That message is no longer in the mailbox. Look in your mail program.")
    path = new_file(context, context.home.path / "originals" / f"{decision.id}.eml", _KEPT)
    # Some openers go by a file's first bytes and not its name, and would run a web page.
    path.write_bytes(b"Received: by Handoff (a copy to read)\r\n" + raw)
    return path


def _launch(target: str) -> None:
    try:
        if sys.platform == "win32":
            os.startfile(target)
        else:
            opener = subprocess.Popen(
                ["open" if sys.platform == "darwin" else "xdg-open", target],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            with suppress(subprocess.TimeoutExpired):
                if opener.wait(_OPENER_SECONDS):
                    raise OSError
    except OSError as error:
        raise HandoffError(f"No program is set up to open it. Open it by hand: {target}") from error
