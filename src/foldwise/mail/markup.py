"""The schema.org types with which senders mark orders, bookings and the like for mail clients."""

import re

_JSON_TYPES = re.compile(rb'"@type"\s*:\s*("[^"]{1,100}"|\[[^\]]{1,400}\])')
_ITEM_TYPE = re.compile(rb"""(?i)itemtype\s*=\s*["']?https?://(?:www\.)?schema\.org/([a-z]+)""")
_NAME = re.compile(rb'([A-Za-z]+)"')


def markup_types(html: bytes) -> list[str]:
    """In JSON-LD or microdata. A pattern, since the page and its JSON are often cut short.

    >>> markup_types(b'{"@context": "http://schema.org", "@type": ["Order"]} <p itemtype=//x>')
    ['Order']
    """
    if b"schema.org" not in html:
        return []
    in_json = [name for value in _JSON_TYPES.findall(html) for name in _NAME.findall(value)]
    return [name.decode() for name in in_json + _ITEM_TYPE.findall(html)]
