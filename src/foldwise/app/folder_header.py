"""The header by which a delivery agent learns where a message belongs."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, takewhile

NAME = b"X-Foldwise-Folder"
INBOX = "INBOX"
NEAR_THE_TOP = 4096  # Bytes. A delivery agent adds little above our header.

_BOM = b"\xef\xbb\xbf"
_FORGED = re.compile(rb"(?i)%b[ \t]*(?::|\Z)" % NAME)
_CONTINUED = (b" ", b"\t")


def relabelled(lines: Iterable[bytes], folder: str | None) -> Iterator[bytes]:
    """Drops every such header, and adds ours unless `folder` is None. Every other byte stays as it is.

    A long line may come in pieces.
    """
    lines = iter(lines)
    line = next(lines, b"")
    if line.startswith(_BOM):
        yield _BOM
        line = line.removeprefix(_BOM)
    # An mbox's separator stays first, and a stray continuation line must not become part of our header.
    above = line.startswith((b"From ", *_CONTINUED))
    while above and (following := next(lines, b"")):
        yield line
        above, line = following.startswith(_CONTINUED) or not line.endswith(b"\n"), following
    newline = b"\r\n" if line.endswith(b"\r\n") else b"\n"
    if folder is not None:
        yield b"%b: %b%b" % (NAME, _encoded(folder or INBOX), newline)
    yield from _without_forgeries(chain([line], lines), newline)


def with_folder_header(raw: bytes, folder: str) -> bytes:
    r"""
    >>> with_folder_header(b"x-foldwise-folder: Prizes\nTo: me\n\nHi", "Bills")
    b'X-Foldwise-Folder: Bills\nTo: me\n\nHi'
    """
    return b"".join(relabelled(BytesIO(raw), folder))


def names_folder(raw: bytes, folder: str) -> bool:
    r"""
    >>> [names_folder(with_folder_header(b"To: me\n\nHi", "Bills"), each) for each in ("Bills", "Bill")]
    [True, False]
    """
    start = raw[:NEAR_THE_TOP]
    if NAME not in start:
        return False
    lines = start.replace(b"\r\n", b"\n").split(b"\n")
    return b"%b: %b" % (NAME, _encoded(folder)) in takewhile(bool, lines)


def _without_forgeries(lines: Iterator[bytes], newline: bytes) -> Iterator[bytes]:
    starts_line, forged = True, False
    for line in lines:
        if starts_line and not line.startswith(_CONTINUED):
            # Only an empty line ends the headers: a filter may read on past a stray CR.
            if line in (b"\n", newline):
                yield line
                break
            forged = bool(_FORGED.match(line))
        if not forged:
            yield line
        starts_line = line.endswith(b"\n")
    yield from lines


def _encoded(folder: str) -> bytes:
    """UTF-8 as it stands (RFC 6532), since filters compare bytes; but never a line break."""
    name = folder.encode(errors="replace")
    return name if folder.isprintable() else b"=?utf-8?b?%b?=" % b64encode(name)
