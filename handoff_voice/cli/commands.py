"""The table of commands. Each module imports what it needs only when its command runs."""

import typer

from handoff_voice.cli import (
    agents,
    backups,
    chat,
    cloud,
    connecting,
    deciding,
    demo,
    desktop,
    history,
    lifecycle,
    looking,
    mcp,
    packet,
    rules,
    services,
    settings,
    skills,
    support,
    templates,
    tools,
    usage,
    voice,
    welcome,
    workflow_details,
    workflows,
    workspaces,
)

app = typer.Typer(
    help="Handoff does your chores on schedule, and asks only when it is unsure.",
    epilog="Every command also takes --json, --state-dir FOLDER, --workspace NAME and --debug.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for function in (
    demo.demo,
    workflows.build,
    workflows.run,
    history.overview,
    deciding.pending,
    deciding.answer,
    chat.chat,
    voice.talk,
    voice.understand,
    deciding.activity,
    deciding.why,
    deciding.undo,
    templates.reports,
    desktop.receipt,
    desktop.original,
    desktop.listen,
    rules.learn,
    rules.backtest,
    rules.record,
    looking.replay,
    connecting.accounts,
    connecting.check,
    connecting.disconnect,
    lifecycle.daemon,
    lifecycle.status,
    lifecycle.stop,
    lifecycle.dismiss,
    usage.usage,
    welcome.setup,
    welcome.engines,
    settings.doctor,
    backups.backup,
    backups.restore,
    backups.erase,
    support.diagnostics,
    support.updates,
    support.version,
    looking.docs,
    mcp.mcp,
):
    app.command()(function)
app.command("pause")(workflows.pause_all)
app.command("resume")(workflows.resume_all)
app.command("open")(lifecycle.open_window)

app.add_typer(services.connect, name="connect", help="Connect a mailbox or a service.")
workflows.workflows.command()(workflow_details.show)
workflows.workflows.command()(workflow_details.orders)
workflows.workflows.command()(templates.webhook)
workflows.workflows.command()(templates.history)
app.add_typer(templates.templates, name="templates")
app.add_typer(workflows.workflows, name="workflows")
app.add_typer(workspaces.workspaces, name="workspaces")
app.add_typer(history.runs, name="runs")
app.add_typer(tools.tools, name="tools")
app.add_typer(agents.agents, name="agents")
app.add_typer(skills.skills, name="skills")
app.add_typer(packet.packet, name="packet")
app.add_typer(cloud.cloud, name="cloud")
app.add_typer(rules.rules, name="rules")
app.add_typer(looking.schedule, name="schedule")
app.add_typer(looking.mail, name="mail")
app.add_typer(welcome.sample, name="sample")
app.add_typer(welcome.test, name="test")
settings.settings.command("key")(usage.key)
app.add_typer(settings.settings, name="settings")
