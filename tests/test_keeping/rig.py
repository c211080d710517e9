"""A person with a Maildir, the README's workflow, and ways to harm their database."""

import mailbox
import sqlite3
from contextlib import closing, contextmanager

from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from tests.support.daemon import Handoff
from tests.support.messages import message

ME, WORKFLOW = "me@example.com", "inbox-triage"


class Desk:
    def __init__(self, folder):
        self.maildir = folder / "Maildir"
        mailbox.Maildir(self.maildir)
        self.handoff = Handoff(folder / "state")
        self.home, self.database = self.handoff.home, self.handoff.home.database_file
        self.handoff("connect", "maildir", self.maildir, "--me", ME)
        self.handoff.build()

    def ask(self, subject):
        """It becomes a ticket, unasked."""
        self._deliver("Priya <priya@example.com>", subject, "Could you review it by Thursday?")

    def letter(self, subject, sender="dana@partner.example.org", body="It was good to talk."):
        """It is asked about."""
        self._deliver(f"Dana <{sender}>", subject, body)

    def _deliver(self, sender, subject, body):
        mailbox.Maildir(self.maildir).add(message(sender, ME, subject, body))

    def run(self, *flags):
        return self.handoff("run", WORKFLOW, *flags)

    def pending(self):
        return {each["subject"]: each for each in self.handoff("pending")}

    def answer(self, phrase, subject):
        return self.handoff("answer", phrase, "--decision", self.pending()[subject]["id"])

    def asks_filed(self):
        tickets = (self.home.path / "tickets").glob("*.md")
        return sum(path.read_text("utf-8").count("<!-- ask ") for path in tickets)

    def backups(self):
        return [(each["reason"], each["day"]) for each in self.handoff("backup", "--list")]

    @contextmanager
    def context(self, **fields):
        context = Context.open(self.home, **fields)
        with closing(context.store):
            yield context

    def housekeep(self, now):
        with self.context(now=lambda: now) as context:
            return perform(context, "housekeep", {})

    def refusal(self, *words):
        result = self.handoff.attempt(*words, "--json")
        assert result.status
        return result.status, result.json["error"]

    def spoil(self, name):
        """Overwrites the first page of that table or index."""
        with closing(sqlite3.connect(self.database)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            (size,) = db.execute("PRAGMA page_size").fetchone()
            query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
            (page,) = db.execute(query, [name]).fetchone()
        with self.database.open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
