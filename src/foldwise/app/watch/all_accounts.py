"""Keeping accounts sorted: a thread for each, so that one that fails or hangs holds up no other."""

import threading
import time
from collections.abc import Sequence

from foldwise.app.accounts import NO_ACCOUNT_YET, account_names
from foldwise.app.watch.one_account import Stop, Watcher, log

ROLL_CALL_SECONDS = 2
GRACE_SECONDS = 5


def watch(names: Sequence[str], stop: Stop) -> None:
    """Returns once `stop` is set. Without names it watches every account, also those added later."""
    threads: dict[str, threading.Thread] = {}
    if not account_names():
        log.info("%s Waiting for it.", NO_ACCOUNT_YET)
    while not stop.is_set():
        for name in account_names():
            if (name in names or not names) and not (name in threads and threads[name].is_alive()):
                threads[name] = threading.Thread(target=Watcher(name, stop).run, name=name, daemon=True)
                threads[name].start()
        stop.wait(ROLL_CALL_SECONDS)

    # A thread that still waits for its server is left behind: the journal makes that safe.
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in threads.values():
        thread.join(max(0.0, deadline - time.monotonic()))
