"""Opening a port, and answering on it from a thread of its own."""

import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from foldwise.errors import FoldwiseError


def listen(host: str, port: int, option: str) -> socket.socket:
    """`host` is an IP address, and `option` is the one that chooses the port."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise FoldwiseError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with {option}."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for the browser's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def answering(app: ASGIApp, listener: socket.socket, proxies: Sequence[str] = ()) -> Iterator[None]:
    """Only `proxies` are believed about whom they forward for."""
    config = uvicorn.Config(
        app,
        access_log=False,  # It would hold tokens, and what the person searched for.
        log_config=None,
        http="h11",  # Unlike httptools, it refuses headers beyond 64 KB.
        loop="asyncio",  # uvloop would cost memory, and one person gains nothing by it.
        lifespan="off",
        ws="none",
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
