"""The person's word on where some messages belong, and taking it back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.folders import create_folder
from foldwise.app.moving import Planned, leave_by_hand, move_all, take_back_leave
from foldwise.app.review.history import fate_of, moves_by_id
from foldwise.app.sync import sync
from foldwise.app.tidy.naming import FolderNames
from foldwise.app.undo import MOVED_SINCE, Undone, undo
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import MessageGone, MoveRefused, Role
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE
from foldwise.store.journal import Move, Mover
from foldwise.store.messages import Mail
from foldwise.store.review import find_mail, folders_now, is_unanswered


class Refusal(NamedTuple):
    subject: str
    why: str


@dataclass
class Answer:
    folder: str  # Or LEAVE.
    settled: list[Mail] = field(default_factory=list)
    left: list[Mail] = field(default_factory=list)  # Those of `settled` that did not have to move.
    moves: list[int] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


class TakenBack(NamedTuple):
    subjects: list[str]
    refusals: list[Refusal]


def answer_waiting(
    account: Account, numbers: Sequence[int], folder: str, now: float, report: Report
) -> Answer:
    """For the messages with these ids. Those that no longer wait for an answer are refused."""
    with account.lock():
        mails = [mail for number in numbers if (mail := find_mail(account.store, number))]
        if not mails:
            raise FoldwiseError("Foldwise does not know that message.")
        if folder == LEAVE:  # No move would find out that it has gone.
            _notice_departures(account, mails, now)
        return _answer(
            account, [(mail, is_unanswered(account.store, mail)) for mail in mails], folder, now, report
        )


def correct_moves(
    account: Account, numbers: Sequence[int], folder: str, now: float, report: Report
) -> Answer:
    """Their mail belongs in `folder` instead. What has moved again since is refused."""
    with account.lock():
        mails = [
            (mail, folders_now(account.store, mail) == (move.target,))
            for move in moves_by_id(account, numbers)
            if (mail := account.store.messages.find(move.identity))
        ]
        if not mails:
            raise FoldwiseError("No move was chosen.")
        return _answer(account, mails, folder, now, report)


def take_back_answer(account: Account, answer: Answer, now: float, report: Report = quiet) -> TakenBack:
    taken = account_for(account, undo(account, now, move_ids=answer.moves, report=report), now)
    _notice_departures(account, answer.left, now)
    for mail in answer.left:
        if folders_now(account.store, mail) == mail.folders:
            take_back_leave(account, mail, now)
            taken.subjects.append(mail.subject)
        else:
            taken.refusals.append(Refusal(mail.subject, fate_of(account, mail)))
    return taken


def account_for(account: Account, undone: Undone, now: float) -> TakenBack:
    """Finds out what became of the mail that an undo skipped."""
    known = {each.move.id: account.store.messages.find(each.move.identity) for each in undone.skipped}
    _notice_departures(account, list(filter(None, known.values())), now)
    refusals = [
        Refusal(
            move.subject, fate_of(account, mail) if (mail := known[move.id]) and why == MOVED_SINCE else why
        )
        for move, why in undone.skipped
    ]
    return TakenBack([move.subject for move in undone.returned], refusals)


def ensure_folder(account: Account, typed: str) -> str:
    """The person's folder of that name, in whatever case they typed it. It is made if there is none."""
    names = FolderNames(account)
    name = names.resolve(typed)
    if not names.exists(name):
        create_folder(account, name)
    return name


def _answer(
    account: Account, mails: Sequence[tuple[Mail, bool]], folder: str, now: float, report: Report
) -> Answer:
    """Each message comes with whether it still is where the person saw it. The moves form one batch."""
    answer, target = Answer(folder), folder or _inbox(account)
    missing, plan = [], []
    for mail, in_place in mails:
        if not in_place:
            missing.append(mail)
        elif folder == LEAVE and mail.role == Role.INBOX:
            leave_by_hand(account, mail, now)
            answer.left.append(mail)
        else:
            plan.append(Planned(mail, Move(mail.identity, now, mail.folders[0], target, Mover.PERSON)))
    answer.settled += answer.left
    for planned, result in zip(plan, move_all(account, plan, report), strict=True):
        if isinstance(result, MessageGone):
            missing.append(planned.mail)
        elif isinstance(result, MoveRefused):
            answer.refusals.append(Refusal(planned.mail.subject, str(result)))
        else:
            answer.settled.append(planned.mail)
            answer.moves.append(result.id)
    _notice_departures(account, missing, now)
    answer.refusals += [Refusal(mail.subject, fate_of(account, mail)) for mail in missing]
    return answer


def _notice_departures(account: Account, mails: Sequence[Mail], now: float) -> None:
    """Syncs if another client has moved or deleted one of these since the last sync."""
    places = [
        place for mail in mails for place in account.store.places.of(mail.id) if place.role == mail.role
    ]
    for folder in {place.folder for place in places}:
        keys = {entry.key for entry in account.mailbox.entries(folder)}
        if any(place.folder == folder and place.key not in keys for place in places):
            sync(account, now, mend=True)
            return


def _inbox(account: Account) -> str:
    return next(folder.name for folder in account.store.folders.all() if folder.role == Role.INBOX)
