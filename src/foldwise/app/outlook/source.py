"""Arrivals read straight from mail, for a source that is not an account."""

from foldwise.app.reading.source import read_mail
from foldwise.kinds.classifier import classify_kind
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role, Source
from foldwise.outlook.arrival import Arrival
from foldwise.progress import Report, quiet


def read_arrivals(source: Source, report: Report = quiet) -> list[Arrival]:
    """Mail in any folder has arrived, Trash and Junk included; the person's own has not."""
    arrivals = []
    for found in read_mail(source, _arrival, report, set(Role) - {Role.VIEW}).found:
        roles = {folder.role for folder in found.folders}
        if Role.INBOX in roles or not roles & {Role.SENT, Role.DRAFTS}:
            own = min((folder.name for folder in found.folders if folder.role is Role.OWN), default="")
            arrivals.append(found.features._replace(folder=own, junk=roles - {Role.ALL} == {Role.JUNK}))
    return arrivals


def _arrival(message: Message) -> Arrival:
    return Arrival.of(message)._replace(kind=classify_kind(message).kind)
