"""State folders that released versions wrote, opened by this one. `make_state.py` writes them."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from handoff_voice.cloud.following import followed
from handoff_voice.cloud.link import link_of
from handoff_voice.domain.workflows import Workflow
from handoff_voice.operations.registry import perform
from handoff_voice.runs.context import Context
from handoff_voice.runs.learner import load_judge
from handoff_voice.store.kinds import KINDS
from tests.support.daemon import Handoff

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures").glob("state-*.zip"))
WRITTEN_IN = "/tmp/sam"


class Released:
    def __init__(self, archive, folder):
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(folder)
        self.handoff, here = Handoff(folder / "state"), folder.as_posix()
        printed = (folder / "printed.json").read_text("utf-8")
        self.printed = json.loads(printed.replace(WRITTEN_IN, here))
        self.rows = {}
        with closing(sqlite3.connect(self.handoff.home.database)) as db, db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            for table in tables & KINDS.keys():
                db.execute(f"UPDATE {table} SET body = replace(body, ?, ?)", [WRITTEN_IN, here])
                bodies = db.execute(f"SELECT body FROM {table} ORDER BY seq")
                self.rows[table] = [json.loads(body) for (body,) in bodies]

    def tickets(self):
        return sorted(path.read_text("utf-8") for path in self.handoff.home.path.glob("*/*.md"))


@pytest.fixture(params=FOLDERS, ids=lambda path: path.stem)
def released(request, tmp_path):
    return Released(request.param, tmp_path / "sam")


def as_far_as(old, new):
    """`new`, without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        if set(old.get("signals", ())) == set(new.get("signals", ())):
            new = new | {"signals": old.get("signals")}  # A set is written in any order.
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_every_record_is_read_whole_and_all_is_printed_as_it_was(released, caplog):
    context = Context.open(released.handoff.home)
    with closing(context.store):
        for table, rows in released.rows.items():
            read = [each.model_dump(mode="json") for each in context.store.find(KINDS[table])]
            assert rows and as_far_as(rows, read) == rows, table
        for workflow in context.store.find(Workflow):
            assert load_judge(context, workflow)[0].record().alone
        assert (link_of(context).name, len(followed(context))) == ("handoff", 1)
        assert context.within("work").secrets.get("connection:slack") == "xoxp-example"
        assert perform(context, "transcript", {})["exchanges"][-1]["heard"] == "what is waiting?"
    for command, printed in released.printed.items():
        assert printed and as_far_as(printed, released.handoff(*command.split())) == printed
    assert released.handoff("activity", "--search", "zoe")
    assert not caplog.records


def test_work_goes_on_from_it_through_a_restore_and_erasing_leaves_nothing(released):
    handoff, tickets = released.handoff, released.tickets()
    handoff("backup")
    assert handoff("run", "inbox-triage")["status"] != "failed"
    assert released.tickets() == tickets

    asked = next(each for each in handoff("pending") if each["workflow"] == "inbox-triage")
    assert handoff("answer", "archive it", "--decision", asked["id"])["applied"]
    assert handoff("restore")["asking"] == []
    assert asked["id"] not in [each["id"] for each in handoff("pending")]
    [filed] = handoff("activity", "--search", "vendor contract ticket")
    assert handoff("undo", filed["id"])["undone"] and released.tickets() != tickets

    assert handoff("erase", "--yes")["left"] == []
