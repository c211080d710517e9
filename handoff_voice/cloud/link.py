"""Which deployment this computer uses, and the way to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from handoff_voice.domain.base import Value
from handoff_voice.domain.errors import BadInput, Unavailable
from handoff_voice.domain.notes import Memo
from handoff_voice.runs.context import Context

if TYPE_CHECKING:
    from handoff_voice.cloud.aws import Aws
    from handoff_voice.cloud.deployment import Deployed
    from handoff_voice.store.dynamo import DynamoStore

LINK_ID = "cloud"


class Link(Value):
    version: Literal[1] = 1
    name: str
    region: str
    """Kept, so that a change to `aws_region` does not lose the way to a workflow."""


@dataclass
class Cloud:
    aws: "Aws"

    @cached_property
    def table(self) -> "DynamoStore":
        from handoff_voice.store.dynamo import DynamoStore

        aws = self.aws
        return DynamoStore(aws.client("dynamodb"), aws.name, explaining=aws.explaining)

    @cached_property
    def deployed(self) -> "Deployed":
        from handoff_voice.cloud.deployment import deployed

        if found := deployed(self.aws):
            return found
        raise Unavailable("Handoff is not wholly deployed in AWS. Run: handoff cloud deploy")


def link_of(context: Context) -> Link | None:
    memo = context.store.get(Memo, LINK_ID)
    return Link.model_validate_json(memo.text) if memo else None


def save_link(context: Context, link: Link | None) -> None:
    if link is None:
        context.store.delete(Memo, LINK_ID)
    else:
        context.store.put(Memo(id=LINK_ID, text=link.model_dump_json()))


def reach(context: Context, name: str, region: str | None) -> Cloud:
    """Contacts nothing yet."""
    from handoff_voice.cloud.aws import Aws
    from handoff_voice.runs.providers.aws_keys import stored_aws_keys
    from speech.aws import AwsAccount

    settings = context.settings
    keys = stored_aws_keys(context.secrets, settings.aws_profile)
    return Cloud(Aws(AwsAccount(region or settings.aws_region, settings.aws_profile, keys), name))


def linked(context: Context) -> Cloud:
    if (link := link_of(context)) is None:
        raise BadInput("Handoff is not set up in AWS yet. Run: handoff cloud deploy")
    return reach(context, link.name, link.region)
