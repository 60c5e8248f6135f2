"""Carrying out a plan, and taking it back."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.folders import create_folder
from foldwise.app.judging import Ground, Verdict
from foldwise.app.moving import Planned, move_all
from foldwise.app.sort import Judged, keep_verdicts
from foldwise.app.status import recording_trouble
from foldwise.app.sync import sync
from foldwise.app.tidy.choices import Edits, choices_of, save_choices, start_filing, stop_filing
from foldwise.app.tidy.pausing import resumed
from foldwise.app.tidy.plan import Plan, Row, make_plan
from foldwise.app.undo import Undone, undo
from foldwise.durations import WEEK
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import MessageGone
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE
from foldwise.store.journal import Move, Mover
from foldwise.store.kinds import reserve_batch


class Tidied(NamedTuple):
    moved: Counter[str]  # By folder.
    refusals: list[str]  # One for each message that could not be moved.
    batch: int | None  # None if there was nothing to move.


def carry_out(account: Account, edits: Edits, now: float, report: Report = quiet) -> Tidied:
    """Makes the folders, starts the filing, and moves the pile as one batch.

    The plan is made afresh, so what the person did while they read it stands, a second call moves only
    what the first one left, and the rest of a pile that was cut off joins its batch.
    """
    with account.lock(), recording_trouble(account):
        sync(account, now, report, mend=True)
        if obstacle := account.mailbox.obstacle():
            raise FoldwiseError(f"Nothing was moved. {obstacle}")
        plan = make_plan(account, now, edits)
        rows = [row for row in plan.rows if not row.dropped]
        # Only the mailbox knows which characters a name cannot hold, so the oddest name is tried first.
        for folder in sorted({row.folder for row in rows if not row.exists}, key=_oddness, reverse=True):
            create_folder(account, folder)
        batch = _confirm(account, plan, now)
        _await_reading(account, rows, now)
        planned = [
            Planned(mail, Move(mail.identity, now, mail.folders[0], row.folder, Mover.KIND, why, sure, batch))
            for row in rows
            for mail, why, sure in row.mails
        ]
        results = move_all(account, planned, report)
        save_choices(account, replace(choices_of(account), unfinished=False))
    moved = Counter(result.target for result in results if isinstance(result, Move))
    refusals = [str(result) for result in results if not isinstance(result, Move | MessageGone)]
    return Tidied(moved, refusals, batch if planned else None)


def undo_tidy(account: Account, now: float, report: Report = quiet) -> Undone:
    """Stops the filing, and returns the latest pile, whatever has been filed since."""
    with account.lock():
        choices = choices_of(account)
        stop_filing(account, choices)
        # An undo that was cut off goes on where it was, and a finished one gives way to the pile before.
        for batch in sorted((*choices.batches, *choices.undone), reverse=True):
            undone = undo(account, now, batch=batch, report=report)
            if undone.returned or batch in choices.batches:
                return undone
    return Undone([], [])


def _await_reading(account: Account, rows: list[Row], now: float) -> None:
    """A sort looks at old mail only if a verdict says that it waits to be read."""
    waiting = []
    for row in rows:
        why = f"It belongs in {row.folder}, and goes there once you have read it."
        verdict = Verdict(LEAVE, Ground.AFTER_READ, why, row.folder)
        waiting += [Judged(mail, verdict) for mail in row.unread if mail.arrived < now - WEEK]
    keep_verdicts(account, waiting, account.store.knowledge(), now)


def _oddness(name: str) -> tuple[bool, bool, int]:
    return "." in name, not name.replace(" ", "").isalnum(), len(name)


def _confirm(account: Account, plan: Plan, now: float) -> int:
    """Stores the choices before any mail moves. Gives the pile's batch."""
    with account.store.db.transaction():
        choices = resumed(account, choices_of(account))
        if plan.moving and not choices.unfinished:
            choices = replace(
                choices, batches=[*choices.batches, reserve_batch(account.store)], unfinished=True
            )
        folders = choices.folders | dict(plan.edits.folders)
        start_filing(account, replace(choices, folders=folders, kept=sorted(plan.kept)), now)
    return max(choices.batches, default=0)
