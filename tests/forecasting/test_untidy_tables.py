"""Tables with stray dates, several spellings of a category, integer ids or no user column."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from foldwise.forecasting.tables.strays import ordinary_days
from tests.support.event_tables import forecast, forecast_json, table

CLEAN = table(
    *[(user, day + user / 4, "Gas bills" if day % 3 else "News") for user in (2, 10) for day in range(100)]
)
IN_1970, IN_2052 = -19_723, 10_300


@pytest.fixture(autouse=True)
def trained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CLEAN.write_parquet("clean.parquet")
    forecast_json("train", "clean.parquet", "--model", "frequency", "-o", "model")


def results(name, *options):
    return (
        forecast_json("backtest", name, "--model", "markov", "--k", 1, *options),
        forecast_json("predict", "model", name, *options),
    )


@pytest.mark.parametrize(
    "days", [[IN_1970], [IN_2052], [IN_1970] * 80, [-1500, -1400, 700, 701, 730], [-300], [140]]
)
def test_stray_dates_are_refused_by_row_and_can_be_left_out(days):
    pl.concat([CLEAN, table(*[(2, day, "Odd") for day in days])]).write_csv("events.csv")
    for command in (["backtest"], ["train", "-o", "other"], ["predict", "model"]):
        refusal = forecast(*command, "events.csv")
        assert refusal.exit_code == 2
        assert "row 202 is dated" in refusal.output
        assert f"All but {len(days)} of" in refusal.output
        assert "--stray-dates drop" in refusal.output
    assert results("events.csv", "--stray-dates", "drop") == results("clean.parquet")


def test_a_late_row_may_be_trusted_and_does_not_hinder_an_earlier_moment():
    pl.concat([CLEAN, table((2, IN_2052, "News"))]).write_csv("events.csv")
    assert forecast_json("predict", "model", "events.csv", "--stray-dates", "keep")["time"][:4] == "2052"
    assert forecast_json("predict", "model", "events.csv", "--at", "2024-03-01")["users"] == 2


@pytest.mark.parametrize(
    "days",
    [
        [5],
        [0, 1, 90],
        range(0, 3650, 365),
        [*range(100), *range(400, 500)],  # Two seasons.
        [0, *range(250, 4000)],  # A slow start.
        [0, *range(140, 290)],  # One old message that was kept.
        [*range(0, 700, 30), 790],  # A monthly bill that was missed twice.
    ],
)
def test_sparse_and_broken_spans_have_no_strays(days):
    assert ordinary_days(np.array(days), np.ones(len(days))) == (0, len(days) - 1)


def test_a_long_trickle_before_the_mail_gets_a_split_date():
    pl.concat([CLEAN, table(*[(2, day, "News") for day in range(-200, 0, 25)])]).write_csv("events.csv")
    refusal = forecast("backtest", "events.csv").output
    assert "has 7 of the 208 events before it. Give a --split-date, such as 2024-02-18" in refusal
    said = forecast_json("backtest", "events.csv", "--model", "markov", "--split-date", "2024-02-18")
    alone = forecast_json("backtest", "events.csv", "--model", "frequency", "--split-date", "2024-02-18")
    assert (said["split_date"], said["moments"]) == ("2024-02-18T00:00:00+00:00", 102)
    assert said["frequency"]["brier"] == alone["brier"] != said["brier"]
    assert "\nfrequency " in forecast("backtest", "clean.parquet", "--model", "markov").output


@pytest.mark.parametrize(
    "spelling",
    ["gas bills", "Gas bills\u00a0", "Gas\u00a0bills", "GAS  BILLS", "Gas\u200b bills", "Ｇas bills"],
)
def test_spellings_of_a_category_are_one(spelling):
    other = pl.col("category").replace("Gas bills", spelling)
    pl.concat([CLEAN[:150], CLEAN[150:].with_columns(other)]).write_csv("some.csv")
    assert results("some.csv") == results("clean.parquet")
    CLEAN.with_columns(other).write_csv("all.csv")
    assert results("all.csv")[1] == results("clean.parquet")[1]


def test_joined_spellings_are_named_and_a_model_that_tells_them_apart_still_does():
    pl.concat([CLEAN, table((2, 50, "news"))]).write_csv("events.csv")
    train = ["train", "events.csv", "--model", "frequency", "-o", "model"]
    assert "Read 'news' as 'News'; --exact-categories" in forecast(*train).stderr
    forecast_json(*train, "--exact-categories")
    rows = forecast_json("predict", "model", "events.csv")["forecasts"]
    assert [row["category"] for row in rows if row["user"] == 2 and row["probability"]][1:] == [
        "News",
        "news",
    ]


@pytest.mark.parametrize(
    ("write", "name", "ids", "back"),
    [
        ("write_parquet", "a.parquet", [7, 8], [7, 8]),
        ("write_parquet", "a.parquet", ["7", "8"], ["7", "8"]),
        ("write_ndjson", "a.jsonl", [7, 2**60 + 1], [7, 2**60 + 1]),
        ("write_ndjson", "a.jsonl", ["7", "8"], ["7", "8"]),
        ("write_csv", "a.csv", [-7, 8], [-7, 8]),
        ("write_csv", "a.csv", ["007", "8"], ["007", "8"]),
    ],
)
def test_ids_keep_their_type_through_files(write, name, ids, back):
    getattr(CLEAN[:2].with_columns(user=pl.Series(ids)), write)(name)
    forecast_json("predict", "model", name, "-o", "out.jsonl")
    assert sorted({json.loads(line)["user"] for line in Path("out.jsonl").read_text().splitlines()}) == back


@pytest.mark.parametrize(
    ("write", "name"), [("write_parquet", "a.parquet"), ("write_ndjson", "a.jsonl"), ("write_csv", "a.csv")]
)
def test_a_table_with_no_user_column_is_one_user(write, name):
    getattr(CLEAN.drop("user").with_columns(amount=1), write)(name)
    CLEAN.with_columns(user=pl.lit("me")).write_csv("named.csv")
    assert results(name) == results("named.csv") == results("clean.parquet", "--one-user")
    assert "no user column" in forecast("predict", "model", name).stderr
    assert "no column named 'id'" in forecast("backtest", name, "--user-column", "id").output


def test_users_in_the_names_of_folders_stay_apart():
    for (user,), rows in CLEAN.partition_by("user", as_dict=True, include_key=False).items():
        Path(f"parts/user={user}").mkdir(parents=True)
        rows.write_parquet(f"parts/user={user}/0.parquet")
    assert results("parts")[0] == results("clean.parquet")[0]
    CLEAN.drop("user").write_parquet("parts/nobody.parquet")
    assert "Only some files" in forecast("backtest", "parts").output
