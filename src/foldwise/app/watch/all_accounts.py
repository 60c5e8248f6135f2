"""Keeping accounts sorted: a thread for each, so that one that fails or hangs holds up no other."""

import threading
import time
from collections.abc import Callable, Sequence

from foldwise.app.accounts import NO_ACCOUNT_YET, account_faults, account_names
from foldwise.app.sort import Sorted
from foldwise.app.watch.one_account import Stop, Watcher, log

ROLL_CALL_SECONDS = 2
GRACE_SECONDS = 5


def watch(names: Sequence[str], stop: Stop, count: Callable[[Sorted], None] | None = None) -> None:
    """Returns once `stop` is set. Without names it watches every account, also those added later.

    `count` is told the outcome of each good pass.
    """
    threads: dict[str, threading.Thread] = {}
    _say_what_is_missing(names)
    while not stop.is_set():
        for name in account_names():
            if (name in names or not names) and not (name in threads and threads[name].is_alive()):
                watcher = Watcher(name, stop, count)
                threads[name] = threading.Thread(target=watcher.run, name=name, daemon=True)
                threads[name].start()
        stop.wait(ROLL_CALL_SECONDS)

    # A thread that still waits for its server is left behind: the journal makes that safe.
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in threads.values():
        thread.join(max(0.0, deadline - time.monotonic()))


def _say_what_is_missing(names: Sequence[str]) -> None:
    existing = account_names()
    for fault in [] if names else account_faults():
        log.info(fault)
    if not existing and not names:
        log.info("%s Waiting for it.", NO_ACCOUNT_YET)
    for name in names:
        if name not in existing:
            log.info("%s: There is no such account yet. Waiting for it.", name)
