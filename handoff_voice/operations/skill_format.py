"""Reading a SKILL.md file, as the Agent Skills specification describes it."""

import json
import re
from typing import NamedTuple

from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.plain_yaml import Unreadable, front_matter
from handoff_voice.operations.yaml_lines import Document, mistake

LONGEST_FILE = 100_000
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024
_WITH_COLON = re.compile(r"^([\w-]+): +([^\s\"'\[{|>&#].*:(?: .*)?)$", re.MULTILINE)
_BUNDLED = re.compile(r"(?<![\w./-])(?:\./)?((?:scripts|references|assets)/[\w./-]*\w)")


class SkillFile(NamedTuple):
    name: str
    description: str
    instructions: str
    text: str


def read_skill(text: str, file: str, *, keeps_name: str | None = None) -> SkillFile:
    """Its `text` is the same however the editor ended its lines."""
    text = re.sub(r"\r\n?", "\n", text).removeprefix("\N{BYTE ORDER MARK}").rstrip() + "\n"
    if len(text) > LONGEST_FILE:
        raise BadInput(f"{file} is over {LONGEST_FILE:,} characters. Split it into several skills.")
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise mistake(file, line, "this is not text. Choose a SKILL.md file.")
    try:
        head, body = front_matter(text, "name: and description:")
    except Unreadable as error:
        raise mistake(file, error.line, str(error)) from error
    document = _fields(head, file)
    name = _field(document, "name", _LONGEST_NAME)
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        like = "-".join(re.findall("[a-z0-9]+", name.lower())) or "weekly-summary"
        fix = f"Write it like this: {like}"
        raise document.error(("name",), f"a name has only a-z, digits and single hyphens. {fix}")
    if keeps_name and name != keeps_name:
        fix = f"Keep {keeps_name}, or add the text as a new skill."
        raise document.error(("name",), f"a skill cannot be renamed. {fix}")
    description = _field(document, "description", _LONGEST_DESCRIPTION)
    if not (instructions := body.strip()):
        raise mistake(file, head.count("\n") + 1, "there are no instructions. Write them below.")
    return SkillFile(name, description, instructions, text.lstrip())


def bundled_files(instructions: str) -> list[str]:
    """Those that it mentions, in the folders that the specification names."""
    return sorted(set(_BUNDLED.findall(instructions)))


def _fields(text: str, file: str) -> Document:
    try:
        return Document(text, file)
    except BadInput:
        # "description: Use when: ..." is not YAML, but other agents take it, so it is common.
        quoted = _WITH_COLON.sub(lambda m: f"{m[1]}: {json.dumps(m[2], ensure_ascii=False)}", text)
        return Document(quoted, file)


def _field(document: Document, key: str, longest: int) -> str:
    given = document.data.get(key) if isinstance(document.data, dict) else None
    if isinstance(given, list | dict):
        raise document.error((key,), f"{key} must be plain text. Put quotes round it.")
    if not (value := " ".join(str(given or "").split())):
        raise document.error((key,), f"{key} is missing. Add a line that starts with '{key}: '.")
    if len(value) > longest:
        raise document.error((key,), f"{key} is over {longest} characters. Shorten it.")
    return value
