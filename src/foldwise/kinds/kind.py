"""The twelve kinds, and what the classifier says of one message. Cheap to import."""

from enum import StrEnum
from typing import NamedTuple

MOVE_CONFIDENCE = 0.8  # Mail may be moved by its kind from this confidence up.


class Kind(StrEnum):
    PERSON = "person"  # Written by a human.
    SECURITY = "security"  # Codes, sign-ins, resets and address checks.
    CALENDAR = "calendar"  # Invitations.
    BOUNCE = "bounce"  # Failed deliveries.
    NEWSLETTER = "newsletter"  # Newsletters, promotions and appeals.
    LIST = "list"  # Posts to a discussion list.
    PURCHASE = "purchase"  # Orders and receipts.
    PARCEL = "parcel"  # Shipping notices.
    MONEY = "money"  # Bills, statements, and bank and payment alerts.
    TRAVEL = "travel"  # Tickets, bookings and reservations.
    SOCIAL = "social"  # Social networks.
    NOTICE = "notice"  # Other services and systems.


STAYING_KINDS = frozenset({Kind.PERSON, Kind.SECURITY, Kind.CALENDAR, Kind.BOUNCE})  # Never moved by kind.


class Classified(NamedTuple):
    kind: Kind
    confidence: float  # The chance that the kind is right.
    urgent: bool

    @property
    def may_move(self) -> bool:
        """By its kind alone."""
        return self.kind not in STAYING_KINDS and self.confidence >= MOVE_CONFIDENCE
