"""Comparing the mail server and the tracker with the ledger, and with what the person was told."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.verdicts import Lesson
from tests.support.dovecot import subject_of


@dataclass
class Told:
    """What happened as the person saw it."""

    mail: dict = field(default_factory=dict)
    """Each message that arrived, by its subject."""
    answers: dict = field(default_factory=dict)
    """The action that Handoff confirmed, by decision, unless an undo was asked for since."""
    undone: set = field(default_factory=set)
    """Entries whose undo Handoff confirmed."""
    undos: list = field(default_factory=list)
    """The entries of each undo that was asked for, confirmed or not."""


def audit(inbox, linear, store, told):
    """Every breach, in words."""
    entries, decisions = store.find(Entry), store.find(Decision)
    return [
        *_of_servers(inbox, linear, entries, told),
        *_of_decisions(decisions, entries, told),
        *_of_answers(store.find(Lesson), entries, told),
    ]


def _of_servers(inbox, linear, entries, told):
    places = defaultdict(list)
    folders, _ = inbox.snapshot()
    # An undo that is cut off can leave its draft marked as deleted, for the server to clear.
    kept = [raw for raw, flags in folders.pop("Drafts") if b"\\Deleted" not in flags]
    drafts = Counter(subject_of(raw).removeprefix("Re: ") for raw in kept)
    for folder, messages in folders.items():
        for raw, flags in messages:
            places[raw].append((folder, flags))
    for subject, raw in told.mail.items():
        done = {e.action.kind for e in entries if e.subject == subject and e.stands}
        flags = {b"\\Flagged"} if "flag" in done else set()
        expected = [("Archive" if "archive" in done else "INBOX", flags)]
        if (found := places.pop(raw, [])) != expected:
            kind = {0: "lost message", 1: "wrong place"}.get(len(found), "doubled message")
            yield f"{kind}: {subject} is in {found}, and the ledger says {expected}"
        if drafts[subject] != ("reply" in done):
            yield f"drafts: {subject} has {drafts[subject]}, and the ledger says {done}"
        issues = [issue for issue in linear.issues if issue["title"] == subject]
        live = [issue for issue in issues if not issue["archivedAt"]]
        posts = len(issues) + sum(len(issue["comments"]) for issue in issues)
        if posts > 1 or len(live) != ("ticket" in done):
            yield f"tickets: {subject} has {posts}, {len(live)} open, and the ledger says {done}"
    yield from (f"stray message in {found}" for found in places.values())


def _of_decisions(decisions, entries, told):
    if (known := sorted(d.item.subject for d in decisions)) != sorted(told.mail):
        yield f"lost or doubled decision: {known} for {sorted(told.mail)}"
    for decision in decisions:
        states = Counter(entry.state for entry in entries if entry.decision == decision.id)
        undone = states.pop("undone", 0)
        fits = {
            "settled": states == {"done": 1},
            "pending": not states,
            "held": not states,
            "closed": not states and undone,
        }
        if not fits.get(decision.state):
            yield f"ledger: {decision.item.subject} is {decision.state}, with {dict(states)}"


def _of_answers(lessons, entries, told):
    standing = {entry.decision: entry.action.kind for entry in entries if entry.stands}
    for decision, action in told.answers.items():
        if standing.get(decision) != action:
            yield f"lost answer: {action} for {decision}, which has {standing.get(decision)}"
    undone = {entry.id for entry in entries if entry.state == "undone"}
    yield from (f"lost undo: {id}" for id in told.undone - undone)
    yield from (f"half an undo: {ids}" for ids in told.undos if 0 < len(ids & undone) < len(ids))
    answered = Counter(entry.subject for entry in entries if entry.decided_by == "person")
    taught = Counter(lesson.item.subject for lesson in lessons if lesson.source == "answer")
    if taught != answered:
        yield f"lessons: {dict(taught)} for the answers {dict(answered)}"
    if mistaken := [each.source for each in lessons if each.source in ("filed", "moved_back")]:
        yield f"Handoff took its own moves for the person's: {mistaken}"
