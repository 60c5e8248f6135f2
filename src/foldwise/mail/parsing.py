"""Bytes to `Message`."""

from hashlib import sha256

from foldwise.mail.arrival import arrival_time
from foldwise.mail.body import CONTENT_FIELDS, read_body
from foldwise.mail.encodings import decode_words
from foldwise.mail.headers import Fields, addresses, identifiers, sender, split_message
from foldwise.mail.html import html_lines
from foldwise.mail.limits import IDENTITY_BYTES, Unreadable
from foldwise.mail.message import Message

__all__ = ["Unreadable", "identity_of", "parse_message", "text_for_reading"]

# Only fields that no store or client adds or rewrites. The newest Received tells two deliveries apart.
_IDENTITY_FIELDS = ("message-id", "date", "from", "to", "cc", "subject", "received")
_MACHINE_FIELDS = ("auto-submitted", "precedence", "list-unsubscribe", "feedback-id")
_FIELDS = Fields(*_IDENTITY_FIELDS, *_MACHINE_FIELDS, *CONTENT_FIELDS, "references", "in-reply-to", "list-id")


def parse_message(raw: bytes, stored_at: float) -> Message:
    """`raw` is the whole message, or its first `READ_BYTES`. Raises `Unreadable`."""
    head, body = split_message(raw)
    fields = _FIELDS.first(head)
    field = fields.get
    address, name = sender(field("from", ""))
    text, attachments = read_body(fields, body)
    return Message(
        identity=_identity(fields, body),
        arrived=arrival_time(head if "received" in fields else "", field("date", ""), stored_at),
        sender=address,
        sender_name=name,
        to=addresses(field("to", "")),
        cc=addresses(field("cc", "")),
        subject=decode_words(field("subject", "")),
        text=text,
        message_id="".join(identifiers(field("message-id", ""))[:1]),
        references=_references(fields),
        list_id="".join(identifiers(fields["list-id"])[-1:]).lower() if "list-id" in fields else "",
        automatic=_is_automatic(fields),
        attachments=attachments,
    )


def identity_of(raw: bytes) -> str:
    """The `identity` that `parse_message` would give, without the work of decoding. Raises `Unreadable`."""
    head, body = split_message(raw)
    return _identity(_FIELDS.first(head), body)


def text_for_reading(raw: bytes) -> str:
    """The `text` that `parse_message` would give, but with the lines of HTML kept. Raises `Unreadable`."""
    head, body = split_message(raw)
    return read_body(_FIELDS.first(head), body, html_lines)[0]


def _identity(fields: dict[str, str], body: bytes) -> str:
    head = "\n".join([fields.get(name, "") for name in _IDENTITY_FIELDS])
    return sha256(b"%b\n%b" % (head.encode(), body[:IDENTITY_BYTES].rstrip())).hexdigest()[:32]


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
