"""`foldwise web`"""

import signal
import time
from contextlib import suppress

import click

from foldwise.cli.output import say
from foldwise.errors import FoldwiseError

LINK_NOTE = "The link signs one browser in, within five minutes. `foldwise web --link` gives a new one."

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The page's port; by default, the one that it last had."
)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--link", "only_link", is_flag=True, help="Print a new link to the page that is running.")
@port_option
def command(names: tuple[str, ...], only_link: bool, port: int | None) -> None:
    """Review and correct the sorter in a page that only this machine can reach.

    It learns what changes in the mailbox, and moves only the mail that you tell it to.
    """
    if only_link:
        _print_links()
        return
    from foldwise.app.accounts import choose_names
    from foldwise.web.server import serving

    for name in names or [None]:
        choose_names(name)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(names, port) as link:
        say(f"Open {link}")
        say(f"{LINK_NOTE} Ctrl-C stops the page.")
        while True:
            signal.pause()


def _print_links() -> None:
    from foldwise.app.page_access.devices import new_link
    from foldwise.app.page_access.running import running_addresses

    addresses = running_addresses()
    if not addresses:
        raise FoldwiseError(
            "The page is not running. Start it with `foldwise web` or `foldwise watch --web`."
        )
    for address in addresses:
        say(new_link(address, time.time()))
