"""What must hold for any input to each parser. A target returns, or it has found a fault."""

import re
import tempfile
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from pathlib import Path

from handoff_voice.assistant.answers import is_complete, understand
from handoff_voice.assistant.builder import read_back, read_sentence, with_answer
from handoff_voice.assistant.builder.template_plan import read_template_sentence
from handoff_voice.assistant.requests import read_requests
from handoff_voice.assistant.snoozing import pause_until, snooze_until
from handoff_voice.connectors.mail.parsing import TEXT_LIMIT, parse_message
from handoff_voice.domain.actions import LEAVE
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.items import Item
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.workflow_format import WorkflowFields, read_fields
from handoff_voice.operations.yaml_lines import Document
from handoff_voice.packets.credentials import find_credentials, without_credentials
from handoff_voice.packets.files import read_packet, write_packet
from handoff_voice.packets.records.checks import check_record
from handoff_voice.packets.records.conformance import EXAMPLE_FILE, ImaginedProject
from handoff_voice.packets.records.packet_checks import check_packet
from handoff_voice.packets.records.record import Record
from handoff_voice.packets.rendering import render_packet
from scheduler import Schedule, ScheduleError, parse_schedule

NOW = datetime(2027, 3, 24, 10, 20, tzinfo=UTC)
ZONE = "Europe/Berlin"
"""Its clocks go forward four days after `NOW`."""

_NOT_ENGLISH = re.compile(r"(?i)[*@]|freq=|dtstart|^\W*(cron\W*)?\d\S* \d\S* [\d?l]")
_REFUSES = re.compile(r"(?i)(don'?t|do not|never) (archive|move|flag|snooze|file|draft)\b")


def _runs(schedule: Schedule) -> list[datetime]:
    return [run.astimezone(UTC) for run in islice(schedule.after(NOW), 12)]


def _one_line(error: Exception) -> None:
    assert len(str(error).splitlines()) == 1, repr(str(error))


def schedule(phrase: str) -> None:
    try:
        read = parse_schedule(phrase, zone=ZONE, now=NOW)
    except ScheduleError as error:
        return _one_line(error)
    runs = _runs(read)
    assert runs[0] > NOW
    assert all(later - run >= timedelta(minutes=1) for run, later in pairwise(runs)), runs
    again = read.expression if _NOT_ENGLISH.search(phrase) else read.reading
    try:
        reread = parse_schedule(again, zone=read.zone, now=NOW)
    except ScheduleError:
        # A few readings explain more than the grammar takes. None may mean something else.
        return None
    assert _runs(reread) == runs, (read, reread)
    return None


def answer(text: str) -> None:
    for request in read_requests(text):
        until = pause_until(request.when, NOW) if request.kind == "pause" else None
        assert until is None or until.tzinfo
    if (intent := understand(text)) is None:
        assert not is_complete(text)
        return
    if intent.action is None:
        return
    said = unicodedata.normalize("NFC", text)
    if intent.action.kind == "snooze":
        until = snooze_until(intent.words, NOW)
        assert until is None or until > NOW
    elif intent.words:
        assert intent.words.split()[-1].strip(".,") in said, "it made up dictated words"
        return
    for refused in (
        f"{text}. No, don't {intent.action.wording}",
        f"{text}, actually do not {intent.action.wording}",
        f"xyzzy {text}",
    ):
        heard = understand(refused)
        assert not (heard and heard.action == intent.action), refused


def sentence(text: str) -> None:
    read_template_sentence(text, ["notes"])
    try:
        plan = read_sentence(text)
    except BadInput as error:
        return _one_line(error)
    assert plan.usable or (plan.question and not plan.activate and not plan.run_now)
    assert all(clause.strip() for clause in plan.unhonoured)
    for order in plan.orders:
        assert order.action in (None, LEAVE) or not _REFUSES.match(order.clause), order
    fields = {name: getattr(plan, name) for name in ("name", "orders", "protected", "timing")}
    workflow = plan.limited(Workflow(id="fuzzed", **fields))
    assert Workflow.model_validate_json(workflow.model_dump_json()) == workflow
    assert not plan.timing or plan.timing.reading[1:] in read_back(workflow)
    if plan.question:
        with suppress(BadInput):
            read_sentence(with_answer(text, "every morning"))
    return None


def packet(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "given")).write_bytes(text.encode())
        try:
            read = read_packet(path)
        except BadInput as error:
            return _one_line(error)
        written = write_packet(read, folder)
        assert written.parent == path.parent
        again = read_packet(written)
    assert render_packet(again, NOW) == render_packet(read, NOW)
    assert again.model_dump(exclude_none=True) == read.model_dump(exclude_none=True)
    check_packet(read, "given.json", ImaginedProject())
    assert not find_credentials(without_credentials(read.summary)), "a credential is left"
    return None


def record(text: str) -> None:
    for finding in check_record(Record(EXAMPLE_FILE, text), ImaginedProject()):
        assert finding.fix and finding.message.encode()
        assert finding.line is None or 1 <= finding.line <= len(text.splitlines()) + 1


def workflow(text: str) -> None:
    try:
        read_fields(Document(text, "It"), WorkflowFields).model_dump_json()
    except BadInput as error:
        assert re.match(r"It, line \d+: ", str(error))
        _one_line(error)


def mail(text: str) -> None:
    item = parse_message(text.encode("latin-1", errors="replace"))
    assert len(item.text) <= TEXT_LIMIT and "\n" not in item.subject
    assert Item.model_validate_json(item.model_dump_json()) == item


TARGETS: dict[str, Callable[[str], None]] = {
    each.__name__: each for each in (schedule, answer, sentence, packet, record, workflow, mail)
}
