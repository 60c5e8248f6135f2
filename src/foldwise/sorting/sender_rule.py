"""The yardstick: file each message where its sender's last one went."""

from typing import Protocol

from foldwise.sorting.decision import LEAVE, Decision, Reason, Teacher

_STAY = Decision(LEAVE, 1.0, Reason.USUALLY_LEFT)


class FromSender(Protocol):
    @property
    def sender(self) -> str: ...


class Unchecked:
    """For learners that `replay` drives, but that keep no record of their guesses and ignore sent mail."""

    def note(self, features: object, decision: Decision, now: float, *, moved: bool) -> None:
        """Their thresholds are fixed, so a guess's outcome is no evidence."""

    def learn_sent(self, features: object) -> None:
        """They have no address book."""


class SenderRule(Unchecked):
    def __init__(self) -> None:
        self._decisions: dict[str, Decision] = {}

    def decide(self, features: FromSender, now: float) -> Decision:
        return self._decisions.get(features.sender, _STAY)

    def learn(
        self, features: FromSender, folders: tuple[str, ...], now: float, teacher: Teacher = Teacher.CHOSEN
    ) -> None:
        folder = folders[0]
        if features.sender:
            self._decisions[features.sender] = (
                _STAY if folder == LEAVE else Decision(folder, 1.0, Reason.SAFE)
            )
