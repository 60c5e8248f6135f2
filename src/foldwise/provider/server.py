"""Runs the daemon on a listening socket until it is told to stop."""

import asyncio
import gc
import resource
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
import uvloop
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from foldwise.app.allocator import tame_allocator
from foldwise.provider.access import Access
from foldwise.provider.api import Api
from foldwise.provider.cache import AccountCache
from foldwise.provider.daemon import Daemon
from foldwise.provider.spool import Spool
from foldwise.provider.warm_up import warm_up

LONGEST_HEAD = 32 * 1024
HEAD_SECONDS = 5
MOST_FILES = 65536
FULL_COLLECTION_AFTER = 500  # Lesser ones. One over all open accounts stalls a decision for 20 ms.
FILES_PER_ACCOUNT = 3  # SQLite's database, log and index.
CONNECTIONS_PER_PLACE = 4  # Open connections, for each place in the queue.
CREDENTIALS = struct.Struct("iII")  # Process, user and group.


class BoundedHttp(HttpToolsProtocol):
    """httptools is the fast parser, but takes headers of any length, and uvicorn waits for them for ever."""

    _head: int | None = 0  # None inside a body.
    _impatience: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += len(data)
        super().data_received(data)
        if self._head is not None and self._head > LONGEST_HEAD and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are longer than {LONGEST_HEAD // 1024} KB.")

    def on_headers_complete(self) -> None:
        self._head = None
        self._stop_waiting()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._await_head()
        super().on_response_complete()

    def _await_head(self) -> None:
        """Or silent connections would use up the limit on open ones for good."""
        self._stop_waiting()
        if not self.transport.is_closing() and not self.pipeline:
            self._impatience = self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._impatience:
            self._impatience.cancel()


class CallerAwareHttp(BoundedHttp):
    """Puts the id of the user who called into each request's state, as the kernel tells it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        connection = transport.get_extra_info("socket")
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
        self.app_state = {"uid": CREDENTIALS.unpack(credentials)[1]}


def serve(
    listener: socket.socket,
    spool: Spool | None,
    access: Access,
    *,
    memory: int,
    queue: int,
    budget: float,
    kinds: bool,
    ready: Callable[[], None],
) -> None:
    tame_allocator()
    files = _raise_file_limit()
    connections = min(CONNECTIONS_PER_PLACE * queue + 16, files // 4)
    cache = AccountCache(memory, (files - connections - 100) // FILES_PER_ACCOUNT, budget, kinds=kinds)
    daemon = Daemon(cache, queue, spool)
    config = uvicorn.Config(
        Api(daemon, access).application(),
        http=CallerAwareHttp if access.system_users else BoundedHttp,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=connections,
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)  # uvicorn raises it again once it has stopped.
    warm_up()
    # A full collection over the libraries' objects would stall a decision for a tenth of a second.
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], FULL_COLLECTION_AFTER)
    # A thread that is learning gives way to a decision this soon.
    sys.setswitchinterval(0.001)

    async def run() -> None:
        async with asyncio.TaskGroup() as tasks:
            reading = tasks.create_task(daemon.spool_reader.run()) if daemon.spool_reader else None
            ready()
            await server.serve([listener])
            if reading:
                reading.cancel()

    try:
        uvloop.run(run())
    finally:
        daemon.close()


def _raise_file_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        return wanted
    return soft
