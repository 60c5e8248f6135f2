"""From what happened to a message to what it teaches. Needs neither a mailbox nor a sorter in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from foldwise.app.accounts import Account
from foldwise.app.reading.successors import same_topic
from foldwise.app.teaching.absences import Presence
from foldwise.app.teaching.lesson_book import NOWHERE, LessonBook
from foldwise.app.teaching.persons_moves import PersonsMoves
from foldwise.app.whereabouts import Whereabouts
from foldwise.durations import WEEK
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Description, Mail
from foldwise.store.profile import Mode

__all__ = ["NOWHERE", "Lessons", "describe", "remember", "teaching"]


class Lessons:
    """Is told where messages are now, and works out the rest. Being told twice changes nothing."""

    def __init__(self, account: Account, now: float, last_looked: float) -> None:
        self._store, self._profile = account.store, account.profile
        self._now, self._last_looked = now, last_looked
        self._book = LessonBook(account, now)
        self._moves = PersonsMoves(account, self._book, now, last_looked)
        self.taught, self.notices, self.reorganised = (
            self._book.taught,
            self._book.notices,
            self._moves.reorganised,
        )
        self._stored_presence = self._store.state.presence
        self._presence = Presence(**self._stored_presence) if self._stored_presence else Presence(now)

    @property
    def found_filed(self) -> int:
        return self._book.found_filed

    def observe(self, mail: Mail, seen: Whereabouts) -> None:
        moved = (seen.role, seen.folders) != (mail.role, mail.folders)
        if _shows_presence(mail, seen, moved):
            self._presence.act(self._now, self._last_looked)
        filing = self._store.journal.filing_of(mail.identity)
        if filing and (mail.role == NOWHERE or not (moved or mail.lesson)):
            self._book.recall(mail, filing)
        read_at = mail.read_at
        if seen.read != mail.read:
            # Mail that is already read when first seen in a folder may have been skimmed.
            opened = seen.read and not seen.skimmed and (mail.role != NOWHERE or seen.role is Role.INBOX)
            read_at = self._now if opened else None
        if seen.role is Role.SENT:
            self._store.contacts.add_sent(mail)
        standing = filing if filing and filing.outcome is not Outcome.UNDONE else None
        if self._moves.is_dropped_in_tray(mail, seen, moved):
            self._moves.enter_tray(mail, standing if mail.role != NOWHERE else None)
        elif moved or (seen.role is Role.OWN and not (mail.lesson or standing or mail.in_tray)):
            self._moves.relocate(mail, seen, standing)
        elif (
            standing
            and standing.outcome is Outcome.CORRECTED
            and same_topic(standing.target, standing.lesson or ())
        ):
            filing = self._book.reopen(
                mail, standing
            )  # It was taken for a correction when the year rolled over.
        mail.read_at = read_at
        self._settle(mail, seen, filing)

    def observe_gone(self, mail: Mail) -> None:
        """It was deleted for good, or went where Foldwise cannot see."""
        if not mail.gone:
            self._moves.discard(mail, read=mail.read)
            mail.gone, mail.gone_at, mail.due = True, self._last_looked, None
            self._store.messages.save(mail)

    def filed(self, mail: Mail, move: Move) -> None:
        """Foldwise itself moved it, which teaches nothing."""
        if mail.lesson:
            self._book.forget(mail)
        # To have read it in the inbox is not to have seen where it went, unless that is the folder's way.
        if not mail.read or self._profile.mode_of(move.target) is not Mode.AFTER_READ:
            mail.read_at = None
        mail.waiting_since, mail.pinned = None, True
        self._settle(mail, Whereabouts(Role.OWN, (move.target,), mail.read, mail.flagged), move)

    def returned(self, mail: Mail, seen: Whereabouts) -> None:
        """Undo brought it back, and what the move taught goes with it."""
        filing = self._store.journal.filing_of(mail.identity)
        corrected = filing if filing and filing.outcome is Outcome.CORRECTED else None
        if corrected and seen.folders == (corrected.target,):
            self._settle(mail, seen, self._book.reopen(mail, corrected))
        elif corrected or (seen.role is Role.OWN and not self._profile.is_tray(seen.folders)):
            self.observe(mail, seen)  # Back to the person's own earlier choice.
        else:
            self._book.forget(mail)
            mail.waiting_since, mail.pinned, mail.in_tray = None, True, True
            self._settle(mail, seen, None)

    def leave(self, mail: Mail) -> None:
        """The person says that it belongs in the inbox."""
        self._book.teach(mail, (LEAVE,), Teacher.KEPT)
        mail.waiting_since, mail.due, mail.pinned = None, None, True
        self._store.messages.save(mail)

    def finish(self) -> None:
        for mail in self._store.messages.due(self._now):
            self._ripen(mail, self._store.journal.filing_of(mail.identity))
            self._store.messages.save(mail)
        if (presence := asdict(self._presence)) != self._stored_presence:
            self._store.state.presence = presence
        if self.taught:
            self._store.state.taught += 1

    def _settle(self, mail: Mail, seen: Whereabouts, filing: Move | None) -> None:
        was_in_tray, mail.in_tray = mail.in_tray, mail.in_tray and self._profile.is_tray(seen.folders)
        if (mail.role == Role.INBOX and seen.role is not Role.INBOX) or was_in_tray != mail.in_tray:
            self._store.verdicts.discard(mail.id)
        mail.role, mail.folders, mail.read, mail.flagged = seen.role, seen.folders, seen.read, seen.flagged
        mail.gone, mail.gone_at = False, None
        if seen.role in (Role.OWN, Role.INBOX) and not mail.in_tray:
            mail.home = seen.folders[0] if seen.role is Role.OWN else ""
        self._ripen(mail, filing)
        self._store.messages.save(mail)

    def _ripen(self, mail: Mail, filing: Move | None) -> None:
        """Teaches what a message says by staying where it is, or notes when to look again."""
        mail.due = None
        if mail.role == Role.INBOX and mail.waiting_since is not None and mail.lesson in (None, (LEAVE,)):
            remaining = WEEK - self._presence.time_present(mail.waiting_since, self._now)
            if remaining > 0 and not mail.lesson:
                mail.due = self._now + remaining
            elif mail.flagged:
                self._book.teach_unfiled(mail, Teacher.KEPT)
            else:
                weighed = mail.read or self._store.contacts.was_answered(mail)
                self._book.teach_unfiled(mail, Teacher.CHOSEN if weighed else Teacher.IGNORED)
        elif filing and filing.outcome in (Outcome.INTENDED, Outcome.UNSEEN) and mail.read_at is not None:
            if mail.folders != (filing.target,):
                return
            if self._now < (due := max(mail.read_at, filing.at) + WEEK):
                mail.due = due
            else:
                if filing.mover is not Mover.KIND:  # Or the sorter would take a kind for the person's habit.
                    self._book.teach(mail, mail.folders, Teacher.CONFIRMED)
                self._store.journal.judge(filing, Outcome.CONFIRMED, mail.folders)
                self._book.record_habit(filing.target, False)


def _shows_presence(mail: Mail, seen: Whereabouts, moved: bool) -> bool:
    if mail.role == NOWHERE:  # A server's rule may file new mail, and mark it read.
        return seen.role in (Role.SENT, Role.ARCHIVE) or (seen.read and seen.role in (Role.INBOX, Role.TRASH))
    if mail.role == Role.SNOOZED:
        return False
    return moved or (seen.read, seen.flagged) != (mail.read, mail.flagged)


@contextmanager
def teaching(account: Account, now: float, last_looked: float | None = None) -> Iterator[Lessons]:
    """One durable transaction, which ends by teaching whatever has come due.

    `last_looked` is for those who poll: what is observed happened some time since then.
    """
    with account.lock(), account.store.journal.together():
        lessons = Lessons(account, now, now if last_looked is None else last_looked)
        yield lessons
        lessons.finish()


def remember(account: Account, message: Message) -> Mail:
    return account.store.messages.get(account.store.messages.remember(message, describe(message)))


def describe(message: Message) -> Description:
    from foldwise.kinds.classifier import classify_kind
    from foldwise.mail.references import find_references
    from foldwise.sorting.features import extract_features

    return Description(find_references(message), extract_features(message).pack(), classify_kind(message))
