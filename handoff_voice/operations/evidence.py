"""The person's past mail as a teacher and as a test, and the judge's own record."""

from pydantic import Field

from handoff_voice.domain.actions import Action
from handoff_voice.domain.base import Value
from handoff_voice.domain.rules import Rule
from handoff_voice.judgement.replay import Example, replay
from handoff_voice.judgement.scopes import covers
from handoff_voice.judgement.track_record import TrackRecord
from handoff_voice.operations.rules import rule_named
from handoff_voice.operations.workflows import Named
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.history import PAST_MESSAGES, arrival, filed_mail, study_folders
from handoff_voice.runs.learner import load_judge
from handoff_voice.runs.placement import check_here

_DIFFERENCES_SHOWN = 20


class Learned(Value):
    messages: int


class Backtest(Named):
    rule: str | None = None
    """Only the mail that this rule covers, as if it were switched on."""
    limit: int = Field(default=PAST_MESSAGES, ge=1)


class Difference(Value):
    sender: str
    subject: str
    action: str
    filed: str


class Backtested(Value):
    items: int
    alone: int
    wrong: int
    asked: int
    differences: list[Difference]
    """The latest messages that it would have put somewhere other than where they are."""


def learn(context: Context, request: Named) -> Learned:
    workflow, messages = context.workflow(request.workflow), 0
    with context.home.lock(run_lock(workflow.id)):
        check_here(context, workflow.id)
        for account in context.accounts(workflow):
            with context.mailbox(account) as mailbox:
                messages += study_folders(context, workflow, account, mailbox)
    return Learned(messages=messages)


def record(context: Context, request: Named) -> TrackRecord:
    return load_judge(context, context.workflow(request.workflow))[0].record()


def backtest(context: Context, request: Backtest) -> Backtested:
    """Changes nothing. Where each message is now stands for the right answer."""
    workflow = context.workflow(request.workflow)
    rule = rule_named(context, request.rule) if request.rule else None
    examples: list[Example] = []
    for account in context.accounts(workflow):
        with context.mailbox(account) as mailbox:
            examples += filed_mail(mailbox, request.limit, inbox=True)
    examples = sorted(examples, key=lambda example: arrival(example[0]))[-request.limit :]
    if rule:
        examples = [example for example in examples if covers(rule.scope, example[0])]
        alone = [(item, rule.action, filed) for item, filed in examples]
    else:
        actions = tuple(dict.fromkeys([*workflow.actions, *(filed for _, filed in examples)]))
        rules = context.store.find(Rule, workflow=workflow.id)
        me = context.addresses(workflow)
        steps = replay(examples, workflow.but(actions=actions), me, rules=rules)
        alone = [(s.item, s.ruling.verdict.action, s.truth) for s in steps if s.alone]
    wrong = [
        Difference(sender=item.sender, subject=item.subject, action=action.label, filed=filed.label)
        for item, action, filed in alone
        if _contradicts(filed, action)
    ]
    return Backtested(
        items=len(examples),
        alone=len(alone),
        wrong=len(wrong),
        asked=len(examples) - len(alone),
        differences=wrong[-_DIFFERENCES_SHOWN:],
    )


def _contradicts(filed: Action, action: Action) -> bool:
    """A ticket, a draft or a flag moves nothing, so where the message lies cannot refute it."""
    return action.kind in ("archive", "move", "leave") and action != filed
