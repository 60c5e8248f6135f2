"""A message's tree of parts (RFC 2045 and 2046), however sloppily it was written or early it was cut off.

The standard library's parser takes three times as long, and fast-mail-parser drops the text of parts
that are cut short or badly encoded.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message as Parameters

from foldwise.mail.charsets import to_text
from foldwise.mail.encodings import decode_words, has_raw_bytes, header_text, undo_transfer_encoding
from foldwise.mail.headers import FIELD_NAME, Fields
from foldwise.mail.limits import DEEPEST_PART, LONGEST_FIELD, Unreadable

CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
PLAIN, HTML, MESSAGE = "text/plain", "text/html", "message/rfc822"

_FIELDS = Fields(*CONTENT_FIELDS, "subject")
_TYPE = re.compile(
    r"""(?ai)["']?(?:\([^()]*\) ?)?"""
    r"(text|multipart|message|application|image|audio|video|font|model|binary|x-[\w-]+) ?/ ?([\w.+-]+)"
)
_CHARSET = re.compile(r"""(?ai)charset\*? ?= ?(?:3d)?["']*([\w.:-]{1,40})""")
_BOUNDARY = re.compile(r'(?ai)boundary ?= ?(?:"([^"]+)"|"?([^\s;]+))')
_WORD = re.compile(r"[\w-]+")
_FILENAME = re.compile(r'(?i)(?:^|[; ])(?:file)?name ?= ?(?:"([^"\\]*)"|([^;"]*))(?: ?;|$)')


@dataclass(slots=True)
class Part:
    type: str  # In lower case.
    fields: dict[str, str]
    head: bytes  # Empty for the whole message.
    body: bytes
    children: list["Part"]  # An attached message is its part's only child.

    @property
    def charset(self) -> str:
        found = _CHARSET.search(self.fields.get("content-type", ""))
        return found[1] if found else ""

    @property
    def attached(self) -> bool:
        return self.fields.get("content-disposition", "").lower().startswith("attachment")

    def content(self) -> bytes:
        encoding = _WORD.search(self.fields.get("content-transfer-encoding", ""))
        return undo_transfer_encoding(self.body, encoding[0].lower()) if encoding else self.body

    def filename(self, charset: str) -> str:
        """`charset` is that of any raw bytes in it."""
        fields = self.fields
        if self.head and any(map(has_raw_bytes, fields.values())):
            fields = _FIELDS.first("\n" + header_text(self.head, charset))
        return _filename(fields.get("content-disposition", "")) or _filename(fields.get("content-type", ""))

    def walk(self) -> Iterator["Part"]:
        pending = [self]
        while pending:
            yield (part := pending.pop())
            pending += part.children[::-1]


def read_parts(fields: dict[str, str], body: bytes) -> Part:
    """Raises `Unreadable`."""
    return _with_children(Part(_type(fields, PLAIN), fields, b"", body, []), 0)


def _type(fields: dict[str, str], default: str) -> str:
    """An invalid type is plain text (RFC 2045, 5.2)."""
    found = _TYPE.match(fields.get("content-type", default))
    return f"{found[1]}/{found[2]}".lower() if found else PLAIN


def _with_children(part: Part, depth: int) -> Part:
    if depth > DEEPEST_PART:
        raise Unreadable(f"Its parts are nested more than {DEEPEST_PART} deep.")
    if part.type.startswith("multipart/"):
        default = MESSAGE if part.type == "multipart/digest" else PLAIN
        for piece in _between_boundaries(part):
            part.children.append(_with_children(_read_part(piece, default), depth + 1))
        if not part.children:  # It names a boundary that never comes.
            part.type = PLAIN
    elif part.type in (MESSAGE, "message/global"):
        inner = _read_part(part.content().replace(b"\r", b"").lstrip(b"\n"), PLAIN)
        part.children.append(_with_children(inner, depth + 1))
    return part


def _between_boundaries(part: Part) -> list[bytes]:
    found = _BOUNDARY.search(part.fields["content-type"])
    if not found:
        return []
    delimiter = b"\n--" + (found[1] or found[2]).rstrip().encode()
    pieces: list[bytes] = []
    for piece in (b"\n" + part.body).split(delimiter)[1:]:
        line, _, rest = piece.partition(b"\n")
        if not line.strip():
            pieces.append(rest)
        elif line.strip() == b"--":
            break
        elif pieces:  # An inner part's boundary that starts with this one.
            pieces[-1] += delimiter + piece
    return pieces


def _read_part(raw: bytes, default_type: str) -> Part:
    head, _, body = raw.partition(b"\n\n") if FIELD_NAME.match(raw) else (b"", b"", raw.removeprefix(b"\n"))
    fields = _FIELDS.first("\n" + header_text(head))
    return Part(_type(fields, default_type), fields, head, body, [])


def _filename(value: str) -> str:
    value = value[:LONGEST_FIELD]
    if "name" not in value.lower():
        return ""
    if plain := _FILENAME.search(value):  # Only for speed.
        return decode_words(plain[1] or plain[2] or "").strip()
    parameters = Parameters()
    parameters["value"] = value
    name = parameters.get_param("filename", "", "value") or parameters.get_param("name", "", "value")
    if isinstance(name, tuple):  # RFC 2231.
        return to_text(name[2].encode("latin-1", "replace"), name[0] or "")
    return decode_words(name)
