"""A mailbox that has moved keeps its account."""

import shutil

import pytest

from tests.support.commands import ask, run
from tests.support.life import letter
from tests.support.person import MaildirPerson, everything, where


@pytest.fixture
def copy_of(tmp_path):
    return lambda person: MaildirPerson(shutil.copytree(person.root, tmp_path / "new"))


def test_lessons_rules_and_moves_follow_a_maildir(me, person, copy_of):
    bill = me.filed()
    run("rules", "--subject", "notice", "--leave")
    before = [ask(command) for command in ("rules", "folders", "history")]
    moved = copy_of(person)
    shutil.rmtree(person.root)
    assert "is now at" in run("add", "me", moved.root).output
    assert [ask(command) for command in ("rules", "folders", "history")] == before
    run("undo")
    assert where(moved, bill) == ["INBOX"]


def test_an_open_account_leaves_the_old_place_alone(me, person, copy_of):
    bill = me.deliver("bill")
    moved = copy_of(person)
    run("add", "me", moved.root)
    me.sort()
    assert (where(person, bill), where(moved, bill)) == (["INBOX"], ["Bills"])


def test_an_old_key_names_nothing_in_the_new_place(me, person, copy_of):
    bill, chat = me.deliver("bill"), me.deliver("chat")
    me.sort(dry_run=True)
    moved = copy_of(person)
    first, second = (moved.root / "new").iterdir()
    first.rename(spare := moved.root / "spare")
    second.rename(first)
    spare.rename(second)
    run("add", "me", moved.root)
    run("sort")
    assert (where(moved, bill), where(moved, chat)) == (["Bills"], ["INBOX"])


def test_another_mailbox_is_refused(me, person, tmp_path):
    other = MaildirPerson(tmp_path / "other")
    for folder, kind in (("Bills", "bill"), ("Travel", "trip"), ("INBOX", "bill")):
        other.put(folder, letter(kind, me.now))
    before = ask("status"), ask("folders"), everything(other)
    assert "nothing was changed" in run("add", "me", other.root, status=2).output
    assert (ask("status"), ask("folders"), everything(other)) == before
