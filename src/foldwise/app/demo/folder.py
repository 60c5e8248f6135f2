"""The demo's own folder, and the invented mail in it."""

import shutil
from pathlib import Path

from platformdirs import user_cache_path

from foldwise.app.demo.invented.letter import Letter
from foldwise.app.demo.invented.writing import write_maildir
from foldwise.app.demo.invented.year import invent_year, withhold
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError

SEED = 7
UNSORTED_DAYS = 5
MARKER = ".foldwise-demo"
MAIL, STATE = "mail", "state"


def default_directory() -> Path:
    return user_cache_path("foldwise") / "demo"


def write_demo(directory: Path, now: float) -> int:
    """Replaces an earlier demo in `directory`, and nothing else. Gives the number of messages."""
    letters = demo_letters(now)
    try:
        _claim(directory)
        write_maildir(directory / MAIL, letters, now - UNSORTED_DAYS * DAY)
    except OSError as error:
        raise FoldwiseError(f"Cannot write the demo to {directory}: {error.strerror}.") from error
    return len(letters)


def demo_letters(now: float) -> list[Letter]:
    """The year up to `now`, less one monthly bill and one shipping notice that are by now late."""
    letters = invent_year(SEED, now)
    for streams in (("bill/electricity", "bill/phone", "bill/broadband", "bill/card"), ("notice/harbour",)):
        late = [one for one in letters if one.stream in streams and (one.latest or now) < now - 3 * DAY]
        letters = withhold(letters, late[-1])
    return letters


def _claim(directory: Path) -> None:
    if (directory / MARKER).is_file():
        for part in (MAIL, STATE):
            if (directory / part).exists():
                shutil.rmtree(directory / part)
    elif directory.exists() and any(directory.iterdir()):
        raise FoldwiseError(
            f"{directory} holds files that the demo did not write. Name a new or empty folder."
        )
    directory.mkdir(parents=True, exist_ok=True)
    (directory / MARKER).write_text(
        f"`foldwise demo` made this folder, and replaces {MAIL}/ and {STATE}/ each time.\n"
    )
