"""The accounts that the page serves, as they are added and removed."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from foldwise.app.accounts import account_names
from foldwise.errors import FoldwiseError
from foldwise.web.served_account import ServedAccount

ROLL_CALL_SECONDS = 2


@contextmanager
def served_accounts(names: Sequence[str], *, watched: bool) -> Iterator[Mapping[str, ServedAccount]]:
    """Those of `names` that exist, or without names every account. The mapping keeps itself up to date."""
    accounts: dict[str, ServedAccount] = {}
    stop = threading.Event()

    def call_roll() -> None:
        existing = account_names()
        for name in names or existing:
            if name in existing and name not in accounts:
                accounts[name] = ServedAccount(name, watched=watched)
        for name in accounts.keys() - existing:
            accounts.pop(name).close()

    def follow() -> None:
        while not stop.wait(ROLL_CALL_SECONDS):
            with suppress(FoldwiseError):  # Each view says so if its account cannot be read.
                call_roll()

    call_roll()
    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield accounts
    finally:
        stop.set()
        thread.join()
        for served in accounts.values():
            served.close()
