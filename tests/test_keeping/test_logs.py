"""The log stays small, and holds no secret and no word of a message."""

import ast
import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from handoff_voice.daemon import logs
from handoff_voice.domain.errors import HandoffError
from handoff_voice.store.home import Home
from handoff_voice.store.log_outline import outline_file, turned_over
from tests.support.model_service import BAD_KEY, model_service
from tests.test_keeping.rig import WORKFLOW

ROOT = Path(__file__).parents[2]
FAILING_RUN = """
import logging, sys, threading, warnings
from handoff_voice.daemon import worker
from handoff_voice.domain.items import Item
from handoff_voice.judgement.judge import Judge
from handoff_voice.store.home import Home

def judge(self, item):
    password = Home.find().secrets().get("groq")
    warnings.warn(f"Odd: {item.text}")
    logging.getLogger("imapclient").error(f"LOGIN {password} refused")
    thread = threading.Thread(target=int, args=[password])
    thread.start()
    thread.join()
    Item(key=[item.subject, item.text, item.sender, password])

Judge.judge = judge
worker.main()
"""


def test_run_that_fails_on_a_message_logs_where_and_why_but_none_of_it(desk):
    desk.handoff("settings", "key", "groq", stdin="gsk_canary")
    desk.letter("Canary", "canary@canary.example", "The canary sings.")
    request = b'{"op": "run", "args": {"workflow": "inbox-triage"}}'

    program = [sys.executable, "-c", FAILING_RUN]
    ended = subprocess.run(program, input=request, env=desk.handoff.env, capture_output=True)

    log = desk.home.log_file.read_text("utf-8")
    assert "ValidationError\n" in log and "handoff_voice/runs/embedded_model.py" in log
    assert "ValueError\n" in log
    written = log + outline_file(desk.home).read_text("utf-8") + ended.stderr.decode()
    assert "canary" not in written.lower()


def test_daemon_logs_nothing_of_mail_words_or_keys_whether_it_works_or_fails(desk, capfd):
    desk.handoff("settings", "key", "groq", stdin="gsk_canary")
    desk.letter("Canary", "canary@canary.example", "The canary sings.")
    with model_service("groq") as groq:
        groq.always(BAD_KEY)
        desk.handoff.env |= groq.environment() | {"GROQ_API_KEY": "gsk_canary"}
        with desk.handoff.daemon() as daemon:
            assert daemon.call("run", {"workflow": WORKFLOW})["asked"] == 1
            desk.maildir.rename(desk.maildir.with_name("canary"))
            for name, request in (
                ("answer", {"text": "move it to Canary"}),
                ("decide", {"canary": "canary"}),
                ("canary", {}),
            ):
                with suppress(HandoffError):
                    daemon.call(name, request)
    assert "canary" in str(groq.requests).lower()

    log = desk.home.log_file.read_text("utf-8")
    assert "Groq failed" in log
    written = log + outline_file(desk.home).read_text("utf-8") + capfd.readouterr().err
    assert "canary" not in written.lower()


def test_own_record_keeps_its_names_and_numbers_and_an_errors_kind():
    error = RuntimeError("canary")
    error.__cause__ = FileNotFoundError(2, "canary", "canary.eml")
    given = ("inbox-triage", 3, error, "A canary said", {"canary": 1})
    record = logging.LogRecord("x", 20, logs.__file__, 1, "%s %d %r: %s %s", given, None, "f")
    assert (
        logs.LineFormatter()
        .format(record)
        .endswith(
            ": inbox-triage 3 'RuntimeError, from FileNotFoundError: No such file or directory':"
            " (withheld) (withheld)"
        )
    )


def test_own_records_words_are_all_in_the_source():
    """Only then can the log tell them from what it must leave out."""
    calls = [
        (path.name, node)
        for package in ("handoff_voice", "speech", "scheduler", "orb_ui")
        for path in (ROOT / package).rglob("*.py")
        if "getLogger" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("log.")
    ]
    assert calls
    assert [name for name, call in calls if not isinstance(call.args[0], ast.Constant)] == []


def test_log_is_turned_over_while_two_writers_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST", 500)
    home = Home.find(tmp_path)
    writers = [logs._SharedFile(home, home.log_file) for _ in range(2)]
    for number in range(1000):
        writers[number % 2].emit(logging.makeLogRecord({"msg": f"{number:09}"}))
    kept = (turned_over(home.log_file).read_text() + home.log_file.read_text()).split()
    assert 50 < len(kept) <= 102
    assert list(map(int, kept)) == list(range(1000 - len(kept), 1000))
