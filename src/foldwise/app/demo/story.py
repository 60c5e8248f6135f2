"""What the demo's invented person does with their mail client. Foldwise is told none of it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from foldwise.app.demo.invented.letter import INBOX, JUNK, SENT, Letter
from foldwise.app.demo.invented.writing import make_folder, write_maildir

FILED_BY_HAND = ("Work/Heron", "Work/Kestrel", "Family")
CORRECTED = "Work/Reports"


def let_it_pile_up(mail: Path, letters: list[Letter]) -> None:
    """One inbox and no folders. The adverts are never opened."""
    heap = _unfiled(letters)
    write_maildir(mail, [each for each in heap if each.stream != "advert"])
    deliver(mail, [each for each in heap if each.stream == "advert"])


def deliver(mail: Path, letters: list[Letter]) -> None:
    write_maildir(mail, _unfiled(letters), unsorted_since=0)


def file_by_hand(mail: Path, letters: list[Letter]) -> Counter[str]:
    """Two projects and the family get folders, and one backup report gets another. Gives the counts."""
    report = [each for each in letters if each.folder == CORRECTED][-1]
    moving = [each for each in letters if each.folder in FILED_BY_HAND] + [report]
    files = {file.read_bytes(): file for file in mail.glob("**/cur/*")}  # A move gives a file a new name.
    for letter in moving:
        file = files[letter.raw]
        file.rename(make_folder(mail, letter.folder) / "cur" / file.name)
    return Counter(letter.folder for letter in moving)


def _unfiled(letters: list[Letter]) -> list[Letter]:
    return [each if each.folder in (SENT, JUNK) else replace(each, folder=INBOX) for each in letters]
