"""A record of a session for a bug report. It keeps only what is known to name nobody."""

import re

from foldwise.mailboxes.imap.replies import QUOTED

LEFT_OUT = "..."
SHARED_BY_ALL = re.compile(r'(?i)"?(INBOX[./]?|[./*]?|NIL|name|Foldwise)"?')
COMMAND = re.compile(r"([A-P]+\d+ (?:UID |AUTHENTICATE )?[A-Z][A-Z\d]*)(?: (.*))?")
VERDICT = re.compile(r"(?i)((?:\*|[A-P]+\d+) (?:OK|NO|BAD|BYE|PREAUTH)) ?(?:\[([A-Z-]+)([^\]]*)\])?(.*)")
LISTED = re.compile(r'(?i)\* LIST \(([^)]*)\) (NIL|"\\?.") (.*)')
STATUS = re.compile(r"(?i)\* STATUS (.*) (\([A-Z\d ]*\))")
HARMLESS = re.compile(r"(?i)\* (?:(?:CAPABILITY|ENABLED)\b.*|\d+ (?:EXISTS|RECENT|EXPUNGE))")
UNTAGGED = re.compile(r"\* (?:\d+ )?[A-Z]+")
CODES_WITH_PUBLIC_DATA = ("CAPABILITY", "UIDVALIDITY", "UIDNEXT", "HIGHESTMODSEQ", "UNSEEN")
# A server's own sentences may quote a user, an address or a folder.
COMMON_WORDS = re.compile(
    r"(?i)\[throttled\]|\b(?:access|again|app|argument|authenticated|authentication|backoff|bandwidth|but"
    r"|command|completed|connected|connections|credentials|denied|does|error|exceeded|exist|expired|failed"
    r"|internal|invalid|is|later|limits|login|mailbox|many|no|not|password|permission|please|request"
    r"|required|server|simultaneous|success|such|throttled|too|try|unavailable|unknown)\b"
)


class Transcript:
    r"""
    >>> transcript = Transcript()
    >>> transcript.sent(b'ABCD7 EXAMINE "Divorce"\r\n')
    >>> transcript.received(b"ABCD7 NO [NOPERM] Permission denied for ann: Divorce\r\n")
    >>> transcript.lines
    ['C: ABCD7 EXAMINE <name 1>', 'S: ABCD7 NO [NOPERM] Permission denied ...']
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._aliases: dict[str, str] = {}

    def sent(self, data: bytes) -> None:
        line = data.decode(errors="replace").strip()
        if not (command := COMMAND.fullmatch(line)):
            line = line if line == "DONE" else LEFT_OUT
        elif " LOGIN" in command[1] or " AUTHENTICATE" in command[1]:
            line = f"{command[1]} {LEFT_OUT}"
        self.lines.append(f"C: {self._without_names(line)}")

    def received(self, data: bytes) -> None:
        self.lines.append(f"S: {self._censored(data.decode(errors='replace').strip())}")

    def _censored(self, line: str) -> str:
        if HARMLESS.fullmatch(line):
            return line
        if listed := LISTED.fullmatch(line):
            return f"* LIST ({listed[1]}) {listed[2]} {self._alias(listed[3])}"
        if status := STATUS.fullmatch(line):
            return f"* STATUS {self._alias(status[1])} {status[2]}"
        if line.startswith("* NAMESPACE "):
            return self._without_names(line)
        if verdict := VERDICT.fullmatch(line):
            start, code, data, text = verdict.groups()
            code = code and f"[{code}{data if code in CODES_WITH_PUBLIC_DATA else ''}]"
            words = COMMON_WORDS.findall(text)
            rest = LEFT_OUT if len(words) < len(text.split()) else None
            return " ".join(filter(None, [start, code, *words, rest]))
        untagged = UNTAGGED.match(line)
        return f"{untagged[0]} {LEFT_OUT}" if untagged else "+" if line.startswith("+") else LEFT_OUT

    def _without_names(self, line: str) -> str:
        return re.sub(QUOTED, lambda quoted: self._alias(quoted[0]), line)

    def _alias(self, name: str) -> str:
        if SHARED_BY_ALL.fullmatch(name):
            return name
        return self._aliases.setdefault(name.strip('"'), f"<name {len(self._aliases) + 1}>")
