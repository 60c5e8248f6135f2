"""Whole commands and the library, timed on a quiet machine: `python -m bench.speed.commands DATA WORK`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.speed.simulated import write_maildir

FOLDWISE = Path(sys.executable).with_name("foldwise")


FILED = ("filed/beck-s", "filed/lokay-m", "filed/williams-w3", "filed/kaminski-v")
REAL = (*FILED, "lists-2002", "lists-2019", "newsgroups")


class Cost(NamedTuple):
    wall: float
    cpu: float  # With its worker processes.
    megabytes: float  # Peak resident, of its largest process.

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.megabytes:5.0f} MB"


def measure(*command: object, runs: int = 3, stdin: Path = Path(os.devnull)) -> Cost:
    """The median run."""
    costs = []
    for _ in range(runs):
        with stdin.open("rb") as file:
            start = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdin=file, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"Failed: {command}")
        costs.append(
            Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
        )
    return sorted(costs)[runs // 2]


def summed_megabytes(*command: object) -> float:
    """The peak of all its processes together, with shared pages counted once."""
    process, peak = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))
        time.sleep(0.01)
    return peak / 2**20


def time_replay(name: str, source: Path, scratch: Path, runs: int) -> None:
    """They take turns, so that a slow minute costs both. The median of each."""
    # Into the page cache, or whoever ran first would pay for both.
    subprocess.run(
        ["find", source, "-type", "f", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True
    )
    commands = (
        (FOLDWISE, "replay", source, "--decisions", scratch / "decisions.csv"),
        (sys.executable, "-m", "bench.sorting.vowpal", source),
    )
    turns = [[measure(*command, runs=1) for command in commands] for _ in range(runs)]
    ours, peer = (sorted(costs)[runs // 2] for costs in zip(*turns, strict=True))
    ours = ours._replace(megabytes=summed_megabytes(*commands[0]))
    print(f"replay {name:28} {ours} | Vowpal Wabbit {peer} | {peer.wall / ours.wall:.2f} times", flush=True)


def time_account(maildir: Path) -> None:
    message = next((maildir / "INBOX" / "cur").iterdir())
    print(f"{'add':12} {measure(FOLDWISE, 'add', maildir.name, maildir, runs=1)}")
    print(f"{'classify':12} {measure(FOLDWISE, 'classify', maildir.name, stdin=message, runs=5)}")
    for command, *options in (["sort", "--dry-run"], ["status"], ["folders"], ["history"], ["outlook"]):
        print(f"{command:12} {measure(FOLDWISE, command, maildir.name, *options)}", flush=True)


def main(data: Path, work: Path, huge: bool) -> None:
    sizes = [(2_000, 10), (20_000, 30)] + [(200_000, 300)] * huge
    # Written by another process: a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        maildirs = [
            pool.submit(write_maildir, work / f"simulated-{size[0]}", *size).result() for size in sizes
        ]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = scratch
        print(f"{'--help':12} {measure(FOLDWISE, '--help', runs=5)}")
        for name in REAL:
            time_replay(name, data / name, Path(scratch), runs=5)
        for (messages, folders), maildir in zip(sizes, maildirs, strict=True):
            print(f"\n{messages:,} simulated messages in {folders} folders")
            time_replay(maildir.name, maildir, Path(scratch), runs=5 if messages < 100_000 else 1)
            time_account(maildir)
            subprocess.run([sys.executable, "-m", "bench.speed.library", maildir], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, newsgroups/ and the rest")
    parser.add_argument("work", type=Path, help="where simulated mailboxes are kept between runs")
    parser.add_argument("--huge", action="store_true", help="also 200,000 messages (2 GB, some minutes)")
    main(**vars(parser.parse_args()))
