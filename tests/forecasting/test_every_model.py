"""One contract, on every model."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from foldwise.forecasting import log as log_module
from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.model import Model
from foldwise.forecasting.prediction import predict
from foldwise.forecasting.settings import MODELS, Settings
from foldwise.forecasting.simulate import invent
from foldwise.forecasting.training import train
from foldwise.forecasting.training_plan import Cut
from tests.support.event_tables import log_of, shorten_blend

KEY = ["user", "time", "category"]
# Whole hours make ties.
EVENTS = invent(range(150), days=60).with_columns(pl.col("time").dt.truncate("6h"))
FIRST, LAST = EVENTS["time"].min(), EVENTS["time"].max()


@pytest.fixture(params=list(MODELS))
def settings(request, monkeypatch):
    shorten_blend(monkeypatch)
    return Settings(request.param, epochs=1, k=3 if request.param == "mlp" else None)


def forecasts(frame, settings, folder, **options):
    with log_of(frame, folder) as log:
        backtest(log, settings, predictions=folder / "out.parquet", **options)
    return pl.read_parquet(folder / "out.parquet").sort(KEY)


def test_changing_later_events_changes_no_forecast(settings, tmp_path):
    moment = FIRST + timedelta(days=40)
    later = EVENTS.filter(pl.col("time") > moment)
    changed = pl.concat(
        [
            EVENTS.filter(pl.col("time") <= moment),
            later.with_columns(pl.col("category", "user").reverse()),
            later.with_columns(category=pl.lit("a new category")),
            later.with_columns(user="new " + pl.col("user")),
        ]
    )
    before, after = (forecasts(frame, settings, tmp_path) for frame in (EVENTS, changed))
    early = (pl.col("time") <= moment) & (pl.col("category") != "a new category")
    assert before.filter(early).height > 1000
    assert_frame_equal(before.filter(early), after.filter(early), abs_tol=1e-6)


def test_row_order_and_parts_change_nothing(settings, tmp_path, monkeypatch):
    before = forecasts(EVENTS, settings, tmp_path)
    monkeypatch.setattr(log_module, "FEWEST_PARTS", 3)
    after = forecasts(EVENTS.sample(fraction=1, shuffle=True, seed=1), settings, tmp_path)
    assert_frame_equal(before, after, abs_tol=1e-6)
    assert before["probability"].is_between(0, 1).all()


def test_held_out_users_teach_nothing(settings, tmp_path):
    scored = forecasts(EVENTS, settings, tmp_path, new_users=True)["user"].unique()
    assert 50 < len(scored) < 100
    held_out = pl.col("user").is_in(scored.implode())
    renamed = EVENTS.with_columns(category=pl.when(held_out).then(pl.lit("bill")).otherwise("category"))
    weights = []
    for frame in (EVENTS, renamed):
        with log_of(frame, tmp_path) as log:
            weights.append(train(log, settings, Cut((log.start + log.end + 1) // 2, settings.seed)).weights)
    np.testing.assert_equal(*weights)


def test_a_saved_model_forecasts_new_users_and_categories(settings, tmp_path):
    with log_of(EVENTS, tmp_path) as log:
        model = train(log, settings)
    model.save(tmp_path / "model")
    strangers = pl.DataFrame({"user": ["x", "x", "too late"], "category": ["bill", "novel", "bill"]})
    times = pl.Series([LAST - timedelta(days) for days in (9, 8, 0)])
    results = []
    with log_of(strangers.with_columns(time=times), tmp_path) as log:
        for copy in (model, Model.load(tmp_path / "model")):
            predict(log, copy, tmp_path / "out.parquet", (LAST - timedelta(days=1.5)).timestamp())
            results.append(pl.read_parquet(tmp_path / "out.parquet"))
    assert_frame_equal(*results)
    assert set(results[0]["user"]) == {"x"}
    assert set(results[0]["category"]) == {*EVENTS["category"], "novel"}
    assert np.isfinite(results[0]["probability"].to_numpy()).all()
