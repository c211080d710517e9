"""The SQLite schema. Its version is the number of migrations applied; a released one never changes.

Each kind of record has a table named after its class: the record as JSON, and a column for each
field that it is looked up by.
"""

import secrets
import sqlite3

from handoff_voice.store.trouble import StoreTooNew

_RECORD = "seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL"

MIGRATIONS: list[list[str]] = [
    [
        f"CREATE TABLE account ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE workflow ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE notice ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE memo ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE rule ({_RECORD}, workflow TEXT, body TEXT NOT NULL)",
        "CREATE INDEX rule_by_workflow ON rule (workflow)",
        f"CREATE TABLE lesson ({_RECORD}, workflow TEXT, body TEXT NOT NULL)",
        "CREATE INDEX lesson_by_workflow ON lesson (workflow)",
        f"CREATE TABLE run ({_RECORD}, workflow TEXT, status TEXT, body TEXT NOT NULL)",
        "CREATE INDEX run_by_status ON run (status, workflow)",
        f"CREATE TABLE decision ({_RECORD}, workflow TEXT, account TEXT, run TEXT, state TEXT,"
        " body TEXT NOT NULL)",
        "CREATE INDEX decision_by_state ON decision (state, workflow)",
        "CREATE INDEX decision_by_run ON decision (run, state)",
        f"CREATE TABLE entry ({_RECORD}, account TEXT, item TEXT, cause TEXT, state TEXT,"
        " body TEXT NOT NULL)",
        "CREATE INDEX entry_by_state ON entry (state, account)",
        "CREATE INDEX entry_by_item ON entry (item, account)",
        "CREATE INDEX entry_by_cause ON entry (cause)",
        f"CREATE TABLE usage ({_RECORD}, day TEXT, run TEXT, body TEXT NOT NULL)",
        "CREATE INDEX usage_by_day ON usage (day)",
        "CREATE INDEX usage_by_run ON usage (run)",
    ],
    [
        f"CREATE TABLE workspace ({_RECORD}, body TEXT NOT NULL)",
        "CREATE INDEX rule_by_workspace ON rule (workspace)",
        f"CREATE TABLE connection ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE delivery ({_RECORD}, workflow TEXT, state TEXT, body TEXT NOT NULL)",
        "CREATE INDEX delivery_by_workflow ON delivery (workflow, state)",
        f"CREATE TABLE report ({_RECORD}, state TEXT, body TEXT NOT NULL)",
        "CREATE INDEX report_by_state ON report (state)",
        f"CREATE TABLE dayusage ({_RECORD}, day TEXT, body TEXT NOT NULL)",
        "CREATE INDEX dayusage_by_day ON dayusage (day)",
        "INSERT INTO dayusage (id, workspace, day, body) SELECT total, workspace, day,"
        " json_set(json_remove(body, '$.run'), '$.id', total"
        + "".join(
            f", '$.amount.{name}', sum(ifnull(json_extract(body, '$.amount.{name}'), 0))"
            for name in (
                "calls",
                "input_tokens",
                "output_tokens",
                "audio_seconds",
                "characters",
                "usd",
            )
        )
        + ") FROM (SELECT *, day || ' ' || json_extract(body, '$.purpose') || ' ' ||"
        " json_extract(body, '$.service') AS total FROM usage) GROUP BY total ORDER BY min(seq)",
        f"CREATE TABLE timeline ({_RECORD}, body TEXT NOT NULL)",
        "CREATE INDEX decision_in_order ON decision (state)",
        # A prefix that has no index of its own would read every match to find the newest.
        "CREATE VIRTUAL TABLE entry_words USING fts5(words, tokenize = ascii, detail = none,"
        " columnsize = 0, prefix = '1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16')",
        # A search skips the index a page at a time, so small pages let it skip more.
        "INSERT INTO entry_words (entry_words, rank) VALUES ('pgsz', 250)",
        "INSERT INTO entry_words (rowid, words) SELECT seq, index_text(body) FROM entry",
        f"CREATE TABLE agent ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE skill ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE skillversion ({_RECORD}, skill TEXT, body TEXT NOT NULL)",
        "CREATE INDEX skillversion_by_skill ON skillversion (skill)",
    ],
    [
        f"CREATE TABLE placement ({_RECORD}, body TEXT NOT NULL)",
        f"CREATE TABLE errand ({_RECORD}, workflow TEXT, state TEXT, body TEXT NOT NULL)",
    ],
]


def schema_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def lineage(db: sqlite3.Connection) -> int:
    """Random, and the same in a database and its backups. 0 until it has been given one."""
    return int(db.execute("PRAGMA application_id").fetchone()[0])


def begin_lineage(db: sqlite3.Connection) -> None:
    # In the header, where it needs no table and so no migration of an older database.
    db.execute(f"PRAGMA application_id = {secrets.randbelow(2**31 - 1) + 1}")


def migrate(db: sqlite3.Connection) -> None:
    """Call it inside a transaction, so that a failure leaves the old schema whole."""
    version = schema_version(db)
    if version > len(MIGRATIONS):
        raise StoreTooNew("This data was written by a newer Handoff. Upgrade Handoff to open it.")
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
