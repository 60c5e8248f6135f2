"""A table or a page about someone's mail, written where they asked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from foldwise.errors import FoldwiseError

OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_output(path: Path) -> None:
    """Before the work, not after it."""
    if not path.parent.is_dir():
        raise FoldwiseError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".csv", ".html", ".htm"):
        raise FoldwiseError(f"{path} exists and may be mail, so it stays. Name a .csv or .html file.")


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    def private(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)  # It names the person's folders, senders and subjects.

    try:
        # A file's name need not be UTF-8.
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="", opener=private) as file:
            yield file
    except OSError as error:
        raise FoldwiseError(f"Cannot write {path}: {error.strerror}.") from error
