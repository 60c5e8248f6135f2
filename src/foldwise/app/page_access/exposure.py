"""Where the page listens, and who stands before it."""

from dataclasses import dataclass

from foldwise.app.page_access.public_url import PublicUrl
from foldwise.errors import FoldwiseError

THIS_MACHINE = ("127.0.0.1", "::1")


@dataclass(frozen=True)
class Exposure:
    host: str = THIS_MACHINE[0]
    public_url: PublicUrl | None = None
    proxies: tuple[str, ...] = ()  # Addresses or networks.

    def __post_init__(self) -> None:
        if self.host not in THIS_MACHINE and not self.public_url:
            raise FoldwiseError(
                f"Foldwise will not offer your mail on {self.host} without --public-url, the https://"
                " address of your proxy."
            )

    @property
    def believed(self) -> tuple[str, ...]:
        """Those whose forwarded headers count."""
        return (self.proxies or THIS_MACHINE) if self.public_url else ()
