"""`foldwise watch`"""

import logging
import signal
from contextlib import ExitStack

import click

from foldwise.cli.output import say
from foldwise.cli.web import LINK_NOTE, port_option
from foldwise.mail.printable import printable


class _OneLine(logging.Formatter):
    """Folders' names and servers' replies are other people's text."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--web", is_flag=True, help="Also serve the local page.")
@port_option
def command(names: tuple[str, ...], web: bool, port: int | None) -> None:
    """Keep learning and filing, for these accounts or all, until Ctrl-C or SIGTERM."""
    from foldwise.app.accounts import account_faults, choose_names
    from foldwise.app.watch.all_accounts import watch
    from foldwise.app.watch.one_account import Stop, log

    if port and not web:
        raise click.UsageError("--port goes with --web.")
    for name in names:
        choose_names(name)
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    for fault in [] if names else account_faults():
        log.info(fault)

    stop = Stop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with ExitStack() as stack:
        if web:
            from foldwise.web.server import serving

            say(f"The page is at {stack.enter_context(serving(names, port, watched=True))}")
            say(LINK_NOTE)
        watch(names, stop)
    log.info("Stopped.")
