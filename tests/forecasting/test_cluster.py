import socket

import polars as pl
import pytest
from distributed import Client
from polars.testing import assert_frame_equal

from foldwise.forecasting import cluster as cluster_module
from foldwise.forecasting import log as log_module
from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.blend import category_trees, net, shared_trees
from foldwise.forecasting.log import open_log
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.simulate import invent
from foldwise.forecasting.workers import open_workers
from tests.support.cluster import dask_cluster
from tests.support.event_tables import forecast, forecast_json, shorten_blend


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as running:
        yield running


@pytest.fixture
def events(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "events").mkdir()
    for number, rows in enumerate(invent(range(80)).sort("time").iter_slices(700)):
        rows.write_parquet(tmp_path / "events" / f"{number}.parquet")
    return tmp_path / "events"


def test_train_and_predict_give_the_local_result(cluster, events, monkeypatch):
    def shorten_likewise(steps, rounds, own_rounds, quotas):
        net.FEWEST_STEPS = net.MOST_STEPS = steps
        shared_trees.ROUNDS, category_trees.ROUNDS, shared_trees.QUOTAS = rounds, own_rounds, quotas

    shorten_blend(monkeypatch)
    with Client(cluster.address, set_as_default=False) as client:
        client.run(
            shorten_likewise, net.MOST_STEPS, shared_trees.ROUNDS, category_trees.ROUNDS, shared_trees.QUOTAS
        )
    for name, where in (("local", []), ("dask", ["--scheduler", cluster.address])):
        forecast_json("train", "events", "-o", f"{name}.model", *where)
        forecast_json("predict", f"{name}.model", "events", "-o", name, *where)
    assert pl.read_parquet("dask")["user"].n_unique() == 80
    assert_frame_equal(pl.read_parquet("local"), pl.read_parquet("dask"), abs_tol=1e-6)


def test_a_worker_s_complaint_reaches_the_person(cluster, events):
    (events / "bad.csv").write_text("user,time,category\nann,soon,bill")
    result = forecast("backtest", "events", "--scheduler", cluster.address)
    assert result.exit_code == 2
    assert "bad.csv, row 2" in result.output


def test_an_absent_scheduler_is_named(events, monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        result = forecast(
            "backtest", "events", "--scheduler", f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        )
    assert "No Dask scheduler answers" in result.output


def test_a_worker_killed_midway_changes_nothing(cluster, events, tmp_path, monkeypatch):
    monkeypatch.setattr(log_module, "FEWEST_PARTS", 16)
    settings = Settings("markov", k=2)
    with open_log(events) as log:
        local = backtest(log, settings, predictions=tmp_path / "local")

    def kill_one(stage, done, total):
        if (stage, done) == ("Scoring", 1):
            cluster.workers[0].kill()

    with open_workers(cluster.address, kill_one) as workers, open_log(events, workers=workers) as log:
        spread = backtest(log, settings, predictions=tmp_path / "dask")
    assert cluster.workers[0].wait(5) == -9
    assert spread == local
    assert_frame_equal(pl.read_parquet(tmp_path / "local"), pl.read_parquet(tmp_path / "dask"))
