"""The code that runs in AWS, in threads of the test's process, under the same roles.

It saves seconds for each start. It does not try the image, the entry point or the Lambda.
"""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from werkzeug import Response

from handoff_voice.cloud.link import Cloud
from handoff_voice.cloud.serving import serve


class _Ended(BaseException):
    pass


class Threads:
    def __init__(self, resources, aws_of):
        self._resources, self._aws_of = resources, aws_of
        self._pool, self._work, self._ended = ThreadPoolExecutor(8), [], threading.Event()

    def InvokeAgentRuntime(self, agentRuntimeArn, runtimeSessionId, payload=b"", **options):
        variables = self._resources.get("Runtime", agentRuntimeArn).properties
        memory = variables["EnvironmentVariables"]["HANDOFF_CLOUD_MEMORY"]
        self._work.append(self._pool.submit(self._serve, memory, json.loads(payload)))
        return Response('{"accepted": true}', content_type="application/json")

    def run_function(self, function, event):
        self._aws_of("lambda").client("bedrock-agentcore").invoke_agent_runtime(
            agentRuntimeArn=function.properties["Environment"]["Variables"]["RUNTIME_ARN"],
            runtimeSessionId="tick" * 10,
            payload=event,
        )

    def wait_idle(self):
        """Raises what the runtime would only have logged."""
        while self._work:
            self._work.pop().result()

    def end(self):
        self._ended.set()
        self._pool.shutdown()

    def _serve(self, memory, waking):
        at = waking.get("at") and datetime.fromisoformat(waking["at"])
        with suppress(_Ended):
            serve(Cloud(self._aws_of("runtime")), memory, waking["workflow"], at, self._sleep)

    def _sleep(self, seconds):
        if self._ended.wait(seconds):
            raise _Ended
