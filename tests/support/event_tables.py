"""Small event tables, and short ways to run the forecasters on them."""

import json
from datetime import UTC, datetime, timedelta

import polars as pl
from click.testing import CliRunner

from foldwise.cli.main import main
from foldwise.forecasting.blend import category_trees, net, shared_trees
from foldwise.forecasting.log import open_log

START = datetime(2024, 1, 1, tzinfo=UTC)  # A Monday.


def table(*rows):
    """From (user, days after START, category)."""
    dated = [(user, START + timedelta(days), category) for user, days, category in rows]
    return pl.DataFrame(dated, ["user", "time", "category"], orient="row")


def log_of(frame, folder):
    frame.write_parquet(folder / "events.parquet")
    return open_log(folder / "events.parquet")


def shorten_blend(monkeypatch, rounds=8):
    monkeypatch.setattr(net, "FEWEST_STEPS", 3 * rounds)
    monkeypatch.setattr(net, "MOST_STEPS", 3 * rounds)
    monkeypatch.setattr(shared_trees, "ROUNDS", rounds)
    monkeypatch.setattr(category_trees, "ROUNDS", rounds // 4)
    monkeypatch.setattr(shared_trees, "QUOTAS", shared_trees.QUOTAS // 12)


def forecast(*arguments):
    return CliRunner().invoke(main, ["forecast", *map(str, arguments)], catch_exceptions=False)


def forecast_json(*arguments):
    result = forecast(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
