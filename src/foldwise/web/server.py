"""Serving the page."""

import logging
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from foldwise.app.page_access.devices import new_link
from foldwise.app.page_access.exposure import Exposure
from foldwise.app.page_access.page_file import changing_page_file
from foldwise.app.page_access.running import running_addresses, running_at
from foldwise.errors import FoldwiseError
from foldwise.web.account_list import served_accounts
from foldwise.web.guard import Guard
from foldwise.web.listening import address_of, answering, listen
from foldwise.web.site import make_site

LOCAL = Exposure()

log = logging.getLogger(__name__)


@contextmanager
def serving(
    names: Sequence[str], port: int | None = None, *, watched: bool = False, exposure: Exposure = LOCAL
) -> Iterator[str]:
    """Gives a link that signs one browser in. `watched`: something else keeps these accounts in sync.

    Without names it serves every account, and without a port it takes the one that it last had.
    """
    public = exposure.public_url
    with changing_page_file() as kept:
        listener = _listen(exposure, port, kept.port)
        if not running_addresses():  # A second page must not take the first one's bookmarks.
            kept.port = listener.getsockname()[1]
    address, path = str(public or address_of(listener)), (public.path if public else "") + kept.path
    if public:
        log.info("The proxy for %s finds the page at %s.", public, address_of(listener))
    with (
        listener,
        running_at(address),
        served_accounts(names, watched=watched) as accounts,
        answering(Guard(make_site(accounts, path), path, public), listener, exposure.believed),
    ):
        yield new_link(address, time.time())


def _listen(exposure: Exposure, port: int | None, last_port: int) -> socket.socket:
    try:
        return listen(exposure.host, last_port if port is None else port, "--port")
    except FoldwiseError:
        if port is not None or exposure.public_url:  # A proxy would not find another port.
            raise
        return listen(exposure.host, 0, "--port")
