"""What `tidy` would do with the inbox's pile. It asks only the store, and changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import Ground, hold
from foldwise.app.outlook.wording import KIND_TITLES
from foldwise.app.rules import rule_for
from foldwise.app.tidy.choices import (
    DROPPED,
    KIND_ROWS,
    ROW_OF,
    Choices,
    Edits,
    after_read_folders,
    choices_of,
)
from foldwise.app.tidy.filing import Placement, Stay, place, stream_key
from foldwise.app.tidy.naming import FolderNames
from foldwise.app.tidy.pausing import paused_kinds
from foldwise.app.tidy.series import SenderMail, by_sender, filed_by_hand, sender_name
from foldwise.kinds.kind import Classified
from foldwise.mailboxes.protocol import Role
from foldwise.store.kinds import received, returned_from
from foldwise.store.messages import Mail
from foldwise.store.profile import Mode

EXAMPLES = 2
_STAYS = {Ground.FLAGGED: Stay.FLAGGED, Ground.URGENT: Stay.URGENT, Ground.AFTER_READ: Stay.UNREAD}


class Moving(NamedTuple):
    mail: Mail
    why: str
    confidence: float


@dataclass(frozen=True)
class Sender:
    key: str  # A list's id, or an address.
    name: str
    address: str  # Of its latest message.
    count: int  # Its messages in this row that can move now.
    examples: list[str]  # The latest subjects.
    kept: bool


@dataclass(frozen=True)
class Row:
    key: str  # The folder that is proposed for some kinds, or a stream's key.
    title: str
    folder: str  # For a dropped row, the one that it would have.
    exists: bool
    dropped: bool
    after_read: bool
    paused: bool  # Confirming the plan starts it again.
    mails: list[Moving]  # Oldest first. They move unless the row is dropped.
    unread: list[Mail]  # They follow once they have been read.
    senders: list[Sender]  # Largest first.
    note: str  # Why a stream is offered.


@dataclass(frozen=True)
class Plan:
    rows: list[Row]
    staying: list[tuple[Stay, int]]  # The commonest reason first.
    filing: bool  # An earlier plan is in force.
    kept: frozenset[str]  # Also senders that have no mail in the inbox now.

    @property
    def moving(self) -> int:
        return sum(len(row.mails) for row in self.rows if not row.dropped)

    @property
    def edits(self) -> Edits:
        """Those that give this very plan."""
        folders = {row.key: DROPPED if row.dropped else row.folder for row in self.rows}
        return Edits(folders, self.kept)


def make_plan(account: Account, now: float, edits: Edits | None = None) -> Plan:
    """As of the last sync. Without `edits`, it goes on from what the person confirmed before."""
    with account.store.db.transaction(write=False):
        confirmed = choices_of(account)
        return _Planner(account, confirmed, edits or Edits({}, frozenset(confirmed.kept)), now).plan()


class _Planner:
    def __init__(self, account: Account, confirmed: Choices, edits: Edits, now: float) -> None:
        self._account, self._store = account, account.store
        self._confirmed, self._kept = confirmed, edits.kept
        self._names = FolderNames(account)
        self._wanted = {**confirmed.folders, **edits.folders}
        self._mails = received(self._store)
        filed = list(filter(filed_by_hand, self._mails))
        self._proposed = {row: self._names.proposal(row, filed) for row in KIND_ROWS}
        self._choices = replace(
            confirmed,
            folders={row: self._folder(row) for row in KIND_ROWS},
            confirmed_at=confirmed.confirmed_at if confirmed.filing else now,
        )
        slow = dict.fromkeys(after_read_folders(self._choices.folders), Mode.AFTER_READ)
        self._profile = account.profile._replace(modes=slow | account.profile.modes)
        self._returned = returned_from(self._store, confirmed.undone)
        self._streams: dict[str, tuple[str, str]] = {}  # Title and note, by key.
        self._found: defaultdict[str, dict[str, list[Moving]]] = defaultdict(dict)  # By row and sender.
        self._unread: defaultdict[str, list[Mail]] = defaultdict(list)  # By row.
        self._staying: Counter[Stay] = Counter()

    def plan(self) -> Plan:
        senders = by_sender(self._mails)
        for key, mails in senders.items():
            if any(map(_in_inbox, mails)):
                self._sort_out(SenderMail(key, mails))
        paused = {ROW_OF[kind] for kind in paused_kinds(self._account, self._confirmed)}
        keys = [row for row in KIND_ROWS if row in self._found or row in self._confirmed.folders]
        keys += sorted(key for key in self._streams if key in self._found)
        rows = [self._row(key, senders, paused=key in paused) for key in keys]
        self._staying[Stay.DROPPED] = sum(len(row.mails) for row in rows if row.dropped)
        return Plan(rows, (+self._staying).most_common(), self._confirmed.filing, self._kept)

    def _folder(self, row: str) -> str:
        """Even for a dropped row, so that the plan can show what it holds."""
        typed, confirmed = self._wanted.get(row), self._confirmed.folders.get(row)
        if typed and typed != confirmed:
            return self._names.resolve(typed)
        return confirmed if confirmed and self._names.is_usable(confirmed) else self._proposed[row]

    def _sort_out(self, sender: SenderMail) -> None:
        self._offer_streams(sender)
        for mail, classified in zip(sender.mails, sender.kinds, strict=True):
            if not _in_inbox(mail):
                continue
            placed = self._place(sender, mail, classified)
            if isinstance(placed, Stay):
                self._staying[placed] += 1
                continue
            # A row is offered even if all of its mail has to wait.
            planned = self._found[placed.row].setdefault(sender.key, [])
            if stay := self._hold(mail, placed.folder):
                self._staying[stay] += 1
                if stay in (Stay.UNREAD, Stay.URGENT) and sender.key not in self._kept:
                    self._unread[placed.row].append(mail)
                continue
            planned.append(Moving(mail, placed.why, classified.confidence))
            self._staying[Stay.KEPT] += sender.key in self._kept

    def _offer_streams(self, sender: SenderMail) -> None:
        for kind, habit in sender.habits.items():
            key, folder = stream_key(sender.key, kind), habit.stream
            if not sender.key or kind not in ROW_OF:
                continue
            if folder and self._names.exists(folder) and folder != self._choices.folders[ROW_OF[kind]]:
                note = f"{habit.filed.total():,} of {habit.total:,} went to {folder}, and none elsewhere"
            elif key in self._confirmed.folders:
                folder = folder or self._choices.folders[ROW_OF[kind]]
                note = "from an earlier plan"
            else:
                continue
            self._proposed[key] = folder
            self._choices.folders[key] = self._folder(key)
            self._streams[key] = f"{KIND_TITLES[kind].lower()} from {sender_name(sender.mails)}", note

    def _place(self, sender: SenderMail, mail: Mail, classified: Classified) -> Placement | Stay:
        placed = place(self._choices, sender, mail.subject, classified)
        if isinstance(placed, Stay):
            return placed
        if self._store.contacts.is_personal(mail):
            return Stay.PERSONAL
        if rule_for(self._profile.rules, mail):
            return Stay.RULE
        if mail.pinned and (mail.lesson or mail.identity not in self._returned):
            return Stay.PUT_THERE
        return placed if placed.folder == self._choices.folders[placed.row] else Stay.OWN_WAY

    def _hold(self, mail: Mail, folder: str) -> Stay | None:
        if held := hold(self._account, self._profile, mail, folder):
            return _STAYS.get(held[0], Stay.HELD)
        copies = sum(place.role == Role.INBOX for place in self._store.places.of(mail.id))
        return None if copies == 1 else Stay.HELD

    def _row(self, key: str, mails_of: dict[str, list[Mail]], *, paused: bool) -> Row:
        folder, found = self._choices.folders[key], self._found[key]
        senders = [
            Sender(
                sender,
                sender_name(mails_of[sender]),
                mails_of[sender][-1].sender,
                len(planned),
                _examples(planned),
                sender in self._kept,
            )
            for sender, planned in found.items()
        ]
        mails = [each for sender, planned in found.items() if sender not in self._kept for each in planned]
        kinds = ", ".join(KIND_TITLES[kind].lower() for kind, row in ROW_OF.items() if row == key)
        title, note = self._streams.get(key, (kinds, ""))
        return Row(
            key,
            title,
            folder,
            self._names.exists(folder),
            self._wanted.get(key) == DROPPED,
            self._profile.mode_of(folder) is Mode.AFTER_READ,
            paused,
            sorted(mails, key=lambda each: each.mail.arrived),
            self._unread[key],
            sorted(senders, key=lambda sender: (-sender.count, sender.key)),
            note,
        )


def _in_inbox(mail: Mail) -> bool:
    return mail.role == Role.INBOX and not mail.gone


def _examples(planned: Sequence[Moving]) -> list[str]:
    return list(dict.fromkeys(each.mail.subject for each in reversed(planned)))[:EXAMPLES]
