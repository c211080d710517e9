"""A tool server that is a program on this machine."""

import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from mcp import StdioServerParameters, stdio_client

from handoff_voice.connectors.mail.headers import one_line
from handoff_voice.connectors.tools.catalogue import FETCH
from handoff_voice.connectors.tools.fetching import FETCH_ENVIRONMENT, FETCH_FIX, guarded_flags
from handoff_voice.connectors.tools.redaction import scrubbed
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.errors import BadInput, HandoffError, SignInNeeded, Unavailable
from handoff_voice.store.secrets import Secrets

_ALSO_INHERITED = ["LANG", "LC_ALL", "TMPDIR", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"]
"""The SDK adds HOME, PATH, USER and a few like them, and nothing else."""
_SWEEPER = ["/bin/sh", "-c", '"$@"; trap "" TERM; kill -TERM -$$', "sh"]
"""The SDK ends a server's children only if the server itself will not end. The shell leads their
process group."""
if sys.platform == "win32":
    _ALSO_INHERITED += ["COMSPEC", "PROGRAMDATA", "PROGRAMFILES", "TMP", "WINDIR"]
    _SWEEPER = [sys.executable, "-I", str(Path(__file__).with_name("windows_sweeper.py"))]
_TAIL_BYTES = 4096
_LONGEST_QUOTE = 200


class Program:
    def __init__(
        self, connection: Connection, secrets: Secrets, named: Iterable[str], stack: ExitStack
    ) -> None:
        self._connection = connection
        self._name = name = connection.id
        command = list(connection.command)
        fetches = connection.service == FETCH
        again = "handoff connect fetch" if fetches else f"handoff tools add {name} -- COMMAND"
        if not (found := shutil.which(command[0])):
            program = scrubbed(command[0], connection, ())
            raise BadInput(
                f"The tool server {name} is missing: there is no program {program}."
                f" Install it, or run: {again}"
            )
        self._secrets: dict[str, str] = {}
        for variable in connection.variables:
            if (value := secrets.get(connection.variable_name(variable))) is None:
                raise SignInNeeded(
                    f"The tool server {name} has lost its secret."
                    f" Run: handoff tools add {name} --secret {variable} -- COMMAND"
                )
            self._secrets[variable] = value
        environment = {each: os.environ[each] for each in _ALSO_INHERITED if each in os.environ}
        if (beside := str(Path(found).parent)) not in os.get_exec_path():
            # npx looks for node on the PATH, and the daemon's may be shorter than a terminal's.
            environment["PATH"] = os.pathsep.join([*os.get_exec_path(), beside])
        self.fix = FETCH_FIX if fetches else f"Check its command and secrets, then run: {again}"
        if fetches:
            command += stack.enter_context(guarded_flags(named))
            environment |= FETCH_ENVIRONMENT
        if sys.platform == "win32":
            command[0] = found  # Windows would look for npx.exe, and not for npx.cmd.
        self.secrets = set(self._secrets.values())
        """Those that the server was given."""
        self._output: Any = None
        command = [*_SWEEPER, *command]
        folder = Path(connection.folder)
        self._parameters = StdioServerParameters(
            command=command[0],
            args=command[1:],
            env=environment | self._secrets,
            cwd=folder if connection.folder and folder.is_dir() else Path.home(),
            encoding_error_handler="replace",
        )
        self._errors = stack.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        # The SDK only hands the file to the program, which may write any bytes.
        async with stdio_client(self._parameters, cast(TextIO, self._errors)) as streams:
            self._output = streams[0]
            yield streams

    @property
    def has_ended(self) -> bool:
        return self._output is not None and not self._output.statistics().open_send_streams

    def trouble(self) -> HandoffError | None:
        """A program's errors are all in its replies, or else it has ended."""
        return None

    def ended(self) -> HandoffError:
        return Unavailable(f"The tool server {self._name} stopped{self._last_words()}. {self.fix}")

    def _last_words(self) -> str:
        raw = self._errors
        raw.seek(max(0, raw.seek(0, os.SEEK_END) - _TAIL_BYTES))
        text = raw.read().decode(errors="replace")
        text = scrubbed(text, self._connection, self.secrets)
        lines = [line for line in map(one_line, text.splitlines()) if line]
        # Node ends a stack trace with its version.
        said = [line for line in lines if "error" in line.lower()] or lines
        return f' with "{said[-1][:_LONGEST_QUOTE]}"' if said else ""
