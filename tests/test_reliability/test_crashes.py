"""A seeded sample of what `python -m benchmarks.crashes` does 500 times."""

import pytest

from tests.crashes.round import Round
from tests.crashes.traps import ANY_WRITE, LEDGER_STEPS

pytestmark = pytest.mark.linux


def test_kills_lose_nothing_and_double_nothing_by_an_audit_that_would_notice(server, tmp_path):
    scenes = [
        ("run", "after the server acts"),
        ("run", ANY_WRITE),
        *zip(["answer", "undo"] * 3, LEDGER_STEPS, strict=True),
        ("answer", "after the server acts"),
    ]
    with Round(server, tmp_path, seed=1) as day:
        for scene in scenes:
            day.play(*scene)
        assert day.finish() == []
        assert day.migrate(kills=1) == []
        assert {work for work, _ in day.kills} >= {"run", "answer", "undo", "migration"}

        day.linear.comment(day.linear.issues[0], "The same again.")
        day.told.answers["another"] = "archive"
        with server.client(day.inbox.user) as client:
            client.select_folder("INBOX")
            client.delete_messages(client.search("ALL")[:1])
            client.expunge()
        found = {breach.partition(":")[0] for breach in day.breaches()}
    assert found == {"tickets", "lost answer", "lost message"}
