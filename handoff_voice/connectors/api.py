"""Calling a service's HTTP API: rate limits are waited out, and failures name their fix."""

import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Any

import httpx2

from handoff_voice.connectors.network import system_trust
from handoff_voice.domain.errors import SignInNeeded, Unavailable

TIMEOUT_SECONDS = 30.0
LONGEST_WAIT_SECONDS = 300.0
"""In all, for one request. A longer limit fails the step, and the daemon tries again later."""
UNSTATED_WAIT = 60.0
_SHORTEST_WAIT = 0.5
_LONGEST_REPLY_SECONDS = 300.0
_PAUSES_AFTER_FAULTS = (0.5, 2.0)


def sent_at(response: httpx2.Response) -> datetime:
    """By the service's clock, since a laptop's may be days out."""
    try:
        return _moment(response.headers.get("Date", ""))
    except ValueError:
        return datetime.now(UTC)


def stated_wait(response: httpx2.Response) -> float | None:
    """How long to wait by HTTP's own rules, or None if this is no rate limit."""
    said = response.headers.get("Retry-After", "").strip()
    if response.status_code != 429 and not (said and response.status_code in (403, 503)):
        return None
    if said.isdecimal():
        return float(said)
    try:
        return (_moment(said) - sent_at(response)).total_seconds()
    except ValueError:
        return UNSTATED_WAIT


def _moment(text: str) -> datetime:
    moment = parsedate_to_datetime(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Api:
    def __init__(
        self,
        name: str,
        url: str,
        headers: Callable[[], Mapping[str, str]],
        *,
        reconnect: str,
        wait_for: Callable[[httpx2.Response], float | None] = stated_wait,
    ) -> None:
        """`reconnect` is the command that renews the sign-in."""
        self._name, self._url, self._headers = name, url.rstrip("/"), headers
        self._reconnect, self._wait_for = reconnect, wait_for
        self._client: httpx2.Client | None = None
        self.now = datetime.now(UTC)
        """When the service sent its latest reply."""

    def request(
        self, method: str, path: str, *, repeatable: bool | None = None, **options: Any
    ) -> httpx2.Response:
        """Any reply but a refused sign-in, a rate limit or a server's fault.

        `path` may be a link that the service gave. Only a `repeatable` request, by default a GET,
        is sent again after a fault: for another, `Unavailable` means that the outcome is unknown.
        """
        url, waited = self._located(path), 0.0
        repeatable = method == "GET" if repeatable is None else repeatable
        pauses = iter(_PAUSES_AFTER_FAULTS if repeatable else ())
        own_headers = options.pop("headers", {})
        while True:
            response = self._send(method, url, {**self._headers(), **own_headers}, options)
            # A gateway may say "retry later" of a change that was made behind it.
            may_wait = response is not None and (repeatable or response.status_code < 500)
            if response is not None and may_wait and (wait := self._wait_for(response)) is not None:
                waited += (wait := max(wait, _SHORTEST_WAIT))
                if waited > LONGEST_WAIT_SECONDS:
                    raise Unavailable(f"{self._name}'s rate limit is used up. Try again later.")
            elif response is None or response.status_code >= 500:
                if (wait := next(pauses, None)) is None:
                    raise Unavailable(
                        f"Cannot reach {self._name}. Check the network and try again."
                        if response is None
                        else f"{self._name} has a fault ({response.status_code}). Try again later."
                    )
            elif response.status_code == 401:
                raise self.signed_out()
            else:
                return response
            time.sleep(wait)

    def json(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            # A hotel's sign-in page ends here too.
            raise Unavailable(
                f"{self._name} sent a reply that cannot be read. Check the network and try again."
            ) from error

    def signed_out(self) -> SignInNeeded:
        return SignInNeeded(f"{self._name} refused the sign-in. Run: {self._reconnect}")

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _located(self, path: str) -> str:
        if "://" not in path.partition("?")[0]:
            return self._url + path
        given, own = httpx2.URL(path), httpx2.URL(self._url)
        if (given.scheme, given.host, given.port) != (own.scheme, own.host, own.port):
            raise Unavailable(f"{self._name} pointed to another host, so its token was not sent.")
        return path

    def _send(
        self, method: str, url: str, headers: dict[str, str], options: dict[str, Any]
    ) -> httpx2.Response | None:
        if self._client is None:
            self._client = httpx2.Client(
                verify=system_trust(), timeout=TIMEOUT_SECONDS, event_hooks={"response": [_Bounded]}
            )
        try:
            response = self._client.request(method, url, headers=headers, **options)
        except httpx2.HTTPError:
            return None
        self.now = sent_at(response)
        return response


class _Bounded(httpx2.SyncByteStream):
    """Stands in for a reply's body. A timeout is for each read, and so never ends a trickle."""

    def __init__(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        self._body, response.stream = response.stream, self

    def __iter__(self) -> Iterator[bytes]:
        deadline = monotonic() + _LONGEST_REPLY_SECONDS
        for chunk in self._body:
            if monotonic() > deadline:
                raise httpx2.ReadTimeout("The reply takes too long.")
            yield chunk

    def close(self) -> None:
        self._body.close()
