"""A person with a mailbox on Dovecot and a Handoff of their own, and the mail that they get."""

from contextlib import closing, contextmanager

from handoff_voice.runs.context import Context
from tests.support.daemon import Handoff
from tests.support.messages import message

WORKFLOW = "inbox-triage"


class Inbox:
    def __init__(self, server, folder, env=None, port=None):
        self.server, self.user = server, server.new_user()
        self.delivered = {}
        """Each message's bytes, by its subject."""
        self.handoff = Handoff(folder, env)
        self.handoff.connect_imap(server, self.user, port)

    def deliver(self, subject, sender, body, folder="INBOX", flags=(), **headers):
        raw = self.delivered[subject] = message(sender, self.user, subject, body, **headers)
        self.server.deliver(self.user, [raw], folder, flags=flags)

    def newsletter(self, subject="This week's links", source="links.example.org", **more):
        self.deliver(
            subject,
            f"Weekly Links <news@{source}>",
            "Five things worth reading.",
            list_id=f"<{source}>",
            list_unsubscribe=f"<https://{source}/unsubscribe>",
            precedence="bulk",
            **more,
        )

    def ask(self, subject="Budget", **more):
        body = "Could you review the budget by Thursday?"
        self.deliver(subject, "Priya Example <priya@example.com>", body, **more)

    def notification(self, subject="Build passed", sender="builds@ci.example.net", **more):
        """No order covers it, so it is asked about, with archiving as the suggestion."""
        self.deliver(
            subject,
            f"Robot <{sender}>",
            "All checks passed.",
            auto_submitted="auto-generated",
            **more,
        )

    def letter(self, subject="Good to meet you", sender="dana@partner.example.org", **more):
        self.deliver(subject, f"Dana Example <{sender}>", "It was good to talk.", **more)

    def subjects(self, folder="INBOX"):
        return sorted(self.server.subjects(self.user, folder))

    def snapshot(self):
        """Every message of every folder, with its flags, and every ticket."""
        with self.server.client(self.user) as client:
            folders = [name for *_, name in client.list_folders()]
        return {name: self.server.messages(self.user, name) for name in folders}, self.tickets()

    def tickets(self):
        folder = self.handoff.home.path / "tickets"
        return sorted(path.read_text("utf-8") for path in folder.glob("*.md"))

    def move_by_hand(self, subject, source, target):
        with self.server.client(self.user) as client:
            if not client.folder_exists(target):
                client.create_folder(target)
            client.select_folder(source)
            client.move(client.search(["SUBJECT", subject]), target)

    def run(self, *flags):
        return self.handoff("run", WORKFLOW, *flags)

    def waiting(self):
        return sorted(item["subject"] for item in self.handoff("pending"))

    def decision(self, subject):
        return next(item["id"] for item in self.handoff("pending") if item["subject"] == subject)

    def answer(self, phrase, subject):
        return self.handoff("answer", phrase, "--decision", self.decision(subject))

    @contextmanager
    def context(self, **fields):
        context = Context.open(self.handoff.home, **fields)
        with closing(context.store):
            yield context


def counts(run):
    return run["status"], run["items"], run["handled"], run["asked"]
