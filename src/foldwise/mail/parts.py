"""A message's tree of parts (RFC 2045 and 2046).

The standard library splits them. fast-mail-parser is three times as quick, but it drops the text of parts
that are cut short or badly encoded.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_string
from email.message import Message as Entity
from email.policy import Compat32
from typing import cast

from foldwise.mail.charsets import to_text
from foldwise.mail.encodings import decode_words, has_raw_bytes, header_text, undo_transfer_encoding
from foldwise.mail.headers import Fields
from foldwise.mail.limits import DEEPEST_PART, LONGEST_FIELD, Unreadable

CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
PLAIN, HTML = "text/plain", "text/html"

_FIELDS = Fields(*CONTENT_FIELDS, "subject")
_TYPE = re.compile(
    r"""(?ai)["']?(?:\([^()]*\) ?)?"""
    r"(text|multipart|message|application|image|audio|video|font|model|binary|x-[\w-]+) ?/ ?([\w.+-]+)"
)
_CHARSET = re.compile(r"""(?ai)charset\*? ?= ?(?:3d)?["']*([\w.:-]{1,40})""")
_WORD = re.compile(r"[\w-]+")
_FILENAME = re.compile(r'(?i)(?:^|[; ])(?:file)?name ?= ?(?:"([^"\\]*)"|([^;"]*))(?: ?;|$)')


class _ShortFields(Compat32):
    """The time that a field's parameters take grows with the square of its length."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:LONGEST_FIELD]


_POLICY = _ShortFields()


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
    kind = _type(fields, PLAIN)
    if not kind.startswith(("multipart/", "message/")):
        return Part(kind, fields, b"", body, [])
    head = "".join(f"{name}: {fields[name]}\n" for name in CONTENT_FIELDS if name in fields)
    try:
        # Latin-1 gives every byte back as it was, whatever each part's charset turns out to be.
        return _part(message_from_string((head.encode() + b"\n" + body).decode("latin-1"), policy=_POLICY), 0)
    except RecursionError as error:
        raise Unreadable(f"Its parts are nested more than {DEEPEST_PART} deep.") from error
    except (ValueError, TypeError):  # A boundary in a broken RFC 2231 form makes the type invalid.
        return Part(PLAIN, fields, b"", body, [])


def _part(entity: Entity, depth: int) -> Part:
    if depth > DEEPEST_PART:
        raise RecursionError
    head = "".join(f"\n{name}: {value}" for name, value in entity.items()).encode("latin-1")
    fields, payload = _FIELDS.first(header_text(head)), entity.get_payload()
    kind = _type(fields, entity.get_default_type())
    if isinstance(payload, list):
        return Part(kind, fields, head, b"", [_part(cast(Entity, child), depth + 1) for child in payload])
    return Part(
        PLAIN if kind.startswith("multipart/") else kind,
        fields,
        head,
        str(payload or "").encode("latin-1"),
        [],
    )


def _type(fields: dict[str, str], default: str) -> str:
    """An invalid type is plain text (RFC 2045, 5.2)."""
    found = _TYPE.match(fields.get("content-type", default))
    return f"{found[1]}/{found[2]}".lower() if found else PLAIN


def _filename(value: str) -> str:
    value = value[:LONGEST_FIELD]
    if "name" not in value.lower():
        return ""
    if plain := _FILENAME.search(value):  # Only for speed.
        return decode_words(plain[1] or plain[2] or "").strip()
    parameters = Entity()
    parameters["value"] = value
    try:
        name = parameters.get_param("filename", "", "value") or parameters.get_param("name", "", "value")
    except TypeError:  # Its pieces are numbered and unnumbered at once.
        return ""
    if isinstance(name, tuple):  # RFC 2231.
        return to_text(name[2].encode("latin-1", "replace"), name[0] or "")
    return decode_words(name)
