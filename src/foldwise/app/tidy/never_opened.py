"""Bulk senders whose mail the person does not read. Foldwise shows their link, and contacts no one."""

from dataclasses import dataclass

from foldwise.app.accounts import Account
from foldwise.app.tidy.series import by_sender, sender_name
from foldwise.durations import DAY
from foldwise.kinds.kind import Kind
from foldwise.store.kinds import received
from foldwise.store.messages import Mail

FEWEST = 5
LONG_RUN = 15  # After so many unread messages, it no longer counts that they once opened one.
TIME_TO_READ = 2 * DAY
SILENT_AFTER = 120 * DAY  # A sender that has stopped needs no unsubscribing.
BULK_KINDS = (Kind.NEWSLETTER, Kind.LIST, Kind.SOCIAL)


@dataclass(frozen=True)
class Unopened:
    key: str
    name: str
    count: int  # Messages in a row, up to the latest, that are unread.
    latest: float
    link: str  # From `List-Unsubscribe`: https or mailto. Empty if the sender gives none.


def never_opened(account: Account, now: float) -> list[Unopened]:
    """Those with most unread mail first."""
    mails = received(account.store)
    now = min(now, mails[-1].arrived) if mails else now  # A mailbox may be an old copy.
    found = []
    for key, sent in by_sender(filter(_is_bulk, mails)).items():
        unread = next((count for count, mail in enumerate(reversed(sent)) if _wanted(mail)), len(sent))
        ripe = sum(mail.arrived <= now - TIME_TO_READ for mail in sent[len(sent) - unread :])
        enough = FEWEST if unread == len(sent) else LONG_RUN
        if key and ripe >= enough and now - sent[-1].arrived < SILENT_AFTER:
            found.append(Unopened(key, sender_name(sent), unread, sent[-1].arrived, _link(sent)))
    return sorted(found, key=lambda sender: (-sender.count, sender.key))


def _is_bulk(mail: Mail) -> bool:
    """A shop's receipts may be read while its promotions are not."""
    return mail.kind in BULK_KINDS or (mail.kind == Kind.NOTICE and bool(mail.unsubscribe))


def _wanted(mail: Mail) -> bool:
    return mail.read or mail.flagged


def _link(sent: list[Mail]) -> str:
    return next((mail.unsubscribe for mail in reversed(sent) if mail.unsubscribe), "")
