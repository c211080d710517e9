"""Finding what is new in a repository's pull requests, and among the person's review requests."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from handoff_voice.connectors.github import staleness
from handoff_voice.connectors.github.api import GitHub, Refused
from handoff_voice.connectors.github.hints import ABANDONED_DAYS, Pull
from handoff_voice.connectors.github.kinds import choose_label, existing, model_choice
from handoff_voice.connectors.github.names import Json, is_bot, login_of
from handoff_voice.connectors.github.options import PullOptions
from handoff_voice.connectors.github.risks import RISK_LABELS, risks_of
from handoff_voice.connectors.template import Kit
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.items import Item

_NEW_DAYS = 14
"""A model is not paid to label the backlog that a first run finds."""
_REQUESTS = "is:pull-request is:open review-requested:@me draft:false archived:false"


class Repository:
    """Of each pull request it remembers:

    seen      its state when it was last read in detail
    head      its last commit
    active    when it last moved
    nudged    the `active` that has had its nudge, or its question
    labelled  whether its label is settled
    risks     the kinds that the person was asked about
    """

    def __init__(self, github: GitHub, name: str, options: PullOptions, kit: Kit) -> None:
        self._github, self._name, self._options, self._kit = github, name, options, kit

    def read(self, fields: Json, before: Json) -> tuple[list[Item], Json]:
        """Its new items, and what to remember of it."""
        if fields.get("draft"):
            return [], before
        options, known, items = self._options, dict(before), []
        pull, head = Pull(self._name, fields), fields["head"]["sha"]
        seen = derived_id(fields["updated_at"], head, f"{options.label} {options.risky}")
        if seen != before.get("seen"):
            timeline = self._github.timeline(self._name, fields["number"])
            self._note_activity(fields, timeline, known)
            if options.label or options.risky:
                path = f"/repos/{self._name}/pulls/{fields['number']}/files"
                pull = Pull(self._name, fields, self._github.every(path))
                items += [*self._label(pull, timeline, known), *self._risk(pull, known)]
            known |= {"seen": seen, "head": head}
        return [*items, *self._nudge(pull, known)], known

    @cached_property
    def _labels(self) -> list[str]:
        return [label["name"] for label in self._github.every(f"/repos/{self._name}/labels")]

    def _days_since(self, time: str) -> int:
        """By GitHub's clock, so that a laptop's which runs ahead nudges nobody."""
        return (self._github.now - datetime.fromisoformat(time)).days

    def _note_activity(self, fields: Json, timeline: list[Json], known: Json) -> None:
        active = max(staleness.last_activity(fields, timeline), known.get("active", ""))
        if known.get("head") not in (None, fields["head"]["sha"]) and not is_bot(fields["user"]):
            # The timeline says when a commit was made, which may be days before it was pushed.
            active = fields["updated_at"]
        known["active"] = active
        if staleness.nudge_since(active, timeline):
            known["nudged"] = active

    def _label(self, pull: Pull, timeline: list[Json], known: Json) -> Iterator[Item]:
        if not self._options.label or known.get("labelled"):
            return
        known["labelled"] = True
        removals = (it for it in timeline if it.get("event") == "unlabeled")
        if pull.fields["labels"] or any(not is_bot(it.get("actor")) for it in removals):
            return
        choice = choose_label(pull.fields, [it["filename"] for it in pull.files], self._labels)
        if not choice.clear and self._days_since(pull.fields["created_at"]) < _NEW_DAYS:
            text = f"{pull.title}\n\n{pull.text}"
            choice = model_choice(self._kit.complete, text, self._labels) or choice
        yield pull.to_label(choice, self._labels)

    def _risk(self, pull: Pull, known: Json) -> Iterator[Item]:
        asked = known.get("risks", [])
        risks = risks_of(pull.fields["title"], pull.files) if self._options.risky else {}
        if new := {kind: reason for kind, reason in risks.items() if kind not in asked}:
            known["risks"] = [*asked, *new]
            marked = existing(RISK_LABELS, [label["name"] for label in pull.fields["labels"]])
            if asked or not marked:
                yield pull.as_risky(new, self._labels, label=self._options.label and not marked)

    def _nudge(self, pull: Pull, known: Json) -> Iterator[Item]:
        options, since = self._options, known["active"]
        days = self._days_since(since)
        if options.nudge is False or days < options.stale_days or known.get("nudged") == since:
            return
        reviewers = staleness.awaited(pull.fields, self._github.login)
        if reviewers and not pull.fields.get("locked"):
            known["nudged"] = since
            abandoned = days >= options.stale_days + ABANDONED_DAYS
            yield pull.to_nudge(
                reviewers, since, days, approved=bool(options.nudge), abandoned=abandoned
            )


def review_requests(github: GitHub, before: Json) -> tuple[list[Item], Json]:
    """The new ones, and for each pull request when it changed and which request was the last."""
    items: list[Item] = []
    known: Json = {}
    for page in github.pages("/search/issues", q=_REQUESTS, sort="created", order="asc"):
        if page["incomplete_results"]:
            known = before | known
        for fields in page["items"]:
            repo = "/".join(fields["repository_url"].split("/")[-2:]).lower()
            name = f"{repo}#{fields['number']}"
            updated, last = before.get(name, ("", None))
            if updated != fields["updated_at"]:
                own, of_a_team = _last_requests(github, repo, fields["number"])
                # Only a request by name renews one that stands: the team may be somebody else's.
                if last is None or own > last:
                    last = max(own, of_a_team)
                    items.append(Pull(repo, fields).to_review(str(last)))
            known[name] = (fields["updated_at"], last)
    return items, known


def _last_requests(github: GitHub, repo: str, number: int) -> tuple[int, int]:
    """The ids of the last request to the person and of the last to a team, or 0."""
    try:
        timeline = github.timeline(repo, number)
    except Refused:
        # Search can show a pull request that the token may not open.
        return 0, 0
    requests = [event for event in timeline if event.get("event") == "review_requested"]
    own = (it["id"] for it in requests if login_of(it.get("requested_reviewer")) == github.login)
    of_teams = (it["id"] for it in requests if it.get("requested_team"))
    return max(own, default=0), max(of_teams, default=0)
