"""The person's word on where some messages belong, and taking it back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from foldwise.app.accounts import Account
from foldwise.app.folders import create_folder, own_folders
from foldwise.app.moving import file_by_hand, leave_by_hand, take_back_leave
from foldwise.app.undo import undo
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import MoveRefused, Role
from foldwise.mailboxes.roles import comparable
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE
from foldwise.store.messages import Mail


@dataclass
class Answer:
    folder: str  # Or LEAVE.
    settled: list[Mail] = field(default_factory=list)
    left: list[Mail] = field(default_factory=list)  # Those of `settled` that did not have to move.
    moves: list[int] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def give_answer(
    account: Account, mails: Sequence[Mail], folder: str, now: float, report: Report = quiet
) -> Answer:
    """Each goes to `folder`, or for LEAVE to the inbox, unless it has moved since `mails` was read."""
    answer = Answer(folder)
    for done, seen in enumerate(mails):
        report("Filing", done, len(mails))
        try:
            with account.lock():
                _settle(account, seen, answer, now)
        except MoveRefused as refusal:
            answer.refusals.append(str(refusal))
    return answer


def take_back_answer(account: Account, answer: Answer, now: float, report: Report = quiet) -> list[str]:
    """Gives the reason for each message that could not be taken back."""
    refusals = [skipped.why for skipped in undo(account, now, move_ids=answer.moves, report=report).skipped]
    for mail in answer.left:
        try:
            take_back_leave(account, mail, now)
        except FoldwiseError as refusal:
            refusals.append(str(refusal))
    return refusals


def ensure_folder(account: Account, typed: str) -> str:
    """The person's folder of that name, in whatever case they typed it. It is made if there is none."""
    name = "/".join(filter(None, (" ".join(level.split()) for level in typed.split("/"))))
    if not name:
        raise FoldwiseError("A folder needs a name.")
    for known in own_folders(account):
        if comparable(known) == comparable(name):
            return known
    create_folder(account, name)
    return name


def _settle(account: Account, seen: Mail, answer: Answer, now: float) -> None:
    mail = account.store.messages.get(seen.id)
    if mail.gone or mail.folders != seen.folders:
        raise MoveRefused("The message has been moved or deleted meanwhile.")
    if answer.folder == LEAVE and mail.role == Role.INBOX:
        leave_by_hand(account, mail, now)
        answer.left.append(mail)
    else:
        answer.moves.append(file_by_hand(account, mail, answer.folder or _inbox(account), now).id)
    answer.settled.append(mail)


def _inbox(account: Account) -> str:
    return next(folder.name for folder in account.store.folders.all() if folder.role == Role.INBOX)
