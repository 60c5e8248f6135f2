"""A source's existing mail, read once, with where each message is kept."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from foldwise.app.reading.parsing import parse_each
from foldwise.app.reading.successors import find_successors
from foldwise.app.reading.swept_folders import find_swept
from foldwise.app.reading.workers import spread, workers_for
from foldwise.mail.message import Message
from foldwise.mail.own_mail import is_digest
from foldwise.mail.parsing import Unreadable
from foldwise.mailboxes.protocol import Folder, Role, Source
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE, Teacher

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
    arrived: float
    stream: str  # Its list, or else its sender.
    teacher: Teacher  # What it means if no folder holds it.


class Skipped(NamedTuple):
    location: str
    reason: str


class Reading(NamedTuple, Generic[T]):
    found: list[Found[T]]  # One for each identity.
    unreadable: list[Skipped]


class _Batch(NamedTuple):
    folder: str
    keys: list[str]


# Plain tuples cross between processes fastest: key, identity, features, and then as in `Found`.
_Parsed = tuple[list[tuple[str, str, T, str, str, str, float, str]], list[Skipped]]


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
    batches, holders, teachers = _plan(source, roles)
    total, done = len(holders), 0
    found: dict[str, Found[T]] = {}
    unreadable: list[Skipped] = []
    parsed = spread(partial(_parse, source, extract), batches, workers_for(source, total, extract))
    for batch, (messages, skipped) in zip(batches, parsed, strict=True):
        unreadable += skipped
        for key, identity, features, location, sender, subject, arrived, stream in messages:
            folders = holders[batch.folder, key]
            if known := found.get(identity):
                known.folders = tuple(dict.fromkeys(known.folders + folders))
            else:
                teacher = teachers.get((batch.folder, key), Teacher.CHOSEN)
                found[identity] = Found(
                    features, folders, location, sender, subject, arrived, stream, teacher
                )
        done += len(batch.keys)
        report("Reading", done, total)
    return Reading(_with_current_folders(list(found.values())), unreadable)


def _with_current_folders(found: list[Found[T]]) -> list[Found[T]]:
    """As in an account: a sweep is an archive, and a past period's folder counts as the current one."""
    received = [mail for mail in found if not {Role.SENT, Role.JUNK} & {each.role for each in mail.folders}]
    homes = [next((each.name for each in mail.folders if each.role is Role.OWN), "") for mail in received]
    swept = find_swept((mail.arrived, mail.stream, home) for mail, home in zip(received, homes, strict=True))
    newest: dict[str, float] = {}
    for mail, home in zip(received, homes, strict=True):
        if home and home not in swept:
            newest[home] = max(newest.get(home, 0), mail.arrived)
    changed = {name: Folder(name, Role.ARCHIVE) for name in swept}
    changed |= {old: Folder(new, Role.OWN) for old, new in find_successors(newest, now=0).items()}
    for mail in found if changed else ():
        mail.folders = tuple(dict.fromkeys(changed.get(each.name, each) for each in mail.folders))
    return found


def _plan(
    source: Source, roles: Collection[Role]
) -> tuple[list[_Batch], dict[tuple[str, str], tuple[Folder, ...]], dict[tuple[str, str], Teacher]]:
    """A message that the store lists under several labels is fetched from the first alone."""
    batches, teachers = [], {}
    holders: dict[tuple[str, str], tuple[Folder, ...]] = {}
    first_seen: dict[str, tuple[str, str]] = {}
    for folder in sorted(source.folders(), key=lambda folder: folder.role is not Role.OWN):
        if folder.role not in roles:
            continue
        keys, alone = [], (folder,)
        entries = source.entries(folder.name)
        # An export that keeps no flags shows all mail as unread.
        tells_flags = folder.role is Role.INBOX and any(entry.read for entry in entries)
        for entry in entries:
            place = folder.name, entry.key
            if tells_flags and (entry.flagged or not entry.read):
                teachers[place] = Teacher.KEPT if entry.flagged else Teacher.IGNORED
            if entry.shared_id and (first := first_seen.setdefault(entry.shared_id, place)) != place:
                holders[first] += alone
            else:
                holders[place] = alone
                keys.append(entry.key)
        batches += [_Batch(folder.name, keys[start : start + BATCH]) for start in range(0, len(keys), BATCH)]
    return batches, holders, teachers


def _parse(source: Source, extract: Callable[[Message], T], batch: _Batch) -> _Parsed[T]:
    messages, skipped = [], []
    for (key, *_), message in parse_each(source, *batch):
        location = source.locate(batch.folder, key)
        if isinstance(message, Unreadable):
            skipped.append(Skipped(location, str(message)))
        elif not is_digest(message):
            subject = message.subject[:200]
            messages.append(
                (
                    key,
                    message.identity,
                    extract(message),
                    location,
                    message.sender,
                    subject,
                    message.arrived,
                    message.list_id or message.sender,
                )
            )
    return messages, skipped
