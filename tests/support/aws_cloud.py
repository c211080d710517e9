"""An AWS account on one loopback endpoint, which `deploy` fills and which enforces IAM.

A caller is known by its access key: admin, desktop, runtime or lambda.
"""

import io
import os
import socket
import tempfile
import threading
from contextlib import contextmanager
from datetime import UTC
from functools import cache
from types import SimpleNamespace
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from werkzeug import Request, Response

from handoff_voice.cloud.aws import Aws
from handoff_voice.cloud.deployment.policy import policy_for
from speech.aws import AwsAccount
from tests.support import aws_cloud_iam as iam
from tests.support import aws_cloud_wire as wire
from tests.support.aws_cloud_builds import Builds
from tests.support.aws_cloud_memory import Memory
from tests.support.aws_cloud_processes import Processes, ask
from tests.support.aws_cloud_resources import Resources
from tests.support.aws_cloud_stacks import Stacks
from tests.support.aws_cloud_threads import Threads
from tests.support.aws_cloud_wire import Fault
from tests.support.moto_server import REGION, moto_server

_ITSELF = "aws"
_BY_MOTO = ("dynamodb", "s3", "scheduler", "secretsmanager", "sts")
_ROLES = {"runtime": ("Runtime", "RoleArn"), "lambda": ("Function", "Role")}


@contextmanager
def aws_cloud(name="handoff", *, processes=True):
    """`name` is the deployment that the desktop's policy and `tick` are about."""
    with tempfile.TemporaryDirectory(prefix="cloud-", ignore_cleanup_errors=True) as folder:
        cloud = Cloud(name, folder, processes)
        with moto_server(cloud.front) as cloud.url:
            try:
                yield cloud
            finally:
                cloud.end_runtimes()


class Cloud:
    url: str

    def __init__(self, name, folder, processes):
        self.name = name
        self.calls = []
        self.refused = []
        """A line for each call that IAM or the service's model refused."""
        self.down = set()
        """Services and operations that answer 503. With "*" every connection is cut."""
        self.bedrock_url = None
        self.desktop_statements = policy_for(name, "aws", REGION, iam.ACCOUNT)["Statement"]
        self.resources = Resources(self.client)
        self.stacks = Stacks(self.resources)
        self.builds = Builds(self.resources, self.client)
        self._memory = Memory(self.resources)
        if processes:
            self._code = Processes(self.resources, folder, self.environment_of)
            self.runtime_environment = self._code.extras
            self.runtime_pids = self._code.pids
            self.pings = self._code.pings
        else:
            self._code = Threads(self.resources, self.aws)
        self.wait_idle = self._code.wait_idle
        self.end_runtimes = self._code.end
        self._clients = {}
        self._used = set()
        self._lock = threading.RLock()

    @property
    def environment(self):
        return self.environment_of("desktop")

    @property
    def admin_environment(self):
        return self.environment_of("admin")

    @property
    def memory_records(self):
        return self._memory.records

    @property
    def wakes(self):
        return sum(call.operation == "InvokeAgentRuntime" for call in self.calls)

    def environment_of(self, who):
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_ACCESS_KEY_ID": who,
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DISABLE_HOST_PREFIX_INJECTION": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "1",
            "no_proxy": "127.0.0.1,localhost",
        }

    def client(self, service, who=_ITSELF):
        """By default one for looking behind the scenes: never recorded, refused or down."""
        with self._lock:
            if (service, who) not in self._clients:
                config = Config(
                    retries={"total_max_attempts": 1}, inject_host_prefix=False, proxies={}
                )
                self._clients[service, who] = _session().client(
                    service,
                    endpoint_url=self.url,
                    aws_access_key_id=who,
                    aws_secret_access_key="testing",
                    config=config,
                )
            return self._clients[service, who]

    def aws(self, who="desktop"):
        """The product's way in for a test's own process, whatever its environment is."""
        session = SimpleNamespace(region_name=REGION)
        session.client = lambda service, **options: self.client(service, who)
        account = AwsAccount(REGION, None)
        account.session = lambda: session
        return Aws(account, self.name)

    def tick(self, schedule, at):
        """Delivers one schedule, or with None all that are enabled, whatever their expressions."""
        scheduler, group = self.client("scheduler"), {"GroupName": self.name}
        listed = scheduler.list_schedules(**group)["Schedules"]
        names = [schedule] if schedule else [s["Name"] for s in listed if s["State"] != "DISABLED"]
        assert names, "there is no schedule to deliver"
        for name in names:
            target = scheduler.get_schedule(Name=name, **group)["Target"]
            role = self.resources.get("Role", target["RoleArn"])
            assert iam.allows(role.statements(), iam.Need("lambda:InvokeFunction", target["Arn"]))
            when = f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
            event = target["Input"].replace("<aws.scheduler.scheduled-time>", when)
            self._code.run_function(self.resources.get("Function", target["Arn"]), event)

    def unused(self, who):
        """Leaves out what AWS itself does with a role: pulling the image and writing logs."""
        allowed = iam.actions_of(self._statements(who, "work"))
        return allowed - {action for user, action in self._used if user == who}

    def front(self, moto):
        def serve(environ, start_response):
            request = Request(environ)
            body = request.get_data()
            if f"Credential={_ITSELF}/" not in request.headers["Authorization"]:
                if "*" in self.down:
                    environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
                    raise ConnectionAbortedError
                if response := self._answer(request):
                    return response(environ, start_response)
            return moto(environ | {"wsgi.input": io.BytesIO(body)}, start_response)

        return serve

    def _answer(self, request):
        """None leaves the call to moto."""
        call = wire.read_call(request)
        self.calls.append(call)
        try:
            if {call.service, call.operation} & self.down:
                raise Fault("ServiceUnavailableException", "The service is unavailable.", 503)
            self._admit(call)
            if call.service in _BY_MOTO:
                return None
            if call.service == "bedrock-runtime":
                return self._to_bedrock(request)
            if call.operation == "InvokeAgentRuntime":
                return self._code.InvokeAgentRuntime(**call.parameters)
            for part in (self.stacks, self.resources, self.builds, self._memory):
                if operation := getattr(part, call.operation, None):
                    with self._lock:
                        return wire.reply(call, operation(**call.parameters) or {})
            raise Fault("NotImplemented", f"The double lacks {call.operation}.", 501)
        except Fault as fault:
            return wire.refusal(call, fault)

    def _admit(self, call):
        if wrong := wire.violations(call):
            self.refused.append(f"{call.who}'s {call.operation} is invalid: {'; '.join(wrong)}")
            raise Fault("ValidationException", self.refused[-1])
        if call.who == "admin":
            return
        secrets = {each.name: each.arn for each in self.resources.all if each.noun == "Secret"}
        for need in iam.needs(call, secrets):
            if not iam.allows(self._statements(call.who), need):
                self.refused.append(f"{call.who} may not {need.action} on {need.resource}")
                code = "AccessDeniedException" if "json" in call.protocol else "AccessDenied"
                raise Fault(code, self.refused[-1], 403)
            self._used.add((call.who, need.action))

    def _statements(self, who, policy=None):
        if who not in _ROLES:
            return self.desktop_statements if who == "desktop" else []
        noun, key = _ROLES[who]
        role = self.resources.get("Role", self.resources.get(noun).properties[key])
        return role.statements(policy)

    def _to_bedrock(self, request):
        if not self.bedrock_url:
            raise Fault("ServiceUnavailableException", "No bedrock_url is set.", 503)
        port, path = urlsplit(self.bedrock_url).port, request.environ["RAW_URI"]
        status, headers, body = ask(port, "POST", path, request.get_data(), dict(request.headers))
        kept = ("content-type", "x-amzn-errortype")
        return Response(body, status, [(k, v) for k, v in headers.items() if k.lower() in kept])


@cache
def _session():
    """One for all, because a session keeps the models that it has loaded."""
    return boto3.Session("testing", "testing", region_name=REGION)
