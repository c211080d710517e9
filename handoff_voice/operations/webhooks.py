"""A workflow's webhook: its secret, and what is delivered to it."""

import hashlib
import hmac
import json
import re
import secrets
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal

from pydantic import SecretStr

from handoff_voice.domain.base import Value, derived_id
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.events import Changed
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.workflows import Named, webhook_secret_name
from handoff_voice.runs.context import Context
from handoff_voice.store.protocol import update

MOST_WAITING = 100
MOST_A_MINUTE = 120
_SIGNATURES = {"x-hub-signature-256": "sha256=", "linear-signature": ""}
"""Each holds an HMAC-SHA256 of the body in hex, after this prefix."""

Reception = Literal["accepted", "empty", "repeated", "refused", "off", "full", "hurried"]


class ShowWebhook(Named):
    rotate: bool = False


class SetWebhook(Named):
    secret: SecretStr


class Hook(Value):
    workflow: str
    url: str
    active: bool


class Webhook(Hook):
    secret: str


class Pace:
    """Each workflow's deliveries of the last minute. Any thread may ask."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._times: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MOST_A_MINUTE))

    def admits(self, workflow: str) -> bool:
        with self._lock:
            times, now = self._times[workflow], self._clock()
            if len(times) == MOST_A_MINUTE and now - times[0] < 60:
                return False
            times.append(now)
            return True


def webhook(context: Context, request: ShowWebhook) -> Webhook:
    """Gives the workflow one, if it has none."""
    workflow = context.workflow(request.workflow)
    name = webhook_secret_name(workflow.id)
    with context.home.lock("workflows"):
        if request.rotate or (secret := context.secrets.get(name)) is None:
            context.secrets.set(name, secret := secrets.token_urlsafe(32))
    return Webhook(**dict(_opened(context, workflow)), secret=secret)


def set_webhook(context: Context, request: SetWebhook) -> Hook:
    """With a secret that the caller made, so that none is ever sent back on the socket."""
    workflow, secret = context.workflow(request.workflow), request.secret.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]{24,200}", secret):
        raise BadInput("A webhook's secret is 24 to 200 plain characters, with no spaces.")
    with context.home.lock("workflows"):
        context.secrets.set(webhook_secret_name(workflow.id), secret)
    return _opened(context, workflow)


def webhook_url(context: Context, workflow: Workflow) -> str:
    return f"http://127.0.0.1:{context.settings.webhook_port}/hooks/{workflow.id}"


def _opened(context: Context, workflow: Workflow) -> Hook:
    update(context.store, Workflow, workflow.id, lambda old: old.but(webhook=True))
    context.emit(Changed())
    return Hook(workflow=workflow.id, url=webhook_url(context, workflow), active=workflow.active)


def receive(
    context: Context,
    id: str,
    headers: Mapping[str, str],
    body: bytes,
    pace: Pace | None = None,
) -> Reception:
    """`headers` have lower-case names. What is accepted is on disk when this returns."""
    workflow = context.store.get(Workflow, id)
    secret = context.secrets.get(webhook_secret_name(id)) if workflow and workflow.webhook else None
    if not (workflow and secret):
        return "refused"
    digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    signed = any(_same(headers.get(name), mark + digest) for name, mark in _SIGNATURES.items())
    if not (signed or _same(headers.get("authorization"), f"Bearer {secret}")):
        return "refused"
    text = body.decode("utf-8-sig", errors="replace")
    if _is_empty(text) or headers.get("x-github-event") == "ping":
        return "empty"
    if not workflow.active:
        return "off"
    # A signature covers only the body, so a header must not make a replay look new.
    key = "" if signed else headers.get("idempotency-key", "")
    delivery = Delivery(
        id=derived_id(id, key or hashlib.sha256(body).hexdigest()),
        workspace=workflow.workspace,
        workflow=id,
        at=context.now(),
        body=text,
    )
    if context.store.get(Delivery, delivery.id):
        return "repeated"
    if context.store.count(Delivery, workflow=id, state="waiting") >= MOST_WAITING:
        return "full"
    # Only after the secret is checked, so that a stranger cannot use up a sender's share.
    if pace and not pace.admits(id):
        return "hurried"
    return "accepted" if context.store.swap(None, delivery) else "repeated"


def _same(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").strip().encode(errors="replace"), expected.encode())


def _is_empty(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return json.loads(text) in (None, "", [], {})
    return not text.strip()
