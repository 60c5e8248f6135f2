"""One invented message, and what its owner would do with it."""

import hashlib
import html
from dataclasses import dataclass
from datetime import UTC, datetime
from email.header import Header
from email.utils import format_datetime, formataddr
from typing import NamedTuple


class Party(NamedTuple):
    name: str
    address: str


OWNER = Party("Robin Ashby", "robin@example.org")
INBOX, SENT, TRASH, JUNK = "", "Sent", "Trash", "Junk"

PAGE = """<!doctype html>
<html><head><style>td {{ font: 15px/1.5 sans-serif; padding: 8px 24px }}</style></head>
<body><table role="presentation"><tr><td><h1>{title}</h1></td></tr>
{rows}
</table></body></html>"""


@dataclass(frozen=True, slots=True)
class Letter:
    arrived: float
    sender: Party
    subject: str
    text: str
    folder: str  # Where the person would put it.
    stream: str  # What made it, such as "bill/water" or "notice/harbour".
    to: tuple[Party, ...] = (OWNER,)
    html_only: bool = False
    headers: tuple[tuple[str, str], ...] = ()
    reference: str = ""  # The order that it is about.
    latest: float | None = None  # The end of the last day on which it could have come on time.

    @property
    def message_id(self) -> str:
        digest = hashlib.sha256(f"{self.arrived} {self.stream} {self.subject}".encode()).hexdigest()
        return f"<{digest[:24]}@{self.sender.address.partition('@')[2]}>"

    @property
    def raw(self) -> bytes:
        date = format_datetime(datetime.fromtimestamp(self.arrived, UTC))
        headers = (
            ("Received", f"from relay.example.net by mx.example.org with ESMTPS; {date}"),
            ("Date", date),
            ("From", formataddr(self.sender)),
            ("To", ", ".join(map(formataddr, self.to))),
            ("Subject", self.subject if self.subject.isascii() else Header(self.subject, "utf-8").encode()),
            ("Message-ID", self.message_id),
            *self.headers,
            ("MIME-Version", "1.0"),
            ("Content-Type", f"text/{'html' if self.html_only else 'plain'}; charset=utf-8"),
            ("Content-Transfer-Encoding", "8bit"),
        )
        head = "".join(f"{name}: {value}\n" for name, value in headers)
        return f"{head}\n{self._page() if self.html_only else self.text}\n".encode()

    def _page(self) -> str:
        rows = "\n".join(f"<tr><td>{html.escape(line)}</td></tr>" for line in self.text.splitlines() if line)
        return PAGE.format(title=html.escape(self.sender.name), rows=rows)
