"""Checks on a JSON packet."""

from collections.abc import Iterator
from pathlib import Path

from handoff_voice.domain.errors import BadInput
from handoff_voice.packets.files import read_packet
from handoff_voice.packets.instructions import instructions_in
from handoff_voice.packets.packet import Packet
from handoff_voice.packets.records.claim_checks import NAME_A_TARGET
from handoff_voice.packets.records.findings import Fault, Finding, credential_faults, findings
from handoff_voice.packets.records.layout import PACKETS
from handoff_voice.packets.records.project import Project
from handoff_voice.packets.records.targets import is_concrete, is_filler


def packet_files(project: Project) -> list[Path]:
    return sorted(p for p in (project.root / PACKETS).glob("[!.]*.json") if p.is_file())


def check_packet_file(path: Path, project: Project) -> list[Finding]:
    try:
        return check_packet(read_packet(path), project.name(path), project)
    except BadInput as error:
        fault = Fault(str(error).replace(f"{path} ", "It ", 1), "The file was left as it is.")
        return findings(project.name(path), "format", [fault])


def check_packet(packet: Packet, file: str, project: Project) -> list[Finding]:
    leaks = [
        fault._replace(message=fault.message.replace("This", f"The field {field}", 1), line=None)
        for field, text in _texts(packet.model_dump(by_alias=True, exclude_none=True))
        for fault in credential_faults(text)
    ]
    found = findings(file, "credential", leaks)
    if not (is_concrete(packet.next_action, project.exists) or _is_about_its_item(packet)):
        # The packet's own format asks only for a sentence.
        fault = Fault("The field next_action names nothing to open or run.", NAME_A_TARGET)
        fault = fault if is_filler(packet.next_action) else fault._replace(level="warning")
        found += findings(file, "next-action", [fault])
    if packet.has_expired():
        fix = "Remove it, or set a later expires_at."
        fault = Fault(f"It expired at {packet.expires_at}.", fix, level="warning")
        found += findings(file, "expired", [fault])
    return found


def _is_about_its_item(packet: Packet) -> bool:
    """One that a person handed off holds the thing to open, and they seldom dictate a path."""
    holds_item = packet.summary.startswith("<untrusted-item>")
    return holds_item and not instructions_in(packet.next_action).is_hollow


def _texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Each with its name before it, which may be what marks it as a secret."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _texts(each, f"{field}.{name}".removeprefix("."))
    elif isinstance(value, list | tuple):
        for at, each in enumerate(value):
            yield from _texts(each, f"{field}[{at}]")
    elif isinstance(value, str):
        yield field, f"{field}: {value}"
