"""A message's kind, from its headers and the words of its subject and opening."""

import re

from foldwise.kinds.kind import Classified, Kind
from foldwise.mail.message import Message

_SECURITY = (
    r"(verification|security|login|sign-in|one-time) (code|link)|your code|password|new sign-in|sign in to"
    r"|verify your|confirm your e-?mail"
)
_URGENT = re.compile(rf"{_SECURITY}|declined|payment failed|recall|cancell?ed|leaked|exposed|secret")
_CUES = {
    Kind.BOUNCE: re.compile(r"mailer-daemon|undeliver|delivery status"),
    Kind.SECURITY: re.compile(_SECURITY),
    Kind.CALENDAR: re.compile(r"invitation:|accepted:"),
    Kind.PARCEL: re.compile(r"parcel|package|shipped|tracking|out for delivery"),
    Kind.TRAVEL: re.compile(r"flight|booking|reservation|itinerary|ticket"),
    Kind.PURCHASE: re.compile(r"your order|receipt"),
    Kind.MONEY: re.compile(r"\bbill\b|invoice|statement|payment"),
    Kind.SOCIAL: re.compile(r"follower|friend request|liked your|mentioned you"),
    Kind.NEWSLETTER: re.compile(r"newsletter|% off|\bsale\b|unsubscribe"),
    Kind.NOTICE: re.compile(r"no-?reply|notification"),
}


def classify_kind(message: Message) -> Classified:
    words = f"{message.sender} {message.subject} {message.text[:300]}".lower()
    urgent = bool(_URGENT.search(words))
    if message.list_id and (message.references or message.subject.startswith("[")):
        return Classified(Kind.LIST, 0.9, False)
    for kind, cue in _CUES.items():
        if cue.search(words):
            return Classified(kind, 0.9, urgent)
    return Classified(Kind.NEWSLETTER if message.automatic else Kind.PERSON, 0.6, urgent)
