"""Serving the page on loopback, from a thread of its own."""

import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn

from foldwise.errors import FoldwiseError
from foldwise.web.guard import Guard, Keys
from foldwise.web.served_account import Desk
from foldwise.web.site import make_site


@contextmanager
def serving(names: Sequence[str], port: int = 0, *, watched: bool = False) -> Iterator[str]:
    """Gives the link that opens the page. `watched`: something else keeps these accounts in sync."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise FoldwiseError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for the browser's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    keys = Keys()
    desks = {name: Desk(name, watched=watched) for name in names}
    config = uvicorn.Config(
        Guard(make_site(desks, keys.path), keys),
        access_log=False,  # It would hold the token, and what the person searched for.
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
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/?token={keys.token}"
    finally:
        for desk in desks.values():
            desk.close()
        server.should_exit = True
        thread.join()
