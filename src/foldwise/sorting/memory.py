"""A set of lessons, filed or unfiled, and the signals that they give for a new message."""

from array import array
from typing import Self

import numpy as np
from numpy.typing import NDArray

from foldwise.durations import WEEK
from foldwise.sorting.arrays import TOKEN, Tokens, grown
from foldwise.sorting.constants import BODY, GONE, KEYS, LEFT, NAME_WORDS, PEOPLE
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import AUTHOR, Features
from foldwise.sorting.index import empty_index, pack_index, unpack_index, unpost
from foldwise.sorting.lessons import FOLDER, LESSON, Past
from foldwise.sorting.new_lesson import add_lesson
from foldwise.sorting.signals import Choices, find_choices
from foldwise.sorting.snapshot import Arrays, pack_blobs, pack_json, unpack_blobs, unpack_json
from foldwise.sorting.words import hash_words

LONGEST_SILENCE = WEEK  # Lessons age no further while none is added: a holiday is no change of habit.
REVERSIBLE = 64  # So many of the latest lessons can be removed, and of the replaced revived, without a trace.
SHELVED = np.dtype([("number", "<i8"), ("home", "<u4"), ("lesson", LESSON)])


class Memory:
    def __init__(self) -> None:
        self.past = Past(empty_index(), np.zeros(0, LESSON), np.zeros(0, TOKEN), np.zeros(2, FOLDER))
        self.names = [LEAVE, LEAVE]  # By number. A dropped folder's number is not used again.
        self.numbers = {LEAVE: LEFT}
        self._messages = array("q")  # By lesson. A message in several folders has several, in a row.
        self._first_lesson: dict[int, int] = {}
        self._newest = -np.inf
        self._correspondents: set[int] = set()
        self._receipts: dict[int, bytes] = {}  # By lesson: what `unpost` needs.
        self._shelf: dict[int, bytes] = {}  # By message: the lessons that a later one replaced.
        self._retracted = 0

    def __len__(self) -> int:
        """As the index counts them: with those that were replaced."""
        return len(self._messages) - self._retracted

    def __contains__(self, message: int) -> bool:
        return message in self._first_lesson

    def clock(self, now: float) -> float:
        return min(now, self._newest + LONGEST_SILENCE)

    def lesson_of(self, message: int) -> int | None:
        """The number of its first."""
        return self._first_lesson.get(message)

    def choices(self, features: Features, now: float) -> Choices:
        return find_choices(
            self.past,
            len(self),
            features.tokens,
            features.reply,
            features.addressed,
            self.is_correspondent(features),
            self.clock(now),
        )

    def numbers_of(self, folders: tuple[str, ...]) -> list[int]:
        """Opens those that are new. LEAVE is no folder."""
        return [self.numbers.get(folder) or self._open(folder) for folder in dict.fromkeys(folders) if folder]

    def add(
        self, message: int, tokens: Tokens, folders: list[int], time: float, weight: float, earlier: Choices
    ) -> int:
        """For a message that has no lesson here. Gives the first place in `earlier` that was right.

        `earlier` is what `choices` gave for the message, or is empty. It spares a second comparison.
        """
        self._first_lesson[message], self._newest = len(self._messages), max(self._newest, time)
        past, right = self.past, len(earlier)
        for folder in folders:
            number = len(self._messages)
            self._make_room(number)
            counted = number - self._retracted
            right = min(right, add_lesson(past, number, counted, tokens, earlier, folder, time, weight))
            self._messages.append(message)
            self._receipts[number] = past.receipts[: 2 * len(tokens)].tobytes()
            self._receipts.pop(number - REVERSIBLE, None)
        return right

    def remove(self, message: int) -> None:
        if message in self._first_lesson:
            for number in reversed(self._take_out(message)["number"].tolist()):
                if receipts := self._receipts.pop(number, b""):
                    unpost(self.past, number, np.frombuffer(receipts, TOKEN))
                    self._retracted += 1

    def shelve(self, message: int) -> None:
        """Sets its lessons aside, in case the one that replaces them is taken back."""
        if message in self._first_lesson:
            self._shelf[message] = self._take_out(message).tobytes()
            if len(self._shelf) > REVERSIBLE:
                del self._shelf[next(iter(self._shelf))]

    def has_shelved(self, message: int, folders: list[int], time: float, weight: float) -> bool:
        if message not in self._shelf:
            return False
        shelved = np.frombuffer(self._shelf[message], SHELVED)
        return (shelved["home"].tolist(), *shelved["lesson"][0].item()[:2]) == (folders, time, weight)

    def revive(self, message: int) -> None:
        shelved = np.frombuffer(self._shelf.pop(message), SHELVED)
        numbers = shelved["number"].tolist()
        self.past.homes[numbers], self.past.lessons[numbers] = shelved["home"], shelved["lesson"]
        for number in numbers:
            self._messages[number] = message
        self._first_lesson[message] = numbers[0]
        self._recount(shelved["home"])

    def is_correspondent(self, features: Features) -> bool:
        """Whether the person has written to its sender."""
        return features.key(AUTHOR) in self._correspondents

    def add_correspondents(self, features: Features) -> None:
        tokens = features.tokens[KEYS:]
        self._correspondents.update(tokens[tokens >> 2 & 3 == PEOPLE].tolist())

    def rename(self, old: str, new: str) -> None:
        """Merges the two if `new` is a folder already."""
        if old in (new, LEAVE) or old not in self.numbers:
            return
        number = self.numbers.pop(old)
        if (kept := self.numbers.get(new)) is None:
            self._name(number, new)
            return
        for folders in (self.past.homes, self.past.lessons["rivals"]):
            folders[folders == number] = kept
        merged, source = self.past.folders[kept], self.past.folders[number]
        merged["lessons"] += source["lessons"]
        merged["first"], merged["last"] = (
            min(merged["first"], source["first"]),
            max(merged["last"], source["last"]),
        )
        self._close(number)

    def drop(self, folder: str) -> None:
        if folder != LEAVE and (number := self.numbers.pop(folder, GONE)):
            self._forget(self.past.homes == number)
            self._close(number)

    def to_arrays(self) -> Arrays:
        reversible = pack_blobs("receipts", [*self._receipts.items()]) | pack_blobs(
            "shelf", [*self._shelf.items()]
        )
        return (
            pack_index(self.past)
            | reversible
            | {
                "messages": np.array(self._messages),
                "lessons": self.past.lessons[: len(self._messages)],
                "homes": self.past.homes[: len(self._messages)],
                "folders": self.past.folders,
                "retracted": np.array(self._retracted),
                "names": pack_json(self.names),
                "correspondents": np.array(sorted(self._correspondents), np.uint32),
            }
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        memory, lessons = cls(), arrays["lessons"]
        memory.past = Past(unpack_index(arrays), lessons, arrays["homes"], arrays["folders"])
        memory.names = unpack_json(arrays["names"])
        memory.numbers |= {name: number for number, name in enumerate(memory.names) if name}
        memory._messages.frombytes(arrays["messages"].tobytes())
        memory._first_lesson = dict(zip(memory._messages[::-1], range(len(lessons))[::-1], strict=True))
        memory._first_lesson.pop(0, None)
        memory._newest, memory._retracted = memory._newest_lesson(), int(arrays["retracted"])
        memory._receipts, memory._shelf = (
            dict(unpack_blobs("receipts", arrays)),
            dict(unpack_blobs("shelf", arrays)),
        )
        memory._correspondents = set(arrays["correspondents"].tolist())
        return memory

    def _take_out(self, message: int) -> NDArray[np.void]:
        """Gives the message's lessons, which then teach nothing. Their postings stay."""
        first = end = self._first_lesson.pop(message)
        while end < len(self._messages) and self._messages[end] == message:
            self._messages[end] = 0
            end += 1
        taken, past = np.empty(end - first, SHELVED), self.past
        taken["number"], taken["home"], taken["lesson"] = (
            range(first, end),
            past.homes[first:end],
            past.lessons[first:end],
        )
        self._forget(slice(first, end))
        self._recount(taken["home"])
        return taken

    def _recount(self, folders: Tokens) -> None:
        past = self.past
        for folder in folders[folders != GONE]:
            times = past.lessons["time"][past.homes == folder]
            span = (times.min(), times.max()) if len(times) else (0, 0)
            past.folders[["lessons", "first", "last"]][folder] = len(times), *span
        self._newest = self._newest_lesson()

    def _newest_lesson(self) -> float:
        folders = self.past.folders
        return float(folders["last"][folders["lessons"] > 0].max(initial=-np.inf))

    def _make_room(self, number: int) -> None:
        past = self.past
        if number == len(past.lessons):
            past.set_lessons(grown(past.lessons, number + 1), grown(past.homes, number + 1))

    def _forget(self, lessons: slice | NDArray[np.bool_]) -> None:
        self.past.homes[lessons], self.past.lessons[lessons] = GONE, np.zeros((), LESSON)

    def _open(self, folder: str) -> int:
        number = len(self.names)
        self.past.set_folders(np.append(self.past.folders, np.zeros(1, FOLDER)))
        self.names.append(folder)
        self._name(number, folder)
        return number

    def _name(self, number: int, folder: str) -> None:
        self.numbers[folder], self.names[number] = number, folder
        words = hash_words(folder.rpartition("/")[2], BODY, NAME_WORDS)
        self.past.folders["name"][number] = np.pad(words, (0, NAME_WORDS - len(words)))

    def _close(self, number: int) -> None:
        self._shelf.clear()  # Its lessons may name the folder.
        self.past.folders[number] = np.zeros((), FOLDER)
        self.names[number], self._newest = LEAVE, self._newest_lesson()


def short_identity(identity: str) -> int:
    return int(identity[:15], 16)
