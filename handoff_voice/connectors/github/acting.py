"""Labelling a pull request, nudging its reviewers, and taking either back."""

from urllib.parse import quote

from handoff_voice.connectors.github import staleness
from handoff_voice.connectors.github.api import GitHub, Refused
from handoff_voice.connectors.github.names import Json, login_of
from handoff_voice.connectors.protocol import Outcome, Task
from handoff_voice.connectors.stamps import stamp, unstamp


def perform(github: GitHub, task: Task) -> Outcome:
    act = {"label": _label, "nudge": _nudge}.get(task.action.kind)
    if act is None:
        return Outcome("failed", detail=f"I cannot {task.action.wording}: it is a pull request.")
    where = unstamp(task.item.locator)
    try:
        pull = github.call("GET", f"/repos/{where['repo']}/pulls/{where['number']}")
        return act(github, task, where, pull)
    except Refused as refusal:
        return Outcome("failed", detail=str(refusal))


def undo(github: GitHub, task: Task) -> Outcome:
    where, receipt = unstamp(task.item.locator), unstamp(task.receipt)
    try:
        if task.action.kind == "label" and receipt.get("added", True):
            name = quote(receipt.get("label", task.action.folder), safe="")
            github.delete(f"{_issue(where)}/labels/{name}")
        elif task.action.kind == "nudge":
            if not receipt:
                timeline = github.timeline(where["repo"], where["number"])
                sent = staleness.nudge_since(where["occasion"], timeline)
                receipt = {"comment": sent["id"]} if sent and _is_own(github, sent) else {}
            if receipt:
                github.delete(f"/repos/{where['repo']}/issues/comments/{receipt['comment']}")
    except Refused as refusal:
        return Outcome("failed", detail=str(refusal))
    return Outcome("done", detail=task.item.link)


def _label(github: GitHub, task: Task, where: Json, pull: Json) -> Outcome:
    wanted = task.action.folder
    name = _spelling(wanted, pull["labels"])
    timeline = github.timeline(where["repo"], where["number"]) if task.retry else []
    given = _events(timeline, "labeled", wanted)
    if name and given and login_of(given[-1].get("actor")) == github.login:
        return Outcome("done", stamp(label=name, added=True), detail=task.item.link)
    if pull["state"] != "open":
        return _gone("It is merged or closed.")
    if name:
        # Somebody else's, so an undo leaves it.
        return Outcome("done", stamp(label=name, added=False), detail=task.item.link)
    if _events(timeline, "unlabeled", wanted):
        return _gone("That label was taken off it.")
    labels = github.call("POST", f"{_issue(where)}/labels", labels=[wanted])
    receipt = stamp(label=_spelling(wanted, labels) or wanted, added=True)
    return Outcome("done", receipt, detail=task.item.link)


def _nudge(github: GitHub, task: Task, where: Json, pull: Json) -> Outcome:
    since = where["occasion"] if where["about"] == "nudge" else None
    if since is None:
        return Outcome("failed", detail="Only a stale pull request can be nudged.")
    timeline = github.timeline(where["repo"], where["number"])
    sent = staleness.nudge_since(since, timeline)
    if sent is None:
        reviewers = staleness.awaited(pull, github.login)
        if pull["state"] != "open":
            return _gone("It is merged or closed.")
        if pull.get("draft") or not reviewers or staleness.last_activity(pull, timeline) > since:
            return _gone("It is no longer stale.")
        sent = github.call("POST", f"{_issue(where)}/comments", body=staleness.nudge_for(reviewers))
    elif not _is_own(github, sent):
        return _gone("Someone else has nudged its reviewers.")
    return Outcome("done", stamp(comment=sent["id"]), detail=sent["html_url"])


def _issue(where: Json) -> str:
    return f"/repos/{where['repo']}/issues/{where['number']}"


def _is_own(github: GitHub, comment: Json) -> bool:
    return login_of(comment["user"]) == github.login


def _events(timeline: list[Json], kind: str, label: str) -> list[Json]:
    return [it for it in timeline if it.get("event") == kind and _spelling(label, [it["label"]])]


def _spelling(name: str, labels: list[Json]) -> str | None:
    return next((it["name"] for it in labels if it["name"].lower() == name.lower()), None)


def _gone(because: str) -> Outcome:
    return Outcome("gone", detail=because)
