"""Only the person's own folders are destinations, however a Maildir spells or links the others."""

import os
from pathlib import Path

import pytest

from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import MoveRefused, Role
from tests.support.mail import make_nested, put, raw_message
from tests.support.mailbox_contract import WATER, contents, only_key


def with_role(root, role=Role.OWN):
    return sorted(folder.name for folder in Maildir(root).folders() if folder.role is role)


def fill(folder, count=3):
    return [
        put(folder, "INBOX", raw_message(f"{folder.name} {number}"), flags="S") for number in range(count)
    ]


@pytest.mark.parametrize(
    ("directories", "own"),
    [
        ("INBOX [Gmail].Trash [Gmail].Spam Money.Bills example.org", "Money/Bills example.org"),
        ("INBOX INBOX.Trash INBOX.Trash.Old INBOX.Bills INBOX.example.org", "Bills example.org"),
        (
            "INBOX INBOX.Ideas Bills Trash Trash.Old Lists Lists.example.org",
            "Bills INBOX/Ideas Lists Lists/example.org",
        ),
        ("INBOX Junk.Old Archives.2024 Archives.Clients archive.org", "Archives/Clients archive.org"),
        ("INBOX example example.org v1.2", "example example.org v1.2"),
        ("INBOX Lists/example.org Lists Lists.old [Gmail]/Trash", "Lists Lists.old Lists/example.org"),
        ("INBOX INBOX|Gel&APY-scht INBOX|A|B", "A/B"),
        (". .INBOX.Trash .[Gmail].Spam ..Trash ..Ideas .Bills", "Bills INBOX/Ideas"),
        ("INBOX Bills .stversions/Bills .Trash-1000/files/Old ..DOVECOT-TRASHED EXPUNGED/Bills", "Bills"),
        ("INBOX Bills All_Mail Starred Important", "Bills"),
        ("INBOX Important", "Important"),
        ("INBOX Bills job/INBOX job/Sent job/Bin", "Bills"),
    ],
)
def test_every_layout_has_the_same_destinations(tmp_path, directories, own):
    assert with_role(make_nested(tmp_path, *directories.split())) == own.split()


def test_a_new_folder_is_spelt_like_its_neighbours(tmp_path):
    Maildir(make_nested(tmp_path, "INBOX", "INBOX.Trash")).create_folder("Money/Bills")
    assert (tmp_path / "INBOX.Money.Bills/cur").is_dir() and with_role(tmp_path) == ["Money/Bills"]


@pytest.mark.parametrize(
    ("real", "links"),
    [
        ("Trash", {"Later": "Trash"}),
        ("Later", {"Trash": "Later"}),
        ("Later/Soon", {"[Gmail].Spam": "Later"}),
        ("Later", {"Trash/cur": "../Later/cur"}),
        ("Trash", {"Later/cur": "../Trash/cur"}),
        ("../other/.Trash", {"Later": "../other/.Trash"}),
        ("../other/INBOX", {"Later": "../other/INBOX"}),
        ("../disk", {"Later": "../disk", "Trash": "../disk"}),
    ],
)
def test_no_link_makes_a_special_folder_a_destination(tmp_path, real, links):
    root = make_nested(tmp_path / "mail", "INBOX", "Bills", real)
    for link, target in links.items():
        (root / link).parent.mkdir(exist_ok=True)
        (root / link).symlink_to(target)
    assert (with_role(root), with_role(root, Role.INBOX)) == (["Bills"], ["INBOX"])


@pytest.fixture
def root(tmp_path):
    return make_nested(tmp_path / "mail", "INBOX", "Bills", "Work", "Found")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("matches", [slice(0, 3), slice(3, 5), slice(2, 6), slice(3, 9)])
def test_a_folder_of_links_is_a_view(root, link, matches):
    mail = [path for folder in ("INBOX", "Bills", "Work") for path in fill(root / folder)]
    for path in mail[matches]:
        link(path, root / "Found/cur" / path.name)
    assert (with_role(root), with_role(root, Role.VIEW)) == (["Bills", "Work"], ["Found"])


def test_hard_links_stay_a_view_when_one_of_their_messages_is_deleted(root):
    mail = fill(root / "INBOX", 5)
    for path in mail:
        os.link(path, root / "Found/cur" / path.name)
    mail[0].unlink()
    assert with_role(root, Role.VIEW) == ["Found"]


def test_links_from_a_backup_or_of_one_message_make_no_view(root, tmp_path):
    for path in (*fill(root / "Bills"), *fill(root / "Work", 9)):
        os.link(path, tmp_path / path.name)
    (root / "Work/cur/1.a:2,").symlink_to(fill(root / "INBOX")[0])
    assert with_role(root) == ["Bills", "Found", "Work"]


def test_a_folder_that_a_search_has_just_filled_takes_no_mail(root):
    (path,) = fill(root / "INBOX", 1)
    mailbox = Maildir(root)
    mailbox.folders()
    (root / "Found/new/1").symlink_to(root / "Work/cur/gone")
    with pytest.raises(MoveRefused, match="search"):
        mailbox.move_many("INBOX", [only_key(mailbox, "INBOX")], "Found")
    assert path.exists()


def test_a_message_that_is_a_relative_link_still_leads_to_its_mail(root):
    make_nested(root, "Money/Tax")
    (root / "kept").write_bytes(WATER)
    (root / "INBOX/cur/1.a:2,F").symlink_to(Path("../../kept"))
    mailbox = Maildir(root)
    before = contents(mailbox, "INBOX")
    mailbox.move_many("INBOX", [only_key(mailbox, "INBOX")], "Money/Tax")
    assert contents(mailbox, "Money/Tax") == before and not any((root / "INBOX/cur").iterdir())
    assert "Money/Tax" in with_role(root)
