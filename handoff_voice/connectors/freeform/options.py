"""What a free-form workflow is told, what it may use, and what it may do unasked."""

import json
import re
import shlex
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from handoff_voice.connectors.template import Options, Several
from handoff_voice.connectors.tools.calls import Call
from handoff_voice.domain.agents import Agent


def tool_name(text: str) -> str:
    if not (found := re.fullmatch(r"([A-Za-z][\w-]*)(\.\S+)?", text)):
        raise ValueError(f"{text!r} is no tool. Write SERVER or SERVER.TOOL")
    return found[1].lower() + (found[2] or "")


ToolName = Annotated[str, AfterValidator(tool_name)]


class Approval(Options):
    """Calls of one tool that have these argument values. Its other arguments are the model's."""

    tool: ToolName
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        reader = shlex.shlex(given, posix=True)
        # A backslash belongs to a Windows path, and # to a channel.
        reader.whitespace_split, reader.escape, reader.commenters = True, "", ""
        tool, *pins = list(reader) or [""]
        if not all("=" in pin[1:] for pin in pins):
            raise ValueError("Write it as SERVER.TOOL name=value, and quote a value with spaces")
        return {"tool": tool, "arguments": dict(pin.split("=", 1) for pin in pins)}

    @model_validator(mode="after")
    def _names_one_tool(self) -> Self:
        if "." not in self.tool:
            raise ValueError("A whole server cannot be approved. Write SERVER.TOOL name=value")
        return self

    @property
    def wording(self) -> str:
        pins = " and ".join(f"{name} {value}" for name, value in self.arguments.items())
        return f"{self.tool} with {pins or 'any arguments'}"

    def covers(self, call: Call) -> bool:
        return self.tool == f"{call.server}.{call.tool}" and all(
            name in call.arguments and _same(pinned, call.arguments[name])
            for name, pinned in self.arguments.items()
        )


class FreeForm(Options):
    instruction: str = Field(
        min_length=1,
        description="What should I do each time?",
        examples=["Tell me what is new on https://example.com/news"],
        json_schema_extra={"control": "area"},
    )
    tools: Several[ToolName] = Field(
        default=(),
        description="Which tools may I use?",
        json_schema_extra={"control": "tools", "prominent": True},
    )
    approved: Several[Approval] = Field(
        default=(),
        description="Which calls may I make without asking?",
        examples=["notes.add_note folder=Inbox"],
    )

    @property
    def chosen(self) -> tuple[str, ...]:
        """To approve a tool is to choose it too."""
        names = [*self.tools, *(each.tool for each in self.approved)]
        return tuple(dict.fromkeys(names))

    def chosen_with(self, agent: Agent | None) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.chosen, *(agent.tools if agent else ())]))


def _same(pinned: object, given: object) -> bool:
    """A line of text has no types, so `limit=5` pins the number too."""
    return _as_text(pinned) == _as_text(given)


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
