"""The cloud's secrets: one in Secrets Manager holds them all, since each would be billed."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel, ValidationError

from handoff_voice.cloud.link import Cloud
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.store.dynamo.table import error_code
from handoff_voice.store.secrets import Secrets

_MOST_BYTES = 65_536


class _Contents(BaseModel):
    format: Literal[1] = 1
    secrets: dict[str, str] = {}
    given: dict[str, str] = {}
    """The hash of each as a desktop gave it. The cloud may have renewed it since."""
    users: dict[str, list[str]] = {}
    """The names that each workflow needs."""


class Vault:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud, self._aws = cloud, cloud.aws

    def get(self, name: str) -> str | None:
        return self._read().secrets.get(name)

    def set(self, name: str, value: str) -> None:
        with self._editing() as contents:
            contents.secrets[name] = value

    def delete(self, name: str) -> None:
        with self._editing() as contents:
            contents.secrets.pop(name, None)

    def give(self, workflow: str, secrets: Mapping[str, str]) -> None:
        """Replaces that workflow's. What no workflow needs any more is dropped."""
        with self._editing() as contents:
            for name, value in secrets.items():
                if contents.given.get(name) != _hash(value) or name not in contents.secrets:
                    contents.secrets[name], contents.given[name] = value, _hash(value)
            contents.users[workflow] = sorted(secrets)
            contents.users = {id: names for id, names in contents.users.items() if names}
            needed = {name for names in contents.users.values() for name in names}
            contents.secrets = {n: v for n, v in contents.secrets.items() if n in needed}
            contents.given = {n: v for n, v in contents.given.items() if n in needed}

    def bring_back(self, names: Iterable[str], local: Secrets) -> None:
        """What the cloud renewed, and what this computer never had. A newer sign-in here stays."""
        contents = self._read()
        for name in names:
            here, there = local.get(name), contents.secrets.get(name)
            if there and here != there and (not here or _hash(here) == contents.given.get(name)):
                local.set(name, there)

    def _read(self) -> _Contents:
        client = self._aws.client("secretsmanager")
        with self._aws.explaining():
            try:
                text = client.get_secret_value(SecretId=self._aws.name)["SecretString"]
            except client.exceptions.ClientError as error:
                if error_code(error) != "ResourceNotFoundException":
                    raise
                return _Contents()
        try:
            return _Contents.model_validate_json(text)
        except ValidationError:
            # Its cause would put the secrets in a log.
            raise HandoffError(
                f"The secret {self._aws.name} in AWS was changed by hand or by a newer Handoff."
                " Upgrade Handoff, or set it to {} and push again."
            ) from None

    @contextmanager
    def _editing(self) -> Iterator[_Contents]:
        # Secrets Manager has no conditional write.
        with self._cloud.table.lease("secrets"):
            contents = self._read()
            before = contents.model_dump_json()
            yield contents
            text = contents.model_dump_json()
            if len(text.encode()) > _MOST_BYTES:
                raise BadInput("The sign-ins are more than AWS's 64 KB. Pull a workflow back.")
            if text != before:
                with self._aws.explaining():
                    client = self._aws.client("secretsmanager")
                    client.put_secret_value(SecretId=self._aws.name, SecretString=text)


def _hash(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()
