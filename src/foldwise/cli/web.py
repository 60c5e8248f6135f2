"""`foldwise web`"""

import signal
import sys
import time
from contextlib import suppress
from typing import Any

import click

from foldwise.cli.daemon_log import start_log
from foldwise.cli.daemon_options import PAGE, PageOptions, options
from foldwise.cli.output import say
from foldwise.errors import FoldwiseError

LINK_NOTE = "The link signs one browser in, within five minutes. `foldwise web --link` gives a new one."


@click.command()
@click.option("--link", "only_link", is_flag=True, help="Print a new link to the page that is running.")
@options(*PAGE)
def command(only_link: bool, **given: Any) -> None:
    """Review and correct the sorter in a page. Without --public-url, only this machine can reach it.

    It learns what changes in the mailbox, and moves only the mail that you tell it to.
    """
    if only_link:
        _print_links()
        return
    from foldwise.app.accounts import choose_names
    from foldwise.web.server import serving

    page = PageOptions(**given)
    exposure = page.exposure()
    for name in page.names or [None]:
        choose_names(name)
    start_log()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(page.names, page.port, exposure=exposure) as link:
        say_link(link, "Open ")
        say(f"{LINK_NOTE} Ctrl-C stops the page.")
        while True:
            signal.pause()


def say_link(link: str, lead: str = "") -> None:
    """With a QR code, if a phone can reach it and a person is looking."""
    say(lead + link)
    if link.startswith("https:") and sys.stdout.isatty():
        import segno

        segno.make(link).terminal(compact=True)


def _print_links() -> None:
    from foldwise.app.page_access.devices import new_link
    from foldwise.app.page_access.running import running_addresses

    addresses = running_addresses()
    if not addresses:
        raise FoldwiseError(
            "The page is not running. Start it with `foldwise web` or `foldwise watch --web`."
        )
    for address in addresses:
        say_link(new_link(address, time.time()))
