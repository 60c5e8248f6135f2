"""Reading mail on disk with several cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import Any, TypeVar

from foldwise.errors import FoldwiseError
from foldwise.mail.message import Message
from foldwise.mailboxes.file_tree import FileTree
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import Source

Batch = TypeVar("Batch")
Result = TypeVar("Result")

WORTH_WORKERS = 1500  # Messages. Fewer are read sooner than worker processes start.
MAX_WORKERS = 4


def workers_for(source: Source, messages: int, extract: Callable[[Message], object]) -> int:
    """How many should read. They will inherit what `extract` loads on first use."""
    # Only Linux can fork safely, and a worker that had to import everything again would gain little.
    if sys.platform != "linux" or messages < WORTH_WORKERS or not isinstance(source, Maildir | FileTree):
        return 1
    extract(Message("0" * 32, 0.0))
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS)


def spread(work: Callable[[Batch], Result], batches: Iterable[Batch], workers: int) -> Iterator[Result]:
    """Like `map`. Batches and results are pickled; `work` is not."""
    if workers == 1:
        yield from map(work, batches)
        return

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work,))
    try:
        yield from pool.map(_work_in_worker, batches)
    except BrokenExecutor as error:
        raise FoldwiseError(
            "A process that was reading the mail was killed, perhaps for want of memory."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


_work: Callable[[Any], Any]


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Otherwise a worker whose parent was killed would wait for ever, holding its files and locks."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work_in_worker(batch: Any) -> Any:
    return _work(batch)
