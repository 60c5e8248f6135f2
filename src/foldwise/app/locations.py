"""From what a person typed to a mailbox."""

from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.errors import FoldwiseError
from foldwise.mailboxes.files import typed_path
from foldwise.mailboxes.imap.location import is_imap, parse_location
from foldwise.mailboxes.maildir import Maildir
from foldwise.mailboxes.protocol import Mailbox

if TYPE_CHECKING:
    from foldwise.mailboxes.imap.credentials import Credentials


def canonical_location(location: str, issuer: str | None = None) -> str:
    """The form that is stored and shown. `issuer` is the OAuth provider, if the person named one."""
    if is_imap(location):
        return str(parse_location(location, issuer))
    path = typed_path(location)
    if not path.is_dir():
        fault = "is not a directory" if path.exists() else "does not exist"
        raise FoldwiseError(
            f"{path} {fault}. An account is a Maildir or an IMAP address; `replay` reads mboxes."
        )
    Maildir(path)
    return str(path.resolve())


def open_mailbox(
    location: str,
    directory: Path,
    *,
    read_only: bool = False,
    allow_moves: bool = False,
    signed_in: "Credentials | None" = None,
) -> Mailbox:
    """`directory` is the account's own. It holds the sign-in, unless that is given."""
    if not location:
        raise FoldwiseError("This account's mail is sorted at delivery: it has no mailbox to open.")
    if is_imap(location):
        from foldwise.mailboxes.imap.mailbox import open_imap

        return open_imap(directory, read_only=read_only, signed_in=signed_in)
    return Maildir(location, allow_moves=allow_moves)
