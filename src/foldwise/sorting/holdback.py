"""The largest cause of little filing, in words, with the one step that would help."""

from enum import StrEnum

LITTLE = 0.25  # Of all mail, filed.
FEW = 200  # Messages in folders.


class Holdback(StrEnum):
    NO_FOLDERS = "no-folders"
    FEW_FILED = "few-filed"
    MOSTLY_KEPT = "mostly-kept"
    UNCLEAR_FOLDERS = "unclear-folders"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Holdback.NO_FOLDERS: (
        "You have filed no mail in folders yourself, so there is no habit to learn. "
        "`foldwise tidy` proposes folders and fills them."
    ),
    Holdback.FEW_FILED: (
        "Too little mail is in your folders to show which moves are safe. "
        "Drag the newest 20 messages of a frequent sender into a folder, and the next ones will follow."
    ),
    Holdback.MOSTLY_KEPT: (
        "Most of this mail is of sorts that you leave in the inbox, so it stays there. "
        "`foldwise tidy` offers to file the machine-made part."
    ),
    Holdback.UNCLEAR_FOLDERS: (
        "Similar mail goes to different folders, so few guesses are sure enough for your budget. "
        "Make a tray with `foldwise folders NAME FOLDER tray`: what you drop there has a looser budget."
    ),
}


def find_holdback(lessons: int, filed: float, kept: float) -> Holdback | None:
    """From the count of messages in folders, and the shares of the latest mail that are filed and kept.

    >>> find_holdback(5000, filed=0.1, kept=0.2).name, find_holdback(5000, filed=0.6, kept=0.2)
    ('UNCLEAR_FOLDERS', None)
    """
    if not lessons:
        return Holdback.NO_FOLDERS
    if filed >= LITTLE:
        return None
    if kept > 1 - kept - filed:
        return Holdback.MOSTLY_KEPT
    return Holdback.FEW_FILED if lessons < FEW else Holdback.UNCLEAR_FOLDERS
