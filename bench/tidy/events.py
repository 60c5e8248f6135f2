"""From raw mail to forecasts by kind: python -m bench.tidy.events INBOXES OUT.parquet [MODEL...]

INBOXES has a folder for each person, with folders of one message a file inside. `provider learn` reads them
and writes the events; then each model is backtested with its defaults.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from bench.speed.commands import FOLDWISE, measure
from foldwise.forecasting.settings import MODELS
from foldwise.forecasting.tables.writing import write_table
from tests.support.mail import put


def write_maildirs(inboxes, users):
    for path in filter(Path.is_file, sorted(inboxes.rglob("*"))):
        user, *levels, _ = path.relative_to(inboxes).parts
        folder = "INBOX" if levels == ["Inbox"] else "/".join(levels)
        put(users / user, folder, path.read_bytes(), flags="S")


def main(inboxes, table, models):
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        os.environ["FOLDWISE_HOME"] = str(scratch / "home")
        write_maildirs(inboxes, scratch / "users")
        learn = ["provider", "learn", scratch / "users/%u", "--events", scratch / "events", "--by", "kind"]
        print(f"provider learn: {measure(FOLDWISE, *learn, runs=1)}")
        events = pl.read_parquet(scratch / "events")
        print(f"{len(events):,} events of {events['user'].n_unique()} people")
        write_table(events.lazy(), table)
        for kind, count in events["category"].value_counts(sort=True).rows():
            print(f"{kind:11}{count:7,}", flush=True)
    for model in models:  # A few messages are misdated by years.
        subprocess.run(
            [FOLDWISE, "forecast", "backtest", table, "--stray-dates", "drop", "--model", model], check=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or list(MODELS))
