"""Sending a notification through Apprise, in a process of its own.

Apprise loads the code of every service that it knows, which `watch` would otherwise keep in memory for good.
"""

import json
import subprocess
import sys
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.extras import require
from foldwise.store.files import accounts_directory

PATIENCE = 60
BAD_ADDRESS = 3  # An exit status.


def notifications_directory() -> Path:
    return accounts_directory().with_name("notifications")


def check_address(address: str) -> None:
    require("notify", "A notification")
    _run(address, None)


def push(address: str, title: str, body: str) -> None:
    _run(address, {"title": title, "body": body})


def _run(address: str, message: dict[str, str] | None) -> None:
    """The address may hold a secret, so it is in no command line and no error."""
    command, task = [sys.executable, "-P", "-m", __name__], json.dumps([address, message])
    try:
        status = subprocess.run(
            command, input=task, capture_output=True, text=True, timeout=PATIENCE
        ).returncode
    except subprocess.TimeoutExpired:
        status = 1
    if status == BAD_ADDRESS:
        raise FoldwiseError(
            "Apprise does not understand the address for notifications. Give one, like ntfys://HOST/TOPIC."
        )
    if status:
        raise FoldwiseError("The notification was not sent: its service refused it, or cannot be reached.")


def _main() -> int:
    import apprise

    address, message = json.load(sys.stdin)
    services = apprise.Apprise()
    # With two, one that fails would have the other told again and again.
    if not services.add(address) or len(services) != 1:
        return BAD_ADDRESS
    # As plain text, a subject is escaped for services that read HTML.
    return 0 if not message or services.notify(**message, body_format=apprise.NotifyFormat.TEXT) else 1


if __name__ == "__main__":
    sys.exit(_main())
