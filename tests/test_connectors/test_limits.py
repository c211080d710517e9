"""The limits on a message that docs/limits.md states. Past one, it is still an item."""

from base64 import encodebytes
from io import BytesIO

import pytest

from handoff_voice.connectors.mail import abridging
from handoff_voice.connectors.mail.bodies import DEEPEST, LONGEST_HTML, MOST_PARTS
from handoff_voice.connectors.mail.html import MOST_TAGS, html_to_text
from handoff_voice.connectors.mail.parsing import parse_message
from handoff_voice.domain.actions import ARCHIVE
from tests.support.messages import message
from tests.test_connectors.test_acting import do

HTML = b"Content-Type: text/html\n\n"


def multipart(*parts, boundary=b"b"):
    head = b'Content-Type: multipart/mixed; boundary="%s"\n\n' % boundary
    return head + b"".join(b"--%s\n%s\n" % (boundary, p) for p in parts) + b"--%s--\n" % boundary


def nested(levels):
    part = b"\nInside"
    for level in range(levels):
        part = multipart(part, boundary=b"%d." % level)
    return part


def attachment(size, name=b"scan.pdf"):
    head = b"Content-Type: application/pdf; name=%s\nContent-Transfer-Encoding: base64\n\n" % name
    return head + encodebytes(bytes(size))


# The double of Gmail gives no BODYSTRUCTURE. The real one is read as Dovecot is.
@pytest.mark.parametrize(
    "person", [pytest.param("imap", marks=pytest.mark.dovecot), "maildir", "graph"], indirect=True
)
def test_a_message_past_the_limits_is_filed_whole_and_stops_no_other(person):
    bodies = {
        "Deep": nested(150) + b"An epilogue, which makes it large.\n" * 5000,
        "Wide": multipart(*[b"\nA part"] * 15_000),
        "Long": b"\n" + b"A line of a log that goes on.\n" * 50_000,
        "Photos": multipart(*[attachment(150_000)] * 12, b"\nBehind them"),
    }
    raws = [f"Subject: {name}\n".encode() + body for name, body in bodies.items()]
    raws = [raw.replace(b"\n", b"\r\n") for raw in raws]
    person.deliver([*raws, message(subject="Fine")])
    items = person.fetch()
    assert [item.subject for item in items] == [*bodies, "Fine"]
    assert [item.text[:6] for item in items] == ["", "A part", "A line", "Behind", "Just s"]
    assert len(items[3].attachments) == 12
    filed = [do(person, ARCHIVE, item).item for item in items]
    assert person.subjects() == []
    assert [person.mailbox.original(item) for item in filed[:4]] == raws


@pytest.mark.parametrize("person", [pytest.param("imap", marks=pytest.mark.dovecot)], indirect=True)
def test_parts_that_are_fetched_of_a_large_message(person):
    person.deliver([multipart(*[attachment(4000)] * n, b"\nEnd") for n in (39, 40)])
    assert [item.text for item in person.fetch()] == ["End", ""]


def test_size_that_is_kept():
    def text(before):
        return parse_message(multipart(b"Content-Type: a/b\n\n" + b"." * before, b"\nEnd")).text

    assert [text(abridging.MOST_KEPT - 200), text(abridging.MOST_KEPT)] == ["End", ""]


def test_size_that_is_searched(monkeypatch):
    monkeypatch.setattr(abridging, "MOST_SEARCHED", 500_000)
    under, over = (BytesIO(multipart(attachment(size), b"\nEnd")) for size in (360_000, 900_000))
    assert [b"End" in abridging.abridged(file) for file in (under, over)] == [True, False]
    assert over.tell() < 501_000


def test_levels_of_parts():
    texts = [parse_message(nested(n)).text for n in (DEEPEST, DEEPEST + 1, 3000)]
    assert texts == ["Inside", "", ""]


def test_parts_are_counted_over_the_whole_message():
    def text(count):
        inner = multipart(*[b"\n"] * (count - 3), boundary=b"first")
        return parse_message(multipart(inner, multipart(b"\nEnd", boundary=b"second"))).text

    assert [text(MOST_PARTS), text(MOST_PARTS + 1)] == ["End", ""]


def test_html_is_counted_over_the_whole_message():
    def text(length):
        return parse_message(multipart(HTML + b" " * (length - 1), HTML + b"E")).text

    assert [text(LONGEST_HTML), text(LONGEST_HTML + 1)] == ["E", ""]


def test_tags_however_they_are_nested():
    assert [html_to_text("<pre>" * n + "End") for n in (MOST_TAGS - 1, MOST_TAGS + 1)] == [
        "End",
        "",
    ]
