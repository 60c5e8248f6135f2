"""The peer: Python's mail parser, one regex and Vowpal Wabbit. `python -m bench.sorting.vowpal FOLDER_TREE`.

It imports nothing of Foldwise, so that it can be timed as a whole command.
"""

import argparse
import email
import email.utils
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from vowpalwabbit import Workspace

# The most accurate on the Enron mailboxes, of four learning rates and four update rules.
SETTINGS = "--probabilities --loss_function logistic -b 24 -l 8 --adaptive --invariant --quiet"
WORD = re.compile(r"[a-z0-9@._-]{2,}")
BODY_WORD = re.compile(r"[a-z0-9]{2,}")


class Guess(NamedTuple):
    time: float
    confidence: float
    right: bool


def namespace(name: str, words: list[str]) -> str:
    distinct = dict.fromkeys(words)
    return f"|{name}:{max(len(distinct), 1) ** -0.5:.5f} {' '.join(distinct)}"


def read(raw: bytes) -> tuple[float, str]:
    message = email.message_from_bytes(raw)
    parts = (
        part.get_payload(decode=True) for part in message.walk() if part.get_content_maintype() == "text"
    )
    body = b" ".join(parts)[:6000].decode("latin-1").lower()
    people = " ".join(str(message.get(name, "")) for name in ("From", "To", "Cc")).lower()
    date = email.utils.parsedate_tz(str(message.get("Date", "")))
    spaces = (
        namespace("b", BODY_WORD.findall(body)),
        namespace("s", BODY_WORD.findall(str(message.get("Subject", "")).lower())),
        namespace("p", WORD.findall(people)),
    )
    return email.utils.mktime_tz(date) if date else 0, " ".join(spaces)


def new_model(folders: int) -> Workspace:
    return Workspace(f"--oaa {folders} {SETTINGS}")


def replay(tree: Path, delay: float) -> list[Guess]:
    folders = sorted(path for path in tree.iterdir() if path.is_dir())
    mail = sorted(
        (*read(path.read_bytes()), label)
        for label, folder in enumerate(folders)
        for path in (folder / "cur" if (folder / "cur").is_dir() else folder).iterdir()
    )
    model = new_model(len(folders))
    unrevealed: deque[tuple[float, str]] = deque()
    guesses = []
    for time, line, label in mail:
        while unrevealed and unrevealed[0][0] <= time:
            model.learn(unrevealed.popleft()[1])
        chances = model.predict(line)
        guesses.append(Guess(time, max(chances), chances.index(max(chances)) == label))
        unrevealed.append((time + delay, f"{label + 1} {line}"))
    return guesses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    guesses = replay(parser.parse_args().tree, delay=86400)
    print(f"{len(guesses)} messages, top-1 {sum(guess.right for guess in guesses) / len(guesses):.3f}")
