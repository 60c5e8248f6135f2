"""The log of `watch` and `web`, on standard error."""

import logging

from foldwise.mail.printable import printable


class _OneLine(logging.Formatter):
    """Folders' names and servers' replies are other people's text."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def start_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("foldwise")
    log.handlers = [handler]
    log.setLevel(logging.INFO)
