"""The forecasters' figures: `python -m bench.forecasting.models accuracy FOLDER`, `size` or `million`."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from bench.speed.commands import FOLDWISE, measure
from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.log import open_log
from foldwise.forecasting.metrics import FIGURES
from foldwise.forecasting.settings import MODELS, Settings
from foldwise.forecasting.simulate import USERS


def accuracy(folder: Path, models: list[str]) -> None:
    """Each model's backtest, with its defaults, on every table in the folder."""
    for model in models:
        precisions = []
        for table in sorted(folder.glob("*.parquet")):
            with open_log(table) as log:
                result = backtest(log, Settings(model))
            figures = "  ".join(f"{heading} {result.mean(name):.4f}" for name, heading in FIGURES.items())
            print(f"{model:10} {table.stem:18} {figures}", flush=True)
            precisions.append(result.mean("map"))
        print(f"{model:10} mean mAP {fmean(precisions):.4f}", flush=True)


def simulated(scratch: Path, users: int) -> Path:
    table = scratch / f"{users}.parquet"
    measure(FOLDWISE, "forecast", "simulate", table, "--users", users, runs=1)
    return table


def size(scratch: Path, models: list[str]) -> None:
    """Each model's whole backtest command on a simulated log of the paper's size."""
    table = simulated(scratch, USERS)
    for model in models:
        cost = measure(FOLDWISE, "forecast", "backtest", table, "--model", model, runs=1)
        print(f"backtest {model:10} simulated, {USERS:,} users {cost}", flush=True)


def million(scratch: Path, models: list[str]) -> None:
    """The predict command on simulated logs of the paper's size and ten times that."""
    tables = {users: simulated(scratch, users) for users in (USERS, 10 * USERS)}
    for model in models:
        saved = scratch / "model"
        measure(
            FOLDWISE, "forecast", "train", simulated(scratch, 1_000), "--model", model, "-o", saved, runs=1
        )
        walls = []
        for users, table in tables.items():
            cost = measure(
                FOLDWISE, "forecast", "predict", saved, table, "-o", scratch / "out.parquet", runs=1
            )
            print(f"predict {model:10} simulated, {users:9,} users {cost}", flush=True)
            walls.append(cost.wall)
        print(f"ten times the users take {walls[1] / walls[0]:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "size", "million"])
    parser.add_argument("events", type=Path, nargs="?", help="for accuracy: a folder of Parquet tables")
    parser.add_argument("--model", action="append", choices=list(MODELS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "accuracy":
            accuracy(arguments.events or parser.error("Name the folder."), arguments.model or list(MODELS))
        elif arguments.what == "size":
            size(Path(scratch), arguments.model or list(MODELS))
        else:
            million(Path(scratch), arguments.model or ["blend"])
