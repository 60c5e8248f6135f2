"""Reads snapshot 1, which kept filed and unfiled mail in one index and counted lying as a wrong guess."""

import numpy as np

from foldwise.sorting import snapshot
from foldwise.sorting.arrays import TOKEN
from foldwise.sorting.budget import GUESS
from foldwise.sorting.constants import DEPTH, GONE, KEY, KEYS, LAIN, LEFT, OPEN, SIGNS, SUBJECT
from foldwise.sorting.corrections import Corrections
from foldwise.sorting.features import Features
from foldwise.sorting.learner import Learner
from foldwise.sorting.memory import Memory
from foldwise.sorting.snapshot import Arrays


def upgrade(old: Arrays) -> Arrays:
    homes = old["homes"]
    unfiled = _part(old, homes == LEFT, np.arange(len(old["folders"])) == LEFT)
    unfiled |= {"folders": unfiled["folders"][: LEFT + 1], "names": snapshot.pack_json(["", ""])}
    unfiled["lessons"][["rivals", "rival_shares"]] = 0
    filed = _part(old, homes > LEFT, np.arange(len(old["folders"])) > LEFT)
    awaited = {"awaited": old["awaited"], "awaited_bytes": old["workings"]}
    return (
        Learner(old["ranker"], Memory()).to_arrays()
        | filed
        | awaited
        | snapshot.nested("unfiled", Memory().to_arrays() | unfiled)
        | _corrections(old).to_arrays()
        | {"guesses": _guesses(old), "stakes": old["stakes"], "budget": old["budget"]}
    )


def _part(old: Arrays, lessons: np.ndarray, folders: np.ndarray) -> Arrays:
    """A memory with only these lessons and folders."""
    part = {
        name: old[name].copy()
        for name in ("messages", "lessons", "homes", "folders", "names", "correspondents")
    }
    part["messages"][~lessons], part["homes"][~lessons] = 0, GONE
    part["lessons"][~lessons], part["folders"][~folders] = 0, 0
    # The others' postings must go, or a sender whose mail only lay would look known to both parts.
    vocabulary, postings = old["vocabulary"], old["postings"]
    entry, lengths = _entries(old), np.minimum(vocabulary[:, 1], DEPTH)
    ours = lessons[postings >> 8]
    entry, postings = entry[ours], postings[ours]
    left = np.bincount(entry, minlength=len(vocabulary))
    # A full ring keeps its count and its turn. Any other is put in the order of its lessons.
    whole = left == lengths
    order = np.lexsort((np.where(whole[entry], 0, postings), entry))
    counts = np.where(whole, vocabulary[:, 1], left)
    vocabulary = np.column_stack((vocabulary[:, 0], counts))[left > 0].astype(np.int32)
    return part | {
        "vocabulary": vocabulary,
        "postings": postings[order],
        "retracted": np.array((~lessons).sum()),
    }


def _entries(old: Arrays) -> np.ndarray:
    """For each posting, its token's place in the vocabulary."""
    return np.repeat(np.arange(len(old["vocabulary"])), np.minimum(old["vocabulary"][:, 1], DEPTH))


def _guesses(old: Arrays) -> np.ndarray:
    before = old["guesses"]
    guesses = np.zeros(len(before), GUESS)
    for name in ("message", "confidence", "folder", "ease", "stranger", "wanted"):
        guesses[name] = before[name]
    moved_back = np.isin(before["message"], old["messages"][old["lessons"]["weight"] > 1])
    lay = (before["verdict"] != OPEN) & ~before["wanted"] & ~moved_back
    guesses["outcome"], guesses["sign"] = np.where(lay, LAIN, before["verdict"]), SIGNS
    return guesses


def _corrections(old: Arrays) -> Corrections:
    """Their features were not stored, but the index tells their keys and their subjects' words."""
    corrections, corrected = Corrections(), old["lessons"]["weight"] > 1
    theirs = corrected[old["postings"] >> 8]
    tokens = old["vocabulary"][_entries(old)[theirs], 0].astype(TOKEN) << 2
    numbers = old["postings"][theirs] >> 8
    for number in np.flatnonzero(corrected):
        own, message = tokens[numbers == number], int(old["messages"][number])
        folders, time = (
            old["homes"][old["messages"] == message].tolist(),
            float(old["lessons"]["time"][number]),
        )
        subject = own[own >> 2 & 3 == SUBJECT]
        for key in own[own >> 2 & 3 == KEY]:  # One of them is its sender's or its list's.
            packed = np.concatenate((np.full(KEYS, key), subject)).tobytes()
            corrections.add(message, Features("0" * 32, time, "", False, True, False, packed), folders, time)
    return corrections
