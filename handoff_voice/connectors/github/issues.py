"""Tickets as GitHub issues."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.github.api import GitHub, Refused
from handoff_voice.connectors.github.names import Json, is_bot, login_of, repository
from handoff_voice.connectors.protocol import Task
from handoff_voice.connectors.ticket_wording import Wording, signature
from handoff_voice.connectors.tracking import Post, SharedTracker
from handoff_voice.domain.errors import BadInput

_WITHDRAWN = "\n\nWithdrawn by an undo in Handoff."
"""Tells an undo from a person's own "not planned", which is never reopened."""
_WORK = {
    *("commented", "assigned", "labeled", "milestoned", "pinned"),
    *("referenced", "cross-referenced", "connected", "sub_issue_added", "parent_issue_added"),
}
_MARGIN = timedelta(days=30)
"""A ticket is younger than its item, but an item's date may be wrong."""


class GitHubIssues(SharedTracker):
    def __init__(self, access: Access, repo: str) -> None:
        self._github, self._repo = GitHub(access), repository(repo)
        self._issues = f"/repos/{self._repo}/issues"
        self._own: dict[str, Json] = {}

    def check(self) -> None:
        found = self._github.call("GET", f"/repos/{self._repo}")
        if not found["has_issues"]:
            raise BadInput(
                f"Issues are switched off in {self._repo}. Switch them on in its settings."
            )
        if found["archived"]:
            raise BadInput(
                f"{self._repo} is archived. "
                "Choose another: handoff connect github --tickets OWNER/REPO"
            )

    def close(self) -> None:
        self._github.close()

    def _prepare(self, tasks: Sequence[Task]) -> None:
        """Lists, because search lags. Only the person's own issues count: anyone can type a key."""
        login, closed = self._github.login, {"state": "closed"}
        dates = [task.item.received.astimezone(UTC) for task in tasks if task.item.received]
        if len(dates) == len(tasks):
            since = max(min([*dates, self._github.now]), datetime(2000, 1, 1, tzinfo=UTC))
            closed["since"] = f"{since - _MARGIN:%Y-%m-%dT%H:%M:%SZ}"
        self._own = {}
        for query in ({"state": "open"}, closed):
            for issue in self._github.every(self._issues, creator=login, **query):
                if "pull_request" not in issue:
                    self._keep(issue)

    def _posts(self, wording: Wording) -> list[Post]:
        posts = []
        for number, issue in self._own.items():
            key, thread = signature(issue["body"])
            if key != wording.key and thread != wording.thread:
                continue
            posts.append(_ticket(issue))
            if issue["comments"] and key != wording.key:
                comments = self._github.every(f"{self._issues}/{number}/comments")
                own = [it for it in comments if login_of(it["user"]) == self._github.login]
                posts += map(_remark, own)
        return posts

    def _post(self, id: str, *, comment: bool) -> Post | None:
        try:
            found = self._github.call("GET", f"{self._issues}{'/comments' * comment}/{id}")
        except Refused as refusal:
            if refusal.status in (404, 410):
                return None
            raise
        if comment:
            return _remark(found)
        if found["state"] == "open" and id not in self._own:
            raise BadInput(f"Someone moved this ticket, so it was kept: {found['html_url']}")
        return _ticket(found)

    def _create(self, wording: Wording) -> Post:
        issue = self._github.call("POST", self._issues, title=wording.title, body=wording.body)
        return self._keep(issue)

    def _comment(self, ticket: Post, wording: Wording) -> Post:
        made = self._github.call("POST", f"{self._issues}/{ticket.id}/comments", body=wording.body)
        self._own[ticket.id]["comments"] += 1
        return _remark(made)

    def _worked_on(self, post: Post) -> bool:
        return post.state != "comment" and any(
            event.get("event") in _WORK and not is_bot(event.get("actor"))
            for event in self._github.timeline(self._repo, int(post.id))
        )

    def _withdraw(self, post: Post) -> None:
        if post.state == "comment":
            self._github.delete(f"{self._issues}/comments/{post.id}")
        else:
            body = post.body + _WITHDRAWN
            self._change(post, state="closed", state_reason="not_planned", body=body)

    def _restore(self, ticket: Post) -> None:
        self._change(ticket, state="open", state_reason="reopened", body=ticket.body)

    def _change(self, ticket: Post, **changes: str) -> None:
        self._keep(self._github.call("PATCH", f"{self._issues}/{ticket.id}", **changes))

    def _keep(self, issue: Json) -> Post:
        self._own[str(issue["number"])] = issue
        return _ticket(issue)


def _ticket(issue: Json) -> Post:
    body = (issue["body"] or "").replace("\r\n", "\n")
    undone = body.endswith(_WITHDRAWN) and issue.get("state_reason") == "not_planned"
    return Post(
        str(issue["number"]),
        issue["html_url"],
        body.removesuffix(_WITHDRAWN),
        issue["title"],
        "open" if issue["state"] == "open" else "withdrawn" if undone else "closed",
    )


def _remark(comment: Json) -> Post:
    return Post(str(comment["id"]), comment["html_url"], comment["body"])
