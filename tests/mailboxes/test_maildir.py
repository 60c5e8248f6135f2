import os
import shutil

import pytest

from foldwise.errors import FoldwiseError
from foldwise.mailboxes import maildir
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import FolderMissing, MailboxError, MoveRefused, Role
from tests.support.mail import START, files_in, make_maildir, make_nested, put
from tests.support.mailbox_contract import GAS, WATER, MailboxContract, move_one, only_key, version_of


@pytest.fixture
def root(tmp_path):
    return make_maildir(tmp_path / "mail", "Bills", "Travel")


@pytest.fixture
def mailbox(root):
    return Maildir(root)


class TestMaildirPlusPlus(MailboxContract):
    @pytest.fixture
    def seed(self, root):
        return lambda folder, raw, flags="", at=START: put(root, folder, raw, flags=flags, at=at)


class TestNested(MailboxContract):
    @pytest.fixture
    def root(self, tmp_path):
        return make_nested(tmp_path, "INBOX", "Bills", "Travel")

    @pytest.fixture
    def seed(self, root):
        return lambda folder, raw, flags="", at=START: put(root / folder, "INBOX", raw, flags=flags, at=at)


@pytest.mark.parametrize(("name", "ending"), [("cur/1.a,U=7:2,FS", ":2,FS"), ("new/1.a,U=7", ".foldwise")])
def test_a_move_drops_the_uid_of_mbsync_and_overwrites_nothing(root, mailbox, name, ending):
    (root / name).write_bytes(WATER)
    (root / ".Bills" / name).write_bytes(GAS)
    move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Bills")
    (moved,) = set(files_in(root, "Bills")) - {root / ".Bills" / name}
    assert (moved.read_bytes(), (root / ".Bills" / name).read_bytes()) == (WATER, GAS)
    assert moved.parent.name == name[:3]
    assert moved.name.endswith(ending) and "U=" not in moved.name


def test_a_key_outlasts_a_clients_renames(root, mailbox):
    path = put(root, "INBOX", WATER)
    key = only_key(mailbox, "INBOX")
    path = path.rename(root / "cur" / f"{path.name},U=3:2,")
    assert [found.raw for found in mailbox.fetch("INBOX", [key])] == [WATER]
    path.rename(f"{path}S")
    move_one(mailbox, "INBOX", key, "Bills")
    assert mailbox.entries("Bills")[0].read


def test_two_files_with_one_name_are_two_messages(root, mailbox):
    (root / "new/1.a").write_bytes(WATER)
    (root / "cur/1.a:2,S").write_bytes(GAS)
    keys = [entry.key for entry in mailbox.entries("INBOX")]
    assert {found.raw for found in mailbox.fetch("INBOX", keys)} == {WATER, GAS}


def test_a_renamed_folder_is_not_created_again(root, mailbox):
    put(root, "INBOX", WATER)
    key = only_key(mailbox, "INBOX")
    (root / ".Bills").rename(root / ".Money.Bills")
    with pytest.raises(FolderMissing):
        move_one(mailbox, "INBOX", key, "Bills")
    move_one(mailbox, "INBOX", key, "Money/Bills")
    assert not (root / ".Bills").exists()


def test_a_failed_rename_is_a_refusal(root, mailbox, monkeypatch):
    def full(*paths):
        raise OSError(28, "No space left on device")

    path = put(root, "INBOX", WATER)
    monkeypatch.setattr(os, "rename", full)
    with pytest.raises(MoveRefused, match="No space left"):
        move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Bills")
    assert path.read_bytes() == WATER


def test_a_read_that_fails_for_now_gives_nothing(root, mailbox, monkeypatch):
    def stale(path):
        raise OSError(116, "Stale file handle")

    put(root, "INBOX", WATER)
    monkeypatch.setattr(maildir, "read_start", stale)
    assert list(mailbox.fetch("INBOX", [only_key(mailbox, "INBOX")])) == []


def test_dovecots_keywords_keep_their_meaning(root, mailbox):
    (root / "dovecot-keywords").write_text("0 Work\n")
    (root / ".Bills/dovecot-keywords").write_text("0 Paid\n1 Work\n")
    (root / ".Travel/dovecot-keywords").write_text(
        "".join(f"{number} Trip{number}\n" for number in range(26))
    )
    put(root, "INBOX", WATER, flags="Sa")
    with pytest.raises(MoveRefused, match="no letter left for the keyword Work"):
        move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Travel")
    move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Bills")
    assert files_in(root, "Bills")[0].name.endswith(":2,Sb")


def test_a_version_is_given_only_once_the_folder_has_settled(root, mailbox, monkeypatch):
    monkeypatch.setattr(maildir, "CLOCK_TICK", 3600)
    assert version_of(mailbox, "Bills") is None
    monkeypatch.setattr(maildir, "CLOCK_TICK", -1)
    assert version_of(mailbox, "Bills") == version_of(mailbox, "Bills") is not None


def test_nested_folders_and_links(tmp_path):
    make_nested(tmp_path, "Inbox", "Lists/example.org", "Lists/.old", "Q&A", "Archive/2025")
    (tmp_path / "Alias").symlink_to(tmp_path / "Q&A")
    (tmp_path / "Lists/loop").symlink_to(tmp_path)
    assert {folder.name: folder.role for folder in Maildir(tmp_path).folders()} == {
        "Inbox": Role.INBOX,
        "Lists/example.org": Role.OWN,
        "Lists/old": Role.OWN,
        "Q&A": Role.OWN,
        "Archive/2025": Role.ARCHIVE,
    }


@pytest.mark.parametrize("name", ["../outside", "/etc/x", "", "a.b", "a\nb"])
def test_a_folder_is_not_created_under_a_bad_name(tmp_path, mailbox, name):
    before = set(tmp_path.rglob("*"))
    with pytest.raises(FoldwiseError):
        mailbox.create_folder(name)
    assert set(tmp_path.rglob("*")) == before


def test_a_maildir_that_has_vanished_is_an_error_and_not_an_empty_mailbox(root, mailbox):
    shutil.rmtree(root)
    with pytest.raises(MailboxError, match="no Maildir"):
        mailbox.folders()
