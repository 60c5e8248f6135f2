from datetime import UTC, date
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.app.demo.folder import demo_letters
from foldwise.app.demo.invented.year import invent_year
from foldwise.app.outlook.json_form import as_json
from foldwise.durations import DAY
from foldwise.outlook.arrival import Arrival
from foldwise.outlook.survey import Outlook
from tests.support.outlook import arrival_of, at, days, look, sent_on

END = at("2025-06-18 12:00")


def received(letters):
    return [arrival_of(letter) for letter in letters if letter.folder != "Sent"]


@pytest.fixture(scope="module")
def year():
    return received(invent_year(3, END, zone=UTC))


def test_nothing_after_the_moment_is_used(year):
    moment = END - 100 * DAY
    past = [one for one in year if one.arrived <= moment]
    assert as_json(Outlook(year, moment, zone=UTC)) == as_json(Outlook(past[::-1], moment, zone=UTC))


def test_forecasts_beat_plain_rates_on_the_invented_year(year):
    outlook = Outlook(year, END, zone=UTC)
    assert outlook.folder_score.brier < outlook.folder_score.plain_brier
    assert outlook.series_score.brier < 0.6 * outlook.series_score.plain_brier


def test_a_bill_and_its_folder_are_expected_only_near_its_day():
    mail = sent_on([day for day in days("2024-03-01", "2025-02-28") if day.day == 5], folder="Bills")
    near, far = look(mail, "2025-03-03").expected, look(mail, "2025-02-20").expected
    assert [(one.probability > 0.9, one.likely_day) for one in near] == [(True, date(2025, 3, 5))] * 2
    assert [one.probability < 0.05 for one in far] == [True, True]


def test_it_falls_back_where_the_plain_rate_does_better():
    # Bursts with lulls between: just when the recent rate has risen, the mail stops.
    random = Random(4)
    bursts = [day for n, day in enumerate(days("2024-03-01", "2025-02-28")) if n % 12 < 2]
    mail = [sent_on([day], "Hi", f"{random.random()}@example.org", folder="Odd")[0] for day in bursts]
    (folder,) = look(mail, "2025-03-01").expected
    assert folder.basis == "plain rate"
    assert folder.probability == pytest.approx(4 / 12, abs=0.03)


@pytest.mark.parametrize("days_later", range(0, 360, 53))
def test_the_demo_has_its_two_alerts_on_any_day(days_later):
    now = END + days_later * DAY
    overdue = Outlook(received(demo_letters(now)), now).overdue
    assert any(alert.after for alert in overdue)
    assert any(alert.series.folder == "Bills" for alert in overdue)


def test_the_invented_year_follows_its_seed_and_uses_reserved_domains(year):
    assert invent_year(3, END, 20) == invent_year(3, END, 20) != invent_year(4, END, 20)
    assert all(one.sender.endswith((".example", "@example.com", "@example.net")) for one in year)


arrivals = st.builds(
    Arrival,
    st.integers(-400, 5).map(lambda day: END + day * DAY) | st.floats(0, END),
    st.sampled_from(["", "a@x.example", "b@x.example"]),
    subject=st.sampled_from(["", "Bill 1", "Re: hi", "Sent 2"]) | st.text(max_size=12),
    automatic=st.booleans(),
    references=st.sampled_from([(), ("1001",), ("1002", "1001")]),
    folder=st.sampled_from(["", "A"]),
)


@settings(max_examples=40)
@given(st.lists(arrivals, max_size=60), st.sampled_from([60, 3 * DAY, 366 * DAY]))
def test_any_mail_gives_probabilities(mail, window):
    for one in as_json(Outlook(mail, END, window, UTC))["expected"]:
        assert all(0 <= chance <= 1 for chance in (one["probability"], *one["by_day"].values()))
