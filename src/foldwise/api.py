"""The front end for programs: it checks what it is given, reads the clock, and calls the application."""

import time
from collections.abc import Collection
from datetime import datetime, timedelta
from numbers import Real

from foldwise.app import judging, sort
from foldwise.app import undo as undoing
from foldwise.app.accounts import Account
from foldwise.app.outlook import account as outlook
from foldwise.app.teaching.by_example import teach_example
from foldwise.durations import as_seconds
from foldwise.errors import FoldwiseError
from foldwise.kinds import classifier
from foldwise.kinds.kind import Classified
from foldwise.mail import parsing
from foldwise.mail.arrival import EARLIEST, LATEST
from foldwise.mail.message import Message
from foldwise.outlook.survey import Outlook
from foldwise.sorting import features

Time = float | datetime | None  # Seconds since the epoch. None is now.


def parse_message(raw: bytes, now: Time = None) -> Message:
    """`now` is its arrival, should the message not tell."""
    if not isinstance(raw, bytes | bytearray | memoryview):
        raise FoldwiseError(f"A message is given as its bytes, not as {type(raw).__name__}.")
    return parsing.parse_message(bytes(raw), _seconds(now))


def classify(account: Account, message: Message | bytes, now: Time = None) -> judging.Verdict:
    """What would happen to it as new mail. Changes nothing."""
    return judging.classify(_opened(account), _parsed(message, now), _seconds(now))


def classify_kind(message: Message | bytes) -> Classified:
    return classifier.classify_kind(_parsed(message, None))


def extract_features(message: Message | bytes) -> features.Features:
    """What a `Sorter` sees of it."""
    return features.extract_features(_parsed(message, None))


def teach(account: Account, message: Message | bytes, folder: str, now: Time = None) -> None:
    """The message belongs in `folder`, or for LEAVE in the inbox. No mail is moved."""
    if not isinstance(folder, str):
        raise FoldwiseError(f"A folder is given as its name, not as {type(folder).__name__}.")
    teach_example(_opened(account), _parsed(message, now), folder, _seconds(now))


def sort_inbox(account: Account, now: Time = None, *, dry_run: bool = False) -> sort.Sorted:
    """Learns what has changed, then files new mail."""
    return sort.sort_inbox(_opened(account), _seconds(now), dry_run=dry_run)


def undo(
    account: Account,
    now: Time = None,
    *,
    since: Time | str | timedelta = None,
    move_ids: Collection[int] | None = None,
) -> undoing.Undone:
    """Returns the latest batch; or all that was filed `since` a time or this long ago; or these moves."""
    at = _seconds(now)
    if since is not None and move_ids is not None:
        raise FoldwiseError("Give either `since` or `move_ids`, not both.")
    if move_ids is not None and not (
        isinstance(move_ids, Collection) and all(isinstance(n, int) for n in move_ids)
    ):
        raise FoldwiseError("`move_ids` is a list of the moves' numbers.")
    if isinstance(since, str | timedelta):
        since = at - as_seconds(since)
    start = None if since is None else _seconds(since)
    return undoing.undo(_opened(account), at, since=start, move_ids=move_ids)


def account_outlook(account: Account, now: Time = None, window: float | str | timedelta = "3d") -> Outlook:
    """What is coming and what is overdue, as of the last sync."""
    return outlook.account_outlook(_opened(account), _seconds(now), as_seconds(window))


def _opened(account: Account) -> Account:
    if not isinstance(account, Account):
        raise FoldwiseError(f"An account is what `open_account` gives, not a {type(account).__name__}.")
    return account


def _parsed(message: Message | bytes, now: Time) -> Message:
    return message if isinstance(message, Message) else parse_message(message, now)


def _seconds(moment: Time) -> float:
    if moment is None:
        return time.time()
    seconds = moment.timestamp() if isinstance(moment, datetime) else moment
    if not isinstance(seconds, Real) or not EARLIEST <= float(seconds) < LATEST:
        raise FoldwiseError(f"{moment!r} is not a time. Give a datetime, or seconds since the epoch.")
    return float(seconds)
