"""Tickets as Linear issues, over its GraphQL API."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any
from uuid import UUID

import httpx2

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.api import Api, stated_wait
from handoff_voice.connectors.excerpts import visible
from handoff_voice.connectors.protocol import Task
from handoff_voice.connectors.ticket_wording import Wording, signature
from handoff_voice.connectors.tracking import Post, SharedTracker
from handoff_voice.domain.errors import BadInput, Unavailable

_RECONNECT = "handoff connect linear"
_LONGEST_PAUSE = 60.0
"""The allowance refills steadily, so there is no need to wait until it is full."""
_PASSING = {"internal error", "lock timeout", "network error", "internal server error"}

_TEAMS = """query($after: String) {
  teams(first: 100, after: $after) { nodes { id key } pageInfo { hasNextPage endCursor } }
}"""
_ISSUE = "id url title description archivedAt trashed state { type }"
_ISSUES = f"""query($filter: IssueFilter!, $key: String!) {{
  issues(filter: $filter, includeArchived: true, first: 50) {{ nodes {{
    {_ISSUE} comments(filter: {{ body: {{ contains: $key }} }}, first: 10) {{
      nodes {{ id url body }}
    }}
  }} }}
}}"""
_COMMENT = """query($id: ID!) {
  comments(filter: { id: { eq: $id } }) {
    nodes { id url body children(first: 1) { nodes { id } } }
  }
}"""
_WORK = """query($id: String!) { issue(id: $id) {
  state { type }
  assignee { id }
  comments(first: 1) { nodes { id } }
  attachments(first: 1) { nodes { id } }
  children(first: 1) { nodes { id } }
  history(first: 100) { nodes {
    actorId toAssigneeId toStateId toPriority toProjectId toCycleId toTeamId addedLabelIds
  } }
} }"""
_CREATE = f"""mutation($input: IssueCreateInput!) {{
  done: issueCreate(input: $input) {{ success issue {{ {_ISSUE} }} }}
}}"""
_ADD = """mutation($input: CommentCreateInput!) {
  done: commentCreate(input: $input) { success comment { id url body } }
}"""
_BY_ID = "mutation($id: String!) {{ done: {}(id: $id) {{ success }} }}"


class _Linear:
    def __init__(self, access: Access) -> None:
        # Linear refuses a personal key that is sent as a bearer token.
        bare = access.token.startswith(("lin_api_", "Bearer "))
        headers = {"Authorization": access.token if bare else f"Bearer {access.token}"}
        self._api = Api("Linear", access.url, lambda: headers, reconnect=_RECONNECT, wait_for=_wait)

    def ask(self, query: str, **variables: object) -> Any:
        response = self._api.request(
            "POST",
            "/graphql",
            json={"query": query, "variables": variables},
            repeatable=query.startswith("query"),
        )
        reply = self._api.json(response)
        kinds, said = _errors(response)
        if "authentication error" in kinds:
            raise self._api.signed_out()
        if kinds & _PASSING:
            raise Unavailable(f"Linear has a fault ({said}). Try again later.")
        if "forbidden" in kinds:
            raise BadInput(f"Linear refused ({said}). Use a key that may write: {_RECONNECT}")
        if said:
            raise BadInput(f"Linear refused ({said}). Check the team in Linear.")
        if not (isinstance(reply, dict) and reply.get("data")):
            raise BadInput(f"That address is not Linear's API. Check it, and run: {_RECONNECT}")
        return reply["data"]

    def change(self, mutation: str, **variables: object) -> Any:
        done = self.ask(mutation, **variables)["done"]
        if not done["success"]:
            raise BadInput("Linear did not make the change. Check the team in Linear.")
        return done

    def teams(self) -> dict[str, str]:
        """Ids by key."""
        found: dict[str, str] = {}
        after = None
        while True:
            page = self.ask(_TEAMS, after=after)["teams"]
            found |= {team["key"]: team["id"] for team in page["nodes"]}
            if not page["pageInfo"]["hasNextPage"]:
                return found
            after = page["pageInfo"]["endCursor"]

    def close(self) -> None:
        self._api.close()


def whoami(access: Access) -> str:
    with closing(_Linear(access)) as linear:
        return str(linear.ask("query { viewer { name } }")["viewer"]["name"])


def teams(access: Access) -> list[str]:
    with closing(_Linear(access)) as linear:
        return list(linear.teams())


class LinearIssues(SharedTracker):
    def __init__(self, access: Access, team: str) -> None:
        self._linear, self._key = _Linear(access), team.strip().upper()

    def check(self) -> None:
        _ = self._team

    def close(self) -> None:
        self._linear.close()

    @cached_property
    def _team(self) -> str:
        known = self._linear.teams()
        if self._key not in known:
            raise BadInput(
                f"Linear has no team {self._key!r} (it has {', '.join(known) or 'none'}). "
                f"Run: {_RECONNECT} --team KEY"
            )
        return known[self._key]

    def _id(self, wording: Wording) -> str:
        """Linear refuses a second issue with this id, so even two filings at once make one."""
        hashed = hashlib.sha256(f"{self._team} {wording.key}".encode()).digest()
        return str(UUID(bytes=hashed[:16], version=4))

    def _prepare(self, tasks: Sequence[Task]) -> None:
        self.check()

    def _posts(self, wording: Wording) -> list[Post]:
        own = self._id(wording)
        team = {"team": {"id": {"eq": self._team}}}
        thread = {"and": [team, {"description": {"contains": wording.thread}}]}
        either = {"or": [{"id": {"eq": own}}, thread]}
        posts = []
        for issue in self._linear.ask(_ISSUES, filter=either, key=wording.key)["issues"]["nodes"]:
            if issue["id"] == own:
                posts.append(_ticket(issue, wording.key))
            elif signature(issue["description"])[1] == wording.thread and not issue["trashed"]:
                posts += [_ticket(issue), *(Post(**it) for it in issue["comments"]["nodes"])]
        return posts

    def _post(self, id: str, *, comment: bool) -> Post | None:
        # An issue that is not found by its id no longer exists.
        found = self._linear.ask(_COMMENT, id=id)["comments"]["nodes"] if comment else []
        return Post(id, found[0]["url"], found[0]["body"]) if found else None

    def _create(self, wording: Wording) -> Post:
        id = self._id(wording)
        new = {"id": id, "teamId": self._team, "title": wording.title, "description": wording.body}
        try:
            return _ticket(self._linear.change(_CREATE, input=new)["issue"])
        except BadInput:
            if rival := next((it for it in self._posts(wording) if it.id == id), None):
                return rival
            raise

    def _comment(self, ticket: Post, wording: Wording) -> Post:
        new = {"issueId": ticket.id, "body": wording.body}
        return Post(**self._linear.change(_ADD, input=new)["comment"])

    def _worked_on(self, post: Post) -> bool:
        if post.state == "comment":
            found = self._linear.ask(_COMMENT, id=post.id)["comments"]["nodes"]
            return any(comment["children"]["nodes"] for comment in found)
        issue = self._linear.ask(_WORK, id=post.id)["issue"]
        by_people = [change for change in issue["history"]["nodes"] if change.pop("actorId")]
        return (
            issue["state"]["type"] == "started"
            or issue["assignee"] is not None
            or any(issue[part]["nodes"] for part in ("comments", "attachments", "children"))
            or any(any(change.values()) for change in by_people)
        )

    def _withdraw(self, post: Post) -> None:
        mutation = "commentDelete" if post.state == "comment" else "issueArchive"
        self._linear.change(_BY_ID.format(mutation), id=post.id)

    def _restore(self, ticket: Post) -> None:
        self._linear.change(_BY_ID.format("issueUnarchive"), id=ticket.id)


def _ticket(issue: dict[str, Any], key: str = "") -> Post:
    closed = issue["state"]["type"] in ("completed", "canceled", "duplicate")
    return Post(
        issue["id"],
        issue["url"],
        issue["description"] or "",
        issue["title"],
        "closed" if closed else "withdrawn" if issue["archivedAt"] else "open",
        key,
    )


def _errors(response: httpx2.Response) -> tuple[set[str], str]:
    """Their kinds, and the first one's words. They come with a status of 200 or 400."""
    try:
        errors = response.json()["errors"]
        details = [error.get("extensions") or {} for error in errors]
        said = details[0].get("userPresentableMessage") or errors[0]["message"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return set(), ""
    kinds = {str(it.get(field)) for it in details for field in ("type", "code")}
    return {kind.lower().replace("_", " ") for kind in kinds}, visible(said)[:200].rstrip(".")


def _wait(response: httpx2.Response) -> float | None:
    if "ratelimited" not in _errors(response)[0]:
        return stated_wait(response)
    headers = response.headers
    if headers.get("Retry-After", "").isdecimal():
        return float(headers["Retry-After"])
    spent = "Complexity" if headers.get("X-RateLimit-Requests-Remaining") != "0" else "Requests"
    reset = headers.get(f"X-RateLimit-{spent}-Reset", "")
    left = int(reset) / 1000 - time.time() if reset.isdecimal() else _LONGEST_PAUSE
    return min(left, _LONGEST_PAUSE)
