"""GitHub's REST API: its rate limits, its pages, its redirects and its refusals."""

import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import cached_property
from typing import Any

import httpx2

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.api import UNSTATED_WAIT, Api, sent_at, stated_wait
from handoff_voice.connectors.excerpts import shortened
from handoff_voice.connectors.github.names import Json, repository
from handoff_voice.domain.errors import BadInput, Unavailable

_RECONNECT = "handoff connect github"
_MOST_REDIRECTS = 5
_WRITES_AT_ONCE = 30
"""After these it writes once a second, as GitHub asks of a client that writes a lot."""


class Refused(BadInput):
    """GitHub changed nothing, and would refuse the same request again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class GitHub:
    def __init__(self, access: Access) -> None:
        headers = {
            "Authorization": f"Bearer {access.token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": "handoff-voice",
        }
        self._api = Api("GitHub", access.url, lambda: headers, reconnect=_RECONNECT, wait_for=_wait)
        self._writes = 0

    @cached_property
    def login(self) -> str:
        return str(self.call("GET", "/user")["login"])

    @property
    def now(self) -> datetime:
        return self._api.now

    def call(self, method: str, path: str, **body: object) -> Any:
        response = self._request(method, path, json=body or None)
        return None if response.status_code == 204 else self._api.json(response)

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        response = self._request("GET", path, params={**query, "per_page": "100"})
        yield self._api.json(response)
        while following := response.links.get("next"):
            response = self._request("GET", following["url"], about=path)
            yield self._api.json(response)

    def every(self, path: str, **query: str) -> list[Json]:
        return [entry for page in self.pages(path, **query) for entry in page]

    def timeline(self, repo: str, number: int) -> list[Json]:
        return self.every(f"/repos/{repo}/issues/{number}/timeline")

    def delete(self, path: str) -> None:
        """What is not there counts as deleted."""
        try:
            self.call("DELETE", path)
        except Refused as refusal:
            if refusal.status != 404:
                raise

    def close(self) -> None:
        self._api.close()

    def _request(self, method: str, path: str, about: str = "", **options: Any) -> httpx2.Response:
        about = about or path
        if method != "GET":
            self._writes += 1
            if self._writes > _WRITES_AT_ONCE:
                time.sleep(1)
        for _ in range(_MOST_REDIRECTS):
            response = self._api.request(method, path, repeatable=method != "POST", **options)
            if response.is_success:
                return response
            if not response.has_redirect_location:
                raise Refused(_explained(response, about), response.status_code)
            # A renamed repository. The method is kept: as a GET, a write would seem to succeed.
            moved = response.url.join(response.headers["Location"])
            path = str(moved.copy_merge_params(options.pop("params", {}) or moved.params))
        raise Unavailable("GitHub redirects without end. Check the network and try again.")


def whoami(access: Access) -> str:
    with closing(GitHub(access)) as github:
        return github.login


def is_public(access: Access, repo: str) -> bool:
    with closing(GitHub(access)) as github:
        return not github.call("GET", f"/repos/{repository(repo)}")["private"]


def _wait(response: httpx2.Response) -> float | None:
    headers = response.headers
    if response.status_code not in (403, 429) or "Retry-After" in headers:
        return stated_wait(response)
    reset = headers.get("X-RateLimit-Reset", "")
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return int(reset) - sent_at(response).timestamp() + 1
    limited = response.status_code == 429 or "rate limit" in response.text.lower()
    return UNSTATED_WAIT if limited else None


def _explained(response: httpx2.Response, path: str) -> str:
    parts = path.split("/")
    place = "/".join(parts[2:4]) if parts[1] == "repos" else "that"
    try:
        said = shortened(str(response.json()["message"]), 200).rstrip(".")
    except (ValueError, KeyError, TypeError):
        said = f"status {response.status_code}"
    if response.status_code == 404:
        if place == "that":
            return f"That address is not GitHub's API. Check it, and run: {_RECONNECT}"
        return f"GitHub cannot find {place}. Check the name, and that the token may use it."
    if response.status_code == 410 and "disabled" in said:
        return f"Issues are switched off in {place}. Switch them on in its settings."
    if "X-GitHub-SSO" in response.headers:
        return f"{place} needs single sign-on. Authorise the token for its organisation."
    if response.status_code == 403 and not ("archived" in said or "locked" in said):
        needs = shortened(response.headers.get("X-Accepted-GitHub-Permissions", ""), 80)
        return (
            f"GitHub refused access to {place} ({said}). "
            f"Give the token {needs or 'access'}, or use another: {_RECONNECT}"
        )
    return f"GitHub refused a request about {place} ({said}). Look at it on GitHub."
