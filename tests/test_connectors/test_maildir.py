import pytest

from handoff_voice.connectors.accounts import connect_maildir
from handoff_voice.domain.actions import ARCHIVE
from handoff_voice.domain.errors import Unavailable
from tests.support.messages import message
from tests.support.systems import Maildir
from tests.test_connectors.people import MaildirPerson
from tests.test_connectors.test_acting import do

only_maildir = pytest.mark.parametrize("person", ["maildir"], indirect=True)


def test_folders_beside_the_inbox_are_used_as_mbsync_keeps_them(tmp_path, secrets):
    archive = Maildir(tmp_path / "Archives")
    person = MaildirPerson(tmp_path / "INBOX", secrets)
    assert connect_maildir(tmp_path, person.address) == person.account
    do(person, ARCHIVE, *person.receive("Hello"))
    assert [mail["Subject"] for mail in archive] == ["Hello"]


@only_maildir
def test_a_message_that_mbsync_downloads_again_keeps_its_key(person):
    raw = message()
    keys = []
    for mark in (b"AAAAAAAAAAAA", b"BBBBBBBBBBBB"):
        person.deliver([raw.replace(b"\r\n\r\n", b"\r\nX-TUID: %s\r\n\r\n" % mark)])
        keys += [item.key for item in person.fetch()]
        person.delete("Hello")
    assert keys == [keys[0]] * 2


@only_maildir
def test_an_unplugged_drive_is_not_an_empty_inbox(person, tmp_path):
    items = person.receive("Hello")
    person.path.rename(tmp_path / "away")
    for call in (person.fetch, lambda: person.mailbox.locate(items)):
        with pytest.raises(Unavailable, match="is not there"):
            call()
    (tmp_path / "away").rename(person.path)
    assert person.fetch() == []


@only_maildir
def test_missing_empty_directories_and_stray_files_do_no_harm(person):
    person.deliver([message()])
    (person.path / "cur").rmdir()
    (person.path / "tmp").rmdir()
    (person.path / "new" / ".DS_Store").write_bytes(b"\0")
    [item] = person.fetch()
    do(person, ARCHIVE, item)
    assert person.subjects("Archive") == ["Hello"]
