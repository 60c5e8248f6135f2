"""The system's refusals while a provider sets things up, in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager

from foldwise.errors import FoldwiseError


@contextmanager
def trying_to(task: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FoldwiseError(f"Could not {task}: {error.strerror or error}.") from error
