"""The words that a reader sees in an HTML part. Nothing is fetched."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

# A parser reopens every unclosed formatting tag in each later paragraph (HTML Standard, 13.2.4.3), which
# can turn kilobytes into gigabytes. It never reopens a span.
_FORMATTING_TAG = re.compile(
    r"<(?!/|t[dr]|div|span)"  # Only for speed: most tags are these.
    r"(?ai:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
)
# Newsletters pad their previews with these.
_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200d\u2060\ufeff]")
_BREAK, _LINE, _PARAGRAPH = "\x1e", "\u2028", "\u2029"  # White space that HTML does not use.
_GAPS = {
    "p, h1, h2, h3, h4, h5, h6, blockquote, pre, hr, table, ul, ol": _PARAGRAPH,
    "div, tr, li, dt, dd, section, header, footer, center": _LINE,
    "br": _BREAK,
    "td, th": " ",
}


def html_text(html: str) -> str:
    """
    >>> html_text("<style>p {color: red}</style><p>Total:&nbsp;<b>12 &euro;</b></p><p>Thanks</p>")
    'Total: 12 € Thanks'
    """
    page = _parse(html)
    text = page.body.text(separator=" ") if page.body else ""
    return " ".join(_INVISIBLE.sub("", text).split())


def html_lines(html: str) -> str:
    r"""Slower, and for a person to read: it keeps lines and paragraphs.

    >>> html_lines("<h1>Re<b>ceipt</b></h1><table><tr><td>Tea<td>3<tr><td>Jam<td>4</table>Ann<br>\nShop")
    'Receipt\n\nTea 3\nJam 4\n\nAnn\nShop'
    """
    page = _parse(html)
    for tags, gap in _GAPS.items():
        for element in page.css(tags):
            element.insert_before(gap)
            element.insert_after(gap)
    return re.sub(r"\s+", _widest_gap, _INVISIBLE.sub("", page.body.text() if page.body else "")).strip()


def _widest_gap(space: re.Match[str]) -> str:
    if _PARAGRAPH in space[0] or space[0].count(_BREAK) > 2:
        return "\n\n"
    return "\n" if _LINE in space[0] or _BREAK in space[0] else " "


def _parse(html: str) -> LexborHTMLParser:
    page = LexborHTMLParser(_FORMATTING_TAG.sub("<span", html), options=LexborDocumentOptions.WO_EVENTS)
    page.strip_tags(["style", "script", "title"])
    return page
