"""The kind of every message in an account or a source, once its sender's other mail has vouched for it."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from foldwise.app.accounts import Account
from foldwise.app.reading.source import read_mail
from foldwise.app.spreadsheet import inert
from foldwise.app.tidy.series import SenderMail, by_sender, sender_key, vouched
from foldwise.kinds.kind import Classified
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role, Source
from foldwise.progress import Report, quiet
from foldwise.store.kinds import received
from foldwise.store.messages import Mail


class Census(NamedTuple):
    messages: list[tuple[str, Classified]]  # Each with where a person finds it.
    unreadable: int


def stored_kinds(account: Account) -> Iterator[tuple[Mail, Classified]]:
    """Of all received mail but junk, even what has since been deleted."""
    for key, mails in by_sender(mail for mail in received(account.store) if mail.kind).items():
        yield from zip(mails, SenderMail(key, mails).kinds, strict=True)


def account_census(account: Account) -> Census:
    """As of the last sync, without sent mail and junk."""

    def locate(mail: Mail) -> str:
        for place in account.store.places.of(mail.id) if account.profile.location else ():
            return account.mailbox.locate(place.folder, place.key)
        return f"{mail.folders[0]}: {mail.identity}"

    kept = [(mail, classified) for mail, classified in stored_kinds(account) if not mail.gone]
    kept.sort(key=lambda each: each[0].arrived)
    return Census([(locate(mail), classified) for mail, classified in kept], 0)


def source_census(source: Source, report: Report = quiet) -> Census:
    """Of the mail in every folder."""
    found, unreadable = read_mail(source, _describe, report, set(Role) - {Role.VIEW})
    senders = defaultdict(list)
    for each in found:
        senders[each.features[0]].append(each)
    kinds: dict[str, Classified] = {}
    for key, sent in senders.items():
        settled = vouched(key, [each.subject for each in sent], [each.features[1] for each in sent])
        kinds.update(zip((each.location for each in sent), settled, strict=True))
    return Census([(each.location, kinds[each.location]) for each in found], len(unreadable))


def write_census(census: Census, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(("source", "kind", "confidence", "urgent"))
    writer.writerows(
        (inert(location), kind, f"{confidence:.6f}", "true" if urgent else "false")
        for location, (kind, confidence, urgent) in census.messages
    )


def _describe(message: Message) -> tuple[str, Classified]:
    from foldwise.kinds.classifier import classify_kind

    return sender_key(message), classify_kind(message)
