"""Masking services and groups put many senders behind one address, and name each in the display name."""

import re
from functools import lru_cache

LONGEST_NAME = 200

# Also as "bill at water.example", which no mail client takes for the address to reply to.
_ADDRESS = re.compile(
    r"(?<![\w.+=-])([\w.+=-]+)(?:@| at |\(a\)|_at_)([a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,})"
)
_BEFORE_THE_RELAY = re.compile(r"(.*?\S) [\[(]?(?:via|vía|tramite|przez|через)[ :].*|('.+') \w+ .*")
_AFTER_THE_RELAY = re.compile(
    r".*?\b(?:on behalf of|im auftrag von|de la part de|en nombre de|per conto di|em nome de|namens) (.+)"
)


@lru_cache(maxsize=4096)
def relayed_sender(sender: str, sender_name: str) -> str:
    """The address, or else the name, that a relay says it speaks for. Empty for mail that is not relayed.

    >>> names = "a@gas.example [via Relay]", "Gas", "'Gas' via All"
    >>> [relayed_sender("all@relay.example", name) for name in names]
    ['a@gas.example', '', 'gas']
    """
    name = sender_name[:LONGEST_NAME].lower()
    if found := _ADDRESS.search(name):
        address = f"{found[1]}@{found[2]}"
        if address != sender:
            return address
    if found := _BEFORE_THE_RELAY.fullmatch(name) or _AFTER_THE_RELAY.fullmatch(name):
        return "".join(found.groups("")).strip(" '()[]")
    return ""


def origin(sender: str, sender_name: str) -> str:
    """Who sent it, for telling senders apart. The address stays in it, since anyone can write any name.

    >>> origin("all@relay.example", "a@gas.example [via Relay]"), origin("a@gas.example", "Gas")
    ('a@gas.example via all@relay.example', 'a@gas.example')
    """
    if not sender:  # Exports of Outlook's files give colleagues by name alone.
        return sender_name[:LONGEST_NAME].lower()
    behind = relayed_sender(sender, sender_name)
    return f"{behind} via {sender}" if behind else sender
