"""A workflow's tool servers. Each starts when it is first needed."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from handoff_voice.connectors.freeform.guidance import lacking_servers
from handoff_voice.connectors.freeform.options import FreeForm
from handoff_voice.connectors.template import Kit
from handoff_voice.connectors.tools.calls import Call, connection_named
from handoff_voice.connectors.tools.fetching import addresses_in
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.errors import BadInput, HandoffError

if TYPE_CHECKING:
    from handoff_voice.connectors.tools.server import Result, Tool, ToolServer


class Toolset:
    def __init__(self, options: FreeForm, agent: Agent | None, kit: Kit, stack: ExitStack) -> None:
        """They stop when `stack` closes."""
        self._options, self._agent, self._kit, self._stack = options, agent, kit, stack
        self._running: dict[str, ToolServer] = {}

    def server(self, name: str) -> "ToolServer":
        from handoff_voice.connectors.tools.server import ToolServer

        if name not in self._running:
            kit, options = self._kit, self._options
            own_words = [options.instruction, *(each.wording for each in options.approved)]
            # Not a skill's addresses, since a skill may be a stranger's.
            own_words += [self._agent.prompt] if self._agent else []
            named = addresses_in(" ".join(own_words))
            connection = connection_named(kit.store, name)
            server = ToolServer(connection, kit.secrets, kit.folder, named=named)
            self._running[name] = self._stack.enter_context(server)
        return self._running[name]

    def offered(self) -> "list[Tool]":
        found: list[Tool] = []
        if self._agent and (lacking := lacking_servers(self._kit.store, self._agent)):
            raise BadInput(lacking)
        for chosen in self._options.chosen_with(self._agent):
            name, _, tool = chosen.partition(".")
            server = self.server(name)
            found += [server.tool(tool)] if tool else server.tools()
        return list({(tool.server, tool.name): tool for tool in found}.values())

    def call(self, call: Call) -> "Result":
        try:
            return self.server(call.server).call(call.tool, call.arguments)
        except HandoffError:
            # The next call gets a session that is alive.
            self._running.pop(call.server, None)
            raise
