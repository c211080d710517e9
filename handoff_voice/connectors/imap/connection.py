"""One connection to a server: opened when needed, with its failures put in plain words."""

import imaplib
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import ProtocolError

from handoff_voice.connectors.mail.headers import one_line
from handoff_voice.connectors.mail.storage import Refused
from handoff_voice.connectors.network import is_loopback, system_trust
from handoff_voice.domain.errors import BadInput, HandoffError, Unavailable

Security = Literal["tls", "starttls", "none"]
SignIn = Callable[[Any], None]
CONNECT_SECONDS = 15.0
READ_SECONDS = 60.0
_TRUSTED_SECONDS = 30.0


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class NotTls(Unavailable):
    """The port answered, but not with TLS."""


class Connection:
    def __init__(self, server: Server, sign_in: SignIn) -> None:
        self._server = server
        self._sign_in = sign_in
        self._client: Any = None
        self._last_used = 0.0
        self.selected: tuple[str, bool, int] | None = None
        """The open folder, whether it is writable, and its UIDVALIDITY."""

    @contextmanager
    def talking(self) -> Iterator[Any]:
        """Raises `Refused` for a NO, and `Unavailable` when the outcome is unknown."""
        try:
            yield self._live_client()
        except (OSError, imaplib.IMAP4.abort, ProtocolError) as error:
            self._drop()
            raise Unavailable(
                f"The connection to {self._server} broke ({said(error)}). "
                "Check the network and try again."
            ) from error
        except imaplib.IMAP4.error as error:
            raise Refused(f"The mail server refused: {said(error)}") from error
        finally:
            self._last_used = time.time()

    def close(self) -> None:
        # LOGOUT, never CLOSE, which would expunge what the person marked as deleted.
        if self._client is not None:
            with suppress(OSError, imaplib.IMAP4.error):
                self._client.socket().settimeout(2)
                self._client.logout()
        self._drop()

    def _live_client(self) -> Any:
        # Servers and routers drop quiet connections. The wall clock also counts a laptop's sleep.
        if self._client is not None and abs(time.time() - self._last_used) > _TRUSTED_SECONDS:
            try:
                self._client.noop()
            except (OSError, imaplib.IMAP4.error):
                self._drop()
        if self._client is None:
            self._client = _open(self._server)
            try:
                self._sign_in(self._client)
            except BaseException:
                self._drop()
                raise
            # Servers offer more after sign-in, and imapclient may keep the earlier list.
            self._client._imap.untagged_responses.pop("CAPABILITY", None)
            self._client._cached_capabilities = None
        self._last_used = time.time()
        return self._client

    def _drop(self) -> None:
        if self._client is not None:
            with suppress(OSError):
                self._client.shutdown()
        self._client = self.selected = None


def said(error: BaseException) -> str:
    """The server's or the system's own words, safe to print."""
    words = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return one_line(words.removeprefix("b'").removesuffix("'"))[:200].rstrip(".")


def _open(server: Server) -> Any:
    if server.security == "none" and not is_loopback(server.host):
        raise BadInput(
            f"Without TLS your password would travel to {server.host} unprotected. "
            "Leave out --no-tls, which is only for a server on this computer."
        )
    try:
        client = IMAPClient(
            server.host,
            server.port,
            ssl=server.security == "tls",
            ssl_context=system_trust() if server.security == "tls" else None,
            timeout=SocketTimeout(CONNECT_SECONDS, READ_SECONDS),
        )
        # imapclient turns on imaplib's trace, which is slow and would log the password.
        client._imap.debug = 0
        client.normalise_times = False
        if server.security == "starttls":
            _start_tls(client, server)
    except ssl.SSLCertVerificationError as error:
        raise Unavailable(
            f"The certificate of {server.host} is not trusted "
            f"({getattr(error, 'verify_message', None) or said(error)}). "
            "Check the host name, or add your organisation's certificate to the system."
        ) from error
    except ssl.SSLError as error:
        raise NotTls(f"{server} does not speak TLS. Check the port: it is usually 993.") from error
    except (OSError, UnicodeError, imaplib.IMAP4.error) as error:
        # A plain port hangs up on a handshake, and Windows may then drop its greeting unread.
        hung_up = server.security == "tls" and isinstance(error, ConnectionResetError)
        raise (NotTls if hung_up else Unavailable)(
            f"Cannot reach a mail server at {server} ({said(error)}). "
            "Check the host, the port and the network."
        ) from error
    return client


def _start_tls(client: Any, server: Server) -> None:
    try:
        if not client.has_capability("STARTTLS"):
            fix = "Add --no-tls." if is_loopback(server.host) else "Try port 993."
            raise BadInput(f"{server} offers no TLS, so the password was not sent. {fix}")
        client.starttls(system_trust())
    except (OSError, imaplib.IMAP4.error, HandoffError):
        with suppress(OSError):
            client.shutdown()
        raise
