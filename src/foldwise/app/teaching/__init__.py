"""From what happened to a message to what it teaches. Needs neither a mailbox nor a sorter in memory."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from foldwise.app.accounts import Account
from foldwise.app.forgery import seems_forged
from foldwise.app.reading.successors import topic_of
from foldwise.app.teaching import reading_habits
from foldwise.app.teaching.absences import LONGEST_PAUSE, Presence
from foldwise.app.whereabouts import Whereabouts
from foldwise.durations import WEEK
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Description, Mail
from foldwise.store.profile import Mode

NOWHERE = ""  # The role of mail that has not been observed before.


class Lessons:
    """Is told where messages are now, and works out the rest. Being told twice changes nothing."""

    def __init__(self, account: Account, now: float, last_looked: float) -> None:
        self.taught: Counter[Teacher] = Counter()
        self.found_filed = 0  # Filings by the person that the sorter had made no guess about.
        self.notices: list[str] = []
        self.reorganised: set[tuple[str, str]] = set()  # From and to which folders mail moved wholesale.
        self._profile = account.profile
        self._store, self._model = account.store, account.model
        self._now, self._last_looked = now, last_looked
        self._stored_presence = self._store.state.presence
        self._presence = Presence(**self._stored_presence) if self._stored_presence else Presence(now)

    def observe(self, mail: Mail, seen: Whereabouts) -> None:
        moved = (seen.role, seen.folders) != (mail.role, mail.folders)
        if _shows_presence(mail, seen, moved):
            self._presence.act(self._now, self._last_looked)
        filing = self._store.journal.filing_of(mail.identity)
        if filing and (mail.role == NOWHERE or not (moved or mail.lesson)):
            self._recall(mail, filing)
        read_at = mail.read_at
        if seen.read != mail.read:
            # Mail that is already read when first seen in a folder may have been skimmed.
            opened = seen.read and not seen.skimmed and (mail.role != NOWHERE or seen.role is Role.INBOX)
            read_at = self._now if opened else None
        if seen.role is Role.SENT:
            self._store.contacts.add_sent(mail)
        standing = filing if filing and filing.outcome is not Outcome.UNDONE else None
        if self._is_dropped_in_tray(mail, seen, moved):
            self._enter_tray(mail, standing if mail.role != NOWHERE else None)
        elif moved or (seen.role is Role.OWN and not (mail.lesson or standing or mail.in_tray)):
            self._relocate(mail, seen, standing)
        elif standing and standing.lesson and _only_moves_on(standing.target, standing.lesson):
            filing = self._reopen(mail, standing)  # It was taken for a correction when the year rolled over.
        mail.read_at = read_at
        self._settle(mail, seen, filing)

    def observe_gone(self, mail: Mail) -> None:
        """It was deleted for good, or went where Foldwise cannot see."""
        if not mail.gone:
            self._discard(mail, read=mail.read)
            mail.gone, mail.gone_at, mail.due = True, self._now, None
            self._store.messages.save(mail)

    def filed(self, mail: Mail, move: Move) -> None:
        """Foldwise itself moved it, which teaches nothing."""
        if mail.lesson:
            self._forget(mail)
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
            self._settle(mail, seen, self._reopen(mail, corrected))
        elif corrected or (seen.role is Role.OWN and not self._profile.is_tray(seen.folders)):
            self.observe(mail, seen)  # Back to the person's own earlier choice.
        else:
            self._forget(mail)
            mail.waiting_since, mail.pinned, mail.in_tray = None, True, True
            self._settle(mail, seen, None)

    def leave(self, mail: Mail) -> None:
        """The person says that it belongs in the inbox."""
        self._teach(mail, (LEAVE,), Teacher.KEPT)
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

    def _relocate(self, mail: Mail, seen: Whereabouts, filing: Move | None) -> None:
        """`mail` still says where it was."""
        match seen.role:
            case Role.OWN:
                folders = tuple(name for name in seen.folders if not self._profile.is_tray((name,)))
                self._enter_folders(mail, folders, filing, read=seen.read)
            case Role.INBOX:
                self._enter_inbox(mail, filing, read=seen.read)
            case Role.ARCHIVE if mail.role in (NOWHERE, Role.INBOX) and not mail.lesson and not filing:
                self._teach_unfiled(mail, Teacher.CHOSEN)
            case Role.TRASH | Role.JUNK:
                self._discard(mail, read=seen.read and seen.role is Role.TRASH)
            case Role.SENT:
                self._model.learn_sent(mail)

    def _enter_folders(
        self, mail: Mail, folders: tuple[str, ...], filing: Move | None, *, read: bool
    ) -> None:
        if mail.role == Role.INBOX:
            read_long_ago = mail.read_at is not None and self._now - mail.read_at >= reading_habits.LATER
            for folder in folders:
                self._record_habit(folder, read_long_ago or bool(filing and filing.target == folder))
        if filing is None:
            self._teach(mail, folders, Teacher.CHOSEN)
        elif filing.target in folders:
            if folders == (filing.target,) and filing.outcome is Outcome.CORRECTED and not read:
                self._reopen(mail, filing)
            elif folders != (filing.target,) or filing.outcome is Outcome.CORRECTED:
                self._teach(mail, folders, Teacher.CHOSEN)
                self._store.journal.judge(filing, Outcome.CONFIRMED, folders)
        elif _only_moves_on(filing.target, folders):
            if mail.lesson and filing.outcome is Outcome.CORRECTED:
                self._reopen(mail, filing)
            elif mail.lesson:
                self._teach(mail, folders, Teacher(mail.teacher or Teacher.CHOSEN))
        elif self._store.folders.was_dropped(filing.target) or any(
            (mail.home, folder) in self.reorganised for folder in folders
        ):
            self._forget(
                mail
            )  # To reorganise, or to empty a folder and delete it, is no verdict on the guess.
            self._teach(mail, folders, Teacher.CHOSEN)
        else:
            self._correct(mail, filing, folders)

    def _is_dropped_in_tray(self, mail: Mail, seen: Whereabouts, moved: bool) -> bool:
        if not moved or not self._profile.is_tray(seen.folders):
            return False
        # Where Archive is the tray, it also holds what was archived before, and what comes from folders.
        new = mail.role == NOWHERE and self._store.state.synced_at is not None
        return seen.role is Role.OWN or mail.role == Role.INBOX or new

    def _enter_tray(self, mail: Mail, filing: Move | None) -> None:
        self._forget(mail)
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
            self._correct(mail, filing, (LEAVE,))
        elif before == Role.OWN:
            self._forget(mail)
            mail.waiting_since = self._now
        elif before == Role.ARCHIVE and mail.lesson == (LEAVE,):
            self._forget(mail)  # Over IMAP, Gmail's snooze looks like archiving.
        elif not mail.pinned:
            # While Foldwise was off, the person may have been away too.
            unwatched = not read and self._now - self._last_looked > LONGEST_PAUSE
            mail.waiting_since = mail.arrived if before == NOWHERE and not unwatched else self._now

    def _discard(self, mail: Mail, *, read: bool) -> None:
        if mail.role == Role.INBOX and read and not mail.lesson and mail.waiting_since is not None:
            self._teach_unfiled(mail, Teacher.CHOSEN)
        self._store.verdicts.discard(mail.id)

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
                self._teach_unfiled(mail, Teacher.KEPT)
            else:
                weighed = mail.read or self._store.contacts.was_answered(mail)
                self._teach_unfiled(mail, Teacher.CHOSEN if weighed else Teacher.IGNORED)
        elif filing and filing.outcome in (Outcome.INTENDED, Outcome.UNSEEN) and mail.read_at is not None:
            if mail.folders != (filing.target,):
                return
            if self._now < (due := max(mail.read_at, filing.at) + WEEK):
                mail.due = due
            else:
                if filing.mover is not Mover.KIND:  # Or the sorter would take a kind for the person's habit.
                    self._teach(mail, mail.folders, Teacher.CONFIRMED)
                self._store.journal.judge(filing, Outcome.CONFIRMED, mail.folders)
                self._record_habit(filing.target, False)

    def _recall(self, mail: Mail, filing: Move) -> None:
        """After a database is lost, the journal's copy tells who put the message where."""
        mail.pinned = True
        if filing.mover is Mover.KIND and filing.outcome is not Outcome.CORRECTED:
            return
        if filing.lesson and not any(map(self._store.folders.was_dropped, filing.lesson)):
            teacher = Teacher.CORRECTED if filing.outcome is Outcome.CORRECTED else Teacher.CONFIRMED
            self._teach(mail, filing.lesson, teacher)

    def _reopen(self, mail: Mail, filing: Move) -> Move:
        """A correction was taken back, so the filing is as it was before."""
        self._forget(mail)
        self._store.journal.judge(filing, Outcome.UNSEEN)
        return filing._replace(outcome=Outcome.UNSEEN, lesson=None)

    def _correct(self, mail: Mail, filing: Move, folders: tuple[str, ...]) -> None:
        self._teach(mail, folders, Teacher.CORRECTED)
        self._store.journal.judge(filing, Outcome.CORRECTED, folders)

    def _teach_unfiled(self, mail: Mail, teacher: Teacher) -> None:
        """A code, a forgery or mail that Foldwise held says nothing of what the person does with the rest."""
        verdict = self._store.verdicts.of(mail.id)
        held = verdict is not None and verdict.reason == "after-read" and not mail.flagged
        if not held and not mail.urgent and not seems_forged(self._store, mail):
            self._teach(mail, (LEAVE,), teacher)

    def _teach(self, mail: Mail, folders: tuple[str, ...], teacher: Teacher) -> None:
        if (mail.lesson, mail.teacher) != (folders, teacher):
            mail.lesson, mail.teacher, mail.taught_at = folders, teacher, self._now
            self._model.learn(mail, folders, self._now, teacher)
            self.taught[teacher] += 1
            if folders != (LEAVE,) and teacher is Teacher.CHOSEN:
                self.found_filed += mail.role == NOWHERE or (
                    mail.role != Role.OWN and not self._store.verdicts.of(mail.id)
                )

    def _forget(self, mail: Mail) -> None:
        mail.lesson = mail.teacher = mail.taught_at = None
        self._model.unlearn(mail)

    def _record_habit(self, folder: str, read_first: bool) -> None:
        if reading_habits.record_filing(self._store, folder, read_first=read_first):
            self.notices.append(
                f"You read the mail for {folder} first and file it later, so the folder is now after-read:"
                " its mail stays in the inbox until you have read it."
            )


def _only_moves_on(folder: str, others: tuple[str, ...]) -> bool:
    """The others hold the folder's own topic, for another period."""
    return others != (folder,) and all(other and topic_of(other) == topic_of(folder) for other in others)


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
