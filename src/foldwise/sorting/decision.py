"""The values that go into and come out of a sorter."""

from enum import StrEnum
from typing import NamedTuple

LEAVE = ""  # The outcome "leave it in the inbox", wherever a folder's name could stand.


class Teacher(StrEnum):
    """How a lesson came about."""

    CHOSEN = "chosen"  # The person put it in a folder. With LEAVE: they did not file it.
    IGNORED = "ignored"  # With LEAVE: it lay unread, so they never weighed it.
    KEPT = "kept"  # With LEAVE: they said so, or flagged or answered it and left it.
    CORRECTED = "corrected"  # The person moved mail that Foldwise had filed.
    CONFIRMED = "confirmed"  # Foldwise filed it, and the person read it and let it be.


class Reason(StrEnum):
    """Why mail is filed or stays."""

    SAFE = "safe"
    USUALLY_LEFT = "usually-left"  # It is likelier than not that the person keeps such mail.
    OFTEN_LEFT = "often-left"  # The folder is clear, but the person may well keep such mail in the inbox.
    UNSURE = "unsure"  # Guesses this uncertain have been wrong more often than the budget allows.
    UNPROVEN = "unproven"  # The account or the folder has not yet earned filing.
    AT_STAKE = "at-stake"  # Enough similar mail has been filed and the person has not checked it.
    OVERRULED = "overruled"  # The person has just corrected mail like it.


class Candidate(NamedTuple):
    folder: str
    probability: float


class Decision(NamedTuple):
    guess: str  # The likeliest outcome: a folder or LEAVE.
    confidence: float  # Of a folder, its probability if the mail is filed. Of LEAVE, that the mail is kept.
    reason: Reason
    candidates: tuple[Candidate, ...] = ()  # The three likeliest folders, best first; never LEAVE.
    workings: bytes = b""  # What the learner saw, so that it can improve once the outcome is known.

    @property
    def filed(self) -> bool:
        return self.reason is Reason.SAFE
