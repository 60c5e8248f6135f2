"""The address at which the person's own proxy offers the page."""

import re
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from foldwise.errors import FoldwiseError

LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
USUAL_PORTS = {"https": 443, "http": 80}


class PublicUrl(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str  # Empty, or without the last slash.

    @classmethod
    def parse(cls, text: str) -> Self:
        """Into the form in which a browser sends it.

        >>> str(PublicUrl.parse("Mail.Bücher.example:443/foldwise/"))
        'https://mail.xn--bcher-kva.example/foldwise'
        """
        try:
            url = urlsplit(text.strip() if "://" in text else f"https://{text.strip()}")
            name = (url.hostname or "").encode("idna").decode()
            port, path = url.port or USUAL_PORTS[url.scheme], url.path.rstrip("/")
            plain = re.fullmatch(r"[\w.:-]+", name) and re.fullmatch(r"(/\w[\w.~-]*)*", path, re.ASCII)
        except (ValueError, KeyError):
            plain = None
        if not plain or url.query or url.fragment or "@" in url.netloc or "/static/" in f"{path}/":
            raise FoldwiseError(
                f"{text!r} is no address for the page. Write it like https://mail.example.org."
            )
        public = cls(url.scheme, f"[{name}]" if ":" in name else name, port, path)
        if not public.secure and not LOOPBACK.fullmatch(public.host):
            raise FoldwiseError(
                f"Over {text} your mail would cross the network unencrypted. Put a proxy with TLS before the"
                " page, and give its https:// address."
            )
        return public

    @property
    def secure(self) -> bool:
        return self.scheme == "https"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}" + (
            f":{self.port}" if self.port != USUAL_PORTS[self.scheme] else ""
        )

    def is_named_by(self, host_header: str) -> bool:
        """Proxies differ in whether they pass the port on."""
        return re.sub(r":\d+$", "", host_header.lower()) == self.host

    def __str__(self) -> str:
        return self.origin + self.path
