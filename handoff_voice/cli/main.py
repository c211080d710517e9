"""The `handoff` command: its flags that every command takes, and its exit status."""

import errno
import json
import logging
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path

import typer

from handoff_voice.cli.commands import app
from handoff_voice.cli.shell import Shell, plain
from handoff_voice.domain.errors import BadInput, HandoffError

_INTERRUPTED = 130
_VALUES = {"--state-dir": "a folder", "--workspace": "a name"}
# Building the table takes longer than most commands do, and one process may run many.
_built = cache(partial(typer.main.get_command, app))

Tell = Callable[[str], None]
"""Shows a failure to someone who has no terminal."""


def main(arguments: Sequence[str] | None = None, tell: Tell | None = None) -> None:
    # boto3 with no credentials would wait on an address that only answers inside AWS.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    if sys.platform == "darwin":
        # An app's PATH has only the system's folders, and tool servers need npx or uvx.
        usual = ["/opt/homebrew/bin", "/usr/local/bin", str(Path.home() / ".local" / "bin")]
        os.environ["PATH"] = os.pathsep.join(dict.fromkeys([*os.get_exec_path(), *usual]))
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.exit(run(sys.argv[1:] if arguments is None else arguments, tell))


def run(arguments: Sequence[str], tell: Tell | None = None) -> int:
    """Returns the exit status."""
    words = list(arguments)
    flags = words[: words.index("--")] if "--" in words else words
    debug = "--debug" in flags
    shell = Shell(sys.stdout, json="--json" in flags and "--help" not in flags)
    shell.workspace = os.environ.get("HANDOFF_WORKSPACE", "").strip() or None
    if debug:
        logging.basicConfig(level=logging.INFO)
    else:
        logging.lastResort = logging.NullHandler()
    try:
        # With --json, nothing that a library prints may join the document.
        with closing(shell), redirect_stdout(sys.stderr if shell.json else sys.stdout):
            rest = _without_common_flags(shell, flags) + words[len(flags) :]
            if shell.json and not rest:
                raise BadInput("Name a command. See them with: handoff --help")
            if rest == ["--version"]:
                rest = ["version"]
            status = _built().main(rest or ["--help"], "handoff", standalone_mode=False, obj=shell)
        if status == _INTERRUPTED:
            raise KeyboardInterrupt
        return status if isinstance(status, int) else 0
    except (Exception, KeyboardInterrupt) as error:
        if debug:
            traceback.print_exc()
        message, status = _explain(error)
        with suppress(OSError):
            if shell.json:
                print(json.dumps({"error": message}), file=shell.output)
            else:
                print(plain(message), file=sys.stderr)
        if tell:
            tell(plain(message))
        return status


def _without_common_flags(shell: Shell, flags: Sequence[str]) -> list[str]:
    """They are taken anywhere on the line, so that even a usage error can be JSON."""
    rest, words = [], iter(flags)
    for word in words:
        name, equals, value = word.partition("=")
        if name in _VALUES:
            value = value if equals else next(words, "")
            if not value or value.startswith("--"):
                raise BadInput(f"{name} needs {_VALUES[name]} after it.")
            if name == "--workspace":
                shell.workspace = value
            else:
                shell.state_dir = Path(value)
        elif word not in ("--json", "--debug"):
            rest.append(word)
    return rest


def _explain(error: BaseException) -> tuple[str, int]:
    if isinstance(error, HandoffError):
        return str(error), error.exit_code
    if isinstance(error, KeyboardInterrupt | typer.Abort):
        return "Interrupted.", 1
    if isinstance(error, typer.TyperException):
        place = getattr(getattr(error, "ctx", None), "command_path", "handoff")
        message = " ".join(error.format_message().split())
        return f"{message} See: {place} --help", BadInput.exit_code
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, and try again.", 1
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space.", 1
    name = type(error).__name__
    return f"Handoff hit a bug ({name}: {error}). Add --debug for details, and report it.", 1
