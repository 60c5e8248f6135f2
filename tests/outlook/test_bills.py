"""Bills as they really come: late, reworded, in Junk, through relays and among adverts."""

from datetime import date, timedelta
from random import Random

import pytest

from foldwise.app.outlook.json_form import as_json
from foldwise.app.outlook.wording import coming
from foldwise.outlook.silences import Silence
from tests.support.outlook import at, days, look, sent_on

FIFTHS = [day for day in days("2024-01-01", "2024-12-31") if day.day == 5]
BILLS = sent_on(FIFTHS, kind="money")


def one(day, *subject, **fields):
    return sent_on(days(day, day), *subject, **fields)


@pytest.mark.parametrize("day", ["2025-01-01", "2025-01-05", "2025-01-07"])
@pytest.mark.parametrize("earlier", [[], one("2024-04-05", "Happy Easter"), one("2023-12-24", "Welcome")])
def test_a_greeting_is_not_the_bill(day, earlier):
    outlook = look(BILLS + earlier + one(day, "Happy new year"), "2025-01-09")
    assert [alert.series.last for alert in outlook.overdue] == BILLS[-1:]
    assert outlook.taken_for == []


@pytest.mark.parametrize(("subject", "kind"), [("Your plans for May", "newsletter"), ("Cut your bill", "")])
def test_an_advert_that_is_worded_like_the_bill_is_not_the_bill(subject, kind):
    assert look(BILLS + one("2025-01-05", subject, kind=kind), "2025-01-09").overdue


@pytest.mark.parametrize("changes", [{"subject": "Your invoice for May"}, {"sender": "a@mail.power.example"}])
def test_what_is_taken_for_the_bill_is_named_and_fills_only_its_own_month(changes):
    other = one("2025-01-05", **changes)
    outlook = look(BILLS + other, "2025-01-09")
    assert (outlook.overdue, [each.arrival for each in outlook.taken_for]) == ([], other)
    assert other[0].subject in outlook.taken_for[0].evidence
    assert [alert.expected_by for alert in look(BILLS + other, "2025-02-09").overdue] == [date(2025, 2, 5)]


@pytest.mark.parametrize("subject", ["Your bill for January", "[SPAM] Your bill for January"])
@pytest.mark.parametrize("sender", ["bills@power.example", "a@mail.power.example"])
def test_a_bill_in_junk_is_pointed_out_until_it_is_deleted_or_the_series_ended(sender, subject):
    (junk,) = one("2025-01-05", subject, sender, junk=True)

    def in_junk(bill, *untils):
        silences = [Silence(BILLS[-1].sender, BILLS[-1].arrived, until) for until in untils]
        return [each.arrival for each in look([*BILLS, bill], "2025-01-06", silences=silences).in_junk]

    assert in_junk(junk) == in_junk(junk, at("2025-01-20")) == [junk]
    assert in_junk(junk._replace(deleted=True)) == in_junk(junk, None) == []
    assert look([*BILLS, junk._replace(deleted=True)], "2025-01-09").overdue == []


@pytest.mark.parametrize("months", [5, 12])
@pytest.mark.parametrize("late", [6, 15, 18, 26])
def test_a_late_bill_is_not_the_next_one(late, months):
    mail = sent_on([*FIFTHS[-months:-1], FIFTHS[-1] + timedelta(days=late)])
    assert look(mail, "2025-01-04").overdue == []
    assert look(mail, "2025-01-04").expected[0].likely_day == date(2025, 1, 5)
    assert [alert.expected_by for alert in look(mail, "2025-01-09").overdue] == [date(2025, 1, 5)]


def test_an_early_bill_is_the_next_one():
    assert look(BILLS + one("2024-12-27"), "2025-01-09").overdue == []


@pytest.mark.parametrize("adverts_a_month", [1, 2, 6])
def test_a_bill_is_found_among_adverts_from_its_address(adverts_a_month):
    words = ["save", "now", "new", "plan", "bonus", "summer", "offer", "refer", "your"]
    for random in map(Random, range(15)):
        bills = sent_on([day + timedelta(days=random.randint(-2, 0)) for day in FIFTHS], "Your invoice {:%j}")
        adverts = [
            sent_on([day + timedelta(days=random.randint(-4, 6))], " ".join(random.sample(words, 4)))[0]
            for day in [*FIFTHS, FIFTHS[-1] + timedelta(days=31)] * adverts_a_month
        ]
        (alert,) = look(bills + adverts, "2025-01-12").overdue
        assert [arrival for _, arrival in alert.series.mail] == bills


@pytest.mark.parametrize("list_id", ["", "home.relay.example"])
@pytest.mark.parametrize("name", ["bill@{}.example [via Relay]", "'{}' via Home"])
@pytest.mark.parametrize("days_apart", [0, 14])
def test_two_firms_behind_a_relay_are_missed_apart(name, list_id, days_apart):
    def relayed(firm, moments):
        return sent_on(moments, sender="all@relay.example", sender_name=name.format(firm), list_id=list_id)

    power = [day + timedelta(days=days_apart) for day in FIFTHS + days("2025-01-05", "2025-01-05")]
    (alert,) = look(relayed("water", FIFTHS) + relayed("power", power), "2025-01-25").overdue
    assert "water" in alert.series.title


def test_a_silence_that_names_a_greeting_in_the_bills_slot_still_holds():
    (greeting,) = one("2025-01-05", "Happy new year")
    silences = [Silence(greeting.sender, greeting.arrived, None)]
    assert look([*BILLS, greeting], "2025-01-09", silences=silences).overdue == []


def test_kinds_are_forecast_without_folders():
    outlook = look(
        BILLS + sent_on(FIFTHS, "Win", "a@spam.example", kind="newsletter", junk=True), "2025-01-03"
    )
    (money,) = as_json(outlook)["by_kind"]
    assert (money["category"], money["likely_day"], money["probability"] > 0.9) == (
        "money",
        "2025-01-05",
        True,
    )
    assert [(each["kind"], each["mail_kind"]) for each in as_json(outlook)["expected"]] == [
        ("series", "money")
    ]


def test_a_jittery_bill_is_listed_in_any_week_in_which_it_is_likely():
    mail = sent_on([day + timedelta(days=n % 4) for n, day in enumerate(FIFTHS)])
    for day in days("2024-12-28", "2025-01-06"):
        outlook = look(mail, f"{day:%Y-%m-%d}")
        assert coming(outlook, 6) or outlook.expected[0].this_week < 0.5
    assert look(mail, "2025-01-03").expected[0].this_week > 0.9
