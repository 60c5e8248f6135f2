"""Transfer encodings and encoded words."""

import binascii
import re
from email.errors import HeaderParseError
from email.header import decode_header

from foldwise.mail.charsets import to_text

_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]+")
_ENCODED_WORDS = re.compile(r"(?:=\?[\w.:*-]+\?[bBqQ]\?[ ->@-~]*\?= ?)+")
_QUOTED_WORD = re.compile(rb"(=\?[\w-]+\?[qQ]\?)([^?]*)(?=\?=)")


def undo_transfer_encoding(data: bytes, encoding: str) -> bytes:
    """Keeps what it can of a part that was cut short, or that a mailing list added a footer to.

    >>> undo_transfer_encoding(b"aGVs\\nbG8gd", "base64")
    b'hello '
    """
    if encoding == "quoted-printable":
        return binascii.a2b_qp(data)
    if encoding == "base64":
        runs = _BASE64_RUN.findall(b"".join(data.split()))
        return b"".join(binascii.a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==") for run in runs)
    return data


def header_text(head: bytes, charset: str = "") -> str:
    r"""Headers are UTF-8 (RFC 6532). Other bytes are in their encoded word's charset, or in `charset`.

    >>> header_text(b"=?iso-8859-1?q?B\xfcro?=")
    '=?iso-8859-1?q?B=FCro?='
    """
    if not head.isascii():
        head = _QUOTED_WORD.sub(lambda word: word[1] + b"".join(map(_quoted, word[2])), head)
    if not charset:
        return head.decode(errors="replace")
    return "\n".join(_line_text(line, charset) for line in head.split(b"\n"))


def has_raw_bytes(head: str) -> bool:
    """Whether `header_text` needed a charset."""
    return "\ufffd" in head or "\x1b" in head


def _line_text(line: bytes, charset: str) -> str:
    text = line.decode(errors="replace")
    return to_text(line, charset).replace("\n", " ") if has_raw_bytes(text) else text


def _quoted(byte: int) -> bytes:
    return (b"%c" if byte < 128 else b"=%X") % byte


def decode_words(value: str) -> str:
    """An unfolded header's text (RFC 2047).

    >>> decode_words("Re: =?iso-8859-1?q?B=FCro?= =?utf-8?b?4oKs?= 5")
    'Re: Büro€ 5'
    """
    return _ENCODED_WORDS.sub(_decode_run, value).strip() if "=?" in value else value


def _decode_run(match: re.Match[str]) -> str:
    words = match[0].rstrip()
    try:
        pieces = decode_header(words)
    except HeaderParseError:
        return match[0]
    # RFC 2231, 5: a language may follow the charset.
    text = "".join(to_text(data, (charset or "").partition("*")[0]) for data, charset in pieces)
    return text + match[0][len(words) :]
