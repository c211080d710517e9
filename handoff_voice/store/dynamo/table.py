"""The calls to DynamoDB, within its limits. Every read is strongly consistent."""

import random
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from handoff_voice.domain.errors import Unavailable

T = TypeVar("T")
Item = dict[str, Any]
Key = tuple[str, str]
Explaining = Callable[[], AbstractContextManager[None]]

MOST_ACTIONS = 100
"""In one transaction."""
_MOST_READS = 100
_PATIENCE = 60
_PASSING = {"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}


class Refused(Exception):
    """A write did not happen, because of a condition or of another write."""

    def __init__(self, failed: Sequence[int] = (), *, resent: bool = False) -> None:
        self.failed = failed
        """The places of the actions whose conditions did not hold."""
        self.resent = resent
        """The request was sent more than once, so it may have been refused because of itself."""


class Table:
    def __init__(self, client: Any, name: str, explaining: Explaining | None = None) -> None:
        self.name = name
        self._client = client
        self._explaining = explaining or self._in_words

    def attempts(self) -> Iterator[None]:
        """For a loop that is left on success. It pauses between turns, and raises in the end."""
        deadline, longest = time.monotonic() + _PATIENCE, 0.02
        while time.monotonic() < deadline:
            yield
            time.sleep(random.uniform(0, longest))
            longest = min(2 * longest, 1)
        raise Unavailable(f"The DynamoDB table {self.name} is too busy. Try again in a minute.")

    def get(self, key: Key) -> Item | None:
        item: Item | None = self._call("get_item", Key=keyed(key), ConsistentRead=True).get("Item")
        return item

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        """In no order, and not at one instant."""
        found: dict[Key, Item] = {}
        for batch in batches([keyed(key) for key in dict.fromkeys(keys)], _MOST_READS):
            attempts = self.attempts()
            while batch:
                next(attempts)
                request = {self.name: {"Keys": batch, "ConsistentRead": True}}
                with self._explaining():
                    answer = self._client.batch_get_item(RequestItems=request)
                items = answer["Responses"].get(self.name, [])
                found |= {key_of(item): item for item in items}
                batch = answer.get("UnprocessedKeys", {}).get(self.name, {}).get("Keys", [])
                if items:
                    attempts = self.attempts()
        return found

    def pages(self, query: Item, first: int | None = None) -> Iterator[list[Item]]:
        """Read only as far as they are wanted. Each after the `first` items is longer."""
        more: Item = {"Limit": first} if first else {}
        while True:
            answer = self._call("query", ConsistentRead=True, **query, **more)
            yield answer["Items"]
            if "LastEvaluatedKey" not in answer:
                return
            more["ExclusiveStartKey"] = answer["LastEvaluatedKey"]
            if first:
                more["Limit"] = min(max(4 * more["Limit"], 25), 1000)

    def put(self, item: Item, **condition: Any) -> None:
        self._call("put_item", Item=item, **condition)

    def update(self, key: Key, change: str, **condition: Any) -> None:
        self._call("update_item", Key=keyed(key), UpdateExpression=change, **condition)

    def delete(self, key: Key) -> None:
        self._call("delete_item", Key=keyed(key))

    def transact(self, actions: Sequence[Item]) -> None:
        from botocore.exceptions import ClientError

        named = [
            {verb: {"TableName": self.name, **arguments}}
            for action in actions
            for verb, arguments in action.items()
        ]
        token = str(uuid.uuid4())
        for turn, _ in enumerate(self.attempts()):
            with self._explaining():
                try:
                    self._client.transact_write_items(TransactItems=named, ClientRequestToken=token)
                    return
                except ClientError as error:
                    # The answer to an earlier sending was lost. The same token fetches its outcome.
                    if error_code(error) == "TransactionInProgressException":
                        continue
                    codes = [each["Code"] for each in error.response.get("CancellationReasons", [])]
                    if not codes or set(codes) - {"None", "ConditionalCheckFailed", *_PASSING}:
                        raise
                    failed = [n for n, code in enumerate(codes) if code == "ConditionalCheckFailed"]
                    resent = turn or error.response.get("ResponseMetadata", {}).get("RetryAttempts")
                    raise Refused(failed, resent=bool(resent)) from error

    def _call(self, operation: str, **arguments: Any) -> Item:
        from botocore.exceptions import ClientError

        with self._explaining():
            try:
                answer: Item = getattr(self._client, operation)(TableName=self.name, **arguments)
            except ClientError as error:
                if error_code(error) == "ConditionalCheckFailedException":
                    raise Refused([0]) from error
                if error_code(error) == "TransactionConflictException":
                    raise Refused from error
                raise
        return answer

    @contextmanager
    def _in_words(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            if error_code(error) == "ResourceNotFoundException":
                raise Unavailable(
                    f"There is no DynamoDB table {self.name} in this account and region."
                    " Make it with: handoff cloud deploy"
                ) from error
            cause = " ".join(str(error).split()).rstrip(".")
            raise Unavailable(
                f"Cannot use the DynamoDB table {self.name}: {cause}."
                " Check the network, and that the AWS credentials may use the table."
            ) from error


def error_code(error: BaseException) -> str:
    response = getattr(error, "response", None)
    return str(response.get("Error", {}).get("Code", "")) if isinstance(response, dict) else ""


def keyed(key: Key) -> Item:
    return {"pk": {"S": key[0]}, "sk": {"S": key[1]}}


def key_of(item: Item) -> Key:
    return item["pk"]["S"], item["sk"]["S"]


def typed(value: str | int) -> Item:
    return {"S": value} if isinstance(value, str) else {"N": str(value)}


def number(item: Item, name: str) -> int:
    return int(item[name]["N"]) if name in item else 0


def provided(condition: str, **values: str | int) -> Item:
    """The arguments that make a write conditional."""
    named = {f":{name}": typed(value) for name, value in values.items()}
    return {"ConditionExpression": condition} | (
        {"ExpressionAttributeValues": named} if named else {}
    )


def between(partition: str, attribute: str, low: str | int, high: str | int) -> Item:
    """The arguments of a query. Both ends are included."""
    return {
        "KeyConditionExpression": f"pk = :pk AND {attribute} BETWEEN :low AND :high",
        "ExpressionAttributeValues": {
            ":pk": typed(partition),
            ":low": typed(low),
            ":high": typed(high),
        },
    }


def batches(things: Sequence[T], size: int) -> list[Sequence[T]]:
    return [things[at : at + size] for at in range(0, len(things), size)]
