"""A connection that is made when it is needed, made again when it is lost, and kept to its limits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from foldwise.mailboxes.imap.allowance import Allowance
from foldwise.mailboxes.imap.connection import Connection
from foldwise.mailboxes.imap.credentials import Credentials, load_credentials, save_credentials
from foldwise.mailboxes.imap.errors import ConnectionLost, Throttled
from foldwise.mailboxes.imap.login import log_in
from foldwise.mailboxes.imap.providers import provider_at
from foldwise.mailboxes.imap.transcript import Transcript
from foldwise.mailboxes.protocol import MailboxError

Answer = TypeVar("Answer")
SHORT_PAUSE = 10  # Seconds that are worth sitting out, rather than giving up the run.


class Session:
    def __init__(
        self, directory: Path, signed_in: Credentials | None = None, transcript: Transcript | None = None
    ) -> None:
        self.directory = directory
        self._signed_in = signed_in
        self._transcript = transcript
        self._connection: Connection | None = None
        self.allowance = Allowance(directory)

    def connect(self) -> Connection:
        if self._connection is None:
            self.allowance.check_pause()
            # Read at each connection: the person may have signed in afresh.
            credentials = self._signed_in or load_credentials(self.directory)
            self.allowance.daily_bytes = provider_at(credentials.server.host).daily_bytes
            try:
                self._connection = log_in(credentials, lambda: self._keep(credentials), self._transcript)
            except Throttled as throttled:
                self.allowance.pause(throttled.until)
                raise
        return self._connection

    @contextmanager
    def once(self) -> Iterator[Connection]:
        """For commands that must not be sent twice."""
        connection = self.connect()
        try:
            yield connection
        except BaseException as error:
            if isinstance(error, ConnectionLost | Throttled) or not isinstance(error, MailboxError):
                connection.drop()
                self._connection = None
            if isinstance(error, Throttled):
                self.allowance.pause(error.until)
            raise
        finally:
            received, connection.received = connection.received, 0
            self.allowance.spend(received)

    def read(self, question: Callable[[Connection], Answer]) -> Answer:
        """For commands that change nothing: a lost connection or a short pause gets one more try."""
        self.connect()
        try:
            with self.once() as connection:
                return question(connection)
        except Throttled as throttled:
            if throttled.until > time.time() + SHORT_PAUSE:
                raise
            time.sleep(max(0.0, throttled.until - time.time()) + 0.01)
        except ConnectionLost:
            pass
        with self.once() as connection:
            return question(connection)

    def close(self) -> None:
        if self._connection:
            self._connection.log_out()
            self._connection = None
        self.allowance.book()

    def _keep(self, renewed: Credentials) -> None:
        if not self._signed_in:
            save_credentials(self.directory, renewed)
