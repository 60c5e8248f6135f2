"""Invented messages, and Maildirs and mboxes to hold them."""

import os
import time
from email.message import EmailMessage
from email.policy import default
from email.utils import formatdate
from hashlib import sha256
from itertools import count
from pathlib import Path

DAY = 86400
START = 1_767_225_600  # 1 January 2026.

_serial = count(1)


def raw_message(
    subject="Hello", text="Some words.", *, sender="ann@example.org", to="me@example.net", at=START, **headers
):
    """Other headers are keywords: `list_id="<a.example>"`, `message_id=...`; None leaves one out."""
    unique = sha256(repr((subject, text, sender, to, at)).encode()).hexdigest()[:20]
    fields = {
        "from": sender,
        "to": to,
        "subject": subject,
        "date": formatdate(at),
        "message_id": f"<{unique}@example.org>",
        **headers,
    }
    message = EmailMessage(default)
    for name, value in fields.items():
        if value is not None:
            message[name.replace("_", "-").title()] = value
    message.set_content(text)
    return message.as_bytes()


def folder_path(root, folder):
    """Where Maildir++ keeps a folder."""
    return Path(root) if folder == "INBOX" else Path(root, "." + folder.replace("/", "."))


def make_maildir(root, *folders):
    """A Maildir++ with an inbox and these folders. Call it again to add more."""
    for folder in ("INBOX", *folders):
        for subdirectory in ("cur", "new", "tmp"):
            (folder_path(root, folder) / subdirectory).mkdir(parents=True, exist_ok=True)
    return Path(root)


def make_nested(root, *directories):
    """Maildir folders at exactly these paths."""
    for directory in directories:
        for subdirectory in ("cur", "new", "tmp"):
            (root / directory / subdirectory).mkdir(parents=True)
    return root


def put(root, folder, raw, *, flags=None, at=None):
    """Delivers to new/, or with flags (even "") to cur/. `at` is the file's time; by default, now."""
    make_maildir(root, folder)
    name = f"{int(at or time.time())}.N{next(_serial):06}.test"
    path = folder_path(root, folder) / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}")
    path.write_bytes(raw)
    if at is not None:
        os.utime(path, (at, at))
    return path


def files_in(root, folder):
    return sorted(path for part in ("new", "cur") for path in (folder_path(root, folder) / part).iterdir())


def write_mbox(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    escaped = (raw.replace(b"\nFrom ", b"\n>From ") for raw in messages)
    path.write_bytes(b"".join(b"From - Thu Jan  1 00:00:00 2026\n" + raw + b"\n" for raw in escaped))
    return path
