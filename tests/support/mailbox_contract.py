"""What every `Mailbox` promises. Inherit `MailboxContract` in a test class, and give it two fixtures:

`mailbox`, which holds the empty folders INBOX, Bills and Travel, and
`seed(folder, raw, flags="", at=START)`, which stores a message as another client would. The flags are
Maildir's letters: S is read, F is flagged, T is marked deleted.
"""

import pytest

from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import FolderMissing, MessageGone, MoveRefused, Role
from tests.support.mail import DAY, START, raw_message

WATER, GAS = raw_message("Water"), raw_message("Gas")


def contents(mailbox, folder):
    """Each message's bytes, time, and whether it is read and flagged."""
    entries = {entry.key: entry for entry in mailbox.entries(folder)}
    return sorted(
        (found.raw.replace(b"\r\n", b"\n"), found.stored_at, *entries[found.key][1:3])
        for found in mailbox.fetch(folder, list(entries))
    )


def only_key(mailbox, folder):
    (entry,) = mailbox.entries(folder)
    return entry.key


def move_one(mailbox, folder, key, target):
    outcome = mailbox.move_many(folder, [key], target)[key]
    if isinstance(outcome, MoveRefused):
        raise outcome
    return outcome


def version_of(mailbox, name):
    return next(folder.version for folder in mailbox.folders() if folder.name == name)


class MailboxContract:
    def test_folders_have_roles(self, mailbox):
        roles = {folder.name: folder.role for folder in mailbox.folders()}
        assert (roles["INBOX"], roles["Bills"], roles["Travel"]) == (Role.INBOX, Role.OWN, Role.OWN)
        assert mailbox.obstacle() is None

    def test_reading_shows_flags_and_changes_none(self, mailbox, seed):
        seed("INBOX", GAS)
        seed("INBOX", WATER, flags="FS", at=START + DAY)
        expected = sorted([(GAS, START, False, False), (WATER, START + DAY, True, True)])
        assert contents(mailbox, "INBOX") == expected
        assert contents(mailbox, "INBOX") == expected

    def test_mail_marked_deleted_is_not_listed(self, mailbox, seed):
        seed("INBOX", WATER, flags="T")
        assert mailbox.entries("INBOX") == []

    def test_a_large_message_reads_as_if_it_were_whole(self, mailbox, seed):
        raw = raw_message(text="".join(f"This is line {number}.\n" for number in range(20_000)))
        seed("INBOX", raw)
        (found,) = mailbox.fetch("INBOX", [only_key(mailbox, "INBOX")])
        assert parse_message(found.raw, START) == parse_message(raw, START)

    @pytest.mark.parametrize("flags", ["", "S", "F"])
    def test_a_move_keeps_bytes_flags_and_date(self, mailbox, seed, flags):
        seed("INBOX", WATER, flags=flags)
        before = contents(mailbox, "INBOX")
        new_key = move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Bills")
        assert (contents(mailbox, "INBOX"), contents(mailbox, "Bills")) == ([], before)
        assert new_key in (None, only_key(mailbox, "Bills"))

    def test_a_move_to_a_missing_folder_changes_nothing(self, mailbox, seed):
        seed("INBOX", WATER)
        with pytest.raises(FolderMissing):
            move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), "Nowhere")
        assert len(mailbox.entries("INBOX")) == 1
        assert "Nowhere" not in [folder.name for folder in mailbox.folders()]

    def test_a_message_that_has_gone_is_neither_moved_nor_fetched(self, mailbox, seed):
        seed("INBOX", WATER)
        key = only_key(mailbox, "INBOX")
        move_one(mailbox, "INBOX", key, "Bills")
        seed("INBOX", GAS)
        with pytest.raises(MessageGone):
            move_one(mailbox, "INBOX", key, "Travel")
        assert list(mailbox.fetch("INBOX", [key])) == []
        assert mailbox.entries("Travel") == []

    def test_many_move_at_once_and_one_that_has_gone_stops_no_other(self, mailbox, seed):
        for raw in (WATER, GAS, raw_message("Power")):
            seed("INBOX", raw, flags="F")
        keys = [entry.key for entry in mailbox.entries("INBOX")]
        move_one(mailbox, "INBOX", keys[1], "Travel")
        before = contents(mailbox, "INBOX")
        with pytest.raises(FolderMissing):
            mailbox.move_many("INBOX", keys, "Nowhere")
        outcomes = mailbox.move_many("INBOX", keys, "Bills")
        assert isinstance(outcomes.pop(keys[1]), MessageGone) and set(outcomes) == {keys[0], keys[2]}
        assert (contents(mailbox, "INBOX"), contents(mailbox, "Bills")) == ([], before)
        assert set(outcomes.values()) <= {None, *(entry.key for entry in mailbox.entries("Bills"))}

    def test_finishing_a_move_keeps_the_original_of_other_mail(self, mailbox, seed):
        seed("INBOX", WATER)
        seed("Bills", GAS)
        mailbox.finish_move("INBOX", only_key(mailbox, "INBOX"), "Bills", only_key(mailbox, "Bills"))
        assert (len(mailbox.entries("INBOX")), len(mailbox.entries("Bills"))) == (1, 1)

    def test_the_version_does_not_outlast_a_change(self, mailbox, seed):
        before = version_of(mailbox, "Bills")
        seed("Bills", WATER)
        assert before is None or version_of(mailbox, "Bills") != before

    @pytest.mark.parametrize("name", ["Büro", "請求書", "R&D", 'The "best"', "Money/Tax"])
    def test_a_created_folder_takes_mail(self, mailbox, seed, name):
        seed("INBOX", WATER)
        mailbox.create_folder(name)
        assert name in [folder.name for folder in mailbox.folders()]
        move_one(mailbox, "INBOX", only_key(mailbox, "INBOX"), name)
        assert contents(mailbox, name) == [(WATER, START, False, False)]

    def test_delivered_mail_is_unread(self, mailbox):
        mailbox.deliver(WATER)
        ((raw, _, read, _),) = contents(mailbox, "INBOX")
        assert (raw, read) == (WATER, False)
