"""Handoff as a person runs it: the real command and the real daemon, on a scratch state folder."""

import io
import json
import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from handoff_voice.cli.demo import SENTENCE
from handoff_voice.daemon.client import connect
from handoff_voice.store.home import Home
from tests.support.processes import interpreter

COMMAND = [sys.executable, "-m", "handoff_voice"]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


class Handoff:
    def __init__(self, folder, env=None):
        self.home = Home.find(Path(folder))
        self.env = (
            self.home.environment() | (env or {}) | {"HANDOFF_STATE_DIR": str(self.home.path)}
        )

    def __call__(self, *words, stdin=""):
        """The JSON of a command that must succeed."""
        result = self.attempt(*words, "--json", stdin=stdin)
        assert result.status == 0, result
        return result.json

    def attempt(self, *words, stdin=""):
        """Runs the command line in this process, which saves importing everything again."""
        from handoff_voice.cli.main import run

        out, err, before = io.StringIO(), io.StringIO(), sys.stdin
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        try:
            with redirect_stdout(out), redirect_stderr(err):
                status = run(["--state-dir", str(self.home.path), *map(str, words)])
        finally:
            sys.stdin = before
        return Result(status, out.getvalue(), err.getvalue())

    def start(self, *words, **options):
        """Runs it in a process of its own."""
        piped = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, words)], env=self.env, **piped | options)

    def connect_imap(self, server, user, port=None):
        return self(
            *("connect", "imap", "--host", server.host, "--port", port or server.port),
            *("--user", user, "--password-stdin", "--no-tls"),
            stdin=server.password + "\n",
        )

    def build(self, sentence=SENTENCE):
        return self("build", sentence)

    @contextmanager
    def daemon(self, *, headless=True, restart=False):
        """Yields once it answers. It ends with the block, and so do its children."""
        flags = ["--headless"] * headless + ["--no-restart"] * (not restart)
        with self.start("daemon", *flags, start_new_session=True) as process:
            try:
                client = connect(self.home, starting=lambda: process.poll() is None)
                assert client, "the daemon did not start"
                with closing(client):
                    yield Daemon(process, client)
            finally:
                _end_with_children(process)


def _end_with_children(process):
    if sys.platform == "win32":
        family = []
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in family:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        return
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(20)
    # macOS refuses to signal a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


class Daemon:
    def __init__(self, process, client):
        self.process, self.client, self.call = process, client, client.call
        self.python = interpreter(process.pid)
        self.events = []
        """Every event so far."""
        client.subscribe(self.events.append)

    @property
    def page(self):
        return f"{self.client.address.url}#token={self.client.address.token}"

    def kill(self):
        """The daemon alone, with no chance to tidy up."""
        self.python.kill()
        self.process.wait()
