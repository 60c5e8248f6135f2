"""What the page keeps from one run to the next. Tokens and cookies are kept only as digests."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from foldwise.mailboxes.imap.files import read_private, write_private
from foldwise.store.files import accounts_directory, exclusive, make_private_directory

FILE_NAME = "page.json"
PATIENCE = 10.0


@dataclass
class Device:
    """A browser that is signed in."""

    id: str
    name: str
    digest: str
    signed_in_at: float
    seen_at: float


@dataclass
class PageFile:
    # Browsers send a cookie to every port of its host (RFC 6265, 8.5). Tied to a path that nobody
    # can guess, it does not reach other programs on this machine.
    path: str = field(default_factory=lambda: f"/{secrets.token_hex(8)}")
    port: int = 0
    tokens: dict[str, float] = field(default_factory=dict)  # When each one's link ends.
    devices: list[Device] = field(default_factory=list)


def page_directory() -> Path:
    return accounts_directory().with_name("page")


def read_page_file() -> PageFile:
    """A damaged one signs everybody out."""
    content = read_private(page_directory() / FILE_NAME) or {}
    try:
        content["devices"] = [Device(**each) for each in content["devices"]]
        return PageFile(**content)
    except (KeyError, TypeError):
        return PageFile()


@contextmanager
def changing_page_file() -> Iterator[PageFile]:
    directory = page_directory()
    make_private_directory(directory)
    with exclusive(directory, "the page", PATIENCE):
        kept = read_page_file()
        yield kept
        write_private(directory / FILE_NAME, asdict(kept))
