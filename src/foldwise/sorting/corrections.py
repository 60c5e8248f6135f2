"""The person's corrections, and the guesses that they overrule."""

from collections.abc import Callable
from typing import NamedTuple, Self

from foldwise.durations import DAY
from foldwise.sorting.constants import SERIES
from foldwise.sorting.features import Features
from foldwise.sorting.groups import habit
from foldwise.sorting.lessons import Past
from foldwise.sorting.likeness import RECURRING
from foldwise.sorting.snapshot import Arrays, pack_blobs, pack_json, unpack_blobs, unpack_json

MOST_COMPARED = 50  # Of one sender's or list's corrections, the latest.
CHANGE_OF_MIND = 2  # More corrections than this, of one sender or list to one place, are the same news,
SPAN = 30 * DAY  # if they come so close together.


class Correction(NamedTuple):
    features: Features
    folders: list[int]
    time: float


class Corrections:
    def __init__(self) -> None:
        self._by_stream: dict[int, dict[int, Correction]] = {}  # And then by message.
        self._streams: dict[int, list[int]] = {}  # By message.

    def add(self, message: int, features: Features, folders: list[int], time: float) -> None:
        correction = Correction(features, folders, time)
        self._by_stream.setdefault(features.stream, {})[message] = correction
        self._streams.setdefault(message, []).append(features.stream)

    def remove(self, message: int) -> None:
        for stream in self._streams.pop(message, ()):
            self._by_stream[stream].pop(message, None)

    def is_old_news(self, features: Features, folders: list[int], time: float) -> bool:
        """One change of mind makes many guesses wrong at once, and says little about other senders'."""
        earlier = self._latest(features)
        return sum(each.folders == folders and time - each.time < SPAN for each in earlier) >= CHANGE_OF_MIND

    def overrule(
        self, filed: Past, features: Features, folder: int, alike: Callable[[Features, Features], bool]
    ) -> bool:
        """Whether like mail was corrected elsewhere, and fewer than two have gone to `folder` since."""
        if not (corrections := self._latest(features)):
            return False
        own = habit(filed, features.key(SERIES), folder)
        if features.listed or own.seen < RECURRING:
            own = habit(filed, features.stream, folder)
        return any(
            folder not in each.folders and each.time > own.last_but_one and alike(features, each.features)
            for each in corrections
        )

    def merge_folders(self, old: int, kept: int) -> None:
        for corrections in self._by_stream.values():
            for each in corrections.values():
                each.folders[:] = [kept if folder == old else folder for folder in each.folders]

    def drop_folder(self, folder: int) -> None:
        for corrections in self._by_stream.values():
            for message in [message for message, each in corrections.items() if each.folders == [folder]]:
                del corrections[message]

    def to_arrays(self) -> Arrays:
        rows = [row for corrections in self._by_stream.values() for row in corrections.items()]
        features = pack_blobs("corrected", [(message, each.features.pack()) for message, each in rows])
        return features | {"corrections": pack_json([each[1:] for _, each in rows])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        corrections = cls()
        rows = zip(unpack_blobs("corrected", arrays), unpack_json(arrays["corrections"]), strict=True)
        for (message, features), (folders, time) in rows:
            corrections.add(message, Features.unpack(features), folders, time)
        return corrections

    def _latest(self, features: Features) -> list[Correction]:
        known = self._by_stream.get(features.stream)
        return list(known.values())[-MOST_COMPARED:] if known else []
