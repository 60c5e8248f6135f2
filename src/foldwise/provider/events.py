"""What a mail server tells the daemon about one message. The API and the spool spell it the same way."""

from enum import StrEnum
from typing import NamedTuple, Self, TypeVar
from urllib.parse import parse_qsl

from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of

INBOX = "INBOX"
LONGEST_ACCOUNT = 320  # The longest mail address.
LONGEST_FOLDER = 1000

Choice = TypeVar("Choice", bound=StrEnum)


class Refused(FoldwiseError):
    """A request that makes no sense."""


class Action(StrEnum):
    MOVED = "moved"  # The person put it in `folder`.
    FLAGGED = "flagged"  # Its flags changed, in `folder`.
    DELIVERED = "delivered"  # It arrived, and went to the inbox or to the folder that Foldwise chose.
    MISSING = "missing"  # It went to the inbox after all, since `folder` does not exist.


class Event(NamedTuple):
    account: str
    at: float
    action: Action
    folder: str
    role: Role
    source: str = ""  # Where it was before, if the server knows.
    read: bool = False
    flagged: bool = False
    deleted: bool = False

    @classmethod
    def of(cls, fields: dict[str, str], at: float) -> Self:
        only(fields, "event", "folder", "role", "source", "read", "flagged", "deleted")
        folder = _name(fields, "folder", LONGEST_FOLDER)
        action, role = _choice(fields, "event", Action.MOVED), _choice(fields, "role", role_of(folder))
        delivered_to_inbox = action is Action.DELIVERED and role is Role.INBOX
        if action in (Action.DELIVERED, Action.MISSING) and role is not Role.OWN and not delivered_to_inbox:
            raise Refused(f"Foldwise never files mail in {folder}.")
        source = fields.get("source", "")
        return cls(
            account_in(fields),
            at,
            action,
            INBOX if role is Role.INBOX else folder,
            role,
            INBOX if role_of(source) is Role.INBOX else source,
            *(switch(fields, flag) for flag in ("read", "flagged", "deleted")),
        )


def parse_query(query: bytes) -> dict[str, str]:
    """Strictly, since a lenient decoding would give two accounts one name.

    >>> parse_query(b"account=ann%2Bshop%40example.org&folder=B%C3%BCro")
    {'account': 'ann+shop@example.org', 'folder': 'Büro'}
    """
    try:
        # A plus sign stays one: addresses have them, and a space would name someone else.
        text = query.decode().replace("+", "%2B")
        pairs = parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=20)
    except ValueError as error:
        raise Refused("The query must be UTF-8, with 20 parameters at most.") from error
    if len(fields := dict(pairs)) < len(pairs):
        raise Refused("A parameter is given twice.")
    return fields


def only(fields: dict[str, str], *names: str) -> None:
    if unknown := fields.keys() - {"account", *names}:
        raise Refused(f"There is no parameter {min(unknown)!r} here.")


def account_in(fields: dict[str, str]) -> str:
    return _name(fields, "account", LONGEST_ACCOUNT)


def switch(fields: dict[str, str], key: str) -> bool:
    value = fields.get(key, "false").lower()
    if value not in ("true", "false"):
        raise Refused(f"The parameter {key!r} must be true or false.")
    return value == "true"


def _name(fields: dict[str, str], key: str, longest: int) -> str:
    if not (name := fields.get(key, "")).strip() or len(name) > longest:
        raise Refused(f"The parameter {key!r} needs a name of 1 to {longest} characters.")
    return name


def _choice(fields: dict[str, str], key: str, default: Choice) -> Choice:
    choices = type(default)
    try:
        return choices(fields.get(key, "").lower() or default)
    except ValueError:
        raise Refused(f"The parameter {key!r} must be one of {', '.join(choices)}.") from None
