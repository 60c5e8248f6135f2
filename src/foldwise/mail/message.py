"""What Foldwise knows of one message."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Message:
    identity: str  # 32 hex digits; the same after a move, a new UID or a partial fetch.
    arrived: float  # Seconds since the epoch.
    sender: str = ""  # Addresses are bare and lower case.
    sender_name: str = ""
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    subject: str = ""
    text: str = ""
    message_id: str = ""  # Ids have no angle brackets.
    references: tuple[str, ...] = ()  # Oldest first, with In-Reply-To last.
    list_id: str = ""
    automatic: bool = False  # Its headers say that a machine sent it.
    attachments: tuple[str, ...] = ()  # File names.
    head: str = field(default="", repr=False)  # The header block, for `headers.Fields` to search.
    content_types: tuple[str, ...] = ()  # Of all its parts, in lower case, each once.
    markup: tuple[str, ...] = ()  # The schema.org types in its HTML, such as "ParcelDelivery".
    unsubscribe: str = ""  # An https or mailto link.
    dmarc: str = ""  # "pass" or "fail", if the person's own server says so.
    bcc: tuple[str, ...] = ()  # Apart from `cc`, which the sorter reads: some servers deliver this field too.
