"""Finding out whether an account's mailbox works, without changing it."""

from collections.abc import Iterator
from typing import NamedTuple

from foldwise.app.accounts import Account, open_account
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.findings import Finding, Level, describe_roles, try_reading
from foldwise.mailboxes.imap.location import is_imap
from foldwise.mailboxes.imap.transcript import Transcript
from foldwise.mailboxes.protocol import FolderMissing, Role


class Checked(NamedTuple):
    name: str
    findings: list[Finding]
    transcript: list[str]  # Holds no names, mail or secrets. Empty for a Maildir.

    @property
    def works(self) -> bool:
        return all(finding.level is not Level.FAULT for finding in self.findings)


def check_account(name: str) -> Checked:
    transcript = Transcript()
    findings: list[Finding] = []
    try:
        with open_account(name, read_only=True) as account:
            findings.extend(_findings(account, transcript))
    except FoldwiseError as error:
        findings.append(Finding("account", Level.FAULT, str(error)))
    return Checked(name, findings, transcript.lines)


def _findings(account: Account, transcript: Transcript) -> Iterator[Finding]:
    location = account.profile.location
    if not location:
        yield Finding("account", Level.NOTE, "Its mail is sorted at delivery, so it has no mailbox to check.")
    elif is_imap(location):
        from foldwise.mailboxes.imap.checkup import check_server

        yield from check_server(account.directory, transcript)
    else:
        yield from _check_maildir(account)


def _check_maildir(account: Account) -> Iterator[Finding]:
    mailbox = account.mailbox
    folders = mailbox.folders()
    yield from describe_roles(folders)
    for folder in folders:
        if folder.role not in (Role.INBOX, Role.VIEW):
            try:
                mailbox.entries(folder.name)
            except FolderMissing as error:
                yield Finding("folders", Level.FAULT, f"{error} Check its owner and permissions.")
    yield try_reading(mailbox, folders)
    if obstacle := mailbox.obstacle():
        yield Finding("moves", Level.FAULT, obstacle)
    else:
        yield Finding("moves", Level.OK, "The inbox is writable. None was tried.")
