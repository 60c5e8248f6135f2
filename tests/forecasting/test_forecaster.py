"""`Forecaster`, on the frames that a data scientist holds."""

from datetime import date, timedelta
from uuid import UUID

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from foldwise import extras
from foldwise.errors import FoldwiseError
from foldwise.forecasting.forecaster import Forecaster
from tests.support.event_tables import START, forecast_json, shorten_blend, table

EVENTS = table(
    *[(user, day + user / 4, "bill" if day % 7 else "news") for user in (2, 10) for day in range(40)]
)
RECORDS = EVENTS.to_dicts()


def forecasts(events, **options):
    return Forecaster("frequency", **options).fit(events).predict(events)


def test_frames_files_and_the_commands_agree(tmp_path, monkeypatch):
    shorten_blend(monkeypatch)
    monkeypatch.chdir(tmp_path)
    EVENTS.write_parquet("events.parquet")
    forecaster = Forecaster("blend", window="7d").fit(pd.DataFrame(RECORDS))
    expected = forecaster.predict(EVENTS)
    assert expected.select("user", "category").rows()[::2] == [(2, "bill"), (10, "bill")]
    assert forecaster.predict(pd.DataFrame(RECORDS)).to_dict("records") == expected.to_dicts()
    assert_frame_equal(forecaster.predict(EVENTS.lazy()), expected.lazy())
    forecaster.save("saved")
    assert_frame_equal(Forecaster.load("saved").predict("events.parquet"), expected)
    forecast_json("train", "events.parquet", "--window", "7d", "-o", "trained")
    forecast_json("predict", "trained", "events.parquet", "-o", "out.parquet")
    assert_frame_equal(pl.read_parquet("out.parquet"), expected, check_row_order=False)


@pytest.mark.parametrize("dtype", [pl.Int16, pl.UInt64, pl.Float64, pl.Categorical, pl.Enum(["2", "10"])])
def test_polars_ids_keep_their_type(dtype):
    ids = pl.col("user").cast(pl.String).cast(dtype)
    events = EVENTS.with_columns(ids, category=ids)
    result = forecasts(events)
    assert (result.schema["user"], result.schema["category"]) == (dtype, dtype)
    assert set(result["user"]) == set(events["user"])


@pytest.mark.parametrize(
    "ids",
    [
        *(pd.Series([2, 10], dtype=dtype) for dtype in ("int32", "Int64", "float", "category", "object")),
        pd.Series(["007", "7 "], dtype="string"),
        pd.Series([UUID(int=1), UUID(int=2)]),
        pd.Series([True, False]),
    ],
)
def test_pandas_ids_keep_their_type(ids):
    events = pd.DataFrame({"user": ids, "time": pd.Timestamp(START), "category": ids})
    result = forecasts(events)
    assert (result["user"].dtype, result["category"].dtype) == (ids.dtype, ids.dtype)
    assert result.merge(events, on=["user", "category"])["probability"].gt(0).tolist() == [True, True]


def test_a_category_that_only_the_model_knows_is_added_to_a_categorical():
    events = pd.DataFrame(RECORDS)
    bills = events[events["category"] == "bill"].astype({"category": "category"})
    result = Forecaster("frequency").fit(events).predict(bills)
    assert result["category"].tolist() == ["bill", "news"] * 2


def test_pandas_times_may_be_the_index_in_any_zone_and_the_columns_may_have_other_names():
    events = pd.DataFrame(RECORDS).rename(columns={"user": "id", "time": "at"}).set_index("at")
    expected = forecasts(EVENTS).to_dicts()
    tokyo = events.tz_convert("Asia/Tokyo")
    for frame in (tokyo, tokyo.tz_localize(None)):
        result = forecasts(frame, user_column="id", time_column="at", timezone="Asia/Tokyo")
        assert result.to_dict("records") == expected


@pytest.mark.parametrize("day", ["2024-01-31", date(2024, 1, 31), START + timedelta(30), 1706659200])
def test_a_backtest_takes_a_split_date_and_shows_frequency(day):
    result = Forecaster("markov", k=1).backtest(EVENTS, split_date=day)
    assert result.select("model", "moments").rows() == [("markov", 18), ("frequency", 18)]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Forecaster("prophet"), "must be one of"),
        (lambda: Forecaster(window="a week"), "not a duration"),
        (lambda: Forecaster(windows="7d"), "no option 'windows'"),
        (lambda: Forecaster(k=2), "`k` is for `model` markov"),
        (lambda: Forecaster("markov", k=1.5), "whole number"),
        (lambda: Forecaster().predict(EVENTS), "Call `fit` first"),
        (lambda: forecasts(RECORDS), "not a list"),
        (lambda: forecasts(EVENTS.clear()), "holds no events"),
        (lambda: forecasts(EVENTS.rename({"user": "customer_id"})), "`user_column`, or give one_user=True"),
        (
            lambda: forecasts(pd.DataFrame([*RECORDS, {"time": START, "category": "a"}])),
            "row 80: it has no user",
        ),
        (
            lambda: forecasts(pd.DataFrame([*RECORDS, {"user": 1, "time": START}])),
            "row 80: it has no category",
        ),
        (lambda: forecasts(pl.concat([table((2, 9000, "a")), EVENTS])), 'row 0 is.*stray_dates="drop"'),
        (lambda: Forecaster().backtest(EVENTS, "2020-01-01"), "`split_date` between"),
    ],
)
def test_a_mistake_is_named_in_python_s_terms(mistake, message):
    with pytest.raises(FoldwiseError, match=message):
        mistake()


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(extras.MODULES, "forecast", ("no_such_module",))
    with pytest.raises(FoldwiseError, match=r"install .*\[forecast\]"):
        Forecaster()
