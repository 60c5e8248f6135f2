import builtins
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from foldwise.errors import FoldwiseError
from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.blend import category_trees, net, shared_trees
from foldwise.forecasting.blend.mixing import best_shares
from foldwise.forecasting.blend.rhythm import SIGNALS
from foldwise.forecasting.blend.signals import Histories
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, Events
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.simulate import invent
from foldwise.forecasting.training import train
from foldwise.forecasting.training_plan import Cut
from tests.support.event_tables import log_of, shorten_blend, table

INVENTED = invent(range(400), days=150)
EVENTS = Events.of(INVENTED)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, log_of(INVENTED, tmp_path_factory.mktemp("blend")) as log:
        shorten_blend(patch, rounds=80)
        return train(log, cut=Cut(log.start + 90 * DAY_US))


def on_days(model, events, days):
    users = np.arange(len(events.users), dtype=np.int32)
    moments = events.moments(
        users.repeat(len(days)), np.tile(events.time.min() + (days * DAY_US).astype(int), len(users))
    )
    return moments, np.vstack(
        [probability for _, probability in model.forecast(events, moments, Crowd.of(events))]
    )


def test_forecasts_are_calibrated_between_arrivals(model):
    moments, probability = on_days(model, EVENTS, np.arange(90, 146, 2.3))
    came = EVENTS.following(moments, model.window)
    for low, high in [(0, 0.05), (0.05, 0.5), (0.5, 1)]:
        band = (low <= probability) & (probability <= high)
        assert band.sum() > 100
        assert came[band].mean() == pytest.approx(probability[band].mean(), abs=0.07)


def test_a_category_that_training_never_saw_is_forecast_from_its_rhythm(model):
    events = Events.of(table(*[("ann", week * 7, "novel") for week in range(8)]))
    _, probability = on_days(model, events, np.array([50.0, 54.5]))
    assert probability[0, 0] < 0.3
    assert probability[1, 0] > 0.6


def test_a_category_that_training_saw_once_is_not_written_off(tmp_path, monkeypatch):
    shorten_blend(monkeypatch, rounds=40)
    once = table(("ann", 0, "novel")).with_columns(time=INVENTED["time"].min())
    with log_of(pl.concat([INVENTED.head(3000), once]), tmp_path) as log:
        _, probability = on_days(
            train(log), Events.of(table(*[("bob", day, "novel") for day in range(40)])), np.array([39.5])
        )
    assert probability[0, 0] > 0.8


def test_the_blend_beats_frequency_where_mail_has_a_rhythm(tmp_path, monkeypatch):
    shorten_blend(monkeypatch, rounds=40)
    with log_of(INVENTED.filter(pl.col("user") < "simulated-0000200"), tmp_path) as log:
        blend, frequency = (backtest(log, Settings(name)) for name in ("blend", "frequency"))
    assert blend.mean("map") > frequency.mean("map") + 0.15
    assert blend.mean("brier") < frequency.mean("brier") * 0.75


def signals_at(events, moments):
    return Histories(events, Crowd.of(events), 3 * DAY_US, events.codes_in(events.categories)).at(moments)


def test_the_end_of_a_long_month_lines_up_with_that_of_a_short_one():
    events = Events.of(table(("ann", 0, "fee"), ("ann", 30, "fee"), ("ann", 59, "fee")))  # 31 Jan, 29 Feb.
    moments = events.moments(
        np.zeros(2, np.int32), events.time[0] + np.array([86, 88]) * DAY_US
    )  # 27, 29 March.
    assert signals_at(events, moments).of_cell[SIGNALS.index("monthly_hits_from_end"), 0] == 0
    assert signals_at(events, moments).of_cell[SIGNALS.index("monthly_hits_from_end"), 1] > 0.7


def test_the_last_day_of_february_is_past_a_fee_of_the_31st():
    events = Events.of(table(("ann", -1, "fee"), ("ann", 30, "fee")))  # 31 December, 31 January.
    moments = events.moments(
        np.zeros(2, np.int32), events.time[0] + np.array([57, 60]) * DAY_US
    )  # 26, 29 Feb.
    assert signals_at(events, moments).of_cell[SIGNALS.index("monthly_hits")].tolist() == [1, 0]


def test_a_beat_is_heard_through_other_arrivals():
    events = Events.of(table(*[("ann", day, "bill") for day in (0, 7, 30, 49, 60, 90, 103)]))
    moments = events.moments(np.zeros(2, np.int32), events.time[0] + np.array([112, 118]) * DAY_US)
    signals = signals_at(events, moments).of_cell
    assert signals[SIGNALS.index("beat_length")].tolist() == [1, 3]
    assert signals[SIGNALS.index("thirty_day_hits")] == pytest.approx([0, 0.9], abs=0.01)


def test_the_stored_trees_answer_as_lightgbm_does(lightgbm, monkeypatch):
    moments = EVENTS.arrivals()[:700]
    signals, grown, grow = signals_at(EVENTS, moments), [], lightgbm.train

    def recording(settings, data, rounds):
        grown.extend([data.data, grow(settings, data, 20)])
        return grown[-1]

    monkeypatch.setattr(lightgbm, "train", recording)
    weights = shared_trees.fit(signals, EVENTS.following(moments, 3 * DAY_US), 0)
    rows, booster = grown
    assert shared_trees.logits(weights, signals).ravel() == pytest.approx(
        booster.predict(rows, raw_score=True), abs=1e-4
    )


@pytest.mark.parametrize("learner", [category_trees, net])
def test_what_hangs_on_another_category_is_learned(learner, monkeypatch):
    shorten_blend(monkeypatch, rounds=80)
    monkeypatch.setattr(shared_trees, "ROUNDS", 1)
    monkeypatch.setattr(category_trees, "ROUNDS", 40)
    signals = signals_at(EVENTS, EVENTS.arrivals()[:4000])
    truth = np.zeros(signals.cell_at.shape, bool)
    bill = signals.cell_at[:, EVENTS.categories.index("bill")]
    truth[:, 3] = (bill >= 0) & (signals.of_cell[SIGNALS.index("age"), bill] > 5)
    weights = learner.fit(signals.take(np.arange(3000)), truth[:3000], 0)
    logits = learner.logits(weights, signals)[3000:, 3]
    assert 100 < truth[3000:, 3].sum() < 900
    assert ((logits > 0) == truth[3000:, 3]).mean() > 0.9


def test_the_shares_go_to_the_learner_that_was_right():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 3))
    shares = best_shares(logits, random.random(5000) < expit(1.5 * logits[:, 1]))
    assert shares == pytest.approx([0, 1.5, 0], abs=0.15)


def test_a_missing_openmp_library_is_named(monkeypatch, tmp_path):
    real = builtins.__import__

    def without_openmp(name, *rest):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return real(name, *rest)

    monkeypatch.setattr(builtins, "__import__", without_openmp)
    monkeypatch.setattr(net, "FEWEST_STEPS", 1)
    with (
        log_of(INVENTED.head(50), tmp_path) as log,
        pytest.raises(FoldwiseError, match="apt install libgomp1"),
    ):
        train(log)


def test_it_needs_neither_jax_nor_dask_and_the_networks_say_what_to_install(tmp_path):
    INVENTED.head(40).write_parquet(tmp_path / "few.parquet")
    script = """
import sys
sys.modules.update(jax=None, optax=None, dask=None, distributed=None)
from tests.support.event_tables import forecast, net
net.FEWEST_STEPS = net.MOST_STEPS = 1
for more in ([], ["--model", "lstm"], ["--scheduler", "tcp://127.0.0.1:1"]):
    print(forecast("train", sys.argv[1] + "/few.parquet", "-o", sys.argv[1] + "/model", *more).output)
"""
    said = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert all(words in said for words in ("Trained blend", "[neural]", "[cluster]"))
