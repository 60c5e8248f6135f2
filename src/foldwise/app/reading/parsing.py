"""Fetching and parsing some of a folder's messages."""

from collections.abc import Iterator, Sequence

from foldwise.mail.limits import Unreadable
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Fetched, Source


def parse_each(
    source: Source, folder: str, keys: Sequence[str]
) -> Iterator[tuple[Fetched, Message | Unreadable]]:
    from foldwise.mail.parsing import parse_message

    for fetched in source.fetch(folder, keys):
        try:
            yield fetched, parse_message(fetched.raw, fetched.stored_at)
        except Unreadable as error:
            yield fetched, error
