"""Bytes to `Message`."""

import re

from foldwise.mail.addresses import addresses, sender
from foldwise.mail.arrival import arrival_time
from foldwise.mail.authentication import dmarc_result
from foldwise.mail.body import read_body
from foldwise.mail.encodings import decode_words, has_raw_bytes
from foldwise.mail.headers import Fields, identifiers, split_message, without_separators
from foldwise.mail.html import html_lines
from foldwise.mail.identity import IDENTITY_FIELDS, identity
from foldwise.mail.limits import Unreadable
from foldwise.mail.message import Message
from foldwise.mail.parts import CONTENT_FIELDS

__all__ = ["Unreadable", "earlier_identities", "identity_of", "parse_message", "text_for_reading"]

MOST_ADDED_STAMPS = 8

_MACHINE_FIELDS = ("auto-submitted", "precedence", "list-unsubscribe", "feedback-id")
_OTHER_FIELDS = ("sender", "bcc", "references", "in-reply-to", "list-id", "authentication-results")
_FIELDS = Fields(*IDENTITY_FIELDS, *_MACHINE_FIELDS, *CONTENT_FIELDS, *_OTHER_FIELDS)
_RECEIVED = Fields("received")
_LINK = re.compile(r"(?i)(?:https://|mailto:)[!#-+\--;=?-~][!#-;=?-~]*")


def parse_message(raw: bytes, stored_at: float) -> Message:
    """`raw` is the whole message, or its first `READ_BYTES`. Raises `Unreadable`."""
    head, body = split_message(raw)
    fields = _FIELDS.first(head)
    known_as = identity(fields, body)
    if (message := without_separators(raw)) is not raw:
        head, body = split_message(message)
        fields = _FIELDS.first(head)
    content = read_body(fields, body)
    if content.charset and has_raw_bytes(head):
        head = split_message(message, content.charset)[0]
        fields = _FIELDS.first(head)
    field = fields.get
    address, name = sender(field("from") or field("sender", ""))
    return Message(
        identity=known_as,
        arrived=arrival_time(head if "received" in fields else "", field("date", ""), stored_at),
        sender=address,
        sender_name=name,
        to=addresses(field("to", "")),
        cc=addresses(field("cc", "")),
        bcc=addresses(field("bcc", "")),
        subject=decode_words(field("subject", "")),
        text=content.text,
        message_id="".join(identifiers(field("message-id", ""))[:1]),
        references=_references(fields),
        list_id="".join(identifiers(fields["list-id"])[-1:]).lower() if "list-id" in fields else "",
        automatic=_is_automatic(fields),
        attachments=content.attachments,
        head=head,
        content_types=content.types,
        markup=content.markup,
        unsubscribe=_unsubscribe_link(fields["list-unsubscribe"]) if "list-unsubscribe" in fields else "",
        dmarc=dmarc_result(head) if "authentication-results" in fields else "",
    )


def identity_of(raw: bytes) -> str:
    """The `identity` that `parse_message` would give, without the work of decoding. Raises `Unreadable`."""
    head, body = split_message(raw)
    return identity(_FIELDS.first(head), body)


def earlier_identities(raw: bytes) -> list[str]:
    """Those that it had before each of its newest Received stamps, which a migration may add."""
    head, body = split_message(raw)
    fields = _FIELDS.first(head)
    older = [*_RECEIVED.every(head), ""][1 : 1 + MOST_ADDED_STAMPS]
    return [identity(fields | {"received": " ".join(stamp.split())}, body) for stamp in older]


def text_for_reading(raw: bytes) -> str:
    """The `text` that `parse_message` would give, but with the lines of HTML kept. Raises `Unreadable`."""
    head, body = split_message(without_separators(raw))
    return read_body(_FIELDS.first(head), body, html_lines).text


def _unsubscribe_link(value: str) -> str:
    """A page is handier than a mail. White space inside the brackets means nothing (RFC 2369, 2).

    >>> _unsubscribe_link("<mailto:off@a.example>, <http://a.example>, <https://a.example/ off>")
    'https://a.example/off'
    """
    links = ["".join(link.split()) for link in identifiers(decode_words(value))]
    return min(filter(_LINK.fullmatch, links), key=lambda link: link[0] in "mM", default="")


def _references(fields: dict[str, str]) -> tuple[str, ...]:
    if "references" not in fields and "in-reply-to" not in fields:
        return ()
    parent = identifiers(fields.get("in-reply-to", ""))[:1]
    earlier = [found for found in identifiers(fields.get("references", "")) if found not in parent]
    return (*earlier, *parent)


def _is_automatic(fields: dict[str, str]) -> bool:
    return (
        "list-unsubscribe" in fields
        or "feedback-id" in fields
        or fields.get("precedence", "").lower() in ("bulk", "list", "junk", "auto_reply")
        or not fields.get("auto-submitted", "no").lower().startswith("no")  # RFC 3834, 5.
    )
