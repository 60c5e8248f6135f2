"""What the person's own server says of a message's DMARC check (Authentication-Results, RFC 8601)."""

import re

from foldwise.mail.encodings import decode_words
from foldwise.mail.headers import Fields

_RESULTS = Fields("authentication-results")
_SYNTAX = re.compile(r'(\\.|["()])', re.DOTALL)
_DMARC = re.compile(r";\s*dmarc\s*(?:/\s*\d+\s*)?=\s*(\w+)")


def dmarc_result(head: str) -> str:
    r"""Gives "pass", "fail" or "". Servers add fields at the top, so the first to sign is ours.

    >>> dmarc_result("\nAuthentication-Results: mx; dmarc=fail\nAuthentication-Results: x; dmarc=pass")
    'fail'
    """
    ours = None
    for field in _RESULTS.every(head):
        text = field.strip()
        text = _bare(decode_words(" ".join(text.split())) if text.startswith("=?") else text).lower()
        server = _server(text)
        ours = server if ours is None else ours
        results = _DMARC.findall(f";{text}")
        # No forger gains by claiming a failure, and a local filter may have signed above our server.
        if "fail" in results or (results and _same_site(server, ours)):
            return next((word for word in ("fail", "pass") if word in results), "")
    return ""


def _bare(text: str) -> str:
    """Without comments and quoted strings, in which a server repeats what the sender wrote.

    >>> _bare('spf=pass (a (b); c) from="d; e"@f').split()
    ['spf=pass', 'from=', '@f']
    """
    kept, depth, quoted = [], 0, False
    for piece in _SYNTAX.split(text):
        if piece == '"' and not depth:
            quoted = not quoted
        elif piece in ("(", ")") and not quoted:
            depth = depth + 1 if piece == "(" else max(0, depth - 1)
        elif not depth and not quoted:
            kept.append(piece)
    return " ".join(kept)


def _server(text: str) -> str:
    """Microsoft leaves its name out."""
    first = text.partition(";")[0]
    return "" if "=" in first else "".join(first.split()[:1])


def _same_site(server: str, ours: str) -> bool:
    """Each check may sign a field of its own: as dmarc.icloud.com, say, or as a bare OpenDMARC."""
    if server and ours and ("." not in server or "." not in ours):
        return True
    return server.split(".")[-2:] == ours.split(".")[-2:]
