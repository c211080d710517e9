"""What is waiting for the person."""

from contextlib import suppress
from itertools import chain

from pydantic import Field

from handoff_voice.domain.actions import CALL, HANDOFF
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.cloud import Placement
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.choices import options_for
from handoff_voice.operations.notices import NoticeView, notices
from handoff_voice.operations.place import ids_of, question_on_show
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from handoff_voice.runs.questions import pending_questions
from handoff_voice.store.protocol import newest_pages

_PAGE = 500
_EXCERPT = 400
_SUBJECTS_SHOWN = 5


class ListPending(Value):
    refresh: bool = False
    """First look in the mailbox for what has been dealt with there."""


class Waiting(Value):
    id: str
    sender: str
    sender_name: str
    subject: str
    why: str
    suggestion: str | None
    confidence: float | None
    options: list[str]
    mail: bool
    details: str
    """For a tool call, all that it would send."""


class PendingItem(Waiting):
    workflow: str
    question: str | None
    held: bool
    """Unsure, but beyond the day's questions: listed, and not brought up."""


class Question(Waiting):
    decisions: tuple[str, ...]
    excerpt: str
    group: str
    subjects: list[str]
    held: bool


class ListHeld(Value):
    limit: int = Field(default=10, ge=1, le=1000)
    after: str = ""
    """The last of the page before."""


class Batch(Value):
    questions: list[Question]
    current: str | None
    held: int
    notices: list[NoticeView]


def pending(context: Context, request: ListPending) -> list[PendingItem]:
    if request.refresh:
        if context.store.count(Placement):
            perform(context, "sync_cloud", {})
        perform(context, "tend", {})
    workflows = _workflows(context)
    pages = newest_pages(context.store, Decision, _PAGE, state="held")
    return [
        PendingItem(
            **_waiting(decision, workflows).model_dump(),
            workflow=decision.workflow,
            question=decision.question or None,
            held=decision.state == "held",
        )
        for decision in chain.from_iterable(chain(pending_questions(context), pages))
    ]


def batch(context: Context, request: Nothing) -> Batch:
    questions = _questions(context, pending_questions(context))
    current = question_on_show(context)
    return Batch(
        questions=questions,
        current=current[0].id if current else None,
        held=context.store.count(Decision, state="held"),
        notices=notices(context, Nothing()),
    )


def held(context: Context, request: ListHeld) -> list[Question]:
    """What was unsure, but beyond the day's questions. Newest first."""
    page = context.store.find(Decision, state="held", newest_first=True, **request.model_dump())
    return _questions(context, [[decision] for decision in page])


def _workflows(context: Context) -> dict[str, Workflow]:
    return {workflow.id: workflow for workflow in context.everywhere.store.find(Workflow)}


def _questions(context: Context, asked: list[list[Decision]]) -> list[Question]:
    workflows, has_project = _workflows(context), False
    with suppress(BadInput):
        has_project = bool(asked and context.settings.projects)
    questions = [_question(each, workflows) for each in asked]
    return [
        question.but(options=[*question.options, HANDOFF.label])
        if has_project and first.item.takes(HANDOFF) and context.owns(first.workflow)
        else question
        for question, (first, *_) in zip(questions, asked, strict=True)
    ]


def _question(decisions: list[Decision], workflows: dict[str, Workflow]) -> Question:
    first = decisions[0]
    return Question(
        **_waiting(first, workflows).model_dump(),
        decisions=ids_of(decisions),
        excerpt=" ".join(first.item.text[: 4 * _EXCERPT].split())[:_EXCERPT],
        group=first.ruling.group_reading if first.ruling else "",
        subjects=[decision.item.subject for decision in decisions[:_SUBJECTS_SHOWN]],
        held=first.state == "held",
    )


def _waiting(decision: Decision, workflows: dict[str, Workflow]) -> Waiting:
    verdict = decision.ruling.verdict if decision.ruling else None
    offered = options_for(decision, workflows.get(decision.workflow))
    return Waiting(
        id=decision.id,
        sender=decision.item.sender,
        sender_name=decision.item.sender_name,
        subject=decision.item.subject,
        why=verdict.why if verdict else "",
        suggestion=decision.suggestion.label if decision.suggestion else None,
        confidence=verdict.confidence if verdict else None,
        options=[action.label for action in offered],
        mail=decision.item.hint is None,
        details=decision.item.text if decision.item.takes(CALL) else "",
    )
