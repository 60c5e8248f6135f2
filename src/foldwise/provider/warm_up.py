"""Libraries and weights load on first use, which takes longer than a delivery will wait."""

from foldwise.kinds.classifier import classify_kind
from foldwise.mail.parsing import parse_message
from foldwise.sorting.features import extract_features
from foldwise.sorting.sorter import Sorter

MESSAGE = b"From: a@example.org\nSubject: A note\nContent-Type: text/html\n\n<p>A few words.</p>\n"


def warm_up() -> None:
    message = parse_message(MESSAGE, 0)
    classify_kind(message)
    Sorter.restore(Sorter().snapshot()).decide(extract_features(message), 0)
