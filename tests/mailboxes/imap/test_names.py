"""What servers' lists of folders mean."""

import pytest

from foldwise.mailboxes.imap.names import FolderNames
from foldwise.mailboxes.imap.replies import Namespaces, read_list, read_statuses
from foldwise.mailboxes.protocol import MailboxError, Role
from tests.support.dovecot import Dovecot
from tests.support.mailbox_contract import WATER

PROTON = [
    rb'(\Noselect \Unmarked) "/" "Folders"',
    rb'(\Marked) "/" "Folders/Bills"',
    rb'(\Noselect \Unmarked) "/" "Labels"',
    rb'(\Marked) "/" "Labels/Home"',
    rb'(\Flagged \Noinferiors \Unmarked) "/" "Starred"',
]
MORE_NAMESPACES = """
mail_plugins = virtual
namespace filters {
  prefix = Filters/
  separator = /
  location = virtual:{d}/virtual:INDEX=~/virtual
}
namespace cold {
  prefix = Cold/
  separator = /
  location = maildir:~/Cold
}
"""


def roles(lines, own=""):
    return {name: role for name, (_, role) in FolderNames(read_list(lines), Namespaces(own)).folders.items()}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (b'() "/" Orders[2025', "Orders[2025"),
        (b'() "/" [Gmail]/a]b[', "[Gmail]/a]b["),
        (b'() "/" 007', "007"),
        (b"() NIL Flat", "Flat"),
        (rb'() "\\" "The \"best\" (so far)"', 'The "best" (so far)'),
        (b'() "/" Bare with spaces', "Bare with spaces"),
        (b'() "/" Parent ("CHILDINFO" ("SUBSCRIBED"))', "Parent"),
    ],
)
def test_any_name_that_a_server_sends_is_read(line, name):
    assert read_list([line])[0].name == name


def test_statuses_are_read_whatever_the_name():
    lines = [
        b"Orders[2025 (MESSAGES 1)",
        b'"A (B)" (uidnext 2)',
        (b"{3}", b'a"b'),
        b" (MESSAGES 3)",
        b"None ()",
    ]
    expected = {"Orders[2025": {"MESSAGES": 1}, "A (B)": {"UIDNEXT": 2}, 'a"b': {"MESSAGES": 3}, "None": {}}
    assert read_statuses(lines) == expected


@pytest.mark.parametrize(
    ("line", "own", "role"),
    [
        (b'() "/" INBOX.Trash', "", Role.TRASH),
        (b'() "." INBOX.Trash', "", Role.TRASH),
        (b'() "." INBOX.INBOX.Junk', "INBOX.", Role.JUNK),
        (b"() NIL INBOX/Trash", "", Role.TRASH),
        (b'() "." INBOX.[Gmail]/Spam', "INBOX.", Role.JUNK),
        (b'() "/" [Gmail].Trash', "", Role.TRASH),
        (b'() "/" "Junk Email"', "", Role.JUNK),
        (b'() "/" Bulk', "", Role.JUNK),
        (rb'(\Spam) "/" Unwanted', "", Role.JUNK),
        (b'() "/" "Gel&APY-schte Elemente"', "", Role.TRASH),
        (b'() "." "Tax/Insurance"', "", Role.OWN),
    ],
)
def test_no_spelling_makes_a_special_folder_a_destination(line, own, role):
    assert list(roles([line], own).values()) == [Role.INBOX, role]


def test_protons_labels_are_no_destinations():
    assert [name for name, role in roles(PROTON).items() if role is Role.OWN] == ["Folders/Bills"]
    with pytest.raises(MailboxError, match="Folders/Orders"):
        FolderNames(read_list(PROTON), Namespaces()).wire_name_for_new("Orders")
    assert roles(PROTON[2:4])["Labels/Home"] is Role.OWN  # On another server.


@pytest.fixture
def virtual_dovecot():
    server = Dovecot(MORE_NAMESPACES)
    (server.directory / "virtual/Unread").mkdir(parents=True)
    (server.directory / "virtual/Unread/dovecot-virtual").write_text("INBOX\n  unseen\n")
    with server:
        yield server


def test_dovecots_virtual_folders_are_views_and_a_second_store_is_not(virtual_dovecot, make_rig):
    rig = make_rig(virtual_dovecot)
    rig.client.imap.create_folder("Cold/Büro")
    rig.client.imap.append("Cold/Büro", WATER)
    for _ in ("while it is empty", "with mail"):
        found = {folder.name: folder.role for folder in rig.mailbox.folders()}
        assert found == {"INBOX": Role.INBOX, "Cold/Büro": Role.OWN, "Filters/Unread": Role.VIEW}
        rig.client.add("INBOX", WATER)
