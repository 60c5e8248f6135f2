"""The lessons of one mailbox, and the signals that they give for a new message."""

from array import array
from typing import Self

import numpy as np
from numpy.typing import NDArray

from foldwise.durations import WEEK
from foldwise.sorting.arrays import Tokens, grown
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import AUTHOR, KEYS, Features
from foldwise.sorting.index import TERM, empty_index, look_up, pack_index, post, unpack_index, with_room
from foldwise.sorting.lessons import FOLDER, GONE, LEFT, LESSON, NAME_WORDS, TALLY, Past
from foldwise.sorting.native import clear, kernel, scratch
from foldwise.sorting.neighbours import descend_softmax, tally_likeness
from foldwise.sorting.shortlist import SHORTLIST
from foldwise.sorting.signals import CHOICE, SOFTMAX, UNIT, Choices, fill_choices
from foldwise.sorting.snapshot import Arrays, pack_names, unpack_names
from foldwise.sorting.words import BODY, PEOPLE, hash_words

LONGEST_SILENCE = WEEK  # Lessons age no further while none is added: a holiday is no change of habit.


@kernel
def _add_lesson(
    past: Past, number: int, tokens: Tokens, earlier: Choices, folder: int, time: float, weight: float
) -> int:
    """Gives the folder's place in `earlier`."""
    terms, right = scratch(len(tokens), TERM), len(earlier) - 1
    look_up(past.lookup, tokens, number, terms)
    clear(past.tallies)
    if not len(earlier):
        tally_likeness(past, terms, time)
    for place in range(len(earlier) - 1):
        if earlier[place]["folder"] < len(past.folders):
            past.tallies[earlier[place]["folder"]]["share"] = earlier[place]["signals"][SOFTMAX] / UNIT
        if earlier[place]["folder"] == folder:
            right = place
    lesson, record = past.lessons[number], past.folders[folder]
    past.homes[number], lesson["time"], lesson["weight"] = folder, time, weight
    descend_softmax(past, number)
    post(past.lookup, terms, number)
    record["first"] = min(record["first"], time) if record["lessons"] else time
    record["last"] = max(record["last"], time)
    record["lessons"] += 1
    return right


class Memory:
    def __init__(self) -> None:
        lessons = np.zeros(0, LESSON), np.zeros(0, np.uint32)
        self.past = Past(empty_index(), *lessons, np.zeros(2, FOLDER), np.zeros(0, "f4"), np.zeros(2, TALLY))
        self.names = [LEAVE, LEAVE]  # By number. A dropped folder's number is not used again.
        self.numbers = {LEAVE: LEFT}
        self._messages = array("q")  # By lesson. A message in several folders has several, in a row.
        self._first_lesson: dict[int, int] = {}
        self._newest = -np.inf
        self._correspondents: set[int] = set()

    def __len__(self) -> int:
        return len(self._messages)

    def choices(self, features: Features, now: float) -> Choices:
        choices = np.empty(SHORTLIST + 1, CHOICE)
        count = fill_choices(
            self.past,
            len(self._messages),
            features.tokens,
            features.reply,
            features.addressed,
            features.key(AUTHOR) in self._correspondents,
            min(now, self._newest + LONGEST_SILENCE),
            choices,
        )
        return choices[:count]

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
            self._make_room(number, len(tokens))
            right = min(right, _add_lesson(self.past, number, tokens, earlier, folder, time, weight))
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
        return pack_index(self.past.lookup) | {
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
        memory, lessons, folders = cls(), arrays["lessons"], arrays["folders"]
        room = np.zeros(len(lessons), np.float32), np.zeros(len(folders), TALLY)
        memory.past = Past(unpack_index(arrays), lessons, arrays["homes"], folders, *room)
        memory.names = unpack_names(arrays["names"])
        memory.numbers |= {name: number for number, name in enumerate(memory.names) if name}
        memory._messages.frombytes(arrays["messages"].tobytes())
        memory._first_lesson = dict(zip(memory._messages[::-1], range(len(lessons))[::-1], strict=True))
        memory._newest = float(arrays["newest"])
        memory._correspondents = set(arrays["correspondents"].tolist())
        return memory

    def _make_room(self, number: int, tokens: int) -> None:
        past = self.past
        if (index := with_room(past.lookup, tokens)) is not past.lookup or number == len(past.lessons):
            larger = {
                name: grown(getattr(past, name), number + 1) for name in ("lessons", "homes", "cosines")
            }
            self.past = past._replace(lookup=index, **larger)

    def _forget(self, lessons: int | NDArray[np.bool_]) -> None:
        self.past.homes[lessons], self.past.lessons[lessons] = GONE, np.zeros((), LESSON)

    def _open(self, folder: str) -> int:
        number = len(self.names)
        folders = np.append(self.past.folders, np.zeros(1, FOLDER))
        self.past = self.past._replace(folders=folders, tallies=np.zeros(len(folders), TALLY))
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
