"""From what a person typed or pasted to the patterns of rules."""

import re
import unicodedata
from contextlib import suppress

from foldwise.errors import FoldwiseError
from foldwise.store.messages import LONGEST_TEXT
from foldwise.store.profile import Field

_LOOK_ALIKES = str.maketrans("‘’“”„‐‑–—", '\'\'"""----', "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
_NAMED = re.compile(r'(?:"[^"]*"\s*|[^<>;,@]*(?:,[^<>;,@]*)?|[^<>;,]*)<([^<>]*)>')  # As in a header.
_LABEL = re.compile(r"^(?:from|list-id): ?")
_WEB_ADDRESS = re.compile(r"(?:https?://)?(?:www\d?\.(?=[^./]+\.\w))?([^/:?#@]+)(?::\d+)?(?:[/?#].*)?")
_DOMAIN = r"(?:\w[\w-]*\.)+[^\W\d][\w-]+"
_VALID = {
    Field.SENDER: re.compile(rf"(?:[\w!#$%&'+=^`{{|}}~.-]+@)?{_DOMAIN}"),
    Field.LIST: re.compile(r"[\w!#$%&'+=^~-]+(?:\.[\w!#$%&'+=^~-]+)+"),
}
_EXAMPLES = {Field.SENDER: "ann@example.org or example.org", Field.LIST: "users.lists.example.org"}


def patterns_in(field: Field, typed: str) -> list[str]:
    """Refuses what could match nothing.

    >>> patterns_in(Field.SENDER, "Ann <Ann@Example.org>; *@shop.example, https://www.bank.example/login")
    ['ann@example.org', 'shop.example', 'bank.example']
    """
    if len(typed) > LONGEST_TEXT:  # No more of a subject or an address is stored.
        raise FoldwiseError(f"A rule takes at most {LONGEST_TEXT} characters.")
    if field is Field.SUBJECT:
        return [_words(typed)]
    pieces = re.split(r"[;,]|\s(?=\S+@)", _NAMED.sub(r"\1,", _LABEL.sub("", plain(typed))))
    tidy = _sender if field is Field.SENDER else list_name
    patterns = [tidy(piece.strip(" \"'<>()[]")) for piece in pieces if piece.strip()]
    if not patterns or not all(map(_VALID[field].fullmatch, patterns)):
        raise FoldwiseError(f"{typed!r} names no {field}; write one like {_EXAMPLES[field]}.")
    return list(dict.fromkeys(patterns))


def plain(text: str) -> str:
    """Without the differences that a person cannot see, or did not mean."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return " ".join(text.lower().split())


def plain_address(text: str) -> str:
    """
    >>> plain_address("Ann@xn--bro-hoa.example.")
    'ann@büro.example'
    """
    person, at, domain = plain(text).rstrip(".").rpartition("@")
    if "xn--" in domain:
        with suppress(UnicodeError):
            domain = domain.encode().decode("idna")
    return person + at + domain


def list_name(text: str) -> str:
    """A list's id is nearly always its address, with a dot for the @."""
    return plain(text).removeprefix("mailto:").replace("@", ".").strip(".")


def _sender(piece: str) -> str:
    if piece.startswith("mailto:"):
        piece = piece.removeprefix("mailto:").lstrip("/").partition("?")[0]
    elif page := _WEB_ADDRESS.fullmatch(piece):
        piece = page[1]
    return plain_address(re.sub("@+", "@", piece).lstrip("*@."))


def _words(typed: str) -> str:
    """Words match anywhere in a subject, so quotes and stars around them add nothing."""
    words = plain(typed)
    while len(words) > 2 and words[0] == words[-1] and words[0] in "\"'*" and words.strip(words[0] + " "):
        words = words[1:-1].strip()
    if not words:
        raise FoldwiseError("A rule for a subject needs some words.")
    return words
