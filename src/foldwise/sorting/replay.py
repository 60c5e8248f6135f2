"""Mail in arrival order, with the person's choices revealed late."""

from collections import deque
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

from foldwise.sorting.decision import Decision, Teacher


class Arrival(Protocol):
    @property
    def identity(self) -> str: ...

    @property
    def arrived(self) -> float: ...


T = TypeVar("T")
F = TypeVar("F", bound=Arrival)
F_contra = TypeVar("F_contra", contravariant=True)


class Example(NamedTuple, Generic[F]):
    features: F
    folders: tuple[str, ...] | None  # Each is right. None for mail that the person sent.
    teacher: Teacher = Teacher.CHOSEN


class Replayable(Protocol[F_contra]):
    def decide(self, features: F_contra, now: float) -> Decision: ...

    def note(self, features: F_contra, decision: Decision, now: float, *, moved: bool) -> None: ...

    def learn(self, features: F_contra, folders: tuple[str, ...], now: float, teacher: Teacher) -> None: ...

    def learn_sent(self, features: F_contra) -> None: ...


def in_arrival_order(mail: Iterable[T]) -> list[T]:
    """Of things that have `features`. Ties go by a digest, never by folder."""
    return sorted(mail, key=attrgetter("features.arrived", "features.identity"))


def replay(
    sorter: Replayable[F], examples: Iterable[Example[F]], delay: float
) -> Iterator[tuple[Example[F], Decision]]:
    """Decides on each message, and teaches it `delay` seconds after it arrived. They come in that order."""
    unrevealed: deque[tuple[F, tuple[str, ...], float, Teacher]] = deque()
    for example in examples:
        features, folders, teacher = example
        if folders is None:
            sorter.learn_sent(features)
            continue
        now = features.arrived
        while unrevealed and unrevealed[0][2] <= now:
            sorter.learn(*unrevealed.popleft())
        decision = sorter.decide(features, now)
        sorter.note(features, decision, now, moved=decision.filed)
        unrevealed.append((features, folders, now + delay, teacher))
        yield example, decision
    for lesson in unrevealed:
        sorter.learn(*lesson)
