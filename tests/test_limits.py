"""The limits that docs/limits.md states, each just met and just passed.

Those on mail, audio and the socket are tested beside their servers.
"""

import http.client
import json
import socket
from contextlib import ExitStack, closing

import pytest

from handoff_voice.assistant.answers import understand
from handoff_voice.assistant.answers.reading import LONGEST as LONGEST_ANSWER
from handoff_voice.assistant.builder import read_sentence
from handoff_voice.assistant.builder.plan import MOST_CHARACTERS, MOST_WORDS
from handoff_voice.daemon.webhooks import MAX_BODY_BYTES, MOST_CONNECTIONS, Listener
from handoff_voice.domain import plain_yaml
from handoff_voice.domain.deliveries import Delivery
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.skill_format import LONGEST_FILE as LONGEST_SKILL
from handoff_voice.operations.skill_format import read_skill
from handoff_voice.operations.webhooks import (
    MOST_A_MINUTE,
    MOST_WAITING,
    Pace,
    ShowWebhook,
    webhook,
)
from handoff_voice.operations.workflow_files import LONGEST_FILE as LONGEST_WORKFLOW
from handoff_voice.operations.yaml_lines import LONGEST as LONGEST_WORKSPACE
from handoff_voice.operations.yaml_lines import Document
from handoff_voice.packets import files, packet
from handoff_voice.packets.records.record import Record
from handoff_voice.runs.context import Context
from scheduler.parsing import LONGEST as LONGEST_PHRASE
from scheduler.rule_checks import MOST_RUNS
from tests.support.daemon import Handoff
from tests.support.waiting import wait_until
from tests.test_packets.test_format import LEAST

SKILL = "---\nname: a\ndescription: b\n---\n"


@pytest.fixture
def handoff(tmp_path):
    return Handoff(tmp_path / "state")


def refusal(result):
    assert result.status == 2, result
    return result.err


class Hook:
    """The daemon's listener, with nothing to take its deliveries."""

    def __init__(self, context, listener):
        self.store, self.listener, self.port = context.store, listener, listener.server_port
        self.store.put(Workflow(id="chore", name="Chore", active=True))
        self.secret = webhook(context, ShowWebhook(workflow="chore")).secret

    def post(self, body, secret=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            headers = {"Authorization": f"Bearer {secret or self.secret}"}
            connection.request("POST", "/hooks/chore", body, headers)
            reply = connection.getresponse()
            self.fix, self.wait = json.load(reply).get("fix"), reply.headers["Retry-After"]
            return reply.status


@pytest.fixture
def hook(handoff):
    context = Context.open(handoff.home)
    with closing(context.store), closing(Listener(context, 0, lambda _: None)) as listener:
        yield Hook(context, listener)


def test_webhook_body(hook):
    assert [hook.post(b"x" * n) for n in (MAX_BODY_BYTES, MAX_BODY_BYTES + 1)] == [202, 413]
    assert "1,048,576 bytes" in hook.fix
    assert hook.post(iter([b"x" * MAX_BODY_BYTES, b"x"])) == 413


def test_webhook_deliveries_that_wait(hook):
    assert hook.post("first") == 202
    [first] = hook.store.find(Delivery)
    hook.store.put(*(first.but(id=str(n)) for n in range(MOST_WAITING - 2)))
    assert [hook.post("last"), hook.post("one more")] == [202, 429]
    assert "100 deliveries" in hook.fix


def test_webhook_rate_counts_only_what_is_accepted(hook):
    now = 0
    pace = hook.listener.pace = Pace(lambda: now)
    assert all(pace.admits("chore") for _ in range(MOST_A_MINUTE - 1))
    assert [hook.post("1", "wrong"), hook.post("1"), hook.post("1")] == [401, 202, 200]
    now = 59
    assert (hook.post("2"), hook.fix, hook.wait) == (429, "Send at most 120 in a minute.", "60")
    assert pace.admits("another")
    now = 60
    assert hook.post("2") == 202


def test_webhook_connections(hook):
    def status(request=b""):
        with socket.create_connection(("127.0.0.1", hook.port)) as line:
            line.sendall(request)
            return line.recv(12)[-3:]

    def is_served():
        try:
            return status(b"POST / HTTP/1.0\r\n\r\n") == b"401"
        except ConnectionError:
            return False

    with ExitStack() as idle:
        for _ in range(MOST_CONNECTIONS):
            idle.enter_context(socket.create_connection(("127.0.0.1", hook.port)))
        assert status() == b"503"
    wait_until(is_served, "there is room again")


def test_workflow_file_length(handoff, tmp_path):
    def attempt(length):
        (path := tmp_path / "a.yaml").write_text("name: A\n".ljust(length, "#"))
        return refusal(handoff.attempt("workflows", "import", path))

    assert "No mailbox" in attempt(LONGEST_WORKFLOW)
    assert "over 500,000 characters" in attempt(LONGEST_WORKFLOW + 1)


def test_workspace_file_length():
    with pytest.raises(BadInput, match="over 200,000,000 characters"):
        Document(" " * (LONGEST_WORKSPACE + 1), "It")


def test_skill_length():
    assert read_skill(SKILL.ljust(LONGEST_SKILL - 1, "x"), "It").name == "a"
    with pytest.raises(BadInput, match="over 100,000 characters"):
        read_skill(SKILL.ljust(LONGEST_SKILL, "x"), "It")


def complaints(text):
    """What a workflow or a workspace, a skill and a record each say of these fields."""
    found = []
    wrapped = f"---\nname: a\ndescription: b\n{text}\n---\nc"
    for read in (lambda: Document(text, "It"), lambda: read_skill(wrapped, "It")):
        try:
            read()
        except BadInput as error:
            found.append(str(error))
    fault = Record("H-1.md", wrapped).malformed
    return found + ([fault.message] if fault else [])


def deep(levels):
    return "x: " + "[" * (levels - 1) + "]" * (levels - 1)


def repeating(value, times):
    return f"x: &a {value}\ny: [{'*a,' * times}]"


HUNDRED_VALUES, LONG_WORD = f"[{'0,' * 99}]", "w" * 10_000
DOUBLING = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))


@pytest.mark.parametrize(
    ("under", "over", "limit"),
    [
        (deep(plain_yaml.DEEPEST), deep(plain_yaml.DEEPEST + 1), "over 30 levels"),
        (deep(30).replace("[", "&a [", 1), deep(30).replace("[", "&a [", 1) + "\ny: [*a]", "30 l"),
        (repeating(HUNDRED_VALUES, 200), repeating(HUNDRED_VALUES, 201), "over 20,000 values"),
        (repeating(LONG_WORD, 100), repeating(LONG_WORD, 101), "over 1,000,000 characters"),
        (DOUBLING[:200].rpartition("\n")[0], DOUBLING, "over 20,000 values"),
    ],
    ids=["levels", "levels by alias", "repeated values", "repeated characters", "doubling"],
)
def test_yaml_shape_in_every_kind_of_file(under, over, limit):
    assert complaints(under) == []
    assert [limit in each for each in complaints(over)] == [True] * 3


def test_yaml_values(monkeypatch):
    monkeypatch.setattr(plain_yaml, "MOST_VALUES", 50)
    assert len(Document(f"[{'0,' * 49}]", "It").data) == 49
    with pytest.raises(BadInput, match="over 50 values"):
        Document(f"[{'0,' * 50}]", "It")


def test_packet_size(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps(LEAST).ljust(files.LONGEST))
    assert files.read_packet(path).id == LEAST["id"]
    path.write_text(json.dumps(LEAST).ljust(files.LONGEST + 1))
    with pytest.raises(BadInput, match="over 1,000,000 bytes"):
        files.read_packet(path)


def test_no_packet_is_written_that_is_too_large_to_read(tmp_path):
    path = files.write_packet(packet.checked(LEAST, "It"), tmp_path)
    before, more = {p: p.read_bytes() for p in tmp_path.iterdir()}, ["x" * files.LONGEST]
    with pytest.raises(BadInput, match="would be over 1,000,000 bytes"):
        files.revise_packet(path, LEAST, decisions=more)
    with pytest.raises(BadInput, match="would be over 1,000,000 bytes"):
        files.write_packet(packet.checked(LEAST | {"decisions": more}, "It"), tmp_path)
    assert {p: p.read_bytes() for p in tmp_path.iterdir()} == before


def test_record_size(tmp_path):
    def fault(length):
        (path := tmp_path / "H-1.md").write_bytes(b"---\nid: a\n---\n".ljust(length))
        return Record.read(path, path.name).malformed

    assert fault(files.LONGEST) is None
    assert "over 1,000,000 bytes" in fault(files.LONGEST + 1).message


def test_packet_levels():
    under, over = (json.loads(deep(n)[3:]) for n in (packet.DEEPEST, packet.DEEPEST + 1))
    assert packet.checked(LEAST | {"x": under}, "It").x == under
    with pytest.raises(BadInput, match="over 30 levels"):
        packet.checked(LEAST | {"x": over}, "It")


def test_sentence_length():
    assert read_sentence("Archive newsletters daily".ljust(MOST_CHARACTERS)).orders
    with pytest.raises(BadInput, match="3,000 characters"):
        read_sentence("Archive newsletters daily".ljust(MOST_CHARACTERS + 1))


def test_sentence_words_may_all_be_one_list(handoff):
    senders = tuple(f"{n}@a.io" for n in range(MOST_WORDS // 2 - 1))
    sentence = f"Flag mail from {' or '.join(senders)}"
    assert read_sentence(sentence).orders[0].senders == senders
    assert "at most 300 words" in refusal(handoff.attempt("build", f"{sentence} daily"))


def test_answer_length(handoff):
    text = "reply saying ".ljust(LONGEST_ANSWER, "x")
    assert understand(text).action.kind == "reply"
    assert understand(f"{text}x") is None
    assert "at most 4,000 characters" in handoff.attempt("answer", f"{text}x").err


def test_any_text_file(handoff, tmp_path, monkeypatch):
    monkeypatch.setattr("handoff_voice.store.files.LARGEST_TEXT", 10**6)
    (film := tmp_path / "film.yaml").write_bytes(bytes(10**6 + 1))
    assert "is over 1 MB" in handoff.attempt("workflows", "import", film).err


@pytest.mark.parametrize(
    ("under", "over", "limit"),
    [
        ("daily".ljust(LONGEST_PHRASE), "daily".ljust(LONGEST_PHRASE + 1), "500 characters"),
        (f"FREQ=DAILY;COUNT={MOST_RUNS}", f"FREQ=DAILY;COUNT={MOST_RUNS + 1}", "1 to 100,000"),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO", "FREQ=DAILY;BYSETPOS=2", "28 years"),
    ],
    ids=["length", "count", "wait"],
)
def test_schedule(handoff, under, over, limit):
    assert handoff("schedule", "parse", under, "--count", 1)
    assert limit in refusal(handoff.attempt("schedule", "parse", over))


def test_tags_that_other_programs_write_are_passed_over():
    text = "hint: !number\npair: !!python/tuple [a, b]\n"
    assert Document(text, "SKILL.md").data == {"hint": None, "pair": ["a", "b"]}
