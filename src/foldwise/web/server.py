"""Serving the page on loopback, from a thread of its own."""

import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from foldwise.app.page_access.devices import new_link
from foldwise.app.page_access.page_file import changing_page_file
from foldwise.app.page_access.running import running_addresses, running_at
from foldwise.errors import FoldwiseError
from foldwise.web.account_list import served_accounts
from foldwise.web.guard import Guard
from foldwise.web.site import make_site


@contextmanager
def serving(names: Sequence[str], port: int | None = None, *, watched: bool = False) -> Iterator[str]:
    """Gives a link that signs one browser in. `watched`: something else keeps these accounts in sync.

    Without names it serves every account, and without a port it takes the last one, if that is free.
    """
    with changing_page_file() as kept:
        listener = _listen_again(kept.port) if port is None else _listen(port)
        port = listener.getsockname()[1]
        if not running_addresses():  # A second page must not take the first one's bookmarks.
            kept.port = port
    address = f"http://127.0.0.1:{port}"
    with (
        listener,
        running_at(address),
        served_accounts(names, watched=watched) as accounts,
        _running(Guard(make_site(accounts, kept.path), kept.path), listener),
    ):
        yield new_link(address, time.time())


def _listen_again(port: int) -> socket.socket:
    with suppress(FoldwiseError):
        return _listen(port)
    return _listen(0)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise FoldwiseError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for the browser's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _running(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        access_log=False,  # It would hold tokens, and what the person searched for.
        log_config=None,
        http="h11",  # Unlike httptools, it refuses headers beyond 64 KB.
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="page", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
