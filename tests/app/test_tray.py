"""What the person drops in the tray is filed on the best guess."""

import pytest

from foldwise.app.folders import own_folders, set_mode
from foldwise.app.why import explain
from foldwise.store.profile import Mode
from tests.support.commands import ask, run
from tests.support.life import letter
from tests.support.mail import DAY
from tests.support.person import everything, where


@pytest.fixture
def tray(life, person):
    person.create_folder("To file")
    set_mode(life.with_history().account, "To file", Mode.TRAY)


def test_it_is_filed_at_any_age_and_the_rest_waits(life, person, tray):
    old = [letter("bill", life.now - 400 * DAY) for _ in range(12)]
    for raw in old:
        person.put("INBOX", raw, read=True, flagged=True)
    life.sort()
    for raw in old:
        person.move("INBOX", raw, "To file")
    strange = life.deliver("chat", folder="To file")
    before = everything(person)
    assert len(life.sort(dry_run=True).filed) == len(life.sort().filed) == 12
    assert (where(person, old[0]), where(person, strange)) == (["Bills"], ["To file"])
    assert (life.lesson(old[0]), life.lesson(strange), everything(person)) == (None, None, before)
    assert explain(life.account, life.mail(strange), life.now).why.startswith("Left in the tray")
    assert "To file" not in {*own_folders(life.account), *life.account.model.sorter().records()}


def test_its_moves_are_undone_and_corrected_like_any_other(life, person, tray):
    undone = life.filed(folder="To file")
    life.undo()
    corrected, sent_back = life.filed(folder="To file"), life.filed("trip", folder="To file")
    person.move("Bills", corrected, "Travel")
    person.move("Travel", sent_back, "To file")
    assert not life.sort().filed
    assert [where(person, raw) for raw in (undone, sent_back)] == [["To file"]] * 2
    assert [life.outcome(raw) for raw in (undone, corrected, sent_back)] == [
        "undone",
        "corrected",
        "corrected",
    ]
    assert life.lesson(corrected) == ("Travel",)


def test_archive_as_the_tray_takes_only_what_is_swiped_from_then_on(life, person):
    earlier = life.deliver("bill", folder="Archive")
    put_away = life.with_history().filed()
    swiped = life.deliver("bill", flagged=True)
    life.sort()
    set_mode(life.account, "Archive", Mode.TRAY)
    person.move("INBOX", swiped, "Archive")
    person.move("Bills", put_away, "Archive")
    unseen = life.deliver("trip", folder="Archive")
    life.sort()
    places = [where(person, raw) for raw in (earlier, put_away, swiped, unseen)]
    assert places == [["Archive"], ["Archive"], ["Bills"], ["Travel"]]
    life.undo()
    assert (life.sort().filed, where(person, swiped)) == ([], ["Archive"])


def test_a_folder_that_becomes_the_tray_and_then_a_folder_again(me, person):
    bill, chat = me.deliver("bill", folder="Misc"), me.deliver("chat", folder="Misc")
    me.sort()
    assert ask("folders", "misc", "tray")["folders"][0]["mode"] == "tray"
    assert ask("budget", "--tray", "20%") == {"budget": 0.2, "trays": ["Misc"]}
    me.sort()
    assert (where(person, bill), me.lesson(chat), ask("budget")["budget"]) == (["Bills"], None, 0.02)
    run("folders", "Misc", "auto")
    me.sort()
    assert me.lesson(chat) == ("Misc",)
    assert "cannot be a tray" in run("folders", "INBOX", "tray", status=2).stderr


def test_a_new_folder_can_be_the_tray_at_once(me, person):
    person.create_folder("Later")
    run("folders", "later", "tray")
    assert where(person, me.filed(folder="Later")) == ["Bills"]


def test_a_renamed_tray_stays_one_or_else_is_missed_aloud(life, person, tray):
    waiting = life.deliver("chat", folder="To file")
    life.sort()
    person.rename_folder("To file", "Sort these")
    life.sort()
    assert life.account.profile.mode_of("Sort these") is Mode.TRAY
    person.move("Sort these", waiting, "INBOX")
    life.sort()
    person.rename_folder("Sort these", "Later")
    assert "Your tray, Sort these, is gone" in life.sort().synced.notices[0]
