"""How long work tells where it has got to."""

from collections.abc import Callable

Report = Callable[[str, int, int], None]  # The stage, how much is done, and the total.


def quiet(stage: str, done: int, total: int) -> None:
    """Tells no one."""
