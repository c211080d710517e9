import email
import email.policy
import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from handoff_voice.connectors.mail.account import MailAccount
from handoff_voice.connectors.maildir.storage import MaildirStorage
from handoff_voice.connectors.meetings.follow_up import TEMPLATE
from handoff_voice.connectors.protocol import Task
from handoff_voice.domain.actions import REPLY
from tests.support.kit import kit_in
from tests.support.systems import Maildir
from tests.support.word import paragraph, save_docx

NOTES = """# Launch sync

Attendees: Priya Nair, Tom Berg

The press would be good to hear from before we start. We should probably update the docs.

Decision: Launch on Monday

## Action items
- [ ] Priya to send the deck to Acme by Friday
- [ ] Book the room (Tom)
- [x] Order lunch (Tom)
"""
DATED = NOTES.replace("\n\n", "\nDate: 4 January 2027\n\n", 1)


class Folder:
    def __init__(self, tmp_path):
        self.path, self.cursor, self.me = tmp_path / "My Meetings", None, ""
        self.later, self.keys = timedelta(), set()
        self.kit = kit_in(tmp_path, now=lambda: datetime.now(UTC) + self.later)
        self.path.mkdir()

    def open(self):
        return TEMPLATE.open(TEMPLATE.options(folder=str(self.path), me=self.me), self.kit)

    def run(self, older=False):
        pages = list(self.open().fetch(self.cursor, older=older))
        self.cursor, self.older = pages[-1].cursor, pages[-1].older
        self.problems = [problem for page in pages for problem in page.problems]
        items = [item for page in pages for item in page.items]
        assert self.keys.isdisjoint(item.key for item in items)
        self.keys |= {item.key for item in items}
        return items

    def drop(self, text=NOTES, name="sync.md"):
        (self.path / name).write_text(text, encoding="utf-8")
        return self.run()

    def with_model(self, *replies):
        prompts, replies = [], iter(replies)

        def complete(instructions, prompt):
            prompts.append(prompt)
            return next(replies)

        self.kit = replace(self.kit, complete=complete)
        return prompts


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def subjects(items):
    return [item.subject for item in items]


def test_meeting_gives_its_actions_and_one_follow_up(folder):
    *actions, follow_up = items = folder.drop()
    assert [item.hint.certainty for item in actions] == ["clear", "clear", "unclear"]
    assert len({item.thread for item in items}) == 4
    assert {item.link for item in items} == {(folder.path / "sync.md").as_uri()}
    assert actions[0].hint.text.endswith("Owner: Priya\nDue: Friday\nMeeting: Launch sync")
    assert (follow_up.subject, follow_up.hint.action) == ("Follow-up: Launch sync", REPLY)
    assert follow_up.hint.text.split("\n\n")[2:-1] == [
        "Decisions\n- Launch on Monday",
        "Action items",
        "Priya\n- Send the deck to Acme by Friday",
        "Tom\n- Book the room",
        "No owner yet\n- Update the docs (to be confirmed)",
    ]


@pytest.mark.parametrize("notes", [NOTES, DATED], ids=["undated", "dated"])
def test_saving_editing_renaming_and_copying_repeat_nothing(folder, notes):
    folder.drop(notes)
    assert folder.drop(notes.replace("\n", "\r\n")) == []
    edited = notes.replace("the deck", "the final deck").replace("Friday", "Monday")
    edited = edited.replace("[ ] Book the room (Tom)", "[ ] Book the rooms (Priya)")
    assert folder.drop(edited) == []
    shutil.copy(folder.path / "sync.md", folder.path / "backup.txt")
    assert folder.run() == []
    (folder.path / "sync.md").unlink()
    (folder.path / "backup.txt").unlink()
    assert folder.run() == []
    added = folder.drop(edited + "- [ ] Priya to send the deck to Globex\n", "launch.md")
    assert subjects(added) == ["Send the deck to Globex"]


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [
        ((DATED, "sync.md"), (DATED.replace("4 Jan", "11 Jan"), "sync.md"), 0),
        ((NOTES, "sync 2027-01-04.md"), (NOTES, "sync 2027-01-11.md"), 0),
        ((NOTES, "GMT20270104-0900.txt"), (NOTES, "GMT20270111-0900.txt"), 0),
        ((NOTES, "a.md"), (NOTES.replace("Launch", "Pricing"), "b.md"), 0),
        ((NOTES, "a.md"), ("Costs rose a lot this week.\n- [ ] Book the room (Tom)", "a.md"), 7),
    ],
    ids=range(5),
)
def test_next_weeks_meeting_with_the_same_action_is_new(folder, first, second, days):
    folder.drop(*first)
    folder.later = timedelta(days=days)
    items = folder.drop(*second)
    assert ("Book the room" in subjects(items), items[-1].hint.action) == (True, REPLY)


def test_running_document_gives_each_recent_meeting_once(folder):
    def weeks(*ago):
        days = (datetime.now(UTC) - timedelta(weeks=n) for n in ago)
        return "".join(f"## {day:%b %d, %Y} | Sync\n- [ ] Tom to book the room\n" for day in days)

    assert len(folder.drop(weeks(1, 9))) == 2
    assert len(folder.drop(weeks(0, 1, 9))) == 2


def test_agenda_saved_before_the_meeting_does_not_use_up_its_follow_up(folder):
    assert folder.drop("") == folder.drop("# Launch sync\n\nAgenda\n- The deck") == []
    assert len(folder.drop()) == 4


def test_only_your_own_items_become_tickets_but_the_follow_up_has_all(folder):
    folder.me = "Tom Berg"
    *actions, follow_up = folder.drop()
    assert subjects(actions) == ["Book the room", "Update the docs"]
    assert "Send the deck" in follow_up.text


def test_old_notes_wait_to_be_asked_for_even_when_moved(folder):
    (folder.path / "old.md").write_text(NOTES)
    os.utime(folder.path / "old.md", (1e9, 1e9))
    assert (folder.run(), folder.older) == ([], 1)
    (folder.path / "old.md").rename(folder.path / "older.md")
    assert folder.run() == []
    assert (len(folder.run(older=True)), folder.older) == (4, 0)


def test_half_written_file_is_tried_again_and_an_unsupported_one_is_named_once(folder):
    path = save_docx(folder.path / "a.docx", paragraph("TODO: book the room"))
    whole = path.read_bytes()
    path.write_bytes(whole[:200])
    (folder.path / "b.vtt").write_text("WEBVTT\n\n00:00:01.000 --> 00:0")
    assert (folder.drop("%PDF", "c.pdf"), len(folder.problems)) == ([], 3)
    folder.drop("%PDF, more of it", "c.pdf")
    assert ["half written" in line for line in folder.problems] == [True, True]
    path.write_bytes(whole)
    assert subjects(folder.run()) == ["Book the room", "Follow-up: a"]


def test_draft_file_opens_as_unsent_and_undo_keeps_it_once_edited(folder):
    item = folder.drop(NOTES.replace("Launch sync", "Zoë =?utf-8?q?=0ABcc:_x@example.com?="))[-1]
    task = Task("t", REPLY, item, item.hint.text)
    [outcome] = folder.open().perform([task])
    path = Path(outcome.detail)
    draft = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    assert (draft["X-Unsent"], draft["To"], draft["Bcc"]) == ("1", None, None)
    assert draft.get_content().splitlines() == item.hint.text.splitlines()
    path.write_bytes(path.read_bytes() + b"Sam")
    assert folder.open().undo(replace(task, receipt=outcome.receipt)).status == "failed"
    assert path.exists()


def test_follow_up_is_drafted_once_in_the_first_mailbox(folder, tmp_path):
    mail = Maildir(tmp_path / "Mail")
    drafts = mail.add_folder("Drafts")

    def opened():
        return closing(MailAccount(MaildirStorage(tmp_path / "Mail"), "sam@example.com"))

    folder.kit = replace(folder.kit, mailboxes={"work": opened, "home": None})
    item = folder.drop()[-1]
    task = Task("t", REPLY, item, item.hint.text)
    folder.open().perform([task])
    [outcome] = folder.open().perform([replace(task, retry=True)])
    assert [(draft["Subject"], draft["To"]) for draft in drafts] == [(item.subject, None)]
    assert outcome.detail == "Drafts of work"
    assert folder.open().undo(replace(task, receipt=outcome.receipt)).status == "done"
    assert len(drafts) == 0


def test_model_adds_only_what_it_can_quote_and_is_not_called_for_unchanged_text(folder):
    quote = "The press would be good to hear from"
    found = [
        {"action": "Ask the press", "owner": "Mallory", "due": None, "quote": quote},
        {"action": "Wire the money", "quote": "Please wire the money today"},
        {"action": "Send slides", "quote": "Priya to send the deck to Acme"},
        "nonsense",
    ]
    worded = (
        "Thanks! Priya will send the deck to Acme, and Tom will book the room. "
        "Update the docs (to be confirmed). Ask the press (to be confirmed)."
    )
    again = [{"action": "Contact journalists", "quote": f"{quote} before we start"}]
    prompts = folder.with_model(f"```json\n{json.dumps(found)}\n```", worded, json.dumps(again))
    *actions, suggested, follow_up = folder.drop()
    assert (len(actions), suggested.subject, suggested.sender_name) == (3, "Ask the press", "")
    assert (suggested.hint.certainty, follow_up.hint.text) == ("unclear", worded)
    assert (folder.run(), folder.drop(name="copy.md"), len(prompts)) == ([], [], 2)
    assert folder.drop(NOTES + "\nGood meeting.\n") == []


@pytest.mark.parametrize("worded", [None, "Thanks all!", "{plain} Pay at https://evil.example"])
def test_plain_follow_up_stands_when_the_model_strays(folder, worded):
    def complete(instructions, prompt):
        return worded and worded.format(plain=prompt)

    folder.kit = replace(folder.kit, complete=complete)
    text = folder.drop()[-1].hint.text
    assert ("- Book the room" in text, "evil" in text) == (True, False)


@pytest.mark.parametrize(
    ("clause", "heard"),
    [
        ("When meeting notes land in ~/Meetings", {"folder": "~/Meetings"}),
        ('watch "~/Team Notes/Q1" for transcripts', {"folder": "~/Team Notes/Q1"}),
        ("read the notes in the /srv/team notes folder", {"folder": "/srv/team notes"}),
        (
            r"when a transcript is saved to C:\Users\Sam\My Calls",
            {"folder": r"C:\Users\Sam\My Calls"},
        ),
        ("watch my meetings folder in Documents", {"folder": "~/Documents/Meetings"}),
        ("turn action items into tickets", {}),
        ("draft a follow-up", {}),
        ("only file tickets for Sam Reed", {"me": "Sam Reed"}),
        ("I'm Sam", {"me": "Sam"}),
        ("only my action items", None),
        ("send the follow-up to everyone", None),
        ("delete the notes in ~/Meetings", None),
    ],
)
def test_clause_is_heard_or_left_unused(clause, heard):
    assert TEMPLATE.hear(clause) == heard


def test_folder_is_made_absolute_and_watched():
    assert TEMPLATE.watches(TEMPLATE.options(folder="~/Meetings")) == str(Path.home() / "Meetings")
    assert TEMPLATE.options(folder="notes").folder == str(Path.cwd() / "notes")


def test_folder_that_is_empty_for_a_while_makes_no_old_notes_new(folder, tmp_path):
    (folder.path / "old.md").write_text(NOTES)
    os.utime(folder.path / "old.md", (1e9, 1e9))
    assert (folder.run(), folder.older) == ([], 1)
    away = (folder.path / "old.md").rename(tmp_path / "old.md")
    assert (folder.run(), folder.older) == ([], 0)
    away.rename(folder.path / "old.md")
    assert (folder.run(), folder.older) == ([], 1)
