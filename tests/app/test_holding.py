"""Mail that stays in the inbox whatever was learned: urgent mail, forgeries, and a sync tool's copy."""

import pytest

from foldwise.app.judging import classify
from foldwise.app.rules import add_rule
from foldwise.app.why import explain
from foldwise.mail.parsing import parse_message
from tests.support.commands import ask, run
from tests.support.kinds import urgent_mail
from tests.support.life import KINDS, letter
from tests.support.mail import DAY
from tests.support.person import where

BILLER = KINDS["bill"][0]


@pytest.mark.parametrize("sort", ["code", "link", "password", "payment", "recall", "secret"])
def test_urgent_mail_waits_until_it_is_read(life, person, sort):
    for age in range(10, 80):
        person.put("Bills", urgent_mail(sort, age, sender=BILLER, at=life.now - age * DAY), read=True)
        person.put("Travel", letter("trip", life.now - age * DAY), read=True)
    person.put("INBOX", raw := urgent_mail(sort, 0, sender=BILLER, at=life.now))
    verdict = classify(life.add().account, parse_message(raw, life.now), life.now)
    assert (verdict.filed, verdict.reason, verdict.as_json()["urgent"]) == (False, "urgent", True)
    assert life.sort().left[0].verdict.reason == "urgent"
    person.mark_read("INBOX", raw)
    life.sort()
    assert where(person, raw) == ["Bills"]


def test_only_a_rule_moves_urgent_mail_sooner(life, person):
    add_rule(life.with_history().account, "sender", BILLER, "Bills")
    person.put("INBOX", urgent_mail("code", 0, sender=BILLER, at=life.now))
    assert len(life.sort().filed) == 1


def checked(result, raw, header=""):
    return f"Authentication-Results: mx.example.net; dmarc={result}\n{header}".encode() + raw


@pytest.fixture
def checked_life(life, person):
    """The biller passes DMARC. It also posts to a list, whose mail always fails."""
    for age in range(10, 80):
        at = life.now - age * DAY
        person.put("Bills", checked("pass", letter("bill", at)), read=True)
        person.put("Club", checked("fail", letter("chat", at, sender=BILLER), "List-Id: <club.example>\n"))
    return life.add()


@pytest.mark.parametrize(
    ("sender", "header"),
    [(BILLER, ""), ("other@mail.water.example", ""), (BILLER, "List-Id: <club.example>\n")],
)
def test_a_forgery_stays_even_under_a_rule(checked_life, person, sender, header):
    life = checked_life
    add_rule(life.account, "sender", "water.example", "Bills")
    real, forged = (
        checked(result, letter("bill", life.now, sender=sender), header) for result in ("pass", "fail")
    )
    for raw in (real, forged):
        person.put("INBOX", raw)
    life.stay_active(10)
    assert (where(person, real), where(person, forged), life.lesson(forged)) == (["Bills"], ["INBOX"], None)
    assert "failed DMARC" in explain(life.account, life.mail(forged), life.now).why


def test_list_mail_that_always_fails_is_filed(checked_life, person):
    post = checked("fail", letter("chat", checked_life.now, sender=BILLER), "List-Id: <club.example>\n")
    person.put("INBOX", post)
    checked_life.sort()
    assert where(person, post) == ["Club"]


def test_a_sync_tools_copy_is_only_learned_from_until_moves_are_allowed(me, person):
    (person.root / ".mbsyncstate").write_text("FarUidValidity 1\nNearUidValidity 1\n\n")
    bill = me.deliver("bill")
    assert "--allow-moves" in run("add", "me", person.root).stdout
    [account] = ask("sort")["accounts"]
    assert (account["left"][0]["guess"], "imap" in account["obstacle"], where(person, bill)) == (
        "Bills",
        True,
        ["INBOX"],
    )
    run("add", "me", person.root, "--allow-moves")
    me.sort()
    assert where(person, bill) == ["Bills"]
