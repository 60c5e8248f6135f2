"""The header block, and the fields that Foldwise reads in it."""

import re

from foldwise.mail.encodings import header_text
from foldwise.mail.limits import READ_BYTES, Unreadable

FIELD_NAME = re.compile(rb"[!-9;-~]+[ \t]*:|From ")
# An mbox's separator that was escaped, doubled or followed by an empty line.
_SEPARATORS = re.compile(rb"(?:\xef\xbb\xbf|\s)*+(?:>*From (?! *:)[^\n]*\n\s*+)++(?=[!-9;-~]+:)")
_BRACKETED = re.compile(r"<([^<>]+)>")


def split_message(raw: bytes, charset: str = "") -> tuple[str, bytes]:
    """The header block, with a newline before every field, and the body. Lines end in LF alone.

    Identities are digests of what this gives with no `charset`, so that must never change.
    """
    start = raw[:READ_BYTES].removeprefix(b"\xef\xbb\xbf")
    start = start.replace(b"\r", b"" if b"\n" in start else b"\n").lstrip()
    if not FIELD_NAME.match(start):
        if not start or b"\0" in start:
            raise Unreadable("It is not a mail message." if start else "It is empty or cannot be opened.")
        return "", start
    head, blank_line, body = start.partition(b"\n\n")
    if not blank_line and len(raw) >= READ_BYTES:
        raise Unreadable(f"Its headers are longer than {READ_BYTES // 1024} KB.")
    return "\n" + header_text(head, charset), body


def without_separators(raw: bytes) -> bytes:
    r"""
    >>> without_separators(b">From ann Thu Jan  1 00:00:00 2026\n\nTo: bo")
    b'To: bo'
    """
    stray = _SEPARATORS.match(raw, 0, READ_BYTES)
    if not stray or (raw.startswith(b"From ") and stray[0].count(b"\n") == 1):  # That one does no harm.
        return raw
    return raw[stray.end() :]


class Fields:
    """Finds the named fields in a header block, and spends no time on the others.

    >>> Fields("subject", "to").first("\\nSUBJECT: Water,\\n March\\nSubject: again")
    {'subject': 'Water, March'}
    """

    def __init__(self, *names: str) -> None:
        self._pattern = re.compile(rf"\n((?ai:{'|'.join(names)}))[ \t]*:(.*(?:\n[ \t].*)*)")

    def first(self, head: str) -> dict[str, str]:
        found = self._pattern.findall(head)
        return {name.lower(): " ".join(value.split()) for name, value in reversed(found)}

    def every(self, head: str) -> list[str]:
        return [value for _, value in self._pattern.findall(head)]


def identifiers(value: str) -> list[str]:
    """
    >>> identifiers("<1@a> (Ann's note) <2@b>"), identifiers("3@c")
    (['1@a', '2@b'], ['3@c'])
    """
    return _BRACKETED.findall(value) or ([value] if value and " " not in value else [])
