"""What it means when the person moves a message from one place to another."""

from foldwise.app.accounts import Account
from foldwise.app.reading.successors import same_topic
from foldwise.app.teaching import reading_habits
from foldwise.app.teaching.absences import LONGEST_PAUSE
from foldwise.app.teaching.lesson_book import NOWHERE, LessonBook
from foldwise.app.whereabouts import Whereabouts
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.journal import Move, Outcome
from foldwise.store.messages import Mail


class PersonsMoves:
    """In each call, `mail` still says where it was."""

    def __init__(self, account: Account, book: LessonBook, now: float, last_looked: float) -> None:
        self.reorganised: set[tuple[str, str]] = set()  # From and to which folders mail moved wholesale.
        self._store, self._model, self._profile = account.store, account.model, account.profile
        self._book, self._now, self._last_looked = book, now, last_looked

    def relocate(self, mail: Mail, seen: Whereabouts, filing: Move | None) -> None:
        match seen.role:
            case Role.OWN:
                folders = tuple(name for name in seen.folders if not self._profile.is_tray((name,)))
                self._enter_folders(mail, folders, filing, read=seen.read)
            case Role.INBOX:
                self._enter_inbox(mail, filing, read=seen.read)
            case Role.ARCHIVE if mail.role in (NOWHERE, Role.INBOX) and not mail.lesson and not filing:
                self._book.teach_unfiled(mail, Teacher.CHOSEN)
            case Role.TRASH | Role.JUNK:
                self.discard(mail, read=seen.read and seen.role is Role.TRASH)
            case Role.SENT:
                self._model.learn_sent(mail)

    def _enter_folders(
        self, mail: Mail, folders: tuple[str, ...], filing: Move | None, *, read: bool
    ) -> None:
        if mail.role == Role.INBOX:
            read_long_ago = mail.read_at is not None and self._now - mail.read_at >= reading_habits.LATER
            for folder in folders:
                self._book.record_habit(folder, read_long_ago or bool(filing and filing.target == folder))
        if filing is None:
            self._book.teach(mail, folders, Teacher.CHOSEN)
        elif filing.target in folders:
            if folders == (filing.target,) and filing.outcome is Outcome.CORRECTED and not read:
                self._book.reopen(mail, filing)
            elif folders != (filing.target,) or filing.outcome is Outcome.CORRECTED:
                self._book.teach(mail, folders, Teacher.CHOSEN)
                self._store.journal.judge(filing, Outcome.CONFIRMED, folders)
        elif self._same_topic(mail.home, folders):  # Nothing changes but the period.
            if mail.lesson and mail.teacher:
                self._book.teach(mail, folders, Teacher(mail.teacher))
        elif self._same_topic(filing.target, folders):
            self._book.reopen(mail, filing)
        elif self._is_reorganised(mail, filing, folders):
            self._book.forget(mail)
            self._book.teach(mail, folders, Teacher.CHOSEN)
        else:
            self._book.correct(mail, filing, folders)

    def _same_topic(self, folder: str, others: tuple[str, ...]) -> bool:
        return same_topic(folder, others) or set(map(self._store.state.successors.get, others)) == {folder}

    def _is_reorganised(self, mail: Mail, filing: Move, folders: tuple[str, ...]) -> bool:
        """To move mail wholesale, or to empty a folder and delete it, is no verdict on a guess."""
        wholesale = any((mail.home, folder) in self.reorganised for folder in folders)
        return wholesale or self._store.folders.was_dropped(filing.target)

    def is_dropped_in_tray(self, mail: Mail, seen: Whereabouts, moved: bool) -> bool:
        if not moved or not self._profile.is_tray(seen.folders):
            return False
        # Where Archive is the tray, it also holds what was archived before, and what comes from folders.
        new = mail.role == NOWHERE and self._store.state.synced_at is not None
        return seen.role is Role.OWN or mail.role == Role.INBOX or new

    def enter_tray(self, mail: Mail, filing: Move | None) -> None:
        self._book.forget(mail)
        self._store.verdicts.discard(mail.id)
        # Mail that comes back from the folder that was guessed waits for the person's word.
        came_back = filing is not None and filing.outcome is not Outcome.CORRECTED
        if filing and came_back:
            self._store.journal.judge(filing, Outcome.CORRECTED)
        mail.waiting_since, mail.pinned, mail.in_tray = None, came_back, True

    def _enter_inbox(self, mail: Mail, filing: Move | None, *, read: bool) -> None:
        before = mail.role
        if before == Role.INBOX:
            return
        mail.pinned |= before not in (NOWHERE, Role.JUNK)
        mail.waiting_since = None
        if before == Role.SNOOZED:
            return
        if filing and not self._store.folders.was_dropped(filing.target):
            self._book.correct(mail, filing, (LEAVE,))
        elif before == Role.OWN:
            self._book.forget(mail)
            mail.waiting_since = self._now
        elif before == Role.ARCHIVE and mail.lesson == (LEAVE,):
            self._book.forget(mail)  # Over IMAP, Gmail's snooze looks like archiving.
        elif not mail.pinned:
            # While Foldwise was off, the person may have been away too.
            unwatched = not read and self._now - self._last_looked > LONGEST_PAUSE
            mail.waiting_since = mail.arrived if before == NOWHERE and not unwatched else self._now

    def discard(self, mail: Mail, *, read: bool) -> None:
        if mail.role == Role.INBOX and read and not mail.lesson and mail.waiting_since is not None:
            self._book.teach_unfiled(mail, Teacher.CHOSEN)
        self._store.verdicts.discard(mail.id)
