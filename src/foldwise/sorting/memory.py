"""The lessons of one mailbox, and the signals that they give for a new message."""

from array import array
from typing import Self

import numpy as np
from numpy.typing import NDArray

from foldwise.durations import WEEK
from foldwise.sorting.arrays import TOKEN, Tokens, grown
from foldwise.sorting.constants import BODY, GONE, KEYS, LEFT, NAME_WORDS, PEOPLE
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import AUTHOR, Features
from foldwise.sorting.index import empty_index, pack_index, unpack_index
from foldwise.sorting.lessons import FOLDER, LESSON, Past
from foldwise.sorting.new_lesson import add_lesson
from foldwise.sorting.signals import Choices, find_choices
from foldwise.sorting.snapshot import Arrays, pack_names, unpack_names
from foldwise.sorting.words import hash_words

LONGEST_SILENCE = WEEK  # Lessons age no further while none is added: a holiday is no change of habit.


class Memory:
    def __init__(self) -> None:
        self.past = Past(empty_index(), np.zeros(0, LESSON), np.zeros(0, TOKEN), np.zeros(2, FOLDER))
        self.names = [LEAVE, LEAVE]  # By number. A dropped folder's number is not used again.
        self.numbers = {LEAVE: LEFT}
        self._messages = array("q")  # By lesson. A message in several folders has several, in a row.
        self._first_lesson: dict[int, int] = {}
        self._newest = -np.inf
        self._correspondents: set[int] = set()

    def __len__(self) -> int:
        return len(self._messages)

    def choices(self, features: Features, now: float) -> Choices:
        return find_choices(
            self.past,
            len(self._messages),
            features.tokens,
            features.reply,
            features.addressed,
            features.key(AUTHOR) in self._correspondents,
            min(now, self._newest + LONGEST_SILENCE),
        )

    def numbers_of(self, folders: tuple[str, ...]) -> list[int]:
        """Opens those that are new."""
        return [self.numbers.get(folder) or self._open(folder) for folder in folders]

    def add(
        self, message: int, tokens: Tokens, folders: list[int], time: float, weight: float, earlier: Choices
    ) -> int:
        """Replaces what the message taught before. Gives the first place in `earlier` that was right.

        `earlier` is what `choices` gave for the message, or is empty. It spares a second comparison.
        """
        if message in self._first_lesson:
            self.remove(message)
        self._first_lesson[message], self._newest = len(self._messages), max(self._newest, time)
        right = len(earlier)
        for folder in folders:
            number = len(self._messages)
            self._make_room(number)
            right = min(right, add_lesson(self.past, number, tokens, earlier, folder, time, weight))
            self._messages.append(message)
        return right

    def remove(self, message: int) -> None:
        number = self._first_lesson.pop(message, len(self._messages))
        while number < len(self._messages) and self._messages[number] == message:
            if folder := self.past.homes[number]:
                self.past.folders["lessons"][folder] -= 1
            self._forget(number)
            self._messages[number] = 0
            number += 1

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
        return pack_index(self.past) | {
            "messages": np.array(self._messages),
            "lessons": self.past.lessons[: len(self)],
            "homes": self.past.homes[: len(self)],
            "folders": self.past.folders,
            "newest": np.array(self._newest),
            "names": pack_names(self.names),
            "correspondents": np.array(sorted(self._correspondents), np.uint32),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        memory, lessons = cls(), arrays["lessons"]
        memory.past = Past(unpack_index(arrays), lessons, arrays["homes"], arrays["folders"])
        memory.names = unpack_names(arrays["names"])
        memory.numbers |= {name: number for number, name in enumerate(memory.names) if name}
        memory._messages.frombytes(arrays["messages"].tobytes())
        memory._first_lesson = dict(zip(memory._messages[::-1], range(len(lessons))[::-1], strict=True))
        memory._newest = float(arrays["newest"])
        memory._correspondents = set(arrays["correspondents"].tolist())
        return memory

    def _make_room(self, number: int) -> None:
        past = self.past
        if number == len(past.lessons):
            past.set_lessons(grown(past.lessons, number + 1), grown(past.homes, number + 1))

    def _forget(self, lessons: int | NDArray[np.bool_]) -> None:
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
        self.past.folders[number] = np.zeros((), FOLDER)
        self.names[number] = LEAVE


def short_identity(identity: str) -> int:
    return int(identity[:15], 16)
