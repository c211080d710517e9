"""A chore, as the person described it."""

from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import Field

from handoff_voice.domain.actions import ARCHIVE, FLAG, LEAVE, REPLY, SNOOZE, TICKET, Action
from handoff_voice.domain.base import Record, Value
from handoff_voice.domain.items import Item

INBOX_TEMPLATE = "inbox"

Category = Literal[
    "anything",
    "newsletters",
    "mailing_lists",
    "notifications",
    "receipts",
    "invitations",
    "security_alerts",
    "asks",
]


class Order(Value):
    """One clause of the sentence, such as "newsletters get archived". Every condition must hold."""

    category: Category = "anything"
    teammates: bool = False
    senders: tuple[str, ...] = ()
    """Any of these: an address, a domain, or a name as it was said."""
    words: tuple[str, ...] = ()
    """Any of these words or phrases, in the subject or text."""
    action: Action | None
    """None means "ask me about these"."""
    clause: str = ""
    """The person's own words, quoted in reasons."""

    @property
    def conditions(self) -> "Order":
        """Equal for two orders about the same mail."""
        return self.but(action=None, clause="")


class Wish(Value):
    """An order about mail that only a hosted model can recognise, such as "sales pitches"."""

    mail: str
    action: Action


class Chore(Value):
    """A workflow that is still being described."""

    sentence: str
    wishes: tuple[Wish, ...] = ()


class Break(Value):
    until: datetime | None = None
    """None lasts until it is resumed."""


class Timing(Value):
    expression: str
    """As the `scheduler` package reads it."""
    zone: str | None = None
    """An IANA zone, or None to follow the laptop."""
    reading: str


class Workflow(Record):
    name: str
    sentence: str = ""
    template: str = INBOX_TEMPLATE
    agent: str | None = None
    """The id of the agent that does its work or guides its hosted model."""
    accounts: tuple[str, ...] = ()
    """Mailboxes, or for any other template, the one source that holds its options."""
    orders: tuple[Order, ...] = ()
    wishes: tuple[Wish, ...] = ()
    only_orders: bool = False
    """Mail that fits no order is passed over, rather than asked about and learned from."""
    actions: tuple[Action, ...] = (ARCHIVE, TICKET, REPLY, LEAVE, FLAG, SNOOZE)
    """All that it may do. A folder joins when the person names it."""
    protected: tuple[str, ...] = ()
    """People whose mail never leaves the inbox unasked: addresses, domains or names."""
    error_budget: float = Field(default=0.02, gt=0, le=0.5)
    threshold: float | None = Field(default=None, ge=0, le=1)
    """A plain confidence threshold, used instead of the error budget."""
    questions_per_day: int = Field(default=10, ge=0)
    timing: Timing | None = None
    late_limit_minutes: int | None = Field(default=None, ge=1)
    """A run later than this is skipped and reported. None always catches up."""
    on_new_mail: bool = False
    watch: str | None = None
    """A folder. It runs when a file there is added or changed."""
    webhook: bool = False
    report_to: str = "notification"
    """Or `file:PATH`, or `slack:CHANNEL`."""
    active: bool = False
    scheduled_through: datetime | None = None
    """Every occurrence up to here has had its run or its reported skip."""
    pause: Break | None = None
    """What falls due during it is not owed afterwards."""

    @property
    def is_mail(self) -> bool:
        return self.template == INBOX_TEMPLATE

    @property
    def has_trigger(self) -> bool:
        return bool(self.timing or self.on_new_mail or self.watch or self.webhook)

    def without_account(self, account: str) -> Self:
        others = tuple(id for id in self.accounts if id != account)
        return self.but(accounts=others, active=self.active and bool(others))

    def offers(self, item: Item) -> tuple[Action, ...]:
        """All that it may do with that item."""
        if item.hint is None:
            return self.actions
        learned = (action for action in self.actions if item.takes(action))
        return tuple(dict.fromkeys([*item.hint.actions, *learned]))

    def is_paused(self, now: datetime) -> bool:
        return self.pause is not None and (self.pause.until is None or now < self.pause.until)

    def owed_after(self, moment: datetime) -> datetime:
        """That moment, or the end of the pause if it is later."""
        if self.pause is None or self.pause.until is None:
            return moment
        # An occurrence at the very end of the pause is owed.
        return max(moment, self.pause.until - timedelta(seconds=1))
