from datetime import date, timedelta
from random import Random

import pytest

from foldwise.app.outlook.wording import coming, in_words
from foldwise.mail.message import Message
from foldwise.mail.references import find_references
from foldwise.outlook.silences import Silence
from tests.support.outlook import days, look, sent_on

SHOP = "orders@shop.example"
ORDER_DAYS = sorted(Random(1).sample(days("2024-06-01", "2025-02-20"), 20))


def said(when, subject, number, sender=SHOP):
    references = (str(number), "CUSTOMER-77") if number else ()
    return sent_on([when], subject.format(number or ""), sender, references=references, automatic=True)


def history(numbered=True, shipper=SHOP):
    mail = []
    for index, day in enumerate(ORDER_DAYS):
        number = 5000 + index if numbered else None
        mail += said(day, "Order {} received", number)
        mail += said(day + timedelta(days=1 + index % 2, hours=2), "Parcel {} sent", number, shipper)
    return mail


(MONDAY,) = days("2025-03-03", "2025-03-03")


@pytest.mark.parametrize("shipper", [SHOP, "track@courier.example"])
@pytest.mark.parametrize("numbered", [True, False])
def test_an_unshipped_order_is_reported(numbered, shipper):
    mail = history(numbered, shipper) + said(MONDAY, "Order {} received", 9001 if numbered else None)
    assert look(mail, "2025-03-05 23:00").overdue == []
    (alert,) = look(mail, "2025-03-08").overdue
    assert (alert.series.last.sender, alert.expected_by) == (shipper, date(2025, 3, 5))
    assert alert.after.arrived == MONDAY.timestamp()


def test_another_orders_notice_does_not_answer_this_one():
    mail = history() + said(MONDAY, "Order {} received", 9001)
    mail += said(MONDAY + timedelta(hours=1), "Order {} received", 9002)
    mail += said(MONDAY + timedelta(days=1), "Parcel {} sent", 9002)
    (alert,) = look(mail, "2025-03-08").overdue
    assert alert.reference == "9001"
    assert "21 of the last 22" in alert.evidence


def test_without_numbers_a_notice_goes_to_the_order_that_it_suits():
    mail = history(numbered=False) + said(MONDAY, "Order {} received", None)
    mail += said(MONDAY + timedelta(days=3), "Order {} received", None)
    mail += said(MONDAY + timedelta(days=4, hours=2), "Parcel {} sent", None)
    (alert,) = look(mail, "2025-03-08").overdue
    assert alert.after.arrived == MONDAY.timestamp()


def test_things_that_are_bought_again_do_not_split_a_shops_orders():
    goods = ["lamp"] * 4 + ["kettle"] * 3 + list("abcdefghijklm")
    mail = []
    for number, (day, item) in enumerate(zip(ORDER_DAYS, Random(2).sample(goods, 20), strict=True), 5000):
        mail += said(day, f"Your order of {item}", number)
        mail += said(day + timedelta(days=1), f"Your order of {item} has shipped", number)
    outlook = look(mail + said(MONDAY, "Your order of kettle", 9001), "2025-03-08")
    assert [len(series.mail) for series in outlook.series] == [21, 20]
    assert [alert.reference for alert in outlook.overdue] == ["9001"]


def test_a_cancelled_order_is_not_waited_for():
    mail = history() + said(MONDAY, "Order {} received", 9001)
    assert look(mail + said(MONDAY + timedelta(days=1), "We cancelled {}", 9001), "2025-03-08").overdue == []


def test_an_old_order_goes_quiet():
    assert look(history() + said(MONDAY, "Order {} received", 9001), "2025-04-01").overdue == []


def test_an_order_makes_its_notice_likely():
    def chance(mail):
        return next(
            one.probability for one in look(mail, "2025-03-03 12:00").expected if "Parcel" in one.category
        )

    assert chance(history()) < 0.3
    assert chance(history() + said(MONDAY, "Order {} received", 9001)) > 0.85


@pytest.mark.parametrize(
    ("subject", "text", "references"),
    [
        ("Order 112-9984213-5521037", "", ("112-9984213-5521037",)),
        ("Shipped", "Booking ref: x7k2qp.", ("X7K2QP",)),
        ("ご注文番号48213の確認", "", ("48213",)),
        ("Bill for March 2025", "£1,204.50 due 14/03/2025, by 10:30 on the 14th", ()),
        ("Charts 10/17", "https://shop.example/t/99812 help24@shop.example", ()),
    ],
)
def test_references(subject, text, references):
    assert find_references(Message("", 0, subject=subject, text=text)) == references


def test_a_notice_that_is_likely_this_week_is_listed_though_no_day_stands_out():
    mail = said(MONDAY, "Order {} received", 9001)
    for index, day in enumerate(ORDER_DAYS):
        mail += said(day, "Order {} received", 5000 + index)
        mail += said(day + timedelta(days=1 + index % 5, hours=2), "Parcel {} sent", 5000 + index)
    ((_, parcel),) = coming(look(mail, "2025-03-03 12:00"), 6)
    assert max(parcel.by_day.values()) < 0.25
    assert in_words(parcel.by_day, parcel.this_week).startswith("almost surely")


def test_ending_one_order_leaves_the_shops_others():
    mail = history() + said(MONDAY, "Order {} received", 9001) + said(MONDAY, "Order {} received", 9002)
    first, second = look(mail, "2025-03-08").overdue
    outlook = look(mail, "2025-03-08", silences=[Silence(SHOP, MONDAY.timestamp(), None, first.key)])
    assert ([alert.key for alert in outlook.overdue], outlook.silenced) == ([second.key], {})
    assert [alert.reference for alert in outlook.silenced_orders] == ["9001"]
    whole_shop = Silence(SHOP, first.series.last.arrived, None)
    assert look(mail, "2025-03-08", silences=[whole_shop]).overdue == []


def test_a_notice_in_junk_from_another_address_is_pointed_out():
    (notice,) = said(MONDAY + timedelta(days=1), "On its way: {}", 9001, "track@courier.example")
    mail = [*history(), *said(MONDAY, "Order {} received", 9001), notice._replace(junk=True)]
    assert [each.arrival for each in look(mail, "2025-03-08").in_junk] == mail[-1:]
