"""Examples to weights."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

from foldwise.kinds.classifier import KINDS
from foldwise.kinds.evidence import evidence_of
from foldwise.kinds.features import is_of_ideas, key_of
from foldwise.kinds.kind import Kind
from foldwise.kinds.table import Table
from training.kinds.examples import ALARMS, LANGUAGES, Example, Writer, lines_of
from training.kinds.fitting import Fit, fit

LEXICON = Path(__file__).with_name("lexicon.txt")
EXAMPLES_OF_A_KIND = 300  # In a language with a share of one.
MIN_SOURCES = 7  # Real senders or invented messages. A rarer feature could give away what a person wrote.
MEANING_SIZE = 160
COMMON, MOST_IMPORTANCE = 1000, 8  # Real messages of a kind; a rarer kind's count for more.
IDEA_SCALE, WORD_SCALE = 2.5, 0.8  # A larger input needs a smaller weight, so the fit prefers ideas to words.

Evidence = list[tuple[np.ndarray, np.ndarray]]


class Trainer:
    def __init__(self, teacher: Path) -> None:
        named = (line.split(": ") for line in lines_of(LEXICON))
        self.lexicon = {idea: entries.split() for idea, entries in named}
        numbered = reversed(list(enumerate(self.lexicon.values(), 1)))  # So an entry keeps its first idea.
        ideas = {key_of(entry): idea for idea, entries in numbered for entry in entries}
        self.lexicon_keys = np.array(list(ideas), np.uint32)
        self.ideas = np.array(list(ideas.values()), np.uint8).view(np.int8)[:, None]
        with np.load(teacher) as taught:
            self.words, self.vectors = taught["words"].tolist(), main_directions(taught["vectors"])
        self.word_keys = np.array([key_of(word) for word in self.words], np.uint32)

    def invent(self, real: list[Example], usable: Callable[[str], bool]) -> list[Example]:
        # With real passages in invented mail, "sounds real" cannot come to mean a kind.
        texts = [each.message.text.split() for each in real if each.kind is Kind.NEWSLETTER]
        passages = [" ".join(filter(str.isalpha, words[40:100])) for words in texts]
        invented = []
        for language, share in LANGUAGES.items():
            writer = Writer(language, self.words, passages if language == "en" else [""], self.lexicon)
            invented += writer.write(EXAMPLES_OF_A_KIND * share, usable)
        return invented

    def evidence(self, examples: list[Example]) -> Evidence:
        lexicon = Table(self.lexicon_keys, self.ideas)
        return [evidence_of(example.message, lexicon)[:2] for example in examples]

    def fit(self, examples: list[Example]) -> tuple[np.ndarray, Fit]:
        """The features' keys, and their weights."""
        evidence = self.evidence(examples)
        keys = np.union1d(widespread_keys(examples, evidence), self.word_keys)
        scales = np.where(is_of_ideas(keys), IDEA_SCALE, WORD_SCALE).astype(np.float32)
        meanings = np.zeros((len(keys), MEANING_SIZE), np.float32)
        meanings[np.searchsorted(keys, self.word_keys)] = self.vectors
        kinds = np.array([[each.kind is kind for kind in KINDS] for each in examples], np.float32)
        # Each alarm is told from routine mail alone: it does no harm if it also rings for another's cause.
        answers = [[{alarm: 1, "": 0}.get(each.alarm, np.nan) for alarm in ALARMS] for each in examples]
        features = matrix(evidence, keys) @ sparse.diags_array(scales)
        fitted = fit(features, meanings, kinds, np.array(answers, np.float32), importance(examples))
        return keys, Fit(fitted.weights * scales[:, None], fitted.biases)

    def scores(self, keys: np.ndarray, fitted: Fit, examples: list[Example]) -> np.ndarray:
        return matrix(self.evidence(examples), keys) @ fitted.weights + fitted.biases

    def save(self, keys: np.ndarray, fitted: Fit, path: Path) -> None:
        steps = np.abs(fitted.weights).max(axis=0) / 127
        weights = np.rint(fitted.weights / steps).astype(np.int8)
        lexicon = {"lexicon_keys": self.lexicon_keys, "ideas": self.ideas}
        np.savez(path, keys=keys, weights=weights, steps=steps, biases=fitted.biases, **lexicon)


def importance(examples: list[Example]) -> np.ndarray:
    """The few real bills and bookings would be lost among the invented ones."""
    real = Counter(each.kind for each in examples if each.source)
    factors = [(COMMON / real[each.kind]) ** 0.5 if each.source else 1 for each in examples]
    return np.array(factors, np.float32).clip(1, MOST_IMPORTANCE)


def main_directions(vectors: np.ndarray) -> np.ndarray:
    """Evened out halfway, so that the first few do not drown the rest."""
    vectors = vectors - vectors.mean(axis=0, dtype=np.float32)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    vectors = vectors @ (directions[:, -MEANING_SIZE:] * variances[-MEANING_SIZE:] ** -0.25)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def widespread_keys(examples: list[Example], evidence: Evidence) -> np.ndarray:
    of_source = defaultdict(list)
    for number, (example, (keys, _)) in enumerate(zip(examples, evidence, strict=True)):
        of_source[example.source or number].append(keys)
    each_once = np.concatenate([np.unique(np.concatenate(keys)) for keys in of_source.values()])
    keys, sources = np.unique(each_once, return_counts=True)
    return keys[sources >= MIN_SOURCES]


def matrix(evidence: Evidence, keys: np.ndarray) -> sparse.csr_array:
    found, values = (np.concatenate(part) for part in zip(*evidence, strict=True))
    rows = np.repeat(np.arange(len(evidence), dtype=np.int32), [len(each) for each, _ in evidence])
    columns = np.searchsorted(keys, found).clip(max=len(keys) - 1).astype(np.int32)
    known = keys[columns] == found
    return sparse.csr_array((values[known], (rows[known], columns[known])), shape=(len(evidence), len(keys)))
