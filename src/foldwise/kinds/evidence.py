"""What the classifier looks at in a message: its words, its headers and its structure."""

import re

from foldwise.kinds.features import find_features
from foldwise.kinds.kind import Kind
from foldwise.kinds.table import Floats, Keys, Table
from foldwise.mail.headers import Fields
from foldwise.mail.message import Message

TEXT_LENGTH, CLOSING_LENGTH = 8000, 400  # Characters. Plain text often begins with very long links.

_FIELDS = Fields("list-post", "user-agent", "x-failed-recipients")
# Trackers and newsletters also name an address to post to, but one that stands for a single thread or no one.
_OPEN_LIST = re.compile(r"(?i)mailto:(?!(?:no-?)?reply|incoming\+)")
_LIST_ADDRESS = re.compile(r"@lists?\.|groups\.(?:com|io)$|-(?:users?|dev|devel|discuss|l|list)@")
_ANSWER = re.compile(r"(?i)(?:\[[^\]]*\] ?)?(?:re|aw|antw|r|res|fwd?|wg|tr|rv|i|enc) ?:")

# Log-odds for what a message says of itself in parts, fields and schema.org markup. The public mail has next
# to none of these, so they are not learned. A booking often has a calendar part, so its markup weighs more.
_DECLARED = {
    "message/delivery-status": (Kind.BOUNCE, 12),
    "message/global-delivery-status": (Kind.BOUNCE, 12),
    "message/feedback-report": (Kind.BOUNCE, 12),
    "x-failed-recipients": (Kind.BOUNCE, 12),
    "message/disposition-notification": (Kind.NOTICE, 4),
    "text/calendar": (Kind.CALENDAR, 4),
    "application/vnd.apple.pkpass": (Kind.TRAVEL, 4),
    "ParcelDelivery": (Kind.PARCEL, 4),
    "Order": (Kind.PURCHASE, 2),  # A parcel's markup names its order too.
    "Invoice": (Kind.MONEY, 4),
    "PromotionCard": (Kind.NEWSLETTER, 4),
    "DiscountOffer": (Kind.NEWSLETTER, 4),
    **{
        f"{what}Reservation": (Kind.TRAVEL, 6)
        for what in ("Flight", "Train", "Bus", "Boat", "Lodging", "RentalCar", "FoodEstablishment", "Event")
    },
}


def evidence_of(message: Message, lexicon: Table) -> tuple[Keys, Floats, dict[Kind, int]]:
    """The features' keys and values, and the log-odds of the kinds that the message declares itself to be."""
    fields = _FIELDS.first(message.head)
    facts = {
        "openlist": _OPEN_LIST.search(fields.get("list-post", "")),
        "list": message.list_id,
        "tolist": message.to and _LIST_ADDRESS.search(message.to[0]),
        "tagged": message.subject.startswith("["),
        "unsubscribe": message.unsubscribe,
        "automatic": message.automatic,
        "thread": message.references,
        "answer": _ANSWER.match(message.subject),
        "client": "user-agent" in fields or message.message_id.endswith("@mail.gmail.com"),
        "htmlonly": message.content_types == ("text/html",),
    }
    keys, values = find_features(
        f"{message.sender} {message.sender_name}",
        message.subject,
        message.text[:TEXT_LENGTH],
        message.text[-CLOSING_LENGTH:],
        [name for name, holds in facts.items() if holds],
        lexicon,
    )
    signs = (*message.content_types, *message.markup, *fields)
    return keys, values, dict(_DECLARED[sign] for sign in signs if sign in _DECLARED)
