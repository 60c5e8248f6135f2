"""Knowing a message again after a migration has stamped it with another Received."""

from collections.abc import Sequence
from contextlib import suppress

from foldwise.mail.limits import Unreadable
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import FolderMissing, Role, Source
from foldwise.store.messages import Description, Mail
from foldwise.store.store import Store

SAMPLE = 20
WRITTEN = (Role.SENT, Role.DRAFTS)


def know_again(
    store: Store, message: Message, description: Description, earlier: Sequence[str], role: str
) -> Description:
    """Gives the message the identity and arrival that it had, if it is known under an `earlier` identity."""
    from foldwise.sorting.features import Features

    found = {each: store.messages.find(each) for each in (message.identity, *earlier)}
    if found[message.identity]:
        for double in filter(None, map(found.get, earlier)):
            if double.gone and double.lesson:  # It was once taken for another message, and taught twice.
                double.lesson = double.teacher = None
                store.messages.save(double)
    for identity, known in found.items():
        # Mail to oneself differs from its copy in Sent by just its stamps, and is another message.
        if (
            known
            and identity != message.identity
            and known.role in WRITTEN
            and role not in (*WRITTEN, Role.ALL)
        ):
            continue
        if known or store.journal.filing_of(identity):
            message.identity, message.arrived = identity, min((known or message).arrived, message.arrived)
            features = Features.unpack(description.features)._replace(
                identity=identity, arrived=message.arrived
            )
            return description._replace(features=features.pack())
    return description


def sample_known(store: Store, mailbox: Source, folder: str) -> dict[str, Mail | None]:
    """A few messages from all over the folder, by key: as they are stored, or None if they are new."""
    from foldwise.mail.parsing import earlier_identities, identity_of

    sampled = {}
    with suppress(FolderMissing):
        entries = mailbox.entries(folder)
        sample = entries[:: -max(1, len(entries) // SAMPLE)]
        for key, raw, _ in mailbox.fetch(folder, [entry.key for entry in sample]):
            with suppress(Unreadable):
                identities = (identity_of(raw), *earlier_identities(raw))
                sampled[key] = next(filter(None, map(store.messages.find, identities)), None)
    return sampled
