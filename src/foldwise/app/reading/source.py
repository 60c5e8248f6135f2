"""A source's existing mail, read once, with where each message is kept."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from foldwise.app.reading.parsing import parse_each
from foldwise.app.reading.workers import spread, workers_for
from foldwise.mail.message import Message
from foldwise.mail.own_mail import is_digest
from foldwise.mail.parsing import Unreadable
from foldwise.mailboxes.protocol import Folder, Role, Source
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE

T = TypeVar("T")

TEACHING_ROLES = (Role.OWN, Role.INBOX, Role.ARCHIVE, Role.SENT, Role.ALL)
BATCH = 250


@dataclass(slots=True)
class Found(Generic[T]):
    features: T  # What `extract` made of the message.
    folders: tuple[Folder, ...]  # All that hold it.
    location: str
    sender: str
    subject: str


class Skipped(NamedTuple):
    location: str
    reason: str


class Reading(NamedTuple, Generic[T]):
    found: list[Found[T]]  # One for each identity.
    unreadable: list[Skipped]


class _Batch(NamedTuple):
    folder: str
    keys: list[str]


# Plain tuples cross between processes fastest: key, identity, features, location, sender, subject.
_Parsed = tuple[list[tuple[str, str, T, str, str, str]], list[Skipped]]


def lesson_of(folders: Collection[Folder]) -> tuple[str, ...] | None:
    """What a message in these folders teaches, as `Example.folders`. A label beats the inbox."""
    roles = [folder.role for folder in folders]
    if Role.SENT in roles and Role.INBOX not in roles:
        return None
    return tuple(sorted([folder.name for folder in folders if folder.role is Role.OWN])) or (LEAVE,)


def read_mail(
    source: Source,
    extract: Callable[[Message], T],
    report: Report = quiet,
    roles: Collection[Role] = TEACHING_ROLES,
) -> Reading[T]:
    """Reads the folders that have one of `roles`. `extract` may run in another process."""
    batches, holders = _plan(source, roles)
    total, done = len(holders), 0
    found: dict[str, Found[T]] = {}
    unreadable: list[Skipped] = []
    parsed = spread(partial(_parse, source, extract), batches, workers_for(source, total, extract))
    for batch, (messages, skipped) in zip(batches, parsed, strict=True):
        unreadable += skipped
        for key, identity, features, location, sender, subject in messages:
            folders = holders[batch.folder, key]
            if known := found.get(identity):
                known.folders = tuple(dict.fromkeys(known.folders + folders))
            else:
                found[identity] = Found(features, folders, location, sender, subject)
        done += len(batch.keys)
        report("Reading", done, total)
    return Reading(list(found.values()), unreadable)


def _plan(
    source: Source, roles: Collection[Role]
) -> tuple[list[_Batch], dict[tuple[str, str], tuple[Folder, ...]]]:
    """A message that the store lists under several labels is fetched from the first alone."""
    batches = []
    holders: dict[tuple[str, str], tuple[Folder, ...]] = {}
    first_seen: dict[str, tuple[str, str]] = {}
    for folder in sorted(source.folders(), key=lambda folder: folder.role is not Role.OWN):
        if folder.role not in roles:
            continue
        keys, alone = [], (folder,)
        for entry in source.entries(folder.name):
            place = folder.name, entry.key
            if entry.shared_id and (first := first_seen.setdefault(entry.shared_id, place)) != place:
                holders[first] += alone
            else:
                holders[place] = alone
                keys.append(entry.key)
        batches += [_Batch(folder.name, keys[start : start + BATCH]) for start in range(0, len(keys), BATCH)]
    return batches, holders


def _parse(source: Source, extract: Callable[[Message], T], batch: _Batch) -> _Parsed[T]:
    messages, skipped = [], []
    for (key, *_), message in parse_each(source, *batch):
        location = source.locate(batch.folder, key)
        if isinstance(message, Unreadable):
            skipped.append(Skipped(location, str(message)))
        elif not is_digest(message):
            subject = message.subject[:200]
            messages.append((key, message.identity, extract(message), location, message.sender, subject))
    return messages, skipped
