"""`Workers` on a Dask cluster. Dask runs a lost worker's tasks again on the others."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, TypeVar

from foldwise.errors import FoldwiseError
from foldwise.extras import require
from foldwise.progress import Report, quiet

require("cluster", "--scheduler")
import distributed  # noqa: E402

Item = TypeVar("Item")
Result = TypeVar("Result")
Whole = TypeVar("Whole")

PATIENCE = 10  # Seconds, to reach the scheduler and again to find a worker.


class Cluster:
    def __init__(self, client: Any, report: Report) -> None:
        self.client, self.report = client, report

    def map(self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        self.report(stage, 0, len(items))
        pending = self.client.map(task, items, pure=False)[::-1]
        while pending:
            yield pending.pop().result()  # Dropping the future frees its result on the worker.
            self.report(stage, len(items) - len(pending), len(items))

    def combine(
        self,
        stage: str,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        merge: Callable[[list[Result], Report], Whole],
    ) -> Whole:
        self.report(stage, 0, 1)
        results = self.client.map(task, items, pure=False)
        whole: Whole = self.client.submit(merge, results, quiet, pure=False).result()
        self.report(stage, 1, 1)
        return whole


@contextmanager
def connect(address: str, report: Report) -> Iterator[Cluster]:
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FoldwiseError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise FoldwiseError(f"The Dask scheduler at {address} has no workers.") from error
        # Users are dealt into parts by polars' hash, which may change between its releases.
        for package in ("foldwise", "polars"):
            for worker, theirs in client.run(version, package, on_error="return").items():
                if theirs != version(package):
                    raise FoldwiseError(f"The worker at {worker} needs {package} {version(package)}.")
        try:
            yield Cluster(client, report)
        except dask.KilledWorker as error:
            raise FoldwiseError("One task killed several workers in turn; they may lack memory.") from error
        except dask.client.FutureCancelledError as error:
            raise FoldwiseError(f"The Dask scheduler at {address} dropped the work: {error}") from error
