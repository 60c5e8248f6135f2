"""A message's text, and what else its parts tell."""

from collections.abc import Callable
from typing import NamedTuple

from foldwise.mail.charsets import to_text
from foldwise.mail.encodings import decode_words
from foldwise.mail.html import html_text
from foldwise.mail.limits import BODY_BYTES
from foldwise.mail.markup import markup_types
from foldwise.mail.parts import HTML, PLAIN, Part, read_parts

STUB_LENGTH = 400  # A shorter plain alternative may say no more than "view this in your browser".
_TEXT_TYPES = (PLAIN, HTML, "text/enriched", "text/text")

FromHtml = Callable[[str], str]


class Content(NamedTuple):
    text: str
    charset: str  # The first that a part declares.
    attachments: tuple[str, ...]
    types: tuple[str, ...]
    markup: tuple[str, ...]


def read_body(fields: dict[str, str], body: bytes, from_html: FromHtml = html_text) -> Content:
    root = read_parts(fields, body[:BODY_BYTES])
    parts = list(root.walk()) if root.children else [root]
    charset, attachments, types, markup = "", [], {}, []
    for part in parts:
        charset = charset or part.charset
        types[part.type] = True
        if part.type == HTML:
            markup += markup_types(part.content())
        if name := part.filename(charset):
            attachments.append(name)
    text = _text_of(root, from_html)
    return Content(text, charset, tuple(attachments), tuple(types), tuple(dict.fromkeys(markup)))


def _text_of(part: Part, from_html: FromHtml) -> str:
    if part.type == "multipart/alternative":
        return _best_alternative(part.children, from_html)
    if part.children:
        is_message = part.type.startswith("message/")
        texts = [decode_words(part.children[0].fields.get("subject", ""))] if is_message else []
        for child in part.children:
            texts.append(_text_of(child, from_html))
        return "\n".join(filter(None, texts))
    if part.type not in _TEXT_TYPES or part.attached:
        return ""
    text = to_text(part.content(), part.charset)
    return from_html(text) if part.type == HTML else text


def _best_alternative(parts: list[Part], from_html: FromHtml) -> str:
    """The plainest version, and a richer one too if that has more to say."""
    text = ""
    for part in parts:
        if len(text) >= STUB_LENGTH:
            break
        other = _text_of(part, from_html).strip()
        if not set(other.split()) <= set(text.split()):
            text = f"{text}\n{other}".lstrip()
    return text
