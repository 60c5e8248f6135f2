"""Words and JSON that the account commands share."""

import time
from datetime import UTC, datetime
from typing import Any

from foldwise.app.wording import counted
from foldwise.cli.output import say
from foldwise.store.journal import Move
from foldwise.store.messages import Mail


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def brief(text: str, width: int = 60) -> str:
    """`width` is in a terminal's cells.

    >>> brief("Water bill", 7), brief("水道料金のお知らせ", 7)
    ('Water…', '水道料…')
    """
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= width else f"{set_cell_size(text, width - 1).rstrip()}…"


def say_unreadable(count: int) -> None:
    if count:
        say(f"{counted(count, 'message')} could not be read, and will be left alone.")


def mail_json(mail: Mail) -> dict[str, Any]:
    return {
        "identity": mail.identity,
        "arrived": iso_time(mail.arrived),
        "sender": mail.sender,
        "subject": mail.subject,
    }


def move_json(move: Move) -> dict[str, Any]:
    return {
        "number": move.id,
        "batch": move.batch,
        "time": iso_time(move.at),
        "identity": move.identity,
        "sender": move.sender,
        "subject": move.subject,
        "source": move.source,
        "folder": move.target,
        "mover": move.mover,
        "outcome": move.outcome,
        "why": move.why,
    }
