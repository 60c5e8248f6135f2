import base64
import os

import pytest

from foldwise.app.reading.source import lesson_of, read_mail
from foldwise.errors import FoldwiseError
from foldwise.mail.parsing import identity_of
from foldwise.mailboxes import mbox
from foldwise.mailboxes.local import open_source
from foldwise.sorting.decision import LEAVE
from tests.support.mail import DAY, START, raw_message, write_mbox


def lessons(path):
    reading = read_mail(open_source(path), lambda message: None)
    assert not reading.unreadable
    return sorted((mail.subject, lesson_of(mail.folders)) for mail in reading.found)


def labelled(subject, labels):
    return f"X-Gmail-Labels: {labels}\n".encode() + raw_message(subject)


def test_only_the_persons_takeout_labels_are_folders(tmp_path):
    encoded = base64.b64encode("Posteingang,Geöffnet,Kategorie Werbung,Reisebüro".encode()).decode()
    messages = [
        labelled("a", f"=?UTF-8?B?{encoded[:20]}?=\n =?UTF-8?B?{encoded[20:]}?="),
        labelled("b", 'Important,Category Updates,Category theory,"Lee, Ann"'),
        labelled("c", "Archived,Opened,IMAP_$NotJunk"),
        labelled("d", "Sent,Work"),
        labelled("e", "Trash,Work"),
    ]
    expected = [("a", ("Reisebüro",)), ("b", ("Category theory", "Lee, Ann")), ("c", (LEAVE,)), ("d", None)]
    assert lessons(write_mbox(tmp_path / "Mail/All mail.mbox", messages)) == expected
    assert lessons(tmp_path) == expected


def test_thunderbirds_deleted_mail_is_left_out(tmp_path):
    deleted = [
        b"X-Mozilla-Status: 0009\n" + raw_message("a"),
        b"X-Mozilla-Status2: 00200000\n" + raw_message("b"),
    ]
    write_mbox(tmp_path / "Inbox", deleted)
    write_mbox(tmp_path / "Travel", [b"X-Mozilla-Status: 0001\n" + raw_message("a")])
    write_mbox(tmp_path / "Money.sbd/2025", [raw_message("c")])
    (tmp_path / "Money").touch()
    (tmp_path / "Inbox.msf").write_text("// index")
    assert lessons(tmp_path) == [("a", ("Travel",)), ("c", ("Money/2025",))]


def test_separators_date_undated_mail_unless_they_are_all_alike(tmp_path):
    def arrivals():
        return [mail.features for mail in read_mail(open_source(path), lambda message: message.arrived).found]

    path = tmp_path / "all.mbox"
    separator = b"From 1@x Thu Jan 0%d 00:00:00 +0000 2026\nSubject: %d\n\n"
    path.write_bytes(separator % (1, 1) + separator % (2, 2))
    assert arrivals() == [START, START + DAY]
    write_mbox(path, [raw_message(at=START), raw_message(at=START + 90 * DAY)])
    os.utime(path, (START + 99 * DAY,) * 2)
    assert arrivals() == [START, START + 90 * DAY]


def test_an_apple_mail_export(tmp_path):
    write_mbox(tmp_path / "Money/Bills.mbox/mbox", [raw_message("a")])
    (tmp_path / "Money/Bills.mbox/table_of_contents").write_bytes(b"\0\1")
    assert lessons(tmp_path) == [("a", ("Money/Bills",))]


def test_a_tree_of_messages_even_if_they_start_like_an_mbox(tmp_path):
    write_mbox(tmp_path / "Bills/00017", [raw_message("a")])
    (tmp_path / "b.eml").write_bytes(raw_message("b"))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert lessons(tmp_path) == [("a", ("Bills",)), ("b", (LEAVE,))]


@pytest.mark.parametrize("name", ["README", "Old.db", "site.html", "4471"])
def test_a_thunderbird_folder_may_have_any_name(tmp_path, name):
    write_mbox(tmp_path / name, [raw_message("a")])
    (tmp_path / f"{name}.msf").write_text("// index")
    assert lessons(tmp_path) == [("a", (name,))]


def test_a_numbered_mbox_may_start_with_a_large_message(tmp_path):
    write_mbox(tmp_path / "Tax 2025", [raw_message("a", "A scanned page\n" * 20_000), raw_message("b")])
    assert lessons(tmp_path) == [("a", ("Tax 2025",)), ("b", ("Tax 2025",))]


def test_a_message_that_quotes_an_mbox_is_no_folder(tmp_path):
    for number in range(12):
        write_mbox(tmp_path / f"Lists/{number}", [raw_message(str(number))])
    write_mbox(tmp_path / "Lists/12", [raw_message("12"), raw_message("quoted")])
    assert lessons(tmp_path) == sorted((str(number), ("Lists",)) for number in range(13))


def write_files(root, paths):
    for number, path in enumerate(paths):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(raw_message(str(number)))


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        (["Work/cur/1", "Bills/1", "Bills/2"], ["Work/cur", "Bills", "Bills"]),
        (["new/1", "tmp/1", "Bills/1", "Bills/2", "Bills/3"], ["new", "tmp", "Bills", "Bills", "Bills"]),
        (["cur/1", ".Bills/cur/1"], [LEAVE, "Bills"]),
        (["Job/Inbox/1", "Bills/1"], ["Job/Inbox", "Bills"]),
    ],
)
def test_a_folders_name_does_not_hide_the_layout(tmp_path, paths, folders):
    write_files(tmp_path, paths)
    assert lessons(tmp_path) == [(str(number), (folder,)) for number, folder in enumerate(folders)]


@pytest.mark.parametrize(
    "paths",
    [
        ["home/INBOX/cur/1", "home/Bills/cur/1", "work/INBOX/cur/1"],
        ["home/cur/1", "home/.Sent/cur/1"],
        ["home/imap.example.org/Inbox/1.eml", "work/Sent/1.eml"],
    ],
)
def test_a_directory_of_accounts_is_refused(tmp_path, paths):
    write_files(tmp_path, paths)
    with pytest.raises(FoldwiseError, match="such as home"):
        open_source(tmp_path)


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        (["Inbox/Inbox.mbox", "Tax/Tax.mbox", "Tax/Car/Car_1.mbox"], [LEAVE, "Tax", "Tax/Car"]),
        (
            ["ann.pst/Top of Personal Folders/Inbox/mbox", "ann.pst/Top of Personal Folders/Tax/mbox"],
            [LEAVE, "Tax"],
        ),
        (["Ann Lee/Inbox.mbox", "Ann Lee/Tax.mbox"], [LEAVE, "Tax"]),
        (["Mail export/Car.mbox", "Mail export/Tax.mbox"], ["Car", "Tax"]),
        (["Inbox_20260131-0930/messages/1.eml", "Tax_20260131-0931/messages/1.eml"], [LEAVE, "Tax"]),
        (
            ["Car-2026-01-31.mbox", "Tax-2026-01-31.mbox", "Ball 2024-05-01.mbox"],
            ["Car", "Tax", "Ball 2024-05-01"],
        ),
        (
            ["INBOX.mbox", "INBOX.Money.B&APw-ro.mbox", "INBOX.example.org.mbox"],
            [LEAVE, "Money/Büro", "example.org"],
        ),
        (["Money/Car.mbox", "Money/Tax.mbox"], ["Money/Car", "Money/Tax"]),
        (["Tax.mbox", "Tax.sbd/Tax"], ["Tax", "Tax/Tax"]),
        (["Inbox/mail.mbox", "Tax/mail.mbox", "Tax/mail_2.mbox"], [LEAVE, "Tax", "Tax"]),
        (["Inbox/0001.mbox", "Tax/0001.mbox", "Tax/0002.mbox"], [LEAVE, "Tax", "Tax"]),
        (["Car/2025.mbox", "Tax/2025.mbox"], ["Car/2025", "Tax/2025"]),
        (["Inbox.mbox", "Ann/Tax.mbox", "Bo/Tax.mbox"], [LEAVE, "Ann/Tax", "Bo/Tax"]),
        (["Flat.mbox", "Flat/12.mbox", "Job.sbd/7.mbox"], ["Flat", "Flat/12", "Job/7"]),
        (["me@x.example_Inbox.mbox", "me@x.example_Tax.mbox"], [LEAVE, "Tax"]),
        (["Ann/ann-Inbox.mbox", "Ann/ann-Tax.mbox"], [LEAVE, "Tax"]),
        (["Car-1769850000.mbox", "Tax-1769850007.mbox"], ["Car", "Tax"]),
        (["Car_31-01-2026.mbox", "Tax_31-01-2026.mbox"], ["Car", "Tax"]),
        (["20260131_Car.mbox", "20260131_Car.sbd/Tax", "20260131_Job.mbox"], ["Car", "Car/Tax", "Job"]),
        (["2024/Tax.mbox", "2025/Tax.mbox"], ["2025/Tax"] * 2),  # A new year succeeds the old.
        (["Inbox.mbox/mbox", "messages.mbox/mbox"], [LEAVE, "messages"]),
        (["Client Ann 2025.mbox", "Client Bo 2025.mbox"], ["Client Ann 2025", "Client Bo 2025"]),
        (["Case 1769850000.mbox", "Case 1769850007.mbox"], ["Case 1769850000", "Case 1769850007"]),
        (["Inbox.mbox", "Inbox_1.mbox", "Inbox_part2.mbox"], [LEAVE] * 3),
        (["Tax.mbox", "Tax_part2.mbox", "Tax 2.mbox"], ["Tax", "Tax", "Tax 2"]),
        (["Money.mbox", ".Money.directory/Tax.mbox"], ["Money", "Money/Tax"]),
        (["Diary.log", "Summary"], ["Diary.log", "Summary"]),
    ],
)
def test_what_an_exporter_adds_is_not_the_persons(tmp_path, paths, folders):
    for number, path in enumerate(paths):
        write_mbox(tmp_path / path, [raw_message(str(number))])
    for index in ("index.txt", "Tax.toc", "Tax.ibex.index", "Tax.imap", "dovecot-uidlist", "scan.pdf"):
        (tmp_path / paths[0]).with_name(index).write_bytes(b"3 V17 N2\n")
    assert lessons(tmp_path) == [(str(number), (folder,)) for number, folder in enumerate(folders)]


def test_what_lies_beside_the_mail_is_no_mail(tmp_path):
    for name, text in {
        "Ann.vcf": "BEGIN:VCARD\nFN:Ann\n",
        "Diary.ics": "BEGIN:VCALENDAR\nVERSION:2.0\n",
        "export-1.log": "",
        "job.yaml": "from: 2020\nto: 2026\n",
        "summary.txt": "From: 2020\nTo: 2026\n",
        "report.txt": "Exported: 31 Jan 2026\nMessages: 2\n",
    }.items():
        (tmp_path / name).write_text(text)
    write_files(tmp_path, ["Tax/letter.txt", "Search Root/All/1.eml", ".git/1.eml"])
    assert lessons(tmp_path) == [("0", ("Tax",))]


@pytest.mark.parametrize(
    "separator",
    [
        "From - Mon Mar  2 10:00:00 2026\n",
        "From ann at example.org  Mon Mar  2 10:00:00 CET 2026\n",
        "From ann@example.org Mon, 2 Mar 2026 10:00:00 +0100\n",
        "From - Mo Mär 02 10:00:00 2026\n",
        "From \n",
        "From - Mon Mar  2 10:00:00 2026\n\n",
        "From - Mon Mar  2 10:00:00 2026\nFrom ann@example.org Mon Mar  2 09:00:00 2026\n",
        "From - Mon Mar  2 10:00:00 2026\n>>From ann@example.org Mon Mar  2 09:00:00 2026\n",
        "From - Mon Mar  2 10:00:00 2026\nX-Mozilla-Status: 0001\nFrom ann Mon Mar  2 09:00:00 2026\n",
    ],
)
def test_only_a_separator_separates(tmp_path, separator):
    texts = [
        "Thanks!\n\nFrom Grandma\nPS: the scarf fits.\n",
        "Your ticket\n\nFrom Leeds\nTo: York\nDate: Monday\n",
        "Closed\n\nFrom Mon 2 Mar 10:00 until noon\nReason: works\n",
        "Stay\n\nFrom 12 Mar 2026 10:00:00\nTo: 14 Mar 2026\n",
        "Shut\n\nFrom Mon Mar  2 10:00:00 2026 onwards\nNote: closed\n",
        "She wrote\n\nFrom ann@club.example\nSubject: hi\nDate: today\n",
        "See\n\nFrom 12ab Mon Sep 17 00:00:00 2001\nFrom: Bo <bo@b.example>\nSubject: A patch\n",
    ]
    messages = [separator.encode() + raw_message(str(number), text) for number, text in enumerate(texts)]
    (tmp_path / "all").write_bytes(b"\n".join(messages))
    found = read_mail(open_source(tmp_path / "all"), lambda message: message.text.strip()).found
    assert [(mail.subject, mail.features) for mail in found] == [
        (str(number), text.strip()) for number, text in enumerate(texts)
    ]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("block", [7, 1500, mbox.BLOCK_BYTES])
def test_an_mbox_gives_back_each_message(tmp_path, monkeypatch, newline, block):
    monkeypatch.setattr(mbox, "BLOCK_BYTES", block)
    messages = [raw_message(str(number), "Hi\n\nFrom here on\nNote: none") for number in range(12)]
    path = write_mbox(tmp_path / "all.mbox", messages)
    path.write_bytes(path.read_bytes().replace(b">From", b"From", 3).replace(b"\n", newline))
    reading = read_mail(open_source(path), lambda message: message.identity)
    assert [mail.features for mail in reading.found] == [identity_of(raw) for raw in messages]
    assert reading.found[2].location == f"{path}#3"


@pytest.mark.parametrize(
    ("name", "cause"), [("mail.zip", "unpack"), ("absent", "not exist"), (".", "Export")]
)
def test_what_is_no_source_is_named(tmp_path, name, cause):
    (tmp_path / "mail.zip").write_bytes(b"PK\3\4")
    (tmp_path / "1.emlx").write_bytes(b"12\n")
    with pytest.raises(FoldwiseError, match=cause):
        open_source(tmp_path / name)
