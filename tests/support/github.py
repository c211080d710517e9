"""GitHub's REST API, as far as issues and pull requests go.

    with GitHubService() as github:
        github.add_repo("acme/api")
        pull = github.add_pull("acme/api", "fix: crash", files=["app.py"], reviewers=["sam"])
        Access(github.url, TOKEN)  # signs in as LOGIN

Paths, parameters, statuses and fields follow api.github.com.json in @octokit/openapi 24.0.0.
Limits, redirects and refusals follow troubleshooting-the-rest-api.md and
best-practices-for-using-the-rest-api.md in github/docs.
"""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import unquote, urlencode

from tests.support.web_service import Reply, WebService

TOKEN, LOGIN = "github_pat_example", "ada"
LABELS = ("bug", "dependencies", "documentation", "duplicate", "enhancement", "question")
_TIMES = ("created_at", "updated_at")


def refusal(status, message, headers=None):
    return Reply({"message": message, "status": str(status)}, status, headers or {})


def primary_limit(seconds=0):
    reset = str(int(time.time()) + seconds)
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
    return refusal(403, "API rate limit exceeded for user ID 1.", headers)


def secondary_limit(headers=None):
    return refusal(403, "You have exceeded a secondary rate limit.", headers)


def user(login):
    return login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def changed(filename, status="modified", lines=4):
    return {"filename": filename, "status": status, "changes": lines}


@dataclass
class Repo:
    id: int
    name: str
    labels: list
    private: bool = True
    has_issues: bool = True
    archived: bool = False
    writable: bool = True
    issues: dict = field(default_factory=dict)
    """By number. Pull requests are among them, as on GitHub."""


class GitHubService(WebService):
    def __init__(self):
        super().__init__()
        self.repos, self.old_names, self.ids = {}, {}, count(1000)
        self.time = datetime.now(UTC)
        self.clock = lambda: self.time.timestamp()
        self.page_size = 100

    def add_repo(self, name, labels=LABELS, **settings):
        self.repos[name] = Repo(next(self.ids), name, list(labels), **settings)
        return self.repos[name]

    def rename(self, old, new):
        self.old_names[old] = self.repos[new] = self.repos.pop(old)
        self.repos[new].name = new

    def pass_days(self, days):
        self.time += timedelta(days=days)

    def add_issue(self, repo, title, body=None, author=LOGIN, labels=(), kind="issues"):
        issues = self.repos[repo].issues
        number = max(issues, default=0) + 1
        issues[number] = {
            **dict.fromkeys(_TIMES, self._tick()),
            "number": number,
            "html_url": f"https://github.example/{repo}/{kind}/{number}",
            "title": title,
            "body": body,
            "user": user(author),
            "state": "open",
            "state_reason": None,
            "labels": [{"name": name} for name in labels],
            "timeline": [],
        }
        return issues[number]

    def add_pull(
        self, repo, title, *, files=("src/app.py",), reviewers=(), author="priya",
        body=None, labels=(), branch="topic", draft=False,
    ):  # fmt: skip
        """A reviewer with a slash in its name is a team."""
        pull = self.add_issue(repo, title, body, author, labels, "pull")
        pull |= {"draft": draft, "head": {"ref": branch}, "files": []}
        pull |= {"requested_reviewers": [], "requested_teams": []}
        self.push(pull, *files)
        for reviewer in reviewers:
            self.request_review(pull, reviewer)
        return pull

    def event(self, issue, kind, by, **more):
        issue["updated_at"] = now = self._tick()
        event = {"id": next(self.ids), "event": kind, "actor": user(by), "created_at": now} | more
        issue["timeline"].append(event)
        return event

    def comment(self, issue, body, by):
        made = self.event(issue, "commented", by, body=body, user=user(by))
        made["html_url"] = f"{issue['html_url']}#issuecomment-{made['id']}"
        return made

    def push(self, pull, *files, committed=None):
        pull["files"] += [changed(it) if isinstance(it, str) else it for it in files]
        pull["updated_at"], pull["head"]["sha"] = self._tick(), f"{next(self.ids):040x}"
        who = {"name": (pull["user"] or {}).get("login", ""), "date": committed or self._tick(0)}
        pull["timeline"].append({"event": "committed", "author": who, "committer": who})

    def request_review(self, pull, reviewer):
        kind = "team" if "/" in reviewer else "reviewer"
        asked = {"slug": reviewer.split("/")[1]} if kind == "team" else user(reviewer)
        pull[f"requested_{kind}s"].append(asked)
        self.event(pull, "review_requested", "priya", **{f"requested_{kind}": asked})

    def review(self, pull, by):
        pull["requested_reviewers"].remove(user(by))
        pull["updated_at"] = now = self._tick()
        pull["timeline"].append({"event": "reviewed", "user": user(by), "submitted_at": now})

    def unlabel(self, issue, name, by=LOGIN):
        issue["labels"].remove({"name": name})
        self.event(issue, "unlabeled", by, label={"name": name})

    def answer(self, request):
        if request.headers.get("Authorization") not in (f"Bearer {TOKEN}", f"token {TOKEN}"):
            return refusal(401, "Bad credentials")
        if request.headers.get("X-GitHub-Api-Version", "2022-11-28") != "2022-11-28":
            return refusal(400, "That version is not supported.")
        if request.path == "/user":
            return Reply(user(LOGIN))
        if request.path == "/search/issues":
            return self._search(request)
        found = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", request.path)
        name, id, rest = found.groups("") if found else ("", "", "")
        if moved := self.old_names.get(name):
            query = f"?{urlencode(request.query)}" * bool(request.query)
            to = {"Location": f"{self.url}/repositories/{moved.id}{rest}{query}"}
            return refusal(301 if request.method == "GET" else 307, "Moved Permanently", to)
        known = [it for it in self.repos.values() if name.lower() == it.name or id == str(it.id)]
        if not known:
            return refusal(404, "Not Found")
        if request.method != "GET" and known[0].archived:
            return refusal(403, "Repository was archived so is read-only.")
        if request.method != "GET" and not known[0].writable:
            needs = {"X-Accepted-GitHub-Permissions": "issues=write"}
            return refusal(403, "Resource not accessible by personal access token", needs)
        return self._in_repo(request, known[0], rest) or refusal(404, "Not Found")

    def _in_repo(self, request, repo, rest):
        match request.method, rest.split("/")[1:]:
            case "GET", []:
                shown = ("id", "private", "has_issues", "archived")
                return Reply({"full_name": repo.name} | {it: getattr(repo, it) for it in shown})
            case "GET", ["labels"]:
                return self._page(request, [{"name": name} for name in repo.labels])
            case "GET", ["issues" | "pulls" as kind]:
                return self._list(request, repo, kind)
            case "POST", ["issues"]:
                if not repo.has_issues:
                    return refusal(410, "Issues are disabled for this repo")
                title, body = request.json.get("title", ""), request.json.get("body", "")
                if not (0 < len(title.strip()) <= 256 and len(body) <= 65536):
                    return refusal(422, "Validation Failed")
                return Reply(self._shown(repo, self.add_issue(repo.name, title, body)), 201)
            case method, ["issues", "comments", id]:
                for issue in repo.issues.values():
                    for comment in (it for it in comments(issue) if it["id"] == int(id)):
                        if method == "GET":
                            return Reply(comment)
                        issue["timeline"].remove(comment)
                        self.event(issue, "comment_deleted", LOGIN)
                        return Reply(status=204)
            case _, [kind, number, *more] if int(number) in repo.issues:
                return self._in_issue(request, repo, repo.issues[int(number)], [kind, *more])
        return None

    def _in_issue(self, request, repo, issue, rest):
        match request.method, rest:
            case "GET", [kind] if kind == "issues" or "head" in issue:
                return Reply(self._shown(repo, issue, kind))
            case "GET", ["pulls", "files"]:
                return self._page(request, issue["files"])
            case "GET", ["issues", "timeline"]:
                return self._page(request, issue["timeline"])
            case "GET", ["issues", "comments"]:
                return self._page(request, comments(issue))
            case "POST", ["issues", "comments"]:
                if issue.get("locked"):
                    return refusal(403, "Unable to create comment because issue is locked.")
                return Reply(self.comment(issue, request.json["body"], LOGIN), 201)
            case "PATCH", ["issues"]:
                if request.json["state_reason"] not in ("completed", "not_planned", "reopened"):
                    return refusal(422, "Validation Failed")
                issue |= request.json
                self.event(issue, "closed" if issue["state"] == "closed" else "reopened", LOGIN)
                return Reply(self._shown(repo, issue))
            case "POST", ["issues", "labels"]:
                for given in request.json["labels"]:
                    if len(given) > 50:
                        return refusal(422, "Validation Failed")
                    name = next((it for it in repo.labels if it.lower() == given.lower()), given)
                    repo.labels += [name] * (name not in repo.labels)
                    issue["labels"] += [{"name": name}] * (name not in labels(issue))
                    self.event(issue, "labeled", LOGIN, label={"name": name})
                return Reply(issue["labels"])
            case "DELETE", ["issues", "labels", name] if unquote(name) in labels(issue):
                self.unlabel(issue, unquote(name))
                return Reply(issue["labels"])
        return None

    def _list(self, request, repo, kind):
        query = request.query
        allowed = {"state", "per_page", "page", "sort", "direction"}
        if set(query) - allowed - ({"creator", "since"} if kind == "issues" else set()):
            return refusal(422, "Validation Failed")
        found = [
            self._shown(repo, it, kind)
            for it in repo.issues.values()
            if (kind == "issues" or "head" in it)
            and query.get("state", "open") in ("all", it["state"])
            and query.get("creator") in (None, (it["user"] or {}).get("login"))
            and it["updated_at"] >= query.get("since", "")
        ]
        return self._page(request, found if query.get("direction") == "asc" else found[::-1])

    def _search(self, request):
        wanted = {"is:pull-request", "is:open", "review-requested:@me"}
        if set(request.query["q"].split()) != wanted | {"draft:false", "archived:false"}:
            return refusal(422, "Validation Failed")
        found = [
            self._shown(repo, it)
            for repo in self.repos.values()
            for it in repo.issues.values()
            if user(LOGIN) in it.get("requested_reviewers", ())
            and (it["state"], it["draft"], repo.archived) == ("open", False, False)
        ]
        page = self._page(request, found)
        page.body = {"total_count": len(found), "incomplete_results": False, "items": page.body}
        return page

    def _shown(self, repo, issue, kind="issues"):
        shown = {it: issue[it] for it in (*_TIMES, "number", "html_url", "title", "body", "user")}
        shown |= {"state": issue["state"], "labels": issue["labels"]}
        if kind == "pulls":
            own = ("draft", "head", "requested_reviewers", "requested_teams")
            base = {"repo": {"full_name": repo.name, "owner": {"login": repo.name.split("/")[0]}}}
            return shown | {it: issue[it] for it in own} | {"base": base}
        shown |= {"pull_request": {"html_url": issue["html_url"]}} if "head" in issue else {}
        shown |= {"state_reason": issue["state_reason"], "comments": len(comments(issue))}
        return shown | {"repository_url": f"{self.url}/repos/{repo.name}"}

    def _page(self, request, entries):
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(entries) > page * size else {}
        return Reply(entries[(page - 1) * size : page * size], headers=link)

    def _tick(self, seconds=1):
        self.time += timedelta(seconds=seconds)
        return f"{self.time:%Y-%m-%dT%H:%M:%SZ}"


def comments(issue):
    return [event for event in issue["timeline"] if event["event"] == "commented"]


def labels(issue):
    return [label["name"] for label in issue["labels"]]
