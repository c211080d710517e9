"""One person's day, in which the real daemon is killed again and again."""

import os
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from random import Random

from handoff_voice.daemon.client import connect
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.runs import Run
from handoff_voice.store.migrations import MIGRATIONS
from tests.crashes.audit import Told, audit
from tests.crashes.traps import ANY_TIME, ANY_WRITE, LEDGER_STEPS, Traps, WatchedLinear
from tests.support.inbox import WORKFLOW, Inbox
from tests.support.linear import KEY
from tests.support.proxy import cutting_proxy
from tests.support.waiting import wait_until

SCENES = [
    *((work, at) for work in ("run", "answer", "undo") for at in LEDGER_STEPS),
    *((work, at) for work in ("run", "answer", "undo") for at in (ANY_WRITE, ANY_TIME) * 2),
]
_PHRASES = {
    "archive": "archive it",
    "ticket": "file a ticket",
    "reply": "draft a reply",
    "flag": "flag it",
}
_MIGRATED = ("account", "workflow", "decision", "entry", "lesson", "rule")


class Round(ExitStack):
    """The seed fixes the choices. Where a random time falls is up to the machine."""

    def __init__(self, server, folder, seed):
        super().__init__()
        self._random, self.kills, self.told = Random(seed), Counter(), Told()
        self.linear = self.enter_context(WatchedLinear())
        proxy = self.enter_context(cutting_proxy(server.port))
        self._traps = Traps(folder, proxy, self.linear, self._random)
        self.inbox = Inbox(server, folder / "state", self._traps.env, proxy.port)
        handoff = self.inbox.handoff
        where = ("--team", "ENG", "--api-url", self.linear.url)
        handoff("connect", "linear", "--token-stdin", *where, stdin=KEY)
        with server.client(self.inbox.user) as client:
            self._moving = [b"MOVE"] if client.has_capability("MOVE") else [b"COPY", b"STORE"]
            self._moving += [b"EXPUNGE"] * (len(self._moving) - 1)
        self._deliver(letters=6)
        handoff.build()
        self._reading = self.enter_context(ExitStack())
        self._store = self._reading.enter_context(self.inbox.context()).store
        self._process = self._client = None
        self._took = {"run": 2.0, "answer": 0.1, "undo": 0.1, "start": 0.7}

    def play(self, work, moment):
        """Restarts the daemon if need be, and has it killed during that work."""
        self._ensure_daemon()
        request, act = getattr(self, f"_{work}")()
        limits = {"writes": 25 if work == "run" else 6, "seconds": self._took[work]}
        with self._traps.set(moment, self._process.pid, request=request, **limits):
            started = time.monotonic()
            try:
                act()
                self._took[work] = time.monotonic() - started
            except HandoffError:
                if not self._traps.has_sprung:
                    raise
        if self._count(work, moment) and self._unfinished() and self._random.random() < 0.25:
            moment = self._random.choice([*LEDGER_STEPS[2:], ANY_WRITE])
            self._start_and_kill("recovery", moment, request, lambda: not self._unfinished())

    def finish(self):
        """Every breach, once a daemon has been left alone to recover."""
        self._ensure_daemon()
        try:
            wait_until(lambda: not self._unfinished(), "the daemon has finished what was cut off")
        except AssertionError as error:
            last = self._store.find(Run, newest_first=True, limit=2)
            return [f"{error}, after {[(run.status, run.error) for run in last]}", *self.breaches()]
        # A request that was cut off before its run began was never confirmed.
        if self._store.count(Decision) < len(self.told.mail):
            self._client.call("run", {"workflow": WORKFLOW})
        return self.breaches()

    def breaches(self):
        return audit(self.inbox, self.linear, self._store, self.told)

    def migrate(self, kills):
        """After `finish`: the same data in the first format, and kills while it is upgraded."""
        self._reading.close()
        self._end(self._process)
        home = self.inbox.handoff.home
        before = _rows(home.database)
        for _ in range(kills):
            _as_first_format(home.database)
            moment = self._random.choice([ANY_WRITE, ANY_WRITE, ANY_TIME])
            self._start_and_kill("migration", moment, None, lambda: self._connect())
            self._ensure_daemon()
            self._end(self._process)
        self._store = self._reading.enter_context(self.inbox.context()).store
        found = {entry.id for entry in self._store.search("number")}
        lost = _rows(home.database) != before or found != {e.id for e in self._store.find(Entry)}
        return self.breaches() + ["migration: records differ"] * lost

    def _run(self):
        self._deliver(letters=1)
        request = self._request(self._random.choice(["archive", "ticket"]))
        return request, lambda: self._client.call("run", {"workflow": WORKFLOW})

    def _answer(self):
        while not (waiting := self._client.call("pending")):
            self._run()[1]()
        ids = [each["id"] for each in self._random.sample(waiting, min(2, len(waiting)))]
        kind, clicked = self._random.choice(list(_PHRASES)), self._random.random() < 0.5

        def act():
            if clicked:
                said = self._client.call("decide", {"decisions": ids, "action": kind})
            else:
                said = self._client.call("answer", {"text": _PHRASES[kind], "decision": ids[0]})
            self.told.answers |= dict.fromkeys(said["applied"], kind)

        return self._request(kind), act

    def _undo(self):
        standing = self._store.find(Entry, state="done")
        # Undoing what a run did makes later runs ask instead, which leaves less to cut off.
        anything = self._random.random() < 0.2
        if not (fit := [each for each in standing if anything or each.decided_by == "person"]):
            self._answer()[1]()
            return self._undo()
        chosen = self._random.choice(fit)
        together = [entry for entry in standing if entry.cause == chosen.cause]

        def act():
            for entry in self._store.find(Entry, cause=chosen.cause):
                self.told.answers.pop(entry.decision, None)
            self.told.undos.append({entry.id for entry in together})
            self.told.undone |= set(self._client.call("undo", {"run": chosen.cause})["undone"])

        return self._request(chosen.action.kind, undoing=True), act

    def _request(self, kind, *, undoing=False):
        drafting = [b"STORE", b"EXPUNGE"] if undoing else [b"APPEND"]
        requests = {"archive": self._moving, "reply": drafting, "flag": [b"STORE"]}
        return self._random.choice(requests.get(kind, [None]))

    def _deliver(self, letters):
        inbox, first = self.inbox, len(self.told.mail)
        subjects = [f"Number {first + n}" for n in range(3 + letters)]
        inbox.newsletter(subjects[0], f"a{first}.example.org")
        inbox.newsletter(subjects[1], f"b{first}.example.org")
        inbox.ask(subjects[2])
        for subject in subjects[3:]:
            inbox.letter(subject, f"dana@partner{subject.split()[1]}.example")
        self.told.mail |= {subject: inbox.delivered[subject] for subject in subjects}

    def _unfinished(self):
        store = self._store
        entries = sum(store.count(Entry, state=state) for state in ("intended", "undoing"))
        return entries + store.count(Decision, state="new") + store.count(Run, status="running")

    def _start_and_kill(self, work, moment, request, is_over):
        self._start()
        limits = {"writes": 25 if work == "migration" else 5, "seconds": self._took["start"]}
        with self._traps.set(moment, self._process.pid, request=request, **limits):
            wait_until(lambda: self._traps.has_sprung or is_over(), f"{work} ends")
        self._count(work, moment)

    def _count(self, work, moment):
        if self._traps.has_sprung:
            assert self._process.wait(60) == -signal.SIGKILL
            self.kills[work, moment] += 1
        return self._traps.has_sprung

    def _ensure_daemon(self):
        if self._process is None or self._process.poll() is not None:
            started = time.monotonic()
            self._start()
            assert self._connect(), "the daemon did not start"
            self._took["start"] = time.monotonic() - started
        assert self._client or self._connect()

    def _start(self):
        words, quiet = ("daemon", "--headless", "--no-restart"), subprocess.DEVNULL
        self._process = self.inbox.handoff.start(*words, start_new_session=True, stdout=quiet)
        self._client = None
        self.callback(self._end, self._process)

    def _connect(self):
        self._client = connect(
            self.inbox.handoff.home, starting=lambda: self._process.poll() is None
        )
        if self._client:
            self.callback(self._client.close)
        return self._client

    def _end(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _rows(database):
    with closing(sqlite3.connect(database)) as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in _MIGRATED]


def _as_first_format(database):
    old = database.with_name("first.db")
    with closing(sqlite3.connect(old)) as db:
        db.execute("ATTACH ? AS now", [str(database)])
        for statement in MIGRATIONS[0]:
            db.execute(statement)
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type='table'").fetchall():
            db.execute(f"INSERT INTO {table} SELECT * FROM now.{table}")
        db.commit()
        db.executescript("DETACH now; PRAGMA user_version = 1; PRAGMA journal_mode = WAL")
    for ending in ("-wal", "-shm"):
        database.with_name(database.name + ending).unlink(missing_ok=True)
    old.replace(database)
