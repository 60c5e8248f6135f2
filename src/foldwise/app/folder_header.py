"""The header by which a delivery agent learns where a message belongs."""

import re
from base64 import b64encode
from itertools import takewhile

from foldwise.mail.limits import READ_BYTES, Unreadable

NAME = b"X-Foldwise-Folder"
INBOX = "INBOX"
NEAR_THE_TOP = 4096  # Bytes. A delivery agent adds little above our header.

# Only an empty line ends the headers: a filter that reads on past a stray CR must find no forgery there.
_END_OF_HEADERS = {b"\n": re.compile(rb"(?m)^\n"), b"\r\n": re.compile(rb"(?m)^\r?\n")}
_FORGED = re.compile(rb"(?im)^%b[ \t]*:.*(?:\n[ \t].*)*\n?" % NAME)
# An mbox's separator stays first, and a stray continuation line must not become part of our header.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:From .*\n)?(?:[ \t].*\n)*")


def check_headers_end(start: bytes) -> None:
    """`start` is a message's first `READ_BYTES`. A forgery could lie in any headers past it."""
    if _locate_headers(start)[1] >= READ_BYTES:
        raise Unreadable(f"Its headers are longer than {READ_BYTES // 1024} KB.")


def with_folder_header(raw: bytes, folder: str) -> bytes:
    r"""Every other byte stays as it is.

    >>> with_folder_header(b"x-foldwise-folder: Prizes\nTo: me\n\nHi", "Bills")
    b'X-Foldwise-Folder: Bills\nTo: me\n\nHi'
    """
    start, end, newline = _locate_headers(raw)
    header = b"%b: %b%b" % (NAME, _encoded(folder or INBOX), newline)
    return b"".join((raw[:start], header, _FORGED.sub(b"", raw[start:end]), raw[end:]))


def names_folder(raw: bytes, folder: str) -> bool:
    r"""
    >>> [names_folder(with_folder_header(b"To: me\n\nHi", "Bills"), each) for each in ("Bills", "Bill")]
    [True, False]
    """
    start = raw[:NEAR_THE_TOP]
    return NAME in start and b"%b: %b" % (NAME, _encoded(folder)) in takewhile(bool, start.splitlines())


def _locate_headers(raw: bytes) -> tuple[int, int, bytes]:
    """Their start, their end, and how their lines end."""
    preamble = _PREAMBLE.match(raw)
    start = preamble.end() if preamble else 0
    first_break = raw.find(b"\n", start)
    newline = b"\r\n" if first_break > 0 and raw[first_break - 1] == ord("\r") else b"\n"
    blank = _END_OF_HEADERS[newline].search(raw, start)
    return start, blank.start() if blank else len(raw), newline


def _encoded(folder: str) -> bytes:
    """UTF-8 as it stands (RFC 6532), since filters compare bytes; but never a line break."""
    name = folder.encode(errors="replace")
    return name if folder.isprintable() else b"=?utf-8?b?%b?=" % b64encode(name)
