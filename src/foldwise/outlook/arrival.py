"""All that the outlook knows of one received message."""

from typing import NamedTuple, Self

from foldwise.mail.message import Message
from foldwise.mail.references import find_references
from foldwise.mail.relays import origin


class Arrival(NamedTuple):
    arrived: float
    sender: str
    sender_name: str = ""
    subject: str = ""
    list_id: str = ""
    automatic: bool = False
    references: tuple[str, ...] = ()  # Order numbers and the like.
    folder: str = ""  # The person's own folder that holds it, or last held it; otherwise empty.
    junk: bool = False  # It is in Junk, or was when it was deleted.
    kind: str = ""  # Empty if unknown.
    deleted: bool = False  # For good.
    outline: tuple[str, ...] | None = None  # What is left of the subject, if that was erased.

    @property
    def origin(self) -> str:
        """Tells apart the senders behind one relay's address."""
        return origin(self.sender, self.sender_name)

    @classmethod
    def of(cls, message: Message, folder: str = "", *, junk: bool = False) -> Self:
        return cls(
            message.arrived,
            message.sender,
            message.sender_name,
            message.subject,
            message.list_id,
            message.automatic,
            find_references(message),
            folder,
            junk,
        )
