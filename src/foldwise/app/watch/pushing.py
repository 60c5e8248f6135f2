"""Sending a notification. Apprise loads the code of every service that it knows, so it runs in a child."""

from pathlib import Path

from foldwise.app.watch.child_process import run_in_child
from foldwise.errors import FoldwiseError
from foldwise.extras import require
from foldwise.store.files import accounts_directory


def notifications_directory() -> Path:
    return accounts_directory().with_name("notifications")


def check_address(address: str) -> None:
    require("notify", "A notification")
    run_in_child(_send, address, "", "")


def push(address: str, title: str, body: str) -> None:
    run_in_child(_send, address, title, body)


def _send(address: str, title: str, body: str) -> None:
    """Without a body it only checks the address. That may hold a secret, so no error quotes it."""
    import apprise

    services = apprise.Apprise()
    # With two, one that fails would have the other told again and again.
    if not services.add(address) or len(services) != 1:
        raise FoldwiseError(
            "Apprise does not understand the address for notifications. Give one, like ntfys://HOST/TOPIC."
        )
    # As plain text, a subject is escaped for services that read HTML.
    if body and not services.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        raise FoldwiseError("The notification was not sent: its service refused it, or cannot be reached.")
