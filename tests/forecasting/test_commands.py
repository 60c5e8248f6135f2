import json
import resource

import numpy as np
import polars as pl
import pytest

from foldwise.errors import FoldwiseError
from foldwise.forecasting.model import FORMAT
from foldwise.forecasting.simulate import invent
from foldwise.forecasting.tables.writing import write_table
from tests.support.event_tables import forecast, forecast_json, shorten_blend, table


@pytest.fixture(autouse=True)
def events(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forecast_json("simulate", "events.csv", "--users", 60)


def test_the_simulated_log_has_the_paper_s_shape():
    events = invent(range(5000))
    assert events["user"].n_unique() == 5000
    assert events["category"].n_unique() == 17
    assert len(events) / 5000 == pytest.approx(2_562_361 / 102_743, rel=0.04)
    assert (events["time"].max() - events["time"].min()).days == 89
    assert events.equals(invent(range(5000)))
    assert not events.equals(invent(range(5000), seed=1))


def test_simulated_figures_are_labelled_and_others_are_not():
    assert "(simulated)" in forecast("backtest", "events.csv", "--model", "frequency").output
    pl.read_csv("events.csv").with_columns(pl.col("user").str.tail(3)).write_csv("real.csv")
    assert "simulated" not in forecast("backtest", "real.csv", "--model", "frequency").output


def test_train_then_predict_to_the_screen_a_file_or_a_folder():
    forecast_json("train", "events.csv", "--model", "markov", "-o", "model")
    said = forecast_json(
        "predict", "model", "events.csv", "--at", "2016-10-20 12:00", "--timezone", "Europe/Berlin"
    )
    assert (said["time"], said["users"], said["simulated"]) == ("2016-10-20T10:00:00+00:00", 60, True)
    for output in ("out.parquet", "parts"):
        forecast_json("predict", "model", "events.csv", "--at", said["time"], "-o", output)
        rows = pl.read_parquet(output).drop("time").sort("user", "category")
        assert rows.to_dicts() == sorted(said["forecasts"], key=lambda row: (row["user"], row["category"]))
    assert forecast("predict", "model", "events.csv").output.count("simulated-0000007") == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("backtest missing.csv", "does not exist"),
        ("backtest events.csv --window 50d", "shorter --window"),
        ("backtest events.csv --window 0", "window must be"),
        ("backtest events.csv --k 3", "--k is for --model markov or mlp"),
        ("backtest events.csv --model lstm --layers 0", "each 1 to 1024 wide"),
        ("backtest events.csv --timezone Mars", "not a time zone"),
        ("backtest events.csv --predictions events.csv", "would change the event table"),
        ("backtest events.csv --predictions out.xlsx", "names no format"),
        ("backtest events.csv --work-dir missing", "No working folder"),
        ("train events.csv -o missing/model", "cannot be written"),
        ("train events.csv -o model --window 100d", "less than one window"),
        ("predict events.csv events.csv", "not a model"),
        ("sweep events.csv --only nothing", "not one of"),
    ],
)
def test_a_mistake_gets_a_message(command, message):
    result = forecast(*command.split())
    assert result.exit_code == 2
    assert message in result.output


def test_a_model_of_a_later_format_or_with_a_pickle_is_refused():
    np.savez("later.npz", foldwise=json.dumps({"format": 99}))
    assert "has format 99" in forecast("predict", "later.npz", "events.csv").output
    np.savez("pickled.npz", foldwise=json.dumps({"format": FORMAT}), weights=np.array([{}]))
    assert "not a model" in forecast("predict", "pickled.npz", "events.csv").output


@pytest.mark.parametrize("model", ["blend", "markov", "frequency"])
def test_one_user_with_one_category_is_enough(model, monkeypatch):
    shorten_blend(monkeypatch)
    table(*[("ann", day, "a") for day in range(12)]).write_parquet("one.parquet")
    assert forecast_json("backtest", "one.parquet", "--model", model)["mrr"] == 1


def test_a_write_that_runs_out_of_room_says_so_and_keeps_the_old_file(tmp_path):
    (tmp_path / "out.parquet").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    rows = invent(range(2000)).lazy()
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(FoldwiseError, match="cannot be written: File too large"):
            write_table(rows, tmp_path / "out.parquet")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["events.csv", "out.parquet"]
    assert (tmp_path / "out.parquet").read_text() == "old"
