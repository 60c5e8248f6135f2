"""Where work that is split by user runs: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

from threadpoolctl import threadpool_limits

from foldwise.progress import Report, quiet

Item = TypeVar("Item")
Result = TypeVar("Result")
Whole = TypeVar("Whole")

MOST_THREADS = 8  # Each holds one part's signals in memory.


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_THREADS)


class Workers(Protocol):
    """Tasks may be run twice, so they must give the same result and write the same files each time."""

    def map(self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Each item's result, in the items' order."""

    def combine(
        self,
        stage: str,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        merge: Callable[[list[Result], Report], Whole],
    ) -> Whole:
        """Every item's result, merged on one worker."""


class Threads:
    def __init__(self, report: Report = quiet) -> None:
        self.report = report

    def map(self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        self.report(stage, 0, len(items))
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(cores()) as pool:
            for done, result in enumerate(pool.map(task, items), 1):
                self.report(stage, done, len(items))
                yield result

    def combine(
        self,
        stage: str,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        merge: Callable[[list[Result], Report], Whole],
    ) -> Whole:
        results = list(self.map(stage, task, items))
        with threadpool_limits(1, "blas"):
            return merge(results, self.report)


@contextmanager
def open_workers(scheduler: str | None = None, report: Report = quiet) -> Iterator[Workers]:
    """This machine's cores, or the workers of the Dask scheduler at that address."""
    if scheduler is None:
        yield Threads(report)
        return
    from foldwise.forecasting.cluster import connect

    with connect(scheduler, report) as cluster:
        yield cluster
