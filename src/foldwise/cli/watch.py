"""`foldwise watch`"""

import signal
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli.daemon_log import start_log
from foldwise.cli.daemon_options import WATCH, WatchOptions, options
from foldwise.cli.output import say
from foldwise.cli.web import LINK_NOTE, say_link

if TYPE_CHECKING:
    from foldwise.app.watch.metrics import WatchMetrics


@click.command()
@options(*WATCH)
@click.option(
    "--notify-test",
    is_flag=True,
    envvar="FOLDWISE_NOTIFY_TEST",
    show_envvar=True,
    help="Only send a notification, to try the address.",
)
def command(notify_test: bool, **given: Any) -> None:
    """Keep learning and filing, for these accounts or all, until Ctrl-C or SIGTERM.

    The names can also come from FOLDWISE_ACCOUNTS, with commas between them.
    """
    from foldwise.app.allocator import tame_allocator
    from foldwise.app.watch.all_accounts import watch
    from foldwise.app.watch.notifier import Notifier
    from foldwise.app.watch.one_account import Stop, log
    from foldwise.app.watch.pushing import check_address, push

    chosen = WatchOptions(**given)
    if address := chosen.notify_address():
        check_address(address)
    if notify_test:
        if not address:
            raise click.UsageError("--notify-test goes with --notify or --notify-file.")
        push(address, "Foldwise", "This is a test. Notifications reach you.")
        say("Sent.")
        return

    tame_allocator()
    start_log()
    stop = Stop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with ExitStack() as stack:
        metrics = _serve_monitoring(stack, chosen)
        if chosen.web:
            from foldwise.web.server import serving

            page = serving(chosen.names, chosen.port, watched=True, exposure=chosen.exposure())
            say_link(stack.enter_context(page), "The page is at ")
            say(LINK_NOTE)
        if address:
            Notifier(chosen.names, address, subjects=chosen.notify_subjects).start(stop)
        watch(chosen.names, stop, metrics.count if metrics else None)
    log.info("Stopped.")


def _serve_monitoring(stack: ExitStack, chosen: WatchOptions) -> "WatchMetrics | None":
    if chosen.health_port is None:
        return None
    from foldwise.app.watch.metrics import WatchMetrics
    from foldwise.app.watch.one_account import log
    from foldwise.web.listening import address_of, answering, listen
    from foldwise.web.monitoring import make_monitoring

    metrics = WatchMetrics(chosen.names)
    listener = stack.enter_context(listen(chosen.health_host, chosen.health_port, "--health-port"))
    stack.enter_context(answering(make_monitoring(chosen.names, metrics), listener))
    log.info("/health and /metrics are at %s", address_of(listener))
    return metrics
