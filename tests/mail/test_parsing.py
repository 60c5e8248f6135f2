import base64
import email
import tracemalloc
from email.message import EmailMessage
from email.policy import default
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.mail.limits import READ_BYTES
from foldwise.mail.parsing import Unreadable, earlier_identities, identity_of, parse_message
from tests.support.mail import DAY, START, raw_message

STORED = START + 400 * DAY


def parsed(raw):
    return parse_message(raw, STORED)


def part(kind, body, *headers):
    return "\n".join((f"Content-Type: {kind}", *headers, "\n")).encode() + body


def multipart(kind, *parts):
    boundary = f"b{sum(map(len, parts))}x"
    body = b"".join(f"--{boundary}\n".encode() + each + b"\n" for each in parts)
    return part(f"multipart/{kind}; boundary={boundary}", body + f"--{boundary}--\n".encode())


def received(*times):
    return b"".join(f"Received: by a.example (x; y);\n\t{formatdate(time)}\n".encode() for time in times)


def test_people_thread_and_list():
    message = parsed(
        b'FROM: =?utf-8?q?L=C3=A9e=2C_Ann?= <Ann@Example.org>\nTo: "Bo, B" <bo@b.example>,\n cy@c.example\n'
        b"Cc: di@d.example (Di)\nMessage-ID: <3@x>\nReferences: <1@x>\n <2@x>\nIn-Reply-To: <2@x>\n"
        b"List-Id: Gardens <Garden.example>\nPrecedence: list\n\nHello"
    )
    assert (message.sender, message.sender_name) == ("ann@example.org", "Lée, Ann")
    assert (message.to, message.cc) == (("bo@b.example", "cy@c.example"), ("di@d.example",))
    assert (message.message_id, message.references) == ("3@x", ("1@x", "2@x"))
    assert (message.list_id, message.automatic, message.text) == ("garden.example", True, "Hello")


@pytest.mark.parametrize(
    "stored",
    [
        lambda raw: raw.replace(b"\n", b"\r\n"),
        lambda raw: b"From - Thu Jan  1 00:00:00 2026\nX-Mozilla-Status: 0001\n" + raw + b"\n",
        lambda raw: b"\xef\xbb\xbf" + raw,
        lambda raw: raw.replace(b"\n\n", b"\nX-TUID: abc\nStatus: RO\nX-Foldwise-Folder: Bills\n\n", 1),
        lambda raw: (b"X-Gmail-Labels: Inbox\n" + raw).replace(b"\n", b"\r\n")[:READ_BYTES],
    ],
)
@pytest.mark.parametrize("lines", [1, 30_000])
def test_a_message_is_the_same_however_it_is_stored(stored, lines):
    raw = raw_message(text="Some words.\n" * lines)
    original, copy = parsed(raw), parsed(stored(raw))
    assert copy.identity == original.identity == identity_of(stored(raw))
    assert (copy.sender, copy.text.strip()) == (original.sender, original.text.strip())


def test_two_messages_with_one_message_id_are_two():
    first, second = (raw_message(text=text, message_id="<1@x>") for text in ("Pay 5", "Pay 6"))
    assert identity_of(first) != identity_of(second)


@pytest.mark.parametrize("date", ["", "1 Jan 0101 10:00 +0000", "1 Jan 2099 10:00 +0000", "3 Mär 2026 10:00"])
def test_a_bad_date_yields_to_the_stamp_and_then_to_the_store(date):
    raw = f"Date: {date}\n\nHello".encode()
    assert parsed(received(START + 60, START) + raw).arrived == START + 60
    assert parsed(raw).arrived == STORED


def test_a_date_without_a_zone_is_utc():
    assert parsed(b"Date: 1 Jan 2026 00:00:00\n\n").arrived == START


def test_a_migrations_stamps_are_passed_over():
    assert parsed(received(STORED, STORED, START + 60) + raw_message(at=START)).arrived == START + 60


@pytest.mark.parametrize(
    "stamps",
    [
        received(STORED),
        received(STORED, STORED) + f"Received: from old by new with IMAP; {formatdate(STORED)}\n".encode(),
    ],
)
def test_a_migration_does_not_make_mail_new_that_had_no_stamp(stamps):
    assert parsed(stamps + raw_message(at=START)).arrived == START


def test_a_migration_does_not_make_undated_mail_new():
    assert parsed(received(STORED, START + 60, START) + raw_message(date=None)).arrived == START + 60


def test_our_own_slow_clock_does_not_date_mail():
    slow = START - 900 * DAY
    for stamps in (received(START + 60), received(slow, START + 60, START)):
        assert parse_message(stamps + raw_message(at=START), slow).arrived == START + 60


def test_a_senders_fast_clock_does_not_date_mail():
    ahead = STORED + 900 * DAY
    assert parsed(received(STORED, ahead) + raw_message(at=ahead)).arrived == STORED


def test_a_senders_slow_clock_is_not_a_migration():
    assert parsed(received(STORED, STORED - 5) + raw_message(at=START)).arrived == STORED


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ('""', "utf-8", "Büro"),
        ("invented", "utf-8", "Büro"),
        ("gb2312", "gbk", "發票"),
        ("iso-8859-1", "cp1252", "5 €"),
        ("Shift_JIS", "cp932", "①請求書"),
        ("utf-7", "utf-7", "Büro"),
        ("unicode-1-1-utf-7", "utf-7", "Büro"),
        ("CP932", "cp932", "①髙"),
        ("cp936", "gbk", "发票"),
        ("gbk", "gb18030", "发票😀"),
        ("cp949", "cp949", "똠방"),
        ("x-windows-949", "cp949", "똠방"),
        ("cp950", "cp950", "發票"),
        ("windows-950", "cp950", "發票"),
        ("ISO-2022-KR", "iso2022_kr", "한국"),
        ("hz-gb-2312", "hz", "发票"),
        ("cp50221", "iso2022_jp_ext", "ｱｲ会議"),
        ("cp-850", "cp850", "Büro"),
        ("x-big5", "big5", "會議"),
        ("cn-gb", "gbk", "会议"),
        ("x-euc-kr", "cp949", "똠방"),
        *[(label, "euc_jp", "会議") for label in ("cp51932", "eucJP-ms", "eucjp-win")],
        *[(label, "cp932", "①髙") for label in ("SJIS-win", "x-ms-cp932")],
        ("iso-2022-jp-ms", "iso2022_jp_ext", "ｱｲ会議"),
        ("latin-9", "iso8859_15", "5 €"),
        ("x-mac-ce", "mac_latin2", "Dvořák"),
        ("zlib", "utf-8", "Büro"),
        ("unicode_escape", "utf-8", "Büro\\n"),
    ],
)
def test_charsets_as_senders_label_them(label, codec, text):
    assert parsed(part(f"text/plain; charset={label}", text.encode(codec))).text == text
    word = base64.b64encode(text.encode(codec)).decode()
    assert parsed(f"Subject: =?{label.strip(chr(34)) or 'x'}?B?{word}?=\n\n".encode()).subject == text


@pytest.mark.parametrize(
    ("label", "data"),
    [
        ("iso-2022-jp", b"\x1b$B-!|b2q\x1b(I12\x1b(B."),
        ("iso-2022-jp", b"\x1b$B-!|b2q\x1b(J\x0e12\x0f."),
        ("iso-2022-jp", b"\x1b$B-!|b2q\x1b(B\xb1\xb2."),
        ("euc-jp", b"\xad\xa1\xfc\xe2\xb2\xf1\x8e\xb1\x8e\xb2."),
    ],
)
def test_japanese_as_windows_writes_it(label, data):
    assert parsed(part(f"text/plain; charset={label}", data)).text == "①髙会ｱｲ."


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(("label", "codec"), [("koi8-r",) * 2, ("iso-2022-jp",) * 2, ("koi8-r", "utf-8")])
def test_raw_header_bytes_are_in_the_declared_charset(label, codec, nested):
    text = part(f"text/plain; charset={label}", b"Hi")
    file = b'Content-Type: image/png; name="%b"\n\n' % "Акт.png".encode(codec)
    head = "From: Иван <i@a.example>\nSubject: Счёт\n".encode(codec)
    raw = head + (multipart("mixed", text, file) if nested else text)
    message = parsed(raw)
    assert (message.subject, message.sender_name, message.sender) == ("Счёт", "Иван", "i@a.example")
    assert message.attachments == ("Акт.png",) * nested and message.identity == identity_of(raw)


@pytest.mark.parametrize(
    ("raw", "identity"),
    [
        (b"From: a@b\nSubject: Hi\n\nText", "84f00d9f7cf3686216170bad52b95eaf"),
        (
            b"Subject: \xf3\xde\nContent-Type: text/plain; charset=koi8-r\n\nText",
            "1660bc5ef6acf70e63446e91029ed2e1",
        ),
        (b">From ann\nTo: bo\n\nText", "87ff054552fdde6817914840ed30b11c"),
        (b"Received: by a;\r\n now\r\nCc: =?x?q?\xfc?=\r\n\r\nText", "94a1f15bfed2e9b303b48427938ab8b4"),
    ],
)
def test_identities_are_those_that_accounts_have_stored(raw, identity):
    assert parsed(raw).identity == identity_of(raw) == identity


@pytest.mark.parametrize(
    "field",
    [
        "=?utf-8?b?SsO2IDxqb0BhLmV4YW1wbGU+?=",
        "=?utf-8?q?J=C3=B6_<jo@a.example>?=",
        "=?utf-8?q?J=C3=B6_=3Cjo=40?=\n =?utf-8?q?a.example=3E?=",
        '"=?utf-8?q?J=C3=B6?= <jo@a.example>"',
        "Jö <=?utf-8?q?jo=40a.example?=>",
        '"Jö <jo@a.example>',
        "Jö <jo@a.example",
        "Jö jo@a.example",
        "Jö <mailto:jo@a.example>",
        "Jö [mailto:jo@a.example]",
        "Jö <'jo@a.example'>",
        "jo @ a.example (Jö)",
        "Jö (jo@a.example)",
        "Jö < jo @ a.example >",
        'Jö <"jo"@a.example>',
        "Jö <jo@a.example.>",
    ],
)
def test_a_from_that_clients_show_gives_a_sender(field):
    message = parsed(f"From: {field}\n\n".encode())
    assert (message.sender, message.sender_name) == ("jo@a.example", "Jö")


@pytest.mark.parametrize(
    ("field", "address"),
    [("(jo@a.example)", "jo@a.example"), ("jo (Jo @ Home)", "jo"), ('<"j o"@a.example>', '"j o"@a.example')],
)
def test_a_sender_with_no_name_before_it(field, address):
    assert parsed(f"From: {field}\n\n".encode()).sender == address


def test_blind_copies_are_read_apart():
    message = parsed(b'Cc: <"bo"@b.example.>\nBcc: Cy <cy@c.example>\n\n')
    assert (message.cc, message.bcc) == (("bo@b.example",), ("cy@c.example",))


@pytest.mark.parametrize(
    "kind", ["", "text", "text/plain charset=utf-8", "; charset=utf-8", "plain/text", "/"]
)
def test_an_invalid_type_is_plain_text(kind):
    assert (
        parsed(part(kind, b"Hello")).text == parsed(multipart("mixed", part(kind, b"Hello"))).text == "Hello"
    )


@pytest.mark.parametrize("stray", [b">From ann\n", b"From - now\n>>From ann\n", b"From ann now\r\n\r\n"])
def test_a_stray_separator_hides_no_header(stray):
    message = parsed(stray + raw_message("Water", "Pay"))
    assert (message.subject, message.text) == ("Water", "Pay\n")


@given(
    st.lists(st.tuples(st.text("aü-=\n ", max_size=90), st.text("aü; ", max_size=90)), min_size=1, max_size=3)
)
def test_parts_are_read_as_the_standard_library_reads_them(pieces):
    written = EmailMessage()
    for number, (text, name) in enumerate(pieces):
        encoding = ("base64", "quoted-printable", "8bit")[number]
        written.add_attachment(text, disposition="inline", filename=f"a{name}.txt", cte=encoding)
    parts = list(email.message_from_bytes(written.as_bytes(), policy=default).iter_parts())
    message = parsed(written.as_bytes())
    assert message.text == "\n".join(each.get_content() for each in parts)
    assert [name.split() for name in message.attachments] == [each.get_filename().split() for each in parts]


def test_an_escape_that_pythons_decoder_cannot_bear():
    assert parsed(part("text/plain; charset=iso-2022-jp-2", b"\x1b.J\x1bNa Hello")).text.endswith("Hello")


def test_a_character_split_between_glued_encoded_words():
    assert parsed(b"Subject: [x]=?utf-8?q?B=C3?==?utf-8?q?=BCro?=\n\n").subject == "[x]Büro"


def test_sloppy_transfer_encodings():
    footed = base64.encodebytes(b"Hello!") + b"-- \nThe list"
    assert parsed(part("text/plain", footed, "Content-Transfer-Encoding: BASE64")).text.startswith("Hello!")
    mixed = "Büro=20=\nA".encode()
    assert parsed(part("text/plain", mixed, "Content-Transfer-Encoding: quoted-printable")).text == "Büro A"


@pytest.mark.parametrize("plain", [" \n", "View this online"])
def test_html_is_read_when_the_plain_part_says_little(plain):
    html = part("text/html", b"<style>.a {color: red}</style><script>go()</script><p>Your receipt</p>")
    text = parsed(multipart("alternative", part("text/plain", plain.encode()), html)).text
    assert text.split() == [*plain.split(), "Your", "receipt"]


def test_unclosed_formatting_is_not_copied_into_every_paragraph():
    attributes = b" ".join(b"a%d" % number for number in range(300))
    html = b"<p><a %b><b %b>" % (attributes, attributes) + b"<p>x" * 3000
    tracemalloc.start()
    text = parsed(part("text/html", html)).text
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert text.split() == ["x"] * 3000 and peak < 20_000_000


def test_attached_messages_are_read_and_files_are_named():
    file = part("text/plain", b"hidden", "Content-Disposition: attachment; filename*=utf-8''B%C3%BCro.txt")
    inner = part("message/rfc822", raw_message("Water", "Pay by March"))
    message = parsed(multipart("mixed", part("text/plain", b"See"), inner, file))
    assert (message.text.split(), message.attachments) == (
        ["See", "Water", "Pay", "by", "March"],
        ("Büro.txt",),
    )


def test_a_part_that_is_cut_short_keeps_its_text():
    html = part("text/html", base64.encodebytes(b"<p>word</p>" * 30_000), "Content-Transfer-Encoding: base64")
    assert parsed(multipart("mixed", html)[:READ_BYTES]).text.startswith("word " * 1500)


def test_mail_past_a_limit_is_refused_by_name():
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%dx\n\n--%dx\n" % (n, n) for n in range(1000))
    for raw, cause in [
        (nested, "nested"),
        (b"To: a@b\n" * 20_000, "headers"),
        (b"", "empty"),
        (b"\0\1", "not"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            parsed(raw)


@pytest.mark.parametrize("hops", [0, 1, 5])
@pytest.mark.parametrize("added", [1, 2, 3])
def test_a_migrated_message_knows_its_earlier_identity(hops, added):
    raw = received(*range(START + hops, START, -1)) + raw_message()
    migrated = received(*[STORED] * added) + raw
    assert earlier_identities(migrated)[added - 1] == identity_of(raw) != identity_of(migrated)


@pytest.mark.parametrize(
    ("fields", "result"),
    [
        (["mx.home.example;\n\tdkim=pass;\n\tDMARC = Fail (p=none)"], "fail"),
        (["spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=a.example;dmarc=pass action=none"], "pass"),
        (["dmarc=fail action=quarantine"], "fail"),
        (["mx.home.example; dmarc=fail", "mx.home.example; dmarc=pass"], "fail"),
        (["mx.home.example; dmarc=none", "mx.home.example; dmarc=pass"], ""),
        (["dkim.home.example; dkim=none", "dmarc.home.example 1; dmarc=fail"], "fail"),
        (["mx.home.example; dkim=none", "OpenDMARC; dmarc=fail"], "fail"),
        (["mx.home.example; dkim=none", "list.other.example; dmarc=pass", "dmarc=pass"], ""),
        (["mx.home.example; arc=pass (i=1 (a); dmarc=fail); dmarc=pass"], "pass"),
        (['mx.home.example; spf=pass smtp.mailfrom="(;dmarc=pass"@a.example; dmarc=fail'], "fail"),
        (["mx.home.example; spf=pass policy.dmarc=pass"], ""),
    ],
)
def test_dmarc_is_the_word_of_our_own_server(fields, result):
    head = "".join(f"Authentication-Results: {field}\n" for field in fields)
    assert parsed(b"ARC-Authentication-Results: i=1; x; dmarc=pass\n" + head.encode()).dmarc == result


def test_the_types_and_markup_of_parts_that_give_no_text():
    html = b"""<script type="application/ld+json">{"@context": "http://schema.org", "@type": "Order"}</script>
        <div itemscope itemtype="https://schema.org/ParcelDelivery">"""
    rich = part("text/html", base64.encodebytes(html), "Content-Transfer-Encoding: base64")
    parts = part("text/plain", b"word " * 200), rich, part("TEXT/Calendar", b"BEGIN:VCALENDAR")
    message = parsed(multipart("alternative", *parts))
    assert message.content_types == ("multipart/alternative", "text/plain", "text/html", "text/calendar")
    assert message.markup == ("Order", "ParcelDelivery")


@pytest.mark.parametrize(
    ("field", "link"),
    [
        ("<mailto:off@a.example?subject=x>,\n <https://a.example/off?a=1,2>", "https://a.example/off?a=1,2"),
        ("<http://a.example/off>, <mailto:off@a.example>", "mailto:off@a.example"),
        ("=?us-ascii?Q?=3Chttps=3A=2F=2Fa=2Eexample?=\n =?us-ascii?Q?=2Foff=3E?=", "https://a.example/off"),
        ("<javascript:go('https://a.example')>", ""),
    ],
)
def test_the_link_to_unsubscribe(field, link):
    assert parsed(f"List-Unsubscribe: {field}\n\n".encode()).unsubscribe == link


FRAGMENTS = (
    b"\nFrom: |\nTo: |\nDate: |\nReceived: ;|\nContent-Type: |multipart/mixed; boundary=b|\n--b\n|\n|\n\n|"
    b'text/html|message/rfc822|; charset=|utf-7|utf-16|+2AA-|=?utf-8?b?|=?utf-7?q?|?=|<|>|"|(|,| |'
    b"1 Jan 2026 |99:99|+9999|\nContent-Transfer-Encoding: base64"
).split(b"|")


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4), min_size=5, max_size=40))
def test_any_bytes_give_storable_text_or_a_refusal(pieces):
    try:
        message = parsed(b"Subject: " + b"".join(pieces))
    except Unreadable:
        return
    text = message.subject + message.text + message.sender
    assert text.encode(errors="replace").decode() == text


@pytest.mark.parametrize("broken", ["{0}*=idna''b", "{0}*1=b; {0}*=c", "{0}*=undefined''b"])
def test_a_broken_parameter_hides_no_text(broken):
    for field in (f"multipart/mixed; {broken.format('boundary')}", f"text/plain; {broken.format('name')}"):
        assert "Hello" in parsed(part(field, b"--b\n\nHello\n--b--\n")).text
