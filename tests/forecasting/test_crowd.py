"""What the blend takes from other users, and that it takes it from their past alone."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from foldwise.forecasting.blend.crowd_signals import SHARES, TRENDS, CrowdHistory
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, HOUR_US, Events
from foldwise.forecasting.prediction import predict
from foldwise.forecasting.simulate import invent
from foldwise.forecasting.training import train
from tests.support.event_tables import START, log_of, shorten_blend, table


def waves(users=60, days=200):
    """Each topic reaches everyone for a fortnight at a time, and no one in between."""
    random = np.random.default_rng(0)
    topics = random.integers(6, size=days // 14 + 1)
    times = random.uniform(0, days, users * days // 10)
    return table(*[(f"u{random.integers(users)}", day, f"topic {topics[int(day // 14)]}") for day in times])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, log_of(waves(), tmp_path_factory.mktemp("crowd")) as log:
        shorten_blend(patch)
        return train(log)


def forecasts(model, frame, folder, day):
    with log_of(frame, folder) as log:
        predict(log, model, folder / "out.parquet", (START + timedelta(day)).timestamp())
    return pl.read_parquet(folder / "out.parquet").sort("user", "category")


@pytest.mark.parametrize("day", [150, 150.03])  # On the hour, and inside one.
def test_others_events_count_only_before_the_moment(model, tmp_path, day):
    moment, mine = START + timedelta(day), pl.col("user") == "u0"
    at_the_moment = table(*[(f"u{user}", day, "topic 1") for user in range(1, 60)])
    whole = pl.concat([waves(), at_the_moment])
    past = whole.filter(pl.col("time") < moment)
    shifted = pl.concat([past, at_the_moment.with_columns(pl.col("time") - timedelta(hours=1))])
    full, cut, earlier = (
        forecasts(model, frame, tmp_path, day).filter(mine) for frame in (whole, past, shifted)
    )
    assert_frame_equal(full, cut, abs_tol=1e-7, rel_tol=0)
    assert (earlier["probability"] - cut["probability"]).abs().max() > 0.001


def test_a_topic_that_reaches_the_others_is_expected(model, tmp_path):
    others = table(*[(f"u{number % 59 + 1}", 200 + number / 6, "never seen") for number in range(36)])
    mine = forecasts(model, pl.concat([waves(), others]), tmp_path, 206).filter(user="u0")
    assert mine.sort("probability")["category"][-1] == "never seen"


def test_the_parts_counts_add_up_to_the_table_s(tmp_path):
    frame = invent(range(50)).with_columns(pl.col("time") - timedelta(days=17_050))  # Across 1970.
    with log_of(frame, tmp_path) as log:
        assert_frame_equal(log.crowd.counts, Crowd.of(Events.of(frame)).counts)
        assert log.crowd.counts["events"].sum() == len(frame)


def test_the_tides_show_the_week_the_month_and_a_surge():
    rows = [("a", day, "monday") for day in range(0, 120, 7)] * 20
    rows += [("a", day, "first") for day in (0, 31, 60, 91)] * 20
    rows += [("a", day, "steady") for day in range(120)] * 20
    rows += [("a", day, "rising") for day in range(120) for _ in range(2 if day < 110 else 20)]
    events = Events.of(table(*rows))
    hours = (events.time.min() + np.array([113.5, 118.5]) * DAY_US).astype(int) // HOUR_US  # 23 and 28 April.
    crowd_each, _ = CrowdHistory(Crowd.of(events), events.categories, 3 * DAY_US).at(hours)

    def signal(name, category):
        return crowd_each[TRENDS.index(name), :, events.categories.index(category)]

    assert signal("weekly_lift", "monday")[0] < -1 < 0.5 < signal("weekly_lift", "monday")[1]
    assert signal("monthly_lift", "first")[0] < -0.5 < 0.5 < signal("monthly_lift", "first")[1]
    assert signal("surge", "rising").min() > 0.5
    assert all(abs(signal(name, "steady")).max() < 0.15 for name in TRENDS[1:])
    assert np.exp(crowd_each[SHARES][-1]).sum(1) == pytest.approx(1, abs=0.01)
