"""The queue: an account does one thing at a time, in order, and none can take up all the room."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from foldwise.errors import FoldwiseError

Result = TypeVar("Result")

THREADS = 4  # So that one account's disk does not hold up the others. They share one core.
ACCOUNT_SHARE = 4  # One account may fill a quarter of the queue.
ASIDE = ""  # No account has this name.


class Overloaded(FoldwiseError):
    def __init__(self) -> None:
        super().__init__("The queue is full. Try again shortly.")


@dataclass(slots=True)
class _Line:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


class AccountQueue:
    def __init__(self, longest: int) -> None:
        self.length, self._longest = 0, longest
        self._lines: dict[str, _Line] = {}
        self._threads = ThreadPoolExecutor(THREADS)
        self._aside = ThreadPoolExecutor(1)

    def check_room(self, account: str) -> None:
        own = line.length if (line := self._lines.get(account)) else 0
        if self.length >= self._longest or own * ACCOUNT_SHARE >= self._longest:
            raise Overloaded

    async def take(self, account: str, work: Callable[[], Result], *, quick: bool = False) -> Result:
        """Work that is `quick` takes less time than handing it to a thread would."""
        if quick and account not in self._lines:
            return work()
        with self._place(account) as line:
            async with line.turn:
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def take_aside(self, work: Callable[[], Result]) -> Result:
        """For slow work that only reads. It holds up no turn, and fills no more room than one account."""
        with self._place(ASIDE):
            return await asyncio.get_running_loop().run_in_executor(self._aside, work)

    def close(self) -> None:
        self._aside.shutdown(cancel_futures=True)
        self._threads.shutdown(cancel_futures=True)

    @contextmanager
    def _place(self, account: str) -> Iterator[_Line]:
        self.check_room(account)
        line = self._lines.setdefault(account, _Line())
        line.length += 1
        self.length += 1
        try:
            yield line
        finally:
            line.length -= 1
            self.length -= 1
            if not line.length:
                del self._lines[account]
