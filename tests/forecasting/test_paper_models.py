from dataclasses import replace

import jax
import numpy as np
import pytest

from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import DAY_US, Events
from foldwise.forecasting.neural import inputs, layers, lstm, lstm_cell, mlp, training_loop
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.training import train
from foldwise.progress import quiet
from tests.support.event_tables import log_of, table


def after_last(model, frame):
    events = Events.of(frame, sorted(model.categories))
    [(_, probability)] = model.forecast(events, events.arrivals(), Crowd.of(events))
    return dict(zip(events.categories, probability[-1].tolist(), strict=True))


def in_turn(user, categories):
    return [(user, day, category) for day, category in enumerate(categories)]


def test_markov_counts_what_followed_each_state_inside_the_window(tmp_path):
    rows = [*in_turn("ann", "abcabdabc"), *in_turn("bob", "cb"), ("bob", 2, "a"), ("bob", 30, "d")]
    with log_of(table(*rows), tmp_path) as log:
        one, two = (train(log, Settings("markov", k=k)) for k in (1, 2))
    assert after_last(one, table(*in_turn("x", "ab"))) == {"a": 0.25, "b": 0, "c": 0.5, "d": 0.25}
    assert after_last(one, table(*in_turn("x", "a"))) == {"a": 0, "b": 1, "c": 0, "d": 0}
    assert after_last(two, table(*in_turn("x", "ab"))) == pytest.approx(
        {"a": 0, "b": 0, "c": 2 / 3, "d": 1 / 3}
    )
    popularity = {"a": 4 / 13, "b": 4 / 13, "c": 3 / 13, "d": 2 / 13}
    assert after_last(two, table(*in_turn("x", "dd"))) == pytest.approx(popularity)


def test_markov_finds_the_k_that_the_events_need(tmp_path):
    with log_of(table(*in_turn("ann", "aab" * 40)), tmp_path) as log:
        assert train(log, Settings("markov", window=86400)).settings.k == 2


def test_frequency_halves_a_count_every_half_life(tmp_path):
    frame = table(("ann", 0, "old"), ("ann", 30, "new"))
    with log_of(frame, tmp_path) as log:
        chances = after_last(train(log, Settings("frequency")), frame)
    odds = {name: chance / (1 - chance) for name, chance in chances.items()}
    assert odds == pytest.approx({"new": np.log(2) / 10, "old": np.log(2) / 20})


def encoded(*rows):
    events = Events.of(table(*rows))
    return inputs.encode(events, events.codes_in(events.categories), 3 * DAY_US)


def test_an_event_is_its_category_weekday_period_and_gap():
    result = encoded(("ann", 0, "a"), ("ann", 3, "b"), ("ann", 13, "c"), ("bob", 14, "a"), ("bob", 30, "b"))
    assert result.weekday.tolist() == [0, 3, 6, 0, 2]
    assert result.period.tolist() == [0, 0, 1, 1, 2]
    assert result.gap.tolist() == pytest.approx([1, 3 / 7, 1, 1, 1])
    assert result.target.tolist() == [1, -1, -1, -1, -1]


def test_the_loss_counts_only_next_events_inside_the_window():
    guesses = np.log([[0.5, 0.5], [0.9, 0.1], [0.75, 0.25]])
    assert layers.surprise(guesses, np.array([0, -1, 1])) == pytest.approx(-np.log(0.5 * 0.25))


def by_the_equations(parameters, encoding, memory):
    """One user and one event at a time, with a matrix for each gate, in NumPy."""

    def sigma(x):
        return 1 / (1 + np.exp(-x))

    results = []
    for category, weekday, period, gap, position, _ in zip(*encoding, strict=True):
        if not (position and memory):
            states = [(np.zeros(width), np.zeros(width)) for width in (16, 5)]
        embedded = (
            parameters["category"][category],
            parameters["weekday"][weekday],
            parameters["period"][period],
        )
        below = np.concatenate([*embedded, [gap]])
        for layer, (c, h) in enumerate(states):
            w, u, b = (
                np.split(parameters[f"{name}{layer}"], 4, -1) for name in ("input", "recurrent", "bias")
            )
            i = sigma(below @ w[0] + h @ u[0] + b[0])  # 4.6
            f = sigma(below @ w[1] + h @ u[1] + b[1])  # 4.7
            o = sigma(below @ w[2] + h @ u[2] + b[2])  # 4.8
            g = np.tanh(below @ w[3] + h @ u[3] + b[3])  # 4.9
            c = f * c + i * g  # 4.10
            below = o * np.tanh(c)  # 4.11
            states[layer] = c, below
        z = below @ parameters["decoder"] + parameters["decoder_bias"]  # 4.2
        results.append(np.exp(z) / np.exp(z).sum())  # 4.3
    return np.array(results)


@pytest.mark.parametrize(("memory", "categories"), [(True, 3), (True, 9), (False, 3)])
def test_the_lstm_follows_equations_4_6_to_4_11(memory, categories):
    random = np.random.default_rng(0)
    days = {"long": 80, **{f"short {number}": 5 for number in range(9)}}
    rows = [(user, day * 1.3, str(random.integers(categories))) for user in days for day in range(days[user])]
    encoding = encoded(*rows)
    parameters = lstm.initial(Settings("lstm", layers=(16, 5)), categories, random)
    found = lstm.log_probabilities(parameters, encoding, np.arange(len(rows)), memory)
    assert np.exp(found) == pytest.approx(by_the_equations(parameters, encoding, memory), abs=1e-5)


def test_the_written_gradient_is_the_automatic_one():
    random = np.random.default_rng(0)
    inputs, weights, c, h = (random.normal(size=shape) for shape in [(6, 2, 3), (7, 16), (2, 4), (2, 4)])
    keep = (random.random((6, 2, 1)) < 0.8).astype(np.float32)

    def gradient(layer):
        def loss(inputs, weights, state):
            outputs, (c, h) = layer(inputs, weights, keep, state)
            return (outputs**2).sum() + (c * h).sum()

        return jax.tree.leaves(jax.jit(jax.grad(loss, (0, 1, 2)))(inputs, weights, (c, h)))

    for written, automatic in zip(gradient(lstm_cell.layer), gradient(lstm_cell.layer.fun), strict=True):
        assert np.asarray(written) == pytest.approx(np.asarray(automatic), abs=1e-4)


def test_dropout_clears_its_ratio_between_layers_and_never_the_state():
    kept = np.asarray(layers.dropout(np.ones((100, 100), np.float32), 0.3, jax.random.key(0)))
    assert ((kept == 0).mean(), kept.mean()) == pytest.approx((0.3, 1), abs=0.02)
    parameters = lstm.initial(Settings("lstm"), 2, np.random.default_rng(0))
    chunk = encoded(*in_turn("ann", "abab")).take(np.arange(4)[:, None])
    plain, dropped = (
        lstm.forward(parameters, chunk, lstm.blank(parameters, 1), True, 0.5, key)
        for key in (None, jax.random.key(0))
    )
    assert not np.allclose(plain[0], dropped[0])
    assert np.allclose(plain[1], dropped[1])


@pytest.mark.parametrize("time_features", [True, False])
def test_the_mlp_sees_its_own_user_s_last_k_events(time_features):
    parameters = mlp.initial(Settings("mlp", k=2, time_features=time_features), 2, np.random.default_rng(0))

    def last(*rows):
        return mlp.log_probabilities(parameters, encoded(*rows), np.array([len(rows) - 1])).tolist()

    assert last(*in_turn("ann", "aab")) == last(*in_turn("ann", "bab")) != last(*in_turn("ann", "abb"))
    assert last(("ann", 0, "a"), ("bob", 1, "b")) == last(
        ("ann", 0, "b"), ("bob", 1, "b"), ("cy", 9, "a"), ("dee", 1, "b")
    )
    later = [(user, day + 2, category) for user, day, category in in_turn("ann", "aab")]
    assert (last(*later) != last(*in_turn("ann", "aab"))) == time_features


def test_memory_is_what_lets_the_lstm_count(tmp_path):
    rows = [(user, day + int(user) % 21, "aab"[day % 3]) for user in map(str, range(60)) for day in range(99)]
    settings = Settings("lstm", window=86400, epochs=4, layers=(16,))
    with log_of(table(*rows), tmp_path) as log:
        with_memory, without = (
            backtest(log, replace(settings, memory=on)).mean("sr1") for on in (True, False)
        )
    assert with_memory > 0.97
    assert without < 0.75


def test_training_stops_early_and_goes_on_from_the_best_epoch():
    encoding, chances = encoded(*in_turn("ann", "abab")), [None, 0.3, 0.6, 0.5, 0.4, 0.5, 0.9]

    def run_epoch(parameters, state, training):
        parameters = {"epoch": parameters["epoch"] + 1}
        return parameters, (state[0], parameters), 1.0

    def guesses(parameters, checked):
        return np.log(np.full((len(checked), 2), chances[int(parameters["epoch"])]))

    weights = training_loop.descend(
        {"epoch": np.float32(0)}, encoding, np.arange(4) > 1, 10, run_epoch, guesses, quiet
    )
    assert weights["curve"][:, 1] == pytest.approx(1 / np.array(chances[1:6]))
    assert weights["epoch"] == 3
