"""The addresses of the pages that are being served. Each holds a lock, which ends with its process."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile

from foldwise.app.page_access.page_file import page_directory
from foldwise.store.files import make_private_directory

PREFIX = "running-"


@contextmanager
def running_at(address: str) -> Iterator[None]:
    directory = page_directory()
    make_private_directory(directory)
    with NamedTemporaryFile("w", prefix=PREFIX, dir=directory) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(address, end="", file=file, flush=True)
        yield


def running_addresses() -> list[str]:
    addresses = []
    for path in page_directory().glob(f"{PREFIX}*"):
        with suppress(FileNotFoundError), path.open() as file:
            if not (address := file.read()):  # It is just starting.
                continue
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                addresses.append(address)
            else:
                path.unlink()  # Its process was killed.
    return sorted(addresses)
