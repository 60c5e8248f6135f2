"""The forecasters' figures: python -m bench.forecasting.models accuracy|ablation FOLDER, or size|million"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from unittest.mock import patch

import polars as pl

from bench.speed.commands import FOLDWISE, measure
from foldwise.forecasting.backtest import backtest
from foldwise.forecasting.blend import mixing
from foldwise.forecasting.events import SECOND_US, Events, microseconds
from foldwise.forecasting.log import EventLog, open_log
from foldwise.forecasting.metrics import FIGURES, Tally
from foldwise.forecasting.settings import MODELS, Settings
from foldwise.forecasting.simulate import USERS
from foldwise.forecasting.tables.layout import Layout

PEER = "gru"
REAL = Layout(stray_dates="drop")


def accuracy(folder: Path, models: list[str]) -> None:
    """Each model's backtest, with its defaults, on every table in the folder."""
    for model in models:
        precisions = []
        for table in sorted(folder.glob("*.parquet")):
            started = time.process_time()
            with open_log(table, REAL) as log:
                figures = peer(log) if model == PEER else backtest(log, Settings(model)).runs[0].figures
            shown = "  ".join(f"{heading} {figures[name]:.4f}" for name, heading in FIGURES.items())
            print(
                f"{model:10} {table.stem:18} {shown}  CPU {time.process_time() - started:.0f} s", flush=True
            )
            precisions.append(figures["map"])
        print(f"{model:10} mean mAP {fmean(precisions):.4f}", flush=True)


def rows_of(log: EventLog) -> pl.DataFrame:
    return pl.read_parquet([file for part in log.parts for file in part.files])


def peer(log: EventLog) -> dict[str, float | None]:
    from bench.forecasting import gru

    events, window = Events.of(rows_of(log)), microseconds(Settings().window)
    middle = (log.start + log.end + 1) // 2
    steps, probability = gru.forecasts(events, middle, window)
    scored = (steps.time >= middle) & (steps.time + window <= log.end)
    tally = Tally.empty(len(events.categories))
    tally.count(probability[scored], events.following(steps[scored], window))
    return tally.figures()


def ablation(folder: Path) -> None:
    """The blend's mAP without each learner, on the last third of each earlier half."""
    for table in sorted(folder.glob("*.parquet")):
        with open_log(table, REAL) as log:
            earlier = rows_of(log).filter(pl.col("time").dt.epoch("us") < (log.start + log.end) / 2)
        learners = {name: trained_once(learner) for name, learner in mixing.LEARNERS.items()}
        with open_log(earlier) as log:
            split = (log.start + (log.end - log.start) * 2 // 3) / SECOND_US
            for left_out in ("nothing", *learners):
                kept = {name: learner for name, learner in learners.items() if name != left_out}
                with patch.multiple(mixing, LEARNERS=kept, LOGITS={name: kept[name].logits for name in kept}):
                    precision = backtest(log, split_date=split).mean("map")
                print(f"{table.stem:18} without {left_out:11} mAP {precision:.4f}", flush=True)


def trained_once(learner):
    """For one table, where the number of moments tells the trial's examples from the whole."""
    trained = {}

    def fit(signals, truth, seed):
        if len(signals) not in trained:
            trained[len(signals)] = learner.fit(signals, truth, seed)
        return trained[len(signals)]

    return SimpleNamespace(fit=fit, logits=learner.logits)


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
    parser.add_argument("what", choices=["accuracy", "ablation", "size", "million"])
    parser.add_argument(
        "events", type=Path, nargs="?", help="for accuracy and ablation: a folder of Parquet tables"
    )
    parser.add_argument("--model", action="append", choices=[*MODELS, PEER])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "accuracy":
            accuracy(arguments.events or parser.error("Name the folder."), arguments.model or [*MODELS, PEER])
        elif arguments.what == "ablation":
            ablation(arguments.events or parser.error("Name the folder."))
        elif arguments.what == "size":
            size(Path(scratch), arguments.model or list(MODELS))
        else:
            million(Path(scratch), arguments.model or ["blend"])
