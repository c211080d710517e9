"""Connecting and disconnecting mailboxes."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import SecretStr

from handoff_voice.assistant.phrasing import counted
from handoff_voice.connectors import accounts
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry, EntryState
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import Changed, Reply
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.sample import remove_sample
from handoff_voice.runs.context import Context
from handoff_voice.runs.cut_off import run_lock
from handoff_voice.runs.notices import resolve, trouble_key
from handoff_voice.runs.placement import check_not_in_cloud
from handoff_voice.store.protocol import update
from handoff_voice.store.workspaces import workspace_with_id


class _Connect(Value):
    learn: bool = False
    """Study the account's folders and sent mail before the first run."""


class ConnectMaildir(_Connect):
    path: Path
    me: str


class ConnectImap(_Connect):
    user: str
    password: SecretStr
    host: str | None = None
    port: int | None = None
    me: str | None = None
    tls: bool = True


class ConnectOAuth(_Connect):
    provider: Literal["gmail", "microsoft"]
    user: str
    client_id: str | None = None
    client_secret: SecretStr | None = None
    graph: bool = False
    """Reach a Microsoft mailbox through the Graph API, not IMAP."""


class Disconnect(Value):
    account: str


class Reached(Value):
    """Enough to connect it again, short of its secret."""

    way: str
    """`password`, `gmail`, `microsoft` or `maildir`."""
    host: str | None = None
    port: int | None = None
    user: str | None = None
    tls: bool = True
    path: str | None = None


class AccountView(Value):
    id: str
    kind: str
    address: str
    learn_from_folders: bool
    sample: bool
    reached: Reached
    workflows: list[str]


def connect_maildir(context: Context, request: ConnectMaildir) -> AccountView:
    return _keep(context, accounts.connect_maildir(request.path, request.me), request)


def connect_imap(context: Context, request: ConnectImap) -> AccountView:
    account = accounts.connect_imap(
        _OwnSignIns(context),
        host=request.host,
        port=request.port,
        user=request.user,
        password=request.password.get_secret_value(),
        me=request.me,
        tls=request.tls,
    )
    return _keep(context, account, request)


def connect_oauth(context: Context, request: ConnectOAuth) -> AccountView:
    known = context.store.find(Account)
    client_id, secret = accounts.earlier_client(
        known, context.secrets, request.provider, request.user
    )
    if request.client_id and request.client_id != client_id:
        client_id, secret = request.client_id, ""
    account = accounts.connect_oauth(
        _OwnSignIns(context),
        provider=request.provider,
        user=request.user,
        client_id=client_id,
        client_secret=request.client_secret.get_secret_value() if request.client_secret else secret,
        tell=lambda text: context.emit(Reply(text=text)),
        graph=request.graph,
    )
    return _keep(context, account, request)


def list_accounts(context: Context, request: Nothing) -> list[AccountView]:
    return [_view(context, account) for account in context.mailboxes()]


def disconnect(context: Context, request: Disconnect) -> AccountView:
    """Forgets the sign-in and drops the questions. What is under way is finished first."""
    store, account = context.store, context.account(request.account)
    view = _view(context, account)
    if account.sample:
        remove_sample(context, Nothing())
        return view
    for id in view.workflows:
        check_not_in_cloud(context, id)
    for id in view.workflows:
        with context.home.lock(run_lock(id)):
            update(store, Workflow, id, lambda old: old.without_account(account.id))
    _finish_actions(context, account)
    for state in ("new", "pending", "held"):
        waiting = store.find(Decision, state=state, account=account.id)
        store.put(*(decision.but(state="closed") for decision in waiting))
    context.secrets.delete(account.id)
    store.delete(Account, account.id)
    context.emit(Changed())
    return view


def _finish_actions(context: Context, account: Account) -> None:
    """Nothing could finish them later. A mailbox that cannot be reached is still disconnected."""
    from handoff_voice.runs.ledger import open_ledger, own_entries

    def left(*states: EntryState) -> list[Entry]:
        return [entry for state in states for entry in own_entries(context, account, state)]

    if not left("snoozing", "intended", "undoing"):
        return
    with (
        suppress(HandoffError),
        context.source(account) as source,
        open_ledger(context, account, source) as ledger,
    ):
        for entry in left("snoozing"):
            ledger.end_snooze(entry)
    if snoozed := len(left("snoozing")):
        text = f"{account.address} cannot be reached, so its Snoozed folder keeps"
        context.emit(Reply(text=f"{text} {counted(snoozed, 'message')} for you to move back."))
    if unfinished := len(left("intended", "undoing")):
        text = f"A service cannot be reached, so {counted(unfinished, 'action')} must wait until"
        context.emit(Reply(text=f"{text} {account.address} is connected again."))


def _check_not_elsewhere(context: Context, account: str) -> None:
    known = context.store.get(Account, account)
    if known and known.workspace != context.workspace:
        owner = workspace_with_id(context.store, known.workspace)
        raise BadInput(
            f"{known.address} is connected in the workspace {owner.name}, and a mailbox belongs to"
            f" one workspace. Switch to {owner.name}, and use it or disconnect it there."
        )


class _OwnSignIns:
    """A mailbox's id is known only after signing in, and a refusal then must change nothing."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def get(self, name: str) -> str | None:
        return self._context.secrets.get(name)

    def set(self, name: str, value: str) -> None:
        _check_not_elsewhere(self._context, name)
        self._context.secrets.set(name, value)

    def delete(self, name: str) -> None:
        self._context.secrets.delete(name)


def _keep(context: Context, account: Account, request: _Connect) -> AccountView:
    """Connecting an account again renews its sign-in and keeps all that is known about it."""
    _check_not_elsewhere(context, account.id)
    known = context.store.get(Account, account.id)
    account = account.but(
        workspace=context.workspace,
        learn_from_folders=request.learn or bool(known and known.learn_from_folders),
    )
    # Invented mail must not be read by, or have taught, a workflow for real mail.
    remove_sample(context, Nothing())
    context.store.put(account)
    view = _view(context, account)
    for workflow in view.workflows:
        resolve(context, trouble_key(workflow))
    context.emit(Changed())
    return view


def _view(context: Context, account: Account) -> AccountView:
    readers = [each.id for each in context.store.find(Workflow) if account.id in each.accounts]
    options = account.options
    way = options.get("oauth", "maildir" if account.kind == "maildir" else "password")
    reached = Reached.model_validate(
        options | {"way": way, "tls": options.get("security") != "none"}
    )
    fields = account.model_dump(exclude={"options", "workspace"})
    return AccountView(**fields, reached=reached, workflows=readers)
