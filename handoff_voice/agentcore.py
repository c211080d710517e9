"""The entry point in the cloud, which AgentCore Runtime calls on port 8080."""

import logging
import os
import threading

from bedrock_agentcore.runtime import BedrockAgentCoreApp
from pydantic import AwareDatetime, Field, ValidationError
from starlette.responses import JSONResponse

from handoff_voice.cloud.aws import Aws
from handoff_voice.cloud.link import Cloud
from handoff_voice.cloud.serving import serve
from handoff_voice.domain.base import Value
from handoff_voice.store.log_lines import LineFormatter
from speech.aws import AwsAccount

log = logging.getLogger(__name__)

app = BedrockAgentCoreApp()


class Waking(Value):
    workflow: str = Field(min_length=1, max_length=200)
    at: AwareDatetime | None = None


@app.entrypoint
def wake(payload: object) -> JSONResponse:
    """Replies at once, since a run may outlast any caller's patience."""
    try:
        waking = Waking.model_validate(payload)
    except ValidationError:
        fix = 'Send {"workflow": ID}, and optionally "at", a time with its offset.'
        return JSONResponse({"error": fix}, status_code=400)
    # While a task is open /ping says HealthyBusy, which keeps the session from being ended.
    task = app.add_async_task(waking.workflow)
    threading.Thread(target=_work, args=[waking, task], daemon=True).start()
    return JSONResponse({"accepted": True})


def _work(waking: Waking, task: int) -> None:
    try:
        # A store of its own, because a lease belongs to the store that took it.
        account = AwsAccount(os.environ.get("AWS_REGION"), None)
        cloud = Cloud(Aws(account, os.environ["HANDOFF_CLOUD_NAME"]))
        serve(cloud, os.environ["HANDOFF_CLOUD_MEMORY"], waking.workflow, waking.at)
    except Exception:
        log.exception("Attending to %s failed", waking.workflow)
    finally:
        app.complete_async_task(task)


def main() -> None:
    # CloudWatch keeps what is written here.
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    app.logger.handlers.clear()
    AwsAccount.inside_aws = True
    # The image sets this. Anywhere else, the port must not be open to the network.
    host = "0.0.0.0" if os.environ.get("DOCKER_CONTAINER") else "127.0.0.1"
    app.run(port=int(os.environ.get("PORT", "8080")), host=host)


if __name__ == "__main__":
    main()
