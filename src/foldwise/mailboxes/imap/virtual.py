"""Dovecot's virtual folders: saved searches in a namespace of their own, which no attribute marks."""

from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.errors import Refused
from foldwise.mailboxes.imap.names import UNSELECTABLE, decoded
from foldwise.mailboxes.imap.replies import Listed


class VirtualNamespaces:
    def __init__(self) -> None:
        self._settled: dict[str, bool] = {}  # By prefix: whether it is virtual.

    def parents(self, connection: Connection, listed: list[Listed]) -> list[str]:
        """As on the wire. Most servers have no second namespace, and are asked nothing."""
        return [
            prefix.rstrip("./")
            for prefix in connection.namespaces.also_own
            if prefix and self._is_virtual(connection, prefix, listed)
        ]

    def _is_virtual(self, connection: Connection, prefix: str, listed: list[Listed]) -> bool:
        """An empty namespace counts as virtual. It has nothing to teach yet, either way."""
        refused = False
        for name, _, attributes in listed:
            if prefix not in self._settled and name.startswith(prefix) and not attributes & UNSELECTABLE:
                try:
                    if connection.open(name).messages:
                        self._settled[prefix] = connection.home_of_first() not in (None, name, decoded(name))
                except Refused:
                    refused = True
        return self._settled.get(prefix, not refused)
