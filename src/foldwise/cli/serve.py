"""`foldwise serve`"""

import logging
from pathlib import Path

import click

from foldwise.cli.options import Budget
from foldwise.cli.output import say

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("serve")
@click.option(
    "--socket", type=FILE, help="Listen on this Unix socket, and read hooks' reports from SOCKET.spool."
)
@click.option("--group", help="Let this group use the socket and the spool too, for every account.")
@click.option("--system-users", is_flag=True, help="Let every user do so, each for their own account alone.")
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this port of 127.0.0.1 instead.")
@click.option("--token-file", type=FILE, help="The token that --port asks for. It is made if it is missing.")
@click.option(
    "--memory", type=click.IntRange(1), default=1024, show_default=True, help="Megabytes for open accounts."
)
@click.option(
    "--queue", type=click.IntRange(1), default=256, show_default=True, help="The most requests that may wait."
)
@click.option("--budget", type=Budget(), default="2%", show_default=True, help="For accounts that are new.")
@click.option("--kinds", is_flag=True, help="File by kind, in every account that is not switched off.")
def command(
    socket: Path | None,
    group: str | None,
    system_users: bool,
    port: int | None,
    token_file: Path | None,
    memory: int,
    queue: int,
    budget: float,
    kinds: bool,
) -> None:
    """Sort for many accounts at delivery.

    Give --socket, or --port and --token-file.
    """
    from foldwise.provider.access import Access
    from foldwise.provider.cache import MEGABYTE
    from foldwise.provider.server import serve
    from foldwise.provider.sockets import listen_on_loopback, listen_on_socket, read_token
    from foldwise.provider.spool import Spool, spool_of

    if socket and port is None and not token_file and not (group and system_users):
        access = Access(group=group, system_users=system_users)
        listener, spool = listen_on_socket(socket, access), Spool(spool_of(socket), access)
        address = str(socket)
    elif port is not None and token_file and not (socket or group or system_users):
        access = Access(read_token(token_file))
        listener, spool = listen_on_loopback(port), None
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    else:
        raise click.UsageError(
            "Give --socket, with --group or --system-users if you need one; or --port and --token-file."
        )
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    serve(
        listener,
        spool,
        access,
        memory=memory * MEGABYTE,
        queue=queue,
        budget=budget,
        kinds=kinds,
        ready=lambda: say(f"Listening on {address}"),
    )
