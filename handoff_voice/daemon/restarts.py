"""What a daemon says when it has been started again after a crash."""

from contextlib import suppress

from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.runs.notices import report
from handoff_voice.store.trouble import StoreTrouble

MOST_CRASHES = 3
_KEY = "restart"


def tell_of_restart(context: Context, crashes: int) -> None:
    """Raises if it keeps crashing."""
    if crashes > MOST_CRASHES:
        text = (
            f"Handoff crashed {crashes} times in a row and has stopped, so nothing runs on"
            " schedule. Nothing is lost. Look for the cause with: handoff doctor"
        )
        with suppress(StoreTrouble):
            report(context, _KEY, text)
        raise HandoffError(text)
    store = context.store
    running = {run.workflow for run in store.find(Run, status="running")}
    left = [f"a run of {each.name}" for each in store.get_many(Workflow, running).values()]
    if count := sum(store.count(Entry, state=state) for state in ("intended", "undoing")):
        left.append(f"{count} action{'s' * (count > 1)}")
    cut_off = f"This was under way: {', '.join(left)}." if left else "No work was under way."
    text = (
        f"Handoff crashed at {context.now().astimezone():%H:%M}, and has started again. {cut_off}"
        " Anything that you were saying to it was not heard."
    )
    report(context, _KEY, text)
