"""Every timed benchmark in turn, in about 15 minutes: `python -m bench DATA WORK`. Use a quiet machine."""

import argparse
import subprocess
import sys
from pathlib import Path


def benchmarks(data: Path, work: Path, torch: str | None) -> list[list[object]]:
    mailboxes = [
        data / name for name in ("filed/kaminski-v", "filed/williams-w3", "lists-2002", "lists-2019")
    ]
    return [
        ["speed.commands", data, work, "--huge"],
        ["mailboxes.imap", data],
        ["mailboxes.imap_moves"],
        ["kinds.speed", data],
        ["tidy.heap"],
        ["speed.renaming"],
        ["outlook.speed"],
        ["speed.watch", work / "watch"],
        ["speed.web", work / "web"],
        ["provider.daemon", work / "provider", *mailboxes],
        ["provider.daemon", work / "provider-large", "--learned", 20_000, "--accounts", 200],
        ["provider.growth", *mailboxes],
        ["provider.delivery"],
        ["forecasting.models", "size"],
        ["forecasting.models", "million"],
        *([["forecasting.lstm", "--torch", torch]] if torch else []),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, newsgroups/ and the rest")
    parser.add_argument("work", type=Path, help="where simulated mail and accounts are kept; about 6 GB")
    parser.add_argument("--torch", help="a Python that has PyTorch, for the LSTM's peer")
    parser.add_argument("--only", action="append", help="run just the benchmark of this name")
    chosen = parser.parse_args()
    chosen.work.mkdir(parents=True, exist_ok=True)
    for name, *arguments in benchmarks(chosen.data, chosen.work, chosen.torch):
        if not chosen.only or name in chosen.only:
            print(f"\n== {name}", flush=True)
            subprocess.run([sys.executable, "-m", f"bench.{name}", *map(str, arguments)], check=True)
