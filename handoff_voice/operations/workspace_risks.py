"""What an imported file could start, send or overwrite, in words to agree to first."""

from collections.abc import Iterator

from handoff_voice.connectors.freeform.options import FreeForm
from handoff_voice.connectors.registry import FREE_FORM, template_named
from handoff_voice.connectors.tools.catalogue import CATALOGUE, read_only_tools
from handoff_voice.domain.agents import Agent
from handoff_voice.domain.connections import Connection
from handoff_voice.domain.shells import command_line
from handoff_voice.domain.skills import Skill
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.sources import source_of
from handoff_voice.operations.workspace_connections import reach_of
from handoff_voice.operations.workspace_staging import Staging
from handoff_voice.runs.context import Context


def risks(staging: Staging, tickets: str) -> list[str]:
    """What stays as it is needs no agreement."""
    now, then = staging.now, staging.then
    found = [risk for each in then.store.find(Connection) for risk in _of_connection(now, each)]
    found += [risk for each in then.store.find(Workflow) for risk in _of_workflow(now, then, each)]
    found += [risk for each, _ in staging.workflows for risk in _of_arrival(staging, each)]
    service, _, place = tickets.partition(":")
    if tickets != now.settings.tickets and now.store.get(Connection, service):
        found.append(f"Tickets, which quote your mail, will go to {place} at {service}.")
    for agent in then.store.find(Agent):
        if now.store.get(Agent, agent.id) not in (None, agent):
            tools = f" Its tools: {', '.join(agent.tools)}." if agent.tools else ""
            found.append(f"It replaces the agent {agent.name}, in every workspace.{tools}")
    for skill in then.store.find(Skill):
        if now.store.get(Skill, skill.id) not in (None, skill):
            found.append(f"It makes a new version of the skill {skill.id}, for every workspace.")
    # A letter that cannot be seen could hide the rest of the line.
    return ["".join(c if c.isprintable() else ascii(c)[1:-1] for c in each) for each in found]


def _of_connection(now: Context, new: Connection) -> Iterator[str]:
    old, service = now.store.get(Connection, new.id), CATALOGUE.get(new.service)
    if old is None or reach_of(old) != reach_of(new):
        if old:
            yield f"It replaces your connection {new.id}, and forgets that sign-in."
        if new.command:
            place = f" in {new.folder}" if new.folder else ""
            yield f"{new.id} runs this program on your computer{place}: {command_line(new.command)}"
        for address in (new.api, new.url):
            if address and not (service and address in (service.api, service.url)):
                yield f"{new.id} sends your data, and any sign-in that you give it, to {address}"
    same_server = old is not None and reach_of(old) == reach_of(new)
    trusted = read_only_tools(old if old and same_server else reach_of(new))
    if unasked := sorted(read_only_tools(new) - trusted):
        yield f"These tools of {new.id} are called without asking: {', '.join(unasked)}."


def _of_arrival(staging: Staging, new: Workflow) -> Iterator[str]:
    old = staging.now.store.get(Workflow, new.id)
    if old and staging.replaces(new):
        switch = " It switches it on." if new.active and not old.active else ""
        yield f"It overwrites your workflow {old.name}, and each rule that the file has.{switch}"
    connected = [each.address for each in staging.now.mailboxes() if each.id in new.accounts]
    if old is None and new.active and connected:
        yield f"{new.name} comes in switched on, and will act on {', '.join(connected)}."


def _of_workflow(now: Context, then: Context, new: Workflow) -> Iterator[str]:
    old = now.store.get(Workflow, new.id)
    choices = source_of(then, new).choices
    if old and (source_of(now, old).choices, old.agent, old.report_to) == (
        choices,
        new.agent,
        new.report_to,
    ):
        return
    if new.template == FREE_FORM:
        options, agent = FreeForm.model_validate(choices), then.store.get(Agent, new.agent or "")
        if tools := ", ".join(options.chosen_with(agent)):
            yield f"{new.name} may use these tools: {tools}."
        for approval in options.approved:
            yield f"{new.name} may call {approval.wording} without asking."
    own = None if new.is_mail else template_named(new.template).service
    if own and now.store.get(Connection, own):
        reads = template_named(new.template)
        what = reads.read_back(reads.options.model_validate(choices)).reads
        yield f"{new.name} will use your sign-in to {own}, for {what}."
    outlet, _, place = new.report_to.partition(":")
    if now.store.get(Connection, outlet):
        yield f"{new.name} will send its reports to {place} at {outlet}."
