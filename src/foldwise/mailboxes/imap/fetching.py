"""Reading the start of messages, around any that the server cannot give."""

from collections.abc import Sequence

from foldwise.mail.limits import READ_BYTES
from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.errors import ConnectionLost, Refused, Stalled
from foldwise.mailboxes.imap.listing import uid_of
from foldwise.mailboxes.imap.postponed import Postponed
from foldwise.mailboxes.imap.session import Session
from foldwise.mailboxes.protocol import Fetched, MailboxError

MOST_FAILURES = 10  # More in one batch point to the server or the network, not to the messages.


def fetch_batch(session: Session, folder: str, keys: Sequence[str]) -> list[Fetched]:
    """Skips what the server will not give yet. What it has failed on for days comes empty."""
    postponed = Postponed(session.directory, folder)
    due = [key for key in keys if key in postponed and postponed.is_due(key)]
    fetched = _fetch_new(session, folder, [key for key in keys if key not in postponed], postponed)
    fetched += _fetch_again(session, folder, due, postponed)
    given = {each.key for each in fetched}
    return fetched + [
        Fetched(key, b"", 0.0) for key in keys if key not in given and postponed.is_hopeless(key)
    ]


def _fetch_new(session: Session, folder: str, keys: Sequence[str], postponed: Postponed) -> list[Fetched]:
    """One damaged message can fail a whole FETCH, or even end the session. Halving finds it."""
    fetched: list[Fetched] = []
    pending, failures = [keys] if keys else [], 0
    while pending:
        part = pending.pop()
        outcome = _attempt(session, folder, part)
        if not isinstance(outcome, MailboxError):
            fetched += outcome
        elif len(part) > 1:
            pending += [part[len(part) // 2 :], part[: len(part) // 2]]
        else:
            postponed.count_failure(part[0])
            if (failures := failures + 1) > MOST_FAILURES:
                raise outcome
    return fetched


def _fetch_again(session: Session, folder: str, keys: Sequence[str], postponed: Postponed) -> list[Fetched]:
    fetched: list[Fetched] = []
    failures = 0
    for key in keys:
        outcome = _attempt(session, folder, [key])
        if isinstance(outcome, MailboxError):
            postponed.count_failure(key)
            if (failures := failures + 1) > MOST_FAILURES:
                break
        else:
            postponed.forget(key)
            fetched += outcome
    return fetched


def _attempt(session: Session, folder: str, keys: Sequence[str]) -> list[Fetched] | MailboxError:
    """Gives back a failure that a message may have caused, and raises any other."""
    failures: list[MailboxError] = []

    def peek(connection: Connection) -> list[Fetched]:
        opened = connection.open(folder)
        uids = {uid: key for key in keys if (uid := uid_of(key, opened))}
        try:
            found = connection.peek(list(uids), READ_BYTES)
        except (Refused, ConnectionLost) as error:
            failures.append(error)
            raise
        return [Fetched(uids[uid], raw, stored) for uid, (raw, stored) in found.items()]

    session.connect()
    session.allowance.check_bytes()
    try:
        return session.read(peek)
    except MailboxError as error:
        busy = isinstance(error, Stalled) or (isinstance(error, Refused) and error.says("INUSE", "LIMIT"))
        if error not in failures or busy:
            raise
        return error
