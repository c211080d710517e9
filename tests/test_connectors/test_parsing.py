from base64 import b64encode, encodebytes
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff_voice.connectors.mail.parsing import TEXT_LIMIT, parse_message
from handoff_voice.domain.items import Signal
from tests.support.messages import message

RUSSIAN = "Добрый день! Пожалуйста, посмотрите отчёт до пятницы и пришлите свои замечания."
JAPANESE = "お世話になっております。金曜日までに報告書をご確認いただけますでしょうか。"
CHINESE = "您好，请在星期五之前查看这份报告，并把您的意见发给我们，谢谢。"


def read(header, body=b""):
    header, body = (part if isinstance(part, bytes) else part.encode() for part in (header, body))
    return parse_message(header + b"\n\n" + body)


def multipart(kind, *parts, boundary="b", header=""):
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return (
        f'{header}Content-Type: multipart/{kind}; boundary="{boundary}"\n\n{body}--{boundary}--\n'
    )


@pytest.mark.parametrize(
    ("text", "real", "declared"),
    [
        (RUSSIAN, "koi8-r", "koi8-r"),
        (JAPANESE, "iso-2022-jp", '"ISO-2022-JP"'),
        ("안녕하세요", "cp949", "ks_c_5601-1987"),
        ("“Café” – 5 €", "cp1252", "iso-8859-1"),
        ("Café", "utf-8", "iso-8859-1"),
        ("Café", "cp1252", "utf-8"),
        ("Café", "cp1252", "x-unknown"),
        ("Café", "utf-8", "zlib"),
        (RUSSIAN, "cp1251", ""),
        ("Hétérogénéité générée, répétée." * 9, "cp1252", ""),
        (JAPANESE, "cp932", ""),
        (CHINESE, "gb18030", "default"),
    ],
)
def test_text_is_read_whatever_charset_is_declared(text, real, declared):
    assert read(f"Content-Type: text/plain; charset={declared}", text.encode(real)).text == text


def test_a_footer_in_another_charset_does_not_spoil_the_text():
    body = "Café\n".encode() + "Désabonné".encode("cp1252")
    assert read("Content-Type: text/plain; charset=utf-8", body).text == "Café\nDésabonné"


@pytest.mark.parametrize(
    ("field", "subject"),
    [
        (b"=?utf-8?q?Caf=C3=A9_au?= =?UTF-8?B?IGxhaXQ?=", "Café au lait"),
        (b"=?utf-8?q?Caf=C3?=\n =?utf-8?q?=A9?=", "Café"),
        (b"Re: =?martian?q?Caf=E9?= today", "Re: Café today"),
        (b"=?utf-8?q?a=0D=0ABcc:_x=1B[31m?=", "a Bcc: x[31m"),
        ("Привет".encode("koi8-r") + b"\nContent-Type: text/plain; charset=koi8-r", "Привет"),
        ("Grüße \u202eexe".encode(), "Grüße exe"),
    ],
)
def test_a_subject_is_one_clean_line(field, subject):
    assert read(b"Subject: " + field).subject == subject


@pytest.mark.parametrize(
    ("field", "name", "address"),
    [
        ("Ada@Example.com", "", "ada@example.com"),
        ('"Byron, Ada" <ada@example.com>', "Byron, Ada", "ada@example.com"),
        ("Byron, Ada <ada@example.com>", "Ada", "ada@example.com"),
        ("ada@example.com (Ada)", "Ada", "ada@example.com"),
        ("boss@example.com <x@example.net>", "boss@example.com", "x@example.net"),
        ("=?utf-8?q?=3Cb=40example.com=3E?= <x@example.net>", "<b@example.com>", "x@example.net"),
        ("Mail System", "Mail System", ""),
    ],
)
def test_a_name_never_passes_for_the_address(field, name, address):
    item = read(f"From: {field}")
    assert (item.sender_name, item.sender) == (name, address)


def test_recipients_come_from_groups_and_repeated_fields():
    item = read("To: Team: a@example.com, B <b@example.com>;\nCc: c@example.com\nCc: d@example.com")
    assert item.to == ("a@example.com", "b@example.com")
    assert item.cc == ("c@example.com", "d@example.com")


@pytest.mark.parametrize(
    "save",
    [
        lambda raw: b"From ada@example.com  Thu Aug 22 12:36:23 2002\n" + raw,
        lambda raw: b"\xef\xbb\xbf\r\n" + raw,
        lambda raw: raw.decode().encode("utf-16"),
        lambda raw: raw.replace(b"\r\n", b"\r"),
        lambda raw: raw.replace(b"\r\n", b"\r\r\n"),
        lambda raw: raw.replace(b"\r\nSubject:", b"\r\nX-Long: a\r\nstray line\r\nSubject :"),
        lambda raw: raw.replace(b"\r\n\r\n", b"\r\n"),
    ],
)
def test_a_message_is_read_however_it_was_saved(save):
    item = parse_message(save(message()))
    assert (item.sender, item.subject) == ("priya@example.com", "Hello")
    assert item.text == "Just saying hello."


def test_html_gives_what_a_reader_would_see():
    item = read(
        "Content-Type: text/html",
        "<html><head><title>T</title><style>p{}</style></head><body>"
        "<div style='DISPLAY: none'><p>Hidden</p></div><p>Caf&eacute;\n <b>op</b>ens</p>"
        "<table><tr><td>Mon</td><td>9</td></tr><tr><td>Tue</td></tr></table><script>x()</script>"
        "<pre>a\nb</pre><blockquote type=cite>Earlier</blockquote>",
    )
    assert item.text == "Café opens\nMon 9\nTue\na\nb"
    assert Signal.HTML_ONLY in item.signals


@pytest.mark.parametrize(
    ("plain", "starts"), [("Plain words", "Plain"), ("Please use HTML.", "Rich")]
)
def test_the_plain_alternative_is_taken_unless_it_is_a_stub(plain, starts):
    rich = "Content-Type: text/html\n\n<p>" + "Rich words. " * 9
    assert parse_message(multipart("alternative", f"\n{plain}", rich).encode()).text.startswith(
        starts
    )


@pytest.mark.parametrize(
    "history",
    [
        "On Mon, 1 Jun 2026, Ada <ada@example.com> wrote:\n> Can you?\n>\n> Ada",
        "On Mon, 1 Jun 2026 at 09:00, Ada Byron\n<ada@example.com> wrote:\n\n> Can you?",
        "Am 01.06.2026 schrieb Ada:\n> Can you?",
        " -----Original Message-----\nFrom: Ada\n\nCan you?",
        "________________________________\nFrom: Ada\nSent: Monday\nTo: Me\n\nCan you?",
        "Ada Byron\n06/01/2026 09:00 AM\nTo: Me\ncc:\nSubject: Plan\n\nCan you?",
    ],
)
def test_quoted_history_is_left_out(history):
    assert read("Subject: Re: Plan", f"Done.\n\n{history}\n").text == "Done."


def test_answers_between_quotes_and_ordinary_lines_are_kept():
    text = read("Subject: Re: Plan", "> One?\nYes.\n> Two?\nNo.\n>From now on.\nTo: do").text
    assert text == "Yes.\nNo.\nFrom now on.\nTo: do"


def test_what_is_forwarded_is_kept():
    inner = "From: Ada <ada@example.com>\nDate: Monday\nSubject: Plan\n\nCan you?"
    inline = read("Subject: Plan", f"FYI\n\n---------- Forwarded message ---------\n{inner}")
    encoded = encodebytes(inner.encode()).decode()
    part = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{encoded}"
    for item in (inline, parse_message(multipart("mixed", "\nFYI", part).encode())):
        assert item.text.startswith("FYI")
        assert item.text.endswith("Subject: Plan\n\nCan you?")
        assert Signal.FORWARD in item.signals


def test_an_invitation_with_no_text_is_described():
    event = "BEGIN:VEVENT\r\nSUMMARY:Plan\\, re\r\n view\r\nDTSTART;TZID=UTC:20260601T090000\r\n"
    item = read("Content-Type: text/calendar; method=REQUEST", event)
    assert item.text == "Event: Plan, review\nWhen: 20260601T090000"
    assert Signal.INVITATION in item.signals


def test_nested_parts_are_told_apart_and_attachments_named():
    named = "Content-Disposition: attachment; filename*0*=utf-8''Re%C3%A7u; filename*1=.txt\n\nNo"
    inner = multipart("alternative", "\nYes", boundary="b-1")
    item = parse_message(multipart("mixed", inner, named).encode())
    assert (item.text, item.attachments) == ("Yes", ("Reçu.txt",))


def test_base64_that_is_cut_off_or_has_a_footer_is_read():
    body = b64encode(b"Hello there!")[:-3] + b"\n-- \nList footer"
    assert read("Content-Transfer-Encoding: base64", body).text == "Hello the"


@pytest.mark.parametrize(
    ("header", "signals"),
    [
        ("List-Unsubscribe: <mailto:a@example.com>\nList-Post: NO", {Signal.UNSUBSCRIBE}),
        ("List-Post: <mailto:a@example.com>\nPrecedence: list", {Signal.DISCUSSION, Signal.BULK}),
        ("Auto-Submitted: auto-generated", {Signal.AUTOMATED}),
        ("Auto-Submitted: no", set()),
        (
            "Authentication-Results: mx; dmarc=fail\nAuthentication-Results: x; dmarc=pass",
            {Signal.AUTH_FAILED},
        ),
        (
            "Authentication-Results: mx; spf=fail; dkim=pass header.d=example.net",
            {Signal.AUTH_FAILED},
        ),
        ("Authentication-Results: mx; spf=fail; dkim=pass header.d=example.com", set()),
    ],
)
def test_headers_give_signals(header, signals):
    assert read(f"From: ada@example.com\n{header}").signals == signals


def test_arrival_is_the_newest_received_field_and_then_the_date():
    date = "Date: Mon, 1 Jun 2026 09:00:00 +0200"
    received = "Received: by a; 2 Jun 2026 10:00 GMT\nReceived: by b; 1 Jun 2026 10:00 GMT"
    assert read(f"{received}\n{date}").received == datetime(2026, 6, 2, 10, tzinfo=UTC)
    assert read(f"Received: junk\n{date}").received == datetime(2026, 6, 1, 7, tzinfo=UTC)
    assert read("Date: 99 Jun 2026 09:00").received is None


def test_endless_text_is_cut_short():
    assert len(read("Content-Type: text/html", "<div>word </div>" * 30_000).text) == TEXT_LIMIT


words = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=12)
sentences = st.lists(words, min_size=1, max_size=20).map(" ".join)


@given(sentences, sentences, sentences, st.sampled_from(["base64", "quoted-printable", "8bit"]))
def test_what_the_standard_library_writes_is_read_back(subject, body, name, encoding):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(body, cte=encoding)
    mail.add_attachment(b"\0", maintype="image", subtype="png", filename=name)
    item = parse_message(mail.as_bytes())
    assert "".join(item.subject.split()) == "".join(subject.split())
    assert (item.text, item.attachments) == (body, (name[:200],))


pieces = st.sampled_from(
    [
        *(
            b"From: ",
            b"Date: ",
            b"Subject: =?utf-7?b?",
            b"?=",
            b"<",
            b"(",
            b'"',
            b"@",
            b"; name*0*=",
        ),
        *(b"Content-Type: ", b"multipart/mixed; boundary=b", b"message/rfc822", b"text/html"),
        *(b"; charset=utf-16", b"Content-Transfer-Encoding: base64", b"\n", b"\n\n", b"\n--b\n"),
    ]
)


@given(st.lists(pieces | st.binary(max_size=6), max_size=40).map(b"".join))
def test_any_bytes_give_an_item_that_can_be_stored(raw):
    item = parse_message(raw)
    assert type(item).model_validate_json(item.model_dump_json()) == item
