"""What each notification says, and what its buttons ask the daemon for."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from handoff_voice.desktop.notifications import Bulletin
from handoff_voice.domain.actions import ARCHIVE, CALL, LEAVE
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.releases import Release
from handoff_voice.domain.reports import Report

Request = Callable[[str, dict[str, Any]], None]

_LONGEST_NAME, _LONGEST_SUBJECT = 40, 400
_LINES_SHOWN = 10
# Notification servers turn these into something to click.
_LINK = re.compile(r"\b(\w+://|www\.)\S+", re.IGNORECASE)


def batch_bulletin(questions: Sequence[Sequence[Decision]], request: Request) -> Bulletin:
    """The buttons answer the first question, as it was when this was made."""
    question = questions[0]
    first, several = question[0], len(question) > 1
    who = (first.item.sender_name or first.item.sender or "an unknown sender")[:_LONGEST_NAME]
    # A stranger's words go in the title, where the specification allows no markup.
    title = f"From {who}: {first.item.subject[:_LONGEST_SUBJECT] or '(no subject)'}"
    usual = [first.suggestion, LEAVE] if first.item.hint else [first.suggestion, ARCHIVE, LEAVE]
    offered = [action for action in dict.fromkeys(usual) if action]
    words = [action.plural_wording if several else action.wording for action in offered]
    text = [
        f"The first of {len(questions)} questions." if len(questions) > 1 else "",
        f"It stands for {len(question)} similar {'items' if first.item.hint else 'messages'}."
        if several
        else "",
        f"Shall I {words[0]}?" if first.suggestion else "What should I do?",
    ]
    decisions = [decision.id for decision in question]
    buttons = {
        label[0].upper() + label[1:]: partial(
            request, "decide", {"decisions": decisions, "action": action.label}
        )
        for action, label in zip(offered[:2], words, strict=False)
        # A notification has no room for all that a tool call would send.
        if action != CALL
    }
    return Bulletin(
        _LINK.sub("(link)", title),
        " ".join(text),
        partial(request, "open", {"view": "questions"}),
        buttons | {"Later": partial(request, "later", {})},
    )


def trouble_bulletin(texts: Sequence[str], request: Request) -> Bulletin:
    more = f" There is more ({len(texts) - 1}): open Handoff." if len(texts) > 1 else ""
    return Bulletin("Handoff needs attention", texts[-1] + more, partial(request, "open", {}))


def report_bulletin(report: Report, request: Request) -> Bulletin:
    lines = [line for section in report.sections.values() for line in section]
    urgent = sum(line.urgent for line in lines)
    title = f"{report.title}: {urgent} for you" if urgent else report.title
    if len(lines) == 1:
        text = f"{lines[0].title}. {lines[0].text}" if lines[0].text else lines[0].title
    else:
        text = report.summary or " · ".join(line.title for line in lines[:_LINES_SHOWN])
    show = partial(request, "open", {"view": "reports"})
    return Bulletin(title, _LINK.sub("(link)", text), show, {"Read it": show})


def receipt_bulletin(summary: str, request: Request) -> Bulletin:
    show = partial(request, "open", {"view": "receipt"})
    return Bulletin("Handoff's receipt", summary, show, {"Look or undo": show}, low_urgency=True)


def release_bulletin(release: Release, request: Request) -> Bulletin:
    show = partial(request, "console", {"page": "doctor"})
    title, text = f"Handoff {release.version} is out", "Nothing changes until you install it."
    return Bulletin(title, text, show, {"Show me": show}, low_urgency=True)
