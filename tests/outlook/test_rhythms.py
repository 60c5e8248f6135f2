from datetime import date, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from tests.support.outlook import at, days, look, sent_on

YEAR = days("2024-03-01", "2025-02-28")
FIFTHS = [day for day in YEAR if day.day == 5]


def last_working_day(day):
    following = day + timedelta(days=3 if day.weekday() == 4 else 1)
    return day.weekday() < 5 and following.month != day.month


@pytest.mark.parametrize(
    ("name", "moments", "due"),
    [
        ("daily", YEAR, "2025-03-01"),
        ("on weekdays", [day for day in YEAR if day.weekday() < 5], "2025-03-03"),
        ("every Tuesday, Thursday", [day for day in YEAR if day.weekday() in (1, 3)], "2025-03-04"),
        ("weekly", YEAR[::7], "2025-03-07"),
        ("fortnightly", YEAR[::14], "2025-03-14"),
        ("twice a month", [day for day in YEAR if day.day in (7, 22)], "2025-03-07"),
        ("monthly", FIFTHS, "2025-03-05"),
        ("monthly, on the last working day", list(filter(last_working_day, YEAR)), "2025-03-31"),
        (
            "monthly, on the second Tuesday",
            [day for day in YEAR if day.weekday() == 1 and 8 <= day.day <= 14],
            "2025-03-11",
        ),
        ("quarterly", FIFTHS[::3], "2025-03-05"),
        ("yearly", [FIFTHS[0].replace(year=year) for year in (2022, 2023, 2024)], "2025-03-05"),
    ],
)
def test_each_rhythm_is_named_and_missed_only_once_it_is_due(name, moments, due):
    mail = sent_on(moments)
    assert look(mail, f"{due} 08:00").overdue == []
    (alert,) = look(mail, f"{date.fromisoformat(due) + timedelta(days=3)} 00:00").overdue
    assert (alert.series.rhythm.schedule.name, str(alert.expected_by)) == (name, due)


def test_the_evidence_counts_a_skipped_month():
    (alert,) = look(sent_on(FIFTHS[:4] + FIFTHS[5:]), "2025-03-09").overdue
    assert "came by the 5th in 11 of the last 12 months" in alert.evidence
    assert alert.series.last.subject == "Your bill for February 2025"


def test_jitter_is_waited_out():
    mail = sent_on([day + timedelta(days=n % 4) for n, day in enumerate(FIFTHS)])
    assert look(mail, "2025-03-08 23:00").overdue == []
    assert [alert.expected_by for alert in look(mail, "2025-03-11").overdue] == [date(2025, 3, 8)]


def test_a_jittery_bill_that_is_due_on_friday_has_until_monday_morning():
    sixths = [day + timedelta(days=1 + n % 2) for n, day in enumerate(FIFTHS)]
    mail = sent_on([day + timedelta(days={5: 2, 6: 1}.get(day.weekday(), 0)) for day in sixths])
    assert look(mail, "2025-03-10 09:30").overdue == []
    assert [alert.expected_by for alert in look(mail, "2025-03-10 12:00").overdue] == [date(2025, 3, 7)]


@pytest.mark.parametrize(
    ("name", "moments"),
    [
        ("every 30 days", YEAR[::30]),
        ("monthly, on the second Wednesday", [d for d in YEAR if d.weekday() == 2 and 8 <= d.day <= 14]),
    ],
)
def test_jitter_does_not_hide_a_schedule(name, moments):
    mail = sent_on([day + timedelta(days=(-1, 0, 1)[n % 3]) for n, day in enumerate(moments)])
    assert look(mail, "2025-03-01").series[0].rhythm.schedule.name == name


def test_one_break_does_not_make_a_daily_report_unreliable():
    mail = sent_on(days("2025-02-01", "2025-02-19") + days("2025-02-24", "2025-02-28"), "Daily report")
    assert [alert.expected_by for alert in look(mail, "2025-03-01 20:00").overdue] == [date(2025, 3, 1)]


def test_a_daily_report_that_often_skips_gets_a_second_day():
    mail = sent_on([day for n, day in enumerate(YEAR) if n % 6], "Daily report")
    assert look(mail, "2025-03-01 20:00").overdue == []
    assert look(mail, "2025-03-02 20:00").overdue


def test_a_bill_that_skips_weekends_is_not_due_until_monday():
    fifths = days("2024-03-01", "2025-03-31")
    mail = sent_on([d + timedelta(days={5: 2, 6: 1}.get(d.weekday(), 0)) for d in fifths if d.day == 5])
    assert look(mail, "2025-04-07 20:00").overdue == []  # The 5th was a Saturday.
    assert look(mail, "2025-04-09").overdue[0].expected_by == date(2025, 4, 7)


def test_adverts_from_the_same_sender_neither_hide_a_bill_nor_join_its_series():
    random = Random(1)
    offers = ("Your offer ends soon", "Save with solar", "Your neighbours switched", "Win a heat pump")
    adverts = [
        a
        for day in days("2024-03-01", "2025-03-08")
        if random.random() < 0.2
        for a in sent_on([day], random.choice(offers))
    ]
    (alert,) = look(sent_on(FIFTHS) + adverts, "2025-03-09").overdue
    assert len(alert.series.mail) == 12


def test_a_newsletter_with_a_new_subject_each_week_is_one_series():
    random = Random(2)
    words = ["the", "why", "rivers", "maps", "trains", "bread", "foxes", "sleep", "towns", "light"]
    mail = [sent_on([day], " ".join(random.sample(words, 4)))[0] for day in YEAR[::7]]
    (series,) = look(mail, "2025-03-01").series
    assert (len(series.mail), series.rhythm.schedule.name) == (53, "weekly")


@pytest.mark.parametrize(
    "changes", [{"subject": "Your new bill for {:%B}"}, {"sender": "billing@mail.power.example"}]
)
def test_a_reworded_or_readdressed_bill_has_arrived(changes):
    mail = sent_on(FIFTHS) + sent_on(days("2025-03-05", "2025-03-05"), **changes)
    assert look(mail, "2025-03-09").overdue == []


def test_another_firm_whose_name_ends_alike_does_not_stand_in():
    other = sent_on(days("2025-03-05", "2025-03-05"), sender="bills@sunpower.example")
    assert look(sent_on(FIFTHS) + other, "2025-03-09").overdue


def test_mail_in_junk_has_arrived_and_is_pointed_out():
    outlook = look(sent_on(FIFTHS[:-1]) + sent_on(FIFTHS[-1:], junk=True), "2025-02-09")
    assert outlook.overdue == []
    assert "it is in Junk" in outlook.in_junk[0].evidence


def test_nobody_waits_for_spam():
    outlook = look(sent_on(FIFTHS, junk=True), "2025-03-09")
    assert outlook.overdue == outlook.in_junk == outlook.expected == []


def test_a_series_that_has_ended_goes_quiet():
    assert look(sent_on(FIFTHS), "2025-04-01").overdue
    outlook = look(sent_on(FIFTHS), "2025-05-15")
    assert outlook.overdue == outlook.expected == []


def test_no_alert_without_a_fresh_sync():
    assert look(sent_on(FIFTHS), "2025-03-09", synced_at=at("2025-03-08 20:00")).overdue
    stale = look(sent_on(FIFTHS), "2025-03-09", synced_at=at("2025-03-07 12:00"))
    assert stale.overdue == []
    assert "not been synced" in stale.stale


def test_an_old_export_raises_no_alerts():
    others = [one for n, day in enumerate(YEAR) for one in sent_on([day], "Hello", f"p{n}@example.org")]
    outlook = look(sent_on(FIFTHS) + others, "2025-03-09")
    assert outlook.overdue == []
    assert "since Fri 28 Feb" in outlook.stale


def test_days_are_local():
    mail = sent_on(FIFTHS)  # 09:00 UTC is the evening before in Hawaii.
    assert look(mail, "2025-03-09", ZoneInfo("Pacific/Honolulu")).overdue[0].expected_by == date(2025, 3, 4)


def test_random_mail_rarely_has_a_rhythm():
    random = Random(3)
    mail = [
        one
        for n in range(200)
        for one in sent_on(sorted(random.sample(YEAR, 3 + n % 40)), sender=f"a@{n}.example")
    ]
    assert sum(bool(series.rhythm) for series in look(mail, "2025-03-01").series) <= 3


def test_a_correspondent_needs_more_than_a_few_messages_to_have_a_rhythm():
    reply = sent_on(YEAR[:1], "Re: Lunch")
    assert look(sent_on(FIFTHS[-4:], "How are you") + reply, "2025-03-09").overdue == []
    assert look(sent_on(FIFTHS, "How are you") + reply, "2025-03-09").overdue


def test_an_issue_with_another_subject_fills_its_week():
    mail = [
        sent_on([day], "Holiday special" if week % 13 == 0 else "Weekly notes {:%d %B}")[0]
        for week, day in enumerate(YEAR[::7])
    ]
    outlook = look(mail, "2025-03-04")
    assert ([len(series.mail) for series in outlook.series], outlook.overdue) == ([53], [])


def test_two_bills_from_one_sender_are_missed_apart():
    gas = sent_on([day for day in days("2024-03-01", "2025-03-20") if day.day == 20], "Your gas bill")
    (alert,) = look(sent_on(FIFTHS, "Your electricity bill") + gas, "2025-03-21").overdue
    assert alert.series.last.subject == "Your electricity bill"
