"""Reads a whole sentence into a plan for a workflow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import scheduler
from handoff_voice.assistant.builder import orders, questions
from handoff_voice.assistant.builder.clauses import split
from handoff_voice.assistant.builder.mishearings import mended
from handoff_voice.assistant.builder.notes import Notes
from handoff_voice.assistant.builder.orders import Draft, Mail
from handoff_voice.assistant.builder.readback import describe_order
from handoff_voice.assistant.builder.vocabulary import is_about_mail
from handoff_voice.assistant.notation import Utterance
from handoff_voice.domain.actions import LEAVE
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.workflows import Order, Timing, Wish, Workflow

_EXAMPLE = '"Every weekday at eight, triage my inbox and archive newsletters."'
MOST_WORDS = 300
MOST_CHARACTERS = 3000
DEFAULT_NAME = "Inbox triage"
_SCHEDULE_WORDS = re.compile(r"(?i)\b(?:every|each|at|twice|daily|\w+days?)\b")
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Plan:
    name: str
    orders: tuple[Order, ...] = ()
    wishes: tuple[Wish, ...] = ()
    only_orders: bool = False
    protected: tuple[str, ...] = ()
    timing: Timing | None = None
    on_new_mail: bool = False
    activate: bool = False
    run_now: bool = False
    usable: bool = True
    """Whether any of it is a chore that Handoff can do."""
    question: str | None = None
    """The one thing to ask, when something is missing or ambiguous."""
    unhonoured: tuple[str, ...] = ()
    """Every clause that could not be used, as it was said."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """Fields of the workflow that the sentence set, such as `questions_per_day`."""
    forbidden: tuple[str, ...] = ()
    """Kinds of action that it must never take."""

    def limited(self, workflow: Workflow) -> Workflow:
        """The workflow, within the limits that the sentence set."""
        allowed = tuple(action for action in workflow.actions if action.kind not in self.forbidden)
        return workflow.model_copy(update={**self.limits, "actions": allowed})


def read_sentence(sentence: str) -> Plan:
    """Raises BadInput when the sentence holds no mail chore."""
    return _read(sentence)[0]


def try_sentence(sentence: str) -> Plan | None:
    """None when the sentence holds no mail chore."""
    try:
        return read_sentence(sentence)
    except BadInput:
        return None


def with_answer(sentence: str, reply: str) -> str:
    """The sentence, with the reply to its plan's question put where it belongs."""
    notes = _read(sentence)[1]
    return next(iter(notes.questions), questions.WHEN).answered(notes.sentence, reply)


def timing_in(sentence: str) -> tuple[Timing | None, str]:
    """Its schedule, and its other words. Raises ScheduleError for one that cannot be read."""
    if (found := scheduler.find_schedule(sentence)) is None:
        return None, sentence
    schedule = found.schedule
    timing = Timing(expression=schedule.expression, zone=schedule.zone, reading=schedule.reading)
    return timing, found.rest


def _read(sentence: str) -> tuple[Plan, Notes]:
    if len(sentence) > MOST_CHARACTERS or len(Utterance(sentence).words) > MOST_WORDS:
        raise BadInput(
            f"That is too long for one workflow. Use at most {MOST_WORDS} words and"
            f" {MOST_CHARACTERS:,} characters, as in {_EXAMPLE}"
        )
    said = _tidied(sentence)
    notes = _notes_on(said)
    if _gaps(notes) and (better := mended(said)) != said:
        notes = min(notes, _notes_on(better), key=_gaps)
    forbidden = _take_bans(notes)
    kept = orders.in_sequence(_without_conflicts(notes))
    marks = notes.marks
    usable = bool(kept or notes.protected or "triage" in marks)
    if not usable:
        if not is_about_mail(Utterance(" ".join(notes.unhonoured)).keys):
            raise BadInput(
                f"I found no mail chore in that. Say what to do with your mail, as in {_EXAMPLE}"
                " For other chores, see: handoff templates"
            )
        notes.questions.append(questions.what_instead(max(notes.unhonoured, key=len)))
    # With a schedule, "whenever a teammate asks" only says which mail.
    on_new_mail = "on_new_mail" in marks or ("on_case" in marks and not notes.timing)
    if not (notes.timing or on_new_mail or "run_now" in marks or "manual" in marks):
        notes.questions.append(questions.WHEN)
    plan = Plan(
        name=marks.get("title") or _name(kept, "triage" in marks),
        orders=tuple(draft.order() for draft in kept),
        protected=tuple(dict.fromkeys(notes.protected)),
        timing=notes.timing,
        on_new_mail=on_new_mail,
        activate=usable and "activate" in marks and "inactive" not in marks,
        run_now=usable and "run_now" in marks,
        only_orders="triage" not in marks and any(not draft.forbids for draft in kept),
        usable=usable,
        question=notes.questions[0].text if notes.questions else None,
        unhonoured=tuple(dict.fromkeys(notes.unhonoured)),
        limits=notes.limits,
        forbidden=forbidden,
    )
    return plan, notes


def _tidied(sentence: str) -> str:
    """Without hesitations, and with the numbers of a list turned into pauses."""
    sentence = re.sub(r"(?i),? \b(?:u+[mh]+|erm?)\b,?", "", sentence)
    if re.search(r"(?s)[:\n]\s*1[.)] .*\s2[.)] ", sentence):
        sentence = re.sub(r"(?<!\bat)\s+[1-9][.)] ", "; ", sentence)
    return sentence


def _notes_on(sentence: str) -> Notes:
    notes, rest, complaint = Notes(sentence), sentence, ""
    try:
        notes.timing, rest = timing_in(sentence)
    except scheduler.ScheduleError as error:
        complaint = str(error)
    for clause in split(rest, unread_schedule=bool(complaint)):
        notes.take(clause)
    if complaint:
        attempt = next(filter(_SCHEDULE_WORDS.search, notes.unhonoured), "")
        notes.questions.insert(0, questions.Question(f"{complaint} When should it run?", attempt))
    return notes


def _gaps(notes: Notes) -> int:
    return len(notes.questions) + sum(len(said.split()) for said in notes.unhonoured)


def _take_bans(notes: Notes) -> tuple[str, ...]:
    """A ban such as "never archive anything" takes the action away, unless a clause gives it."""
    ordered = {draft.action.kind for draft in notes.drafts if draft.action}
    bans = {
        draft: draft.forbids.kind
        for draft in notes.drafts
        if draft.forbids and draft.mail == Mail() and draft.forbids.kind not in ordered
    }
    notes.drafts = [draft for draft in notes.drafts if draft not in bans]
    return tuple(dict.fromkeys(bans.values()))


def _without_conflicts(notes: Notes) -> list[Draft]:
    """A message gets one action. Of two for the same mail, the more cautious stays."""
    kept: dict[Mail, Draft] = {}
    for draft in sorted(notes.drafts, key=orders.caution):
        held = kept.setdefault(draft.mail, draft)
        if held.action == draft.action:
            continue
        if draft.forbids and draft.forbids != held.action:
            continue
        stays = draft.action and not draft.action.leaves_inbox
        if (held.forbids and held.forbids != draft.action) or (
            not held.forbids and held.action == LEAVE and stays
        ):
            kept[draft.mail] = draft
            continue
        notes.unhonoured.append(draft.clause)
        notes.questions.append(questions.which_of(held, draft))
    return [draft for draft in dict.fromkeys(notes.drafts) if kept[draft.mail] == draft]


def _name(drafts: list[Draft], triage: bool) -> str:
    ordered = [draft for draft in drafts if not draft.forbids]
    if triage or len(ordered) != 1:
        return DEFAULT_NAME
    name = describe_order(ordered[0].order())
    return name[0].upper() + name[1:] if len(name) <= _LONGEST_NAME else DEFAULT_NAME
