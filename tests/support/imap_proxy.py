"""A TLS front for a test server that records commands, hides capabilities and injects faults."""

import re
import select
import socket
import socketserver
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tests.support.servers import server_context

COMMAND = re.compile(rb"([A-P]{4}\d+) (.*)\r\n")  # As imaplib tags them.
CAPABILITIES = re.compile(rb"(?<=CAPABILITY )IMAP4[^\]\r]*", re.IGNORECASE)
READING = re.compile(
    r"(CAPABILITY|AUTHENTICATE|LOGIN|ID|ENABLE|NAMESPACE|LIST|STATUS|EXAMINE|UNSELECT|NOOP|IDLE|LOGOUT"
    r"|MYRIGHTS|UID SEARCH|(UID )?FETCH(?!.*(BODY\[|RFC822)))\b"
)


@dataclass
class Fault:
    """Strikes at a command that matches `pattern`, once `skip` of them have passed.

    when: "before" the server gets it, "during" (sent, not awaited), or "after" it is done but unanswered.
    """

    pattern: str
    when: str = "before"
    skip: int = 0
    times: int = 1
    action: Callable[[], object] = lambda: None
    cut: bool = True
    reply: str | None = None  # Answers in the server's place, as in "NO [OVERQUOTA] Full" or "* BYE".
    struck: int = 0

    def strikes(self, command):
        if self.struck >= self.times or not re.match(self.pattern, command):
            return False
        self.skip -= 1
        self.struck += self.skip < 0
        return self.skip < 0


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Serves in the background while it is entered."""

    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def location(self, user):
        return f"imaps://{user}@localhost:{self.port}"


class Proxy(LoopbackServer):
    def __init__(self, server, offer=None):
        """`offer`: the only capabilities to let through, beside those needed to sign in."""
        super().__init__(_Relay)
        self.upstream = server.port
        self.offer = offer
        self.commands = []
        self.faults = []
        self.reworded_commands = []  # Each a pattern, and what takes its place.
        self.reworded_answers = []
        self.latency = 0  # Seconds added to each command.
        self.connections = 0
        self.silenced = 0  # This many of the first connections pass nothing any more, and stay open.

    def inject(self, pattern, **details):
        self.faults.append(Fault(pattern, **details))
        return self.faults[-1]

    def go_silent(self):
        self.silenced = self.connections

    def sent(self, pattern):
        return [command for command in self.commands if re.match(pattern, command)]

    def changes(self):
        return [command for command in self.commands if not READING.match(command)]


def _reworded(lines, changes):
    for pattern, replacement in changes:
        lines = re.sub(pattern, replacement, lines)
    return lines


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        self.number = self.server.connections
        self.awaited = None  # The tag whose answer is withheld, and the fault that waits for it.
        with (
            suppress(OSError),
            server_context().wrap_socket(self.request, server_side=True) as self.client,
            socket.create_connection(("127.0.0.1", self.server.upstream)) as self.upstream,
        ):
            self._relay()

    def _relay(self):
        unfinished = {self.client: b"", self.upstream: b""}
        for end in unfinished:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            for end in [self.client] if self.client.pending() else select.select(list(unfinished), [], [])[0]:
                if not (data := end.recv(1 << 16)):
                    return
                if self.number <= self.server.silenced:
                    continue
                lines, newline, unfinished[end] = (unfinished[end] + data).rpartition(b"\n")
                if end is self.upstream:
                    self._pass_answer(lines + newline)
                else:
                    for line in (lines + newline).splitlines(keepends=True):
                        self._pass_command(line)

    def _pass_command(self, line):
        fault = None
        if match := COMMAND.fullmatch(line):
            tag, command = match[1], match[2].decode(errors="replace")
            self.server.commands.append(command)
            time.sleep(self.server.latency)
            fault = next((fault for fault in self.server.faults if fault.strikes(command)), None)
        if fault and fault.reply:
            prefix = b"" if fault.reply.startswith("*") else tag + b" "
            self.client.sendall(prefix + fault.reply.encode() + b"\r\n")
            return
        if fault and fault.when == "before":
            self._strike(fault)
        self.upstream.sendall(_reworded(line, self.server.reworded_commands))
        if fault and fault.when == "after" and not command.startswith(("AUTHENTICATE", "APPEND", "IDLE")):
            self.awaited = tag, fault, b""
        elif fault and fault.when != "before":
            self._strike(fault)

    def _pass_answer(self, lines):
        if self.awaited:
            tag, fault, lines = self.awaited = *self.awaited[:2], self.awaited[2] + lines
            if not re.search(rb"^%s " % tag, lines, re.MULTILINE):
                return
            self.awaited = None
            self._strike(fault)
        if self.server.offer is not None:
            lines = CAPABILITIES.sub(self._offered, lines)
        self.client.sendall(_reworded(lines, self.server.reworded_answers))

    def _offered(self, match):
        names = match[0].decode().split()
        kept = [name for name in names if name in self.server.offer or name.startswith("AUTH=")]
        return " ".join(["IMAP4rev1", *kept]).encode()

    def _strike(self, fault):
        fault.action()
        if fault.cut:
            raise ConnectionAbortedError
