# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Text to hashed features.

Besides words, their stems and pairs of words, there are ideas. The lexicon says that "Passwort" and "mot de
passe" are one idea, so what was learned of two ideas in one language holds in the others.
"""

from unicodedata import normalize

import cython
import numpy as np
from numpy.typing import NDArray

from foldwise.kinds.table import Floats, Keys

if not cython.compiled:
    from foldwise.kinds.table import Table

WORD, STEM, TWO_WORDS, IDEA, TWO_IDEAS, BEGINNING, ENDING = 1, 2, 3, 4, 5, 6, 7  # A key ends in its sort.
IN_SENDER, IN_SUBJECT, IN_OPENING, IN_MIDDLE, IN_CLOSING = 0, 1, 2, 3, 4  # Zones: where a word stands.
ANYWHERE = 5
OPENING_WORDS, MOST_WORDS = 110, 220  # Of one text.
STEM_LENGTH, SHORTEST_PART = 5, 3
REACH = 8  # Two ideas make a pair if they are in one sentence, and at most so many words apart.
HEDGE, HEDGE_REACH = 1, 12  # The lexicon's first idea: "if your flight is cancelled" cancels no flight.
HEDGED = 256  # Ideas are numbered in one signed byte, so with this added they are others.
LONGEST_WORD, MOST_FEATURES = 32, 2048  # features.pxd has arrays of these sizes.
KEY_BITS, SORT_BITS = 0xFFFFFFFF, 7
ZERO, SIGN = 48, 1  # In `_PLAIN`: any digit, and a sign that is a word by itself.


def _plain(character: str) -> int:
    if character.isalpha():
        return ord(normalize("NFD", character.lower())[0])
    return ZERO if character.isdecimal() else SIGN if character in "$€£%" else 0


# Each character as a small letter without its accent, or 0 if it parts words. Only Latin, Greek and
# Cyrillic are read.
_PLAIN = np.array(
    [_plain(chr(code)) if code < 0x530 or code == ord("€") else 0 for code in range(ord("€") + 1)], np.uint32
)
_NO_LEXICON = Table(np.zeros(0, np.uint32), np.zeros((0, 1), np.int8))


def find_features(
    sender: str, subject: str, text: str, closing: str, marks: list[str], lexicon: "Table"
) -> tuple[Keys, Floats]:
    """The key and the value of each feature. A mark is one word that names some fact about the message."""
    reader = _Reader(lexicon)
    for mark in marks:
        reader.next_word(mark, 0)
        reader.add(_key(IDEA, reader.word, -1), 0.4)
    reader.read(IN_SENDER, sender)
    reader.read(IN_SUBJECT, subject)
    reader.read(IN_OPENING, text)
    reader.read(IN_CLOSING, closing)
    return reader.features()


def key_of(entry: str) -> int:
    """The key of a word, or of a lexicon's `stem*`, `*ending` or `two_words`.

    >>> key_of("Café") == key_of("cafe") != key_of("cafe*")
    True
    """
    reader = _Reader(_NO_LEXICON)
    first, _, second = entry.strip("*").partition("_")
    reader.next_word(first[::-1] if entry.startswith("*") else first, 0)
    word = reader.word
    if second:
        reader.next_word(second, 0)
        return _key(TWO_WORDS, word, reader.word)
    return _key(ENDING if entry.startswith("*") else BEGINNING if entry.endswith("*") else WORD, word, 0)


def is_of_ideas(keys: Keys) -> NDArray[np.bool_]:
    """Which of these features are the same in every language."""
    return np.isin(keys & SORT_BITS, (IDEA, TWO_IDEAS))


def _key(sort: int, first: int, second: int) -> int:
    mixed = (first * 0x2545F491 + second * 0x1B873593 + sort) & KEY_BITS
    mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6D & KEY_BITS
    mixed = (mixed ^ mixed >> 13) * 0x297A2D39 & KEY_BITS
    return mixed & ~SORT_BITS | sort


def _extended(word: int, letter: int) -> int:
    return (word * 0x01000193 + letter) & KEY_BITS


class _Reader:
    """Goes through a message's texts word by word, and gathers their features."""

    def __init__(self, lexicon: "Table") -> None:
        self.lexicon, self.found = lexicon, 0
        if not cython.compiled:  # Compiled, these are arrays inside the object, and begin as zeros.
            self.letters, self.beginnings = [0] * LONGEST_WORD, [0] * LONGEST_WORD
            self.ideas, self.idea_places = [0] * REACH, [0] * REACH
            self.keys, self.values = [0] * MOST_FEATURES, [0.0] * MOST_FEATURES
            self.places = [0] * 2 * MOST_FEATURES

    def features(self) -> tuple[Keys, Floats]:
        keys, values = np.empty(self.found, np.uint32), np.empty(self.found, np.float32)
        key_view, value_view = keys, values
        for place in range(self.found):
            key_view[place], value_view[place] = self.keys[place], self.values[place]
        return keys, values

    def read(self, zone: int, text: str) -> None:
        at = previous = self.ideas_found = self.words = 0
        self.hedged_until = 0
        while self.words < MOST_WORDS:
            at = self.next_word(text, at)
            if not self.length:
                break
            if self.begins_sentence and zone != IN_SENDER:
                previous = self.ideas_found = self.hedged_until = 0
            self.words += 1
            self.zone = IN_MIDDLE if zone == IN_OPENING and self.words > OPENING_WORDS else zone
            self.add_word(previous)
            previous = self.word

    def next_word(self, text: str, at: int) -> int:
        """Reads the word from `at` on, and gives its end. Links are skipped, and digits are all alike."""
        end, length, digits = len(text), 0, 0
        self.word, self.begins_sentence = 0, False
        while at < end:
            code = ord(text[at])
            letter = _PLAIN[code] if code < _PLAIN.shape[0] else 0
            if letter == SIGN:
                if not length:
                    self.word, self.length = code, 1
                    return at + 1
                break
            if letter:
                if length < LONGEST_WORD:
                    self.word = _extended(self.word, letter)
                    self.letters[length], self.beginnings[length] = letter, self.word
                    length += 1
                    digits += letter == ZERO
            elif length and at + 2 < end and text[at] == ":" and text[at + 1] == text[at + 2] == "/":
                while at < end and text[at] > " ":
                    at += 1
                self.word = length = digits = 0
            elif length and not 0x300 <= code < 0x370:  # An accent may follow its letter.
                break
            elif text[at] in ".!?" and at + 1 < end and text[at + 1] <= " ":
                self.begins_sentence = True
            at += 1
        self.length = length
        if digits > 1 and (digits < length or length > 9):  # Some reference number: only its shape counts.
            self.word, self.length = 2 * min(length // 5, 2) + (digits < length) + 1, 1
        return at

    def add_word(self, previous: int) -> None:
        zone, word = self.zone, self.word
        if zone == IN_SENDER:
            value, shared = 0.25, 0.1
        elif zone == IN_SUBJECT:
            value = shared = 0.3
        else:  # What a message is about comes early, and footers are alike in all kinds of mail.
            value = shared = 0.04 if zone == IN_CLOSING else 13 / (self.words + 100.0)
        place = min(zone, IN_OPENING)
        self.add(_key(WORD, word, 0), shared)
        stem = self.beginnings[STEM_LENGTH - 1] if self.length > STEM_LENGTH else word
        self.add(_key(STEM, stem, place), value)
        two_words = _key(TWO_WORDS, previous, word)
        if zone <= IN_OPENING:
            self.add(two_words, value)
        self.add_idea(self.lexicon.first(two_words), value)
        self.add_idea(self.idea_of_word(), value)
        self.add_idea(self.idea_of_ending(), value)

    def idea_of_word(self) -> int:
        idea, length = self.lexicon.first(_key(WORD, self.word, 0)), self.length
        while not idea and length >= SHORTEST_PART:
            idea = self.lexicon.first(_key(BEGINNING, self.beginnings[length - 1], 0))
            length -= 1
        return idea

    def idea_of_ending(self) -> int:
        idea = ending = 0
        for length in range(1, self.length - SHORTEST_PART + 1):
            ending = _extended(ending, self.letters[self.length - length])
            if length > SHORTEST_PART:
                idea = self.lexicon.first(_key(ENDING, ending, 0)) or idea
        return idea

    def add_idea(self, idea: int, value: float) -> None:
        if not idea:
            return
        if idea == HEDGE:
            self.hedged_until, self.ideas_found = self.words + HEDGE_REACH, 0
            return
        if self.words < self.hedged_until:
            idea += HEDGED
        self.add(_key(IDEA, idea, min(self.zone, IN_OPENING)), value)
        if self.zone == IN_SENDER:
            return
        self.add(_key(IDEA, idea, ANYWHERE), value)
        for back in range(1, min(self.ideas_found, REACH) + 1):
            slot = (self.ideas_found - back) % REACH
            other = self.ideas[slot]
            if other != idea and self.words - self.idea_places[slot] <= REACH:
                self.add(_key(TWO_IDEAS, min(idea, other), max(idea, other)), value)
        slot = self.ideas_found % REACH
        self.ideas[slot], self.idea_places[slot] = idea, self.words
        self.ideas_found += 1

    def add(self, key: int, value: float) -> None:
        """A feature counts once, with its greatest value."""
        slot = key & (2 * MOST_FEATURES - 1)
        while self.places[slot] and self.keys[self.places[slot] - 1] != key:
            slot = (slot + 1) & (2 * MOST_FEATURES - 1)
        if self.places[slot]:
            self.values[self.places[slot] - 1] = max(self.values[self.places[slot] - 1], value)
        elif self.found < MOST_FEATURES:
            self.keys[self.found], self.values[self.found] = key, value
            self.found += 1
            self.places[slot] = self.found
