import pytest

from foldwise.app.rule_patterns import patterns_in
from foldwise.app.rules import add_rules, rule_for
from foldwise.app.sync import sync
from foldwise.errors import FoldwiseError
from foldwise.sorting.decision import LEAVE
from foldwise.store.headings import Heading
from foldwise.store.profile import Field, Rule
from tests.support.commands import ask, run

BANK = Heading("a@bank.example", "", "Ann’s Cafe\u0301 bill", "news@bank.example")


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        *(
            ("sender", typed)
            for typed in (
                "a@@bank.example",
                "bank.example.",
                "https://www.bank.example/",
                "www.bank.example",
                "mailto:a@bank.example?subject=Hi",
                "b@y.example;a@bank.example",
                "b@y.example a@bank.example",
                '"Lee, Ann" <b@y.example>, Bank, The <A@Bank.example>;',
                "From: 'a@bank.example'",
                "*.bank.example",
                "a＠bank.example\u200b",
            )
        ),
        ("list", "List-Id: News <news.bank.example>"),
        ("list", "mailto:news@bank.example"),
        ("subject", '"ann\'s café"'),
        ("subject", "*BILL*"),
    ],
)
def test_what_is_plain_matches_even_if_it_was_stored_as_typed(field, typed):
    patterns = patterns_in(Field(field), typed)
    assert rule_for([Rule(Field(field), typed, LEAVE)], BANK).pattern == patterns[-1]
    assert [patterns_in(Field(field), pattern) for pattern in patterns] == [[each] for each in patterns]


@pytest.mark.parametrize(
    "typed",
    ["bank", "a@", "a@b@bank.example", "bank..example", "a@*.example", "bank.*", ";", "a@b.example;Ann"],
)
def test_the_rest_is_refused(typed):
    with pytest.raises(FoldwiseError, match="names no sender"):
        patterns_in(Field.SENDER, typed)


def test_a_relays_word_keeps_mail_and_files_none():
    relayed = Heading("all@relay.example", "a@bank.example [via Relay]", "", "")
    rules = [
        Rule(Field.SENDER, *rest) for rest in (("bank.example", "Bank"), ("all@relay.example", "Relayed"))
    ]
    assert rule_for(rules, relayed).folder == "Relayed"
    assert rule_for([*rules, Rule(Field.SENDER, "bank.example", LEAVE)], relayed).folder == LEAVE


def test_a_new_rule_says_what_it_does(life, person):
    for subject in ("Bill", "Bill", "Final notice"):
        life.deliver("bill", folder="Bills", subject=subject)
    account = life.add().account
    first, second = add_rules(account, "sender", "water.example; gas.example", LEAVE)
    assert (first.matches, second.matches) == (3, 0) and "no known mail" in second.notes[1]
    run("rules", "--subject", "final", "--leave")
    run("folders", "me", "Bills", "off")
    said = run("rules", "--sender", "www.water.example", "--to", "Bills").stdout
    for part in ("3 known messages", "For 1 of them", "replaces the rule", "Bills is switched off"):
        assert part in said
    person.rename_folder("Bills", "Trash")
    sync(account, life.now)
    assert "Bills is gone" in ask("rules")["rules"][-1]["trouble"]
