from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.forecasting.events import DAY_US, Events
from foldwise.forecasting.metrics import Tally
from foldwise.forecasting.simulate import invent
from tests.support.event_tables import forecast_json, table

ROWS = st.lists(st.tuples(st.sampled_from("xy"), st.integers(0, 12), st.sampled_from("abc")), min_size=1)


@given(ROWS)
def test_the_window_leaves_out_its_start_and_holds_its_end(rows):
    events = Events.of(table(*rows))
    expected = [
        [
            any(row == (user, day + ahead, name) for row in rows for ahead in (1, 2, 3))
            for name in events.categories
        ]
        for user, day in sorted({row[:2] for row in rows})
    ]
    assert events.following(events.arrivals(), 3 * DAY_US).tolist() == expected


def test_equal_scores_rank_by_name_and_empty_windows_are_skipped():
    tally = Tally.empty(3)
    tally.count(
        np.array([[0.5, 0.5, 0.5], [0.1, 0.2, 0.9], [0, 0, 1]]),
        np.array([[0, 1, 1], [1, 0, 0], [0, 0, 0]], bool),
    )
    figures = tally.figures()
    assert [figures[name] for name in ("mrr", "sr1", "sr2", "sr3", "map")] == [
        (1 / 2 + 1 / 3) / 2,
        0,
        0.5,
        1,
        None,
    ]


def test_the_figures_follow_from_the_predictions_file(tmp_path):
    events = invent(range(120))
    events.write_csv(tmp_path / "events.csv")
    said = forecast_json(
        "backtest",
        tmp_path / "events.csv",
        "--model",
        "frequency",
        "--window",
        "2d",
        "--predictions",
        tmp_path / "out.parquet",
    )
    rows = pl.read_parquet(tmp_path / "out.parquet")
    assert rows.columns == ["user", "time", "category", "probability"]

    first, last, window = events["time"].min(), events["time"].max(), timedelta(2)
    moments = (
        events.filter(pl.col("time").is_between(first + (last - first) / 2, last - window))
        .select("user", "time")
        .unique()
    )
    assert (said["moments"], len(rows)) == (len(moments), len(moments) * events["category"].n_unique())
    ahead = pl.col("time_right") - pl.col("time")
    came = moments.join(events, "user").filter(ahead.is_between(timedelta(0), window, "right"))
    rows = rows.join(
        came.select("user", "time", "category", came=True).unique(), rows.columns[:3], "left"
    ).fill_null(False)

    ranked = rows.sort("probability", "category", descending=[True, False])
    ranks = ranked.group_by("user", "time").agg(pl.col("came").arg_true().first() + 1)["came"].drop_nulls()
    precisions = []
    for (_,), group in rows.group_by("category"):
        chance, hit = group["probability"].to_numpy(), group["came"].to_numpy()
        if hit.sum() >= 10:
            precisions.append(np.mean([hit[chance >= level].mean() for level in chance[hit]]))
    assert said["mrr"] == pytest.approx((1 / ranks).mean())
    assert said["sr2"] == pytest.approx((ranks <= 2).mean())
    assert said["map"] == pytest.approx(np.mean(precisions), abs=1e-3)
    assert said["brier"] == pytest.approx(((rows["probability"] - rows["came"]) ** 2).mean(), rel=1e-4)
    bands = rows.group_by((pl.col("probability") * 10).floor()).agg(
        gap=(pl.col("probability") - pl.col("came")).sum()
    )
    assert said["ece"] == pytest.approx(bands["gap"].abs().sum() / len(rows), rel=1e-3)


def test_each_seed_holds_out_other_users(tmp_path):
    invent(range(120)).write_parquet(tmp_path / "events.parquet")
    said = forecast_json(
        "backtest",
        tmp_path / "events.parquet",
        "--model",
        "markov",
        "--k",
        1,
        "--split",
        "users",
        "--seeds",
        3,
    )
    values = [run["figures"]["mrr"] for run in said["runs"]]
    assert len(set(values)) == 3
    assert (said["mrr"], said["std"]["mrr"]) == pytest.approx((np.mean(values), np.std(values, ddof=1)))
