"""Ways of calling AWS that every step of a deployment shares."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from handoff_voice.domain.errors import Unavailable
from handoff_voice.store.dynamo.table import error_code

Say = Callable[[str], None]

_PATIENCE = 3600
_NOT_FOUND = ("NotFound", "NoSuch", "404")


def found(call: Callable[..., Any], /, **arguments: Any) -> Any:
    """The reply, or None if what it asks about does not exist."""
    from botocore.exceptions import ClientError

    try:
        return call(**arguments)
    except ClientError as error:
        code = error_code(error)
        # CloudFormation has no code of its own for it.
        no_stack = code == "ValidationError" and "does not exist" in str(error)
        if no_stack or any(part in code for part in _NOT_FOUND):
            return None
        raise


def is_denied(error: BaseException) -> bool:
    """A reply to HEAD has only a status."""
    return "AccessDenied" in error_code(error) or error_code(error) == "403"


def polls(what: str) -> Iterator[None]:
    """Yields at once, then ever more slowly, and raises rather than end."""
    deadline, pause = time.monotonic() + _PATIENCE, 0.02
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
        pause = min(pause * 2, 5)
    raise Unavailable(f"AWS is still busy with {what} after an hour. Run this again to wait on.")


def one_line(text: str) -> str:
    return " ".join(text.split())[:400].rstrip(".")
