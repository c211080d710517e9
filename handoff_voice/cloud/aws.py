"""One Handoff in one AWS account and region: its clients, and their failures in words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.store.dynamo.table import error_code
from speech.aws import AwsAccount, Service, is_network
from speech.protocols import SpeechError


class Offline(Unavailable):
    """Ordinary for a laptop, and so no news."""


class Aws:
    def __init__(self, account: AwsAccount, name: str) -> None:
        """The stack, the table, the secret and the schedule group are all called `name`."""
        self.name = name
        self._account = account
        self._clients: dict[str, Any] = {}

    @property
    def region(self) -> str:
        return str(self._session().region_name)

    @property
    def endpoint(self) -> str:
        return str(self.client("dynamodb").meta.endpoint_url)

    def client(self, service: str) -> Any:
        from botocore.config import Config

        if service not in self._clients:
            retries = {"mode": "standard"}
            config = Config(connect_timeout=5, read_timeout=60, retries=retries)
            self._clients[service] = self._session().client(service, config=config)
        return self._clients[service]

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Whatever AWS refuses may be mended later, so nothing that waits for it is given up."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise self._in_words(error) from error

    def _in_words(self, error: Exception) -> HandoffError:
        operation = getattr(error, "operation_name", "")
        if error_code(error) == "ResourceNotFoundException":
            return Unavailable(
                f"A part of {self.name} is missing in AWS ({operation} did not find it)."
                " See which with: handoff cloud deploy --check"
            )
        service = Service("AWS", f"{operation}, as in the policy of: handoff cloud policy")
        kind = Offline if is_network(error) else Unavailable
        return kind(str(self._account.failed(service, error)))

    def _session(self) -> Any:
        with self.explaining():
            try:
                return self._account.session()
            except SpeechError as error:
                raise Unavailable(str(error)) from error
