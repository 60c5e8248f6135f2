"""Compiled code loads on first use, which takes longer than a delivery will wait."""

from foldwise.durations import DAY
from foldwise.mail.parsing import parse_message
from foldwise.sorting.features import extract_features
from foldwise.sorting.replay import Example, replay
from foldwise.sorting.sorter import Sorter

MESSAGE = b"From: a@example.org\nSubject: Note %d\nContent-Type: text/html\n\n<p>A few words.</p>\n"


def warm_up() -> None:
    examples = [
        Example(extract_features(parse_message(MESSAGE % number, 1e9 + number * DAY)), ("Notes",))
        for number in range(100)
    ]
    sorter = Sorter()
    for _ in range(2):
        for example, decision in replay(sorter, examples, 0):
            sorter.explain(example.features, decision)
        sorter = Sorter.restore(sorter.snapshot())
