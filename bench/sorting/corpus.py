"""The public mailboxes, as examples for the default learner."""

from contextlib import closing
from functools import cache
from pathlib import Path

from foldwise.app.reading.source import read_mail
from foldwise.app.replay.run import timeline_of
from foldwise.mailboxes.local import open_source
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import Features, extract_features
from foldwise.sorting.replay import Example

FILED = [f"filed/{name}" for name in ("beck-s", "kaminski-v", "lokay-m", "williams-w3")]
WHOLE = [
    f"whole/{name}"
    for name in ("arnold-j", "arora-h", "badeer-r", "cuilla-m", "dean-c", "mcconnell-m", "presto-k")
]
INBOXES = [  # Those that have folders too.
    f"inboxes/{name}"
    for name in (
        "cash-m",
        "corman-s",
        "davis-d",
        "donoho-l",
        "mccarty-d",
        "schoolcraft-d",
        "stepenovitch-j",
        "taylor-m",
    )
]
LISTS = ["lists-2002", "lists-2019"]
NEWSGROUPS = "newsgroups"

Examples = list[Example[Features]]


@cache
def examples_of(data: Path, mailbox: str) -> Examples:
    """Read as `foldwise replay` reads them."""
    with closing(open_source(data / mailbox)) as source:
        return timeline_of(read_mail(source, extract_features)).examples


def filed_only(examples: Examples) -> Examples:
    """And sent mail."""
    return [each for each in examples if each.folders != (LEAVE,)]
