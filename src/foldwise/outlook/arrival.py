"""All that the outlook knows of one received message."""

from typing import NamedTuple, Self

from foldwise.mail.message import Message
from foldwise.mail.references import find_references


class Arrival(NamedTuple):
    arrived: float
    sender: str
    sender_name: str = ""
    subject: str = ""
    list_id: str = ""
    automatic: bool = False
    references: tuple[str, ...] = ()  # Order numbers and the like.
    folder: str = ""  # The person's own folder that holds it, or last held it; otherwise empty.
    junk: bool = False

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
