"""A message's text and the names of its attachments."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from fast_mail_parser import ParseError, PyMimePart, parse_email_tree

from foldwise.mail.encodings import decode_words, to_text, undo_transfer_encoding
from foldwise.mail.html import html_text
from foldwise.mail.limits import BODY_BYTES, Unreadable
from foldwise.mail.markup import markup_types

CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
STUB_LENGTH = 400  # A shorter plain alternative may say no more than "view this in your browser".

# The parser's own decoders reject base64 with a footer and drop the 8-bit bytes of quoted-printable.
# Under another name the field is ours to act on.
_ENCODING_FIELD = re.compile(rb"\n(?i:content-transfer-encoding):")
_OUR_ENCODING_FIELD = "X-Undecoded-Transfer"
_BARE_TEXT = re.compile(r"(?ai)(text/plain|text/html)(?: ?;(?!.*name).*)?")  # No parts, and no file.
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)

FromHtml = Callable[[str], str]


@dataclass(slots=True)
class Content:
    text: str
    attachments: list[str]
    types: list[str]
    markup: list[str]


def read_body(fields: dict[str, str], body: bytes, from_html: FromHtml = html_text) -> Content:
    kind = fields.get("content-type", "text/plain")
    if (bare := _BARE_TEXT.fullmatch(kind)) and "content-disposition" not in fields:
        encoding = fields.get("content-transfer-encoding", "")
        text = _decoded(body[:BODY_BYTES], bare[1].lower(), kind, encoding, from_html)
        markup = _markup(body[:BODY_BYTES], encoding) if bare[1].lower() == "text/html" else []
        return Content(text, [], [bare[1].lower()], markup)
    head = "".join([f"\n{name}: {fields[name]}" for name in CONTENT_FIELDS if name in fields])
    entity = b"MIME-Version: 1.0%b\n\n%b" % (head.encode(), body[:BODY_BYTES])
    try:
        root = parse_email_tree(_ENCODING_FIELD.sub(f"\n{_OUR_ENCODING_FIELD}:".encode(), entity))
    except ParseError as error:
        raise Unreadable("Its parts are malformed, or nested more than 256 deep.") from error
    if root.content is None and not root.children:  # It names a boundary that never comes.
        return Content(to_text(body[:BODY_BYTES], ""), [], ["text/plain"], [])
    content = Content("", [], [], [])
    content.text = _text_of(root, content.attachments, from_html)
    _survey(root, content)
    return content


def _survey(part: PyMimePart, content: Content) -> None:
    content.types.append(part.content_type)
    if part.content_type == "text/html" and part.content:
        content.markup += _markup(part.content, _field(part, _OUR_ENCODING_FIELD))
    for child in part.children:
        _survey(child, content)


def _markup(data: bytes, encoding_field: str) -> list[str]:
    return markup_types(undo_transfer_encoding(data, encoding_field.strip('"; ').lower()))


def _text_of(part: PyMimePart, attachments: list[str], from_html: FromHtml) -> str:
    if part.filename:
        attachments.append(decode_words(part.filename))
    if part.content_type == "multipart/alternative":
        return _best_alternative(part.children, attachments, from_html)
    if part.children:
        texts = [_field(part.children[0], "subject")] if part.is_message else []
        for child in part.children:
            texts.append(_text_of(child, attachments, from_html))
        return "\n".join(filter(None, texts))
    if not part.content or part.content_type not in ("text/plain", "text/html", "text/enriched", "text"):
        return ""
    if part.disposition == "attachment":
        return ""
    fields = _field(part, "content-type"), _field(part, _OUR_ENCODING_FIELD)
    content = part.content.replace(f"\n{_OUR_ENCODING_FIELD}:".encode(), b"\nContent-Transfer-Encoding:")
    return _decoded(content, part.content_type, *fields, from_html)


def _decoded(data: bytes, kind: str, type_field: str, encoding_field: str, from_html: FromHtml) -> str:
    charset = _CHARSET.search(type_field)
    data = undo_transfer_encoding(data, encoding_field.strip('"; ').lower())
    text = to_text(data, charset[1] if charset else "")
    return from_html(text) if kind == "text/html" else text


def _best_alternative(parts: list[PyMimePart], attachments: list[str], from_html: FromHtml) -> str:
    """The plainest version, and a richer one too if that has more to say."""
    text = ""
    for part in parts:
        if len(text) >= STUB_LENGTH and not part.children:
            continue
        other = _text_of(part, attachments, from_html).strip()  # Attachments hide in richer versions.
        if len(text) < STUB_LENGTH and not set(other.split()) <= set(text.split()):
            text = f"{text}\n{other}".lstrip()
    return text


def _field(part: PyMimePart, name: str) -> str:
    name = name.lower()
    for key, values in part.headers.items():
        if key.lower() == name:
            return values[0]
    return ""
