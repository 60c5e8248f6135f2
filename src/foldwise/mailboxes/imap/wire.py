"""The lines that pass between imaplib and a server. Some need mending, and some hold news that it drops."""

import imaplib
import re
import time

from foldwise.mailboxes.imap.transcript import Transcript

SLOWED_SECONDS = 300
PATIENT_SECONDS = 300  # For any answer of a server that has said that it is slowing us down.
SLOWED = re.compile(rb"\S+ OK .*\[THROTTLED\]")
COUNT_CHANGED = re.compile(rb"\* (\d+) (EXISTS|EXPUNGE)\r")


class Wire:
    def __init__(self, imap: imaplib.IMAP4, transcript: Transcript | None) -> None:
        self._imap = imap
        self._transcript = transcript
        self._slowed_until = 0.0
        self._count = 0  # Of the open folder's messages. Some servers repeat it when nothing has changed.
        self.mail_came = self.mail_left = False  # Whichever command the news came with.
        self._read_line, self._send = imap.readline, imap.send
        vars(imap).update(readline=self.readline, send=self.send)
        if transcript:
            transcript.received(imap.welcome)

    @property
    def slowed(self) -> bool:
        """Gmail marks answers that it has delayed on purpose, by ten seconds or more."""
        return time.monotonic() < self._slowed_until

    def readline(self) -> bytes:
        line = self._read_line()
        if self._transcript:
            self._transcript.received(line)
        if line.startswith(b"[COPYUID "):  # Exchange 2013 leaves out the start of this line.
            return b"* OK " + line
        if changed := COUNT_CHANGED.match(line):
            count = int(changed[1]) if changed[2] == b"EXISTS" else self._count - 1
            self.mail_came |= count > self._count
            self.mail_left |= count < self._count
            self._count = count
        elif SLOWED.match(line):
            self._slowed_until = time.monotonic() + SLOWED_SECONDS
            self._imap.socket().settimeout(PATIENT_SECONDS)
        return line

    def send(self, data: bytes) -> None:
        if self._transcript:
            self._transcript.sent(data)
        self._send(data)
