"""Moving mail. Every move is on disk as an intent before the mailbox is touched."""

from foldwise.app.accounts import Account
from foldwise.app.teaching import Lessons, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import FolderMissing, MessageGone, MoveRefused, Role
from foldwise.sorting.decision import Decision
from foldwise.store.journal import Move, Mover, Outcome
from foldwise.store.messages import Mail


def move_mail(account: Account, mail: Mail, move: Move, decision: Decision | None = None) -> Move:
    """The one function that moves mail. `decision` is the sorter's, if the move rests on one.

    After `MoveRefused` nothing has happened. After any other failure the next sync finds out what did.
    """
    store = account.store
    with account.lock():
        move = _addressed(account, mail, move)
        with store.db.transaction():
            move = store.journal.enter(move)
            if decision:
                account.model.note(mail, decision, move.at, moved=True)
            for folder in (move.source, move.target):
                store.folders.set_version(folder, None)
        try:
            key = account.mailbox.move(move.source, move.key, move.target)
        except MoveRefused:
            abandon(account, mail, move)
            raise
        with teaching(account, move.at, store.state.synced_at) as lessons:
            store.places.relocate(move.source, move.key, move.target, key)
            return complete(account, lessons, mail, move)


def complete(account: Account, lessons: Lessons, mail: Mail, move: Move) -> Move:
    """Records that an intended move has happened."""
    store = account.store
    store.journal.judge(move, Outcome.UNSEEN)
    move = move._replace(outcome=Outcome.UNSEEN, key="")
    role = Role(store.folders.role_of(move.target) or Role.OWN)
    if undone := move.undoes and store.journal.get(move.undoes):
        store.journal.judge(undone, Outcome.UNDONE)
    if move.filing:
        lessons.filed(mail, move)
    elif undone and role is Role.INBOX:
        lessons.returned(mail, move.target)
    else:
        labels = set(mail.folders) - {move.source} if mail.role == role else set()
        folders = tuple(sorted({*labels, move.target}))
        lessons.observe(mail, Whereabouts(role, folders, mail.read, mail.flagged))
    store.places.mark_changed([mail.id])  # The next sync checks all this against the mailbox.
    return move


def abandon(account: Account, mail: Mail, move: Move) -> None:
    """Records that an intended move has not happened."""
    with account.store.db.transaction():
        account.store.journal.strike(move)
        account.store.verdicts.discard(mail.id)
        if move.mover is Mover.SORTER and not mail.lesson:
            account.model.unlearn(mail)


def file_by_hand(account: Account, mail: Mail, folder: str, now: float) -> Move:
    """The person's own move, to one of their folders or the inbox. It teaches at once."""
    with account.lock():
        mail = account.store.messages.get(mail.id)
        return move_mail(account, mail, Move(mail.identity, now, mail.folders[0], folder, Mover.PERSON))


def leave_by_hand(account: Account, mail: Mail, now: float) -> None:
    with teaching(account, now) as lessons:
        lessons.leave(_in_inbox(account, mail))


def take_back_leave(account: Account, mail: Mail, now: float) -> None:
    with teaching(account, now) as lessons:
        mail = _in_inbox(account, mail)
        lessons.returned(mail, mail.folders[0])


def _in_inbox(account: Account, mail: Mail) -> Mail:
    mail = account.store.messages.get(mail.id)
    if mail.role != Role.INBOX or mail.gone:
        raise FoldwiseError("The message is no longer in the inbox.")
    return mail


def _addressed(account: Account, mail: Mail, move: Move) -> Move:
    """Refuses any move that could not be told, after a crash, from what was there before it."""
    store = account.store
    if obstacle := account.mailbox.obstacle():
        raise MoveRefused(obstacle)
    role = store.folders.role_of(move.target)
    if role is None:
        raise FolderMissing(move.target)
    if role not in (Role.OWN, Role.INBOX):
        raise MoveRefused(f"Mail is never filed in {move.target}.")
    if any(other.identity == mail.identity for other in store.journal.unanswered()):
        raise MoveRefused("An earlier move of the message was cut off. The next sort sees it through.")
    places = store.places.of(mail.id)
    if any(place.folder == move.target for place in places):
        raise MoveRefused(f"The message is already in {move.target}.")
    keys = [place.key for place in places if place.folder == move.source]
    if not keys:
        raise MessageGone(f"The message is no longer in {move.source}.")
    if len(keys) > 1:
        raise MoveRefused(f"{move.source} holds the same message more than once.")
    return move._replace(key=keys[0], alone=len(places) == 1)
