"""The people in From, To, Cc and Bcc."""

import re
from functools import lru_cache

from foldwise.mail.encodings import decode_words
from foldwise.mail.limits import LONGEST_FIELD

REMEMBERED, LONGEST_REMEMBERED = 256, 4000  # The same few people stand in most of a folder's mail.

# Quoted names and comments are matched only to be stepped over: they may look like addresses.
_ADDRESS = re.compile(r'"(?:[^"\\]|\\.)*+"?|\([^()]*+\)|<([^<>]*+)>|([^\s<>(),;:"]++)')
_COMMENT = re.compile(r"\(([^()]*)\)")
_ARCHIVED_ADDRESS = re.compile(r"(\S+) \w{2,3} ([\w-]+\.[\w.-]+)")  # Pipermail: "ann at example.org".
_ANY_ADDRESS = re.compile(r"""(?<![^\s<>()\[\],;:"'])[^\s<>()\[\],;:"'@][^\s<>()\[\],;:"@]* ?@ ?[\w.@-]*\w""")
_ROUTE = re.compile(r"^(?:mailto|smtp|@[^:]*):")
_PADDED = re.compile(r'("?)([^\s"@]+)\1\s*@\s*([^\s@]*[^\s@.])\.*')


def addresses(value: str) -> tuple[str, ...]:
    """
    >>> addresses('"Lee, Ann (ann@old.example)" <Ann@Example.org>, team: bo@example.org;')
    ('ann@example.org', 'bo@example.org')
    """
    return _remembered_addresses(value) if len(value) <= LONGEST_REMEMBERED else _find_addresses(value)


def _find_addresses(value: str) -> tuple[str, ...]:
    found = [bracketed or bare for bracketed, bare in _ADDRESS.findall(value.lower())]
    return tuple([_plain(address.strip()) for address in found if "@" in address])


_remembered_addresses = lru_cache(REMEMBERED)(_find_addresses)


def sender(value: str) -> tuple[str, str]:
    """The address and the name in a From field.

    >>> sender('"help@bank.example" <x@spam.example>'), sender("ann at example.org (Ann Lee)")
    (('x@spam.example', 'help@bank.example'), ('ann@example.org', 'Ann Lee'))
    """
    return _find_sender(value[:LONGEST_FIELD])


@lru_cache(REMEMBERED)
def _find_sender(value: str) -> tuple[str, str]:
    local = None
    for match in _ADDRESS.finditer(value):
        if match[1] and not value.startswith("?=", match.end()):
            address = _ROUTE.sub("", decode_words(_COMMENT.sub("", match[1])).strip(" '").lower())
            named = _plain(address), _display_name(value[: match.start()])
            if "@" in address:
                return named
            local = local or named
    return _loosely_written(decode_words(value), local)


def organisation(address: str) -> str:
    """
    >>> organisation("a@mail.shop.example"), organisation("b@shop.co.uk")
    ('shop.example', 'shop.co.uk')
    """
    labels = address.rpartition("@")[2].split(".")
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])


def _plain(address: str) -> str:
    """Needless quotes, spaces around the @ and a last dot do not make it another address."""
    padded = _PADDED.fullmatch(address)
    return f"{padded[2]}@{padded[3]}" if padded else address


def _loosely_written(text: str, local: tuple[str, str] | None) -> tuple[str, str]:
    """Clients also show a field that is encoded or quoted whole, or that lacks a bracket or a quote."""
    bare = _COMMENT.sub("", text).strip()
    comment = _COMMENT.search(text)
    name = _display_name(comment[1]) if comment else ""
    if found := list(_ANY_ADDRESS.finditer(bare)):
        match = next((each for each in found if bare[: each.start()].endswith("<")), found[0])
        before = _display_name(bare[: match.start()].removesuffix("mailto:").rstrip("<[' "))
        return match[0].replace(" ", "").lower(), name or before
    if local and local[0]:
        return local
    if archived := _ARCHIVED_ADDRESS.fullmatch(bare):
        return f"{archived[1]}@{archived[2]}".lower(), name
    bare = _display_name(bare.strip("<>:; "))
    if (commented := _ANY_ADDRESS.search(text)) and " " not in commented[0]:
        return commented[0].lower(), bare
    # A local account signs as "root (Cron Daemon)". Bare words alone are only a name.
    return (bare.lower(), name) if name and " " not in bare else ("", bare)


def _display_name(text: str) -> str:
    return decode_words(text.replace('"', "").replace("\\", "").strip())
