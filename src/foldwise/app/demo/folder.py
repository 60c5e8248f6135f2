"""The demo's own folder, and the invented mail in it."""

import shutil
from pathlib import Path

from platformdirs import user_cache_path

from foldwise.app.demo.invented.letter import Letter
from foldwise.app.demo.invented.year import invent_year, withhold
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError

SEED = 7
UNSORTED_DAYS = 14
MARKER = ".foldwise-demo"
MAIL, FILED, STATE = "mail", "filed", "state"


def default_directory() -> Path:
    return user_cache_path("foldwise") / "demo"


def demo_letters(now: float) -> list[Letter]:
    """The year up to `now`, less one monthly bill and one shipping notice that are by now late."""
    letters = invent_year(SEED, now)
    for streams in (("bill/electricity", "bill/phone", "bill/broadband", "bill/card"), ("notice/harbour",)):
        late = [one for one in letters if one.stream in streams and (one.latest or now) < now - 3 * DAY]
        letters = withhold(letters, late[-1])
    return letters


def claim(directory: Path) -> None:
    """Clears an earlier demo away, and refuses any other folder that is not empty."""
    if (directory / MARKER).is_file():
        for part in (MAIL, FILED, STATE):
            if (directory / part).exists():
                shutil.rmtree(directory / part)
    elif directory.exists() and any(directory.iterdir()):
        raise FoldwiseError(
            f"{directory} holds files that the demo did not write. Name a new or empty folder."
        )
    directory.mkdir(parents=True, exist_ok=True)
    (directory / MARKER).write_text(
        f"`foldwise demo` made this folder, and replaces {MAIL}/, {FILED}/ and {STATE}/ each time.\n"
    )
