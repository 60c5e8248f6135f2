"""Writing one message's lesson, in the store, the journal and the sorter at once."""

from collections import Counter

from foldwise.app.accounts import Account
from foldwise.app.forgery import seems_forged
from foldwise.app.teaching import reading_habits
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Mail

NOWHERE = ""  # The role of mail that has not been observed before.


class LessonBook:
    """It changes the `Mail` that it is given, and its caller saves that."""

    def __init__(self, account: Account, now: float) -> None:
        self.taught: Counter[Teacher] = Counter()
        self.found_filed = 0  # Filings by the person that the sorter had made no guess about.
        self.notices: list[str] = []
        self._store, self._model, self._now = account.store, account.model, now

    def recall(self, mail: Mail, filing: Move) -> None:
        """After a database is lost, the journal's copy tells who put the message where."""
        mail.pinned = True
        if filing.mover is Mover.KIND and filing.outcome is not Outcome.CORRECTED:
            return
        if filing.lesson and not any(map(self._store.folders.was_dropped, filing.lesson)):
            teacher = Teacher.CORRECTED if filing.outcome is Outcome.CORRECTED else Teacher.CONFIRMED
            self.teach(mail, filing.lesson, teacher)

    def reopen(self, mail: Mail, filing: Move) -> Move:
        """A correction was taken back, so the filing is as it was before."""
        self.forget(mail)
        self._store.journal.judge(filing, Outcome.UNSEEN)
        return filing._replace(outcome=Outcome.UNSEEN, lesson=None)

    def correct(self, mail: Mail, filing: Move, folders: tuple[str, ...]) -> None:
        self.teach(mail, folders, Teacher.CORRECTED)
        self._store.journal.judge(filing, Outcome.CORRECTED, folders)

    def teach_unfiled(self, mail: Mail, teacher: Teacher) -> None:
        """A code, a forgery or mail that Foldwise held says nothing of what the person does with the rest."""
        verdict = self._store.verdicts.of(mail.id)
        held = verdict is not None and verdict.reason in ("after-read", "forged") and not mail.flagged
        if not held and not mail.urgent and not seems_forged(self._store, mail):
            self.teach(mail, (LEAVE,), teacher)

    def teach(self, mail: Mail, folders: tuple[str, ...], teacher: Teacher) -> None:
        if (mail.lesson, mail.teacher) != (folders, teacher):
            mail.lesson, mail.teacher, mail.taught_at = folders, teacher, self._now
            self._model.learn(mail, folders, self._now, teacher)
            self.taught[teacher] += 1
            if folders != (LEAVE,) and teacher is Teacher.CHOSEN:
                self.found_filed += mail.role == NOWHERE or (
                    mail.role != Role.OWN and not self._store.verdicts.of(mail.id)
                )

    def forget(self, mail: Mail) -> None:
        mail.lesson = mail.teacher = mail.taught_at = None
        self._model.unlearn(mail)

    def record_habit(self, folder: str, read_first: bool) -> None:
        if reading_habits.record_filing(self._store, folder, read_first=read_first):
            self.notices.append(
                f"You read the mail for {folder} first and file it later, so the folder is now after-read:"
                " its mail stays in the inbox until you have read it."
            )
