"""Learning what has changed in a mailbox since Foldwise last looked."""

from typing import NamedTuple

from foldwise.app.accounts import DEFAULT_HISTORY, Account
from foldwise.app.status import recording_trouble
from foldwise.app.sync.fetching import fetch_awaited
from foldwise.app.sync.reconciling import reconcile
from foldwise.app.sync.scanning import scan
from foldwise.app.teaching import Lessons, teaching
from foldwise.app.whereabouts import whereabouts_of
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import Teacher

LARGE_IMPORT = 100


class Synced(NamedTuple):
    read: int
    unreadable: int
    lessons: int  # Corrections and confirmations included.
    corrections: int
    confirmations: int
    notices: list[str]


def sync(
    account: Account, now: float, report: Report = quiet, *, mend: bool = False, fork: bool = False
) -> Synced:
    """An account's first sync learns its history, and any sync resumes one that was interrupted.

    The mailbox is only read, unless `mend` allows a move that was cut off halfway to be finished.
    `fork` lets worker processes read a large Maildir, which is unsafe in a program with busy threads.
    """
    with account.lock(), recording_trouble(account):
        state = account.store.state
        last_looked = state.synced_at
        history = account.profile.history
        notices = scan(account, report)
        # Where every key is new, all the mail that was known must be found again.
        most = (
            history if last_looked is None else max(history, DEFAULT_HISTORY, account.store.messages.count())
        )
        read, unreadable = fetch_awaited(account, most, report, fork=fork)
        reconcile(account, now, mend=mend)
        with teaching(account, now, last_looked) as lessons:
            _review(account, lessons, report)
            if last_looked is None or mostly_imported(account, lessons.found_filed):
                state.relearn = True
            state.synced_at = now
            state.trouble = None
        if state.relearn:
            account.model.relearn(report)
            state.relearn = False
    taught = lessons.taught
    counts = taught.total(), taught[Teacher.CORRECTED], taught[Teacher.CONFIRMED]
    return Synced(read, unreadable, *counts, notices + lessons.notices)


def _review(account: Account, lessons: Lessons, report: Report) -> None:
    store = account.store
    under_way = {move.identity for move in store.journal.unanswered()}
    changed = store.places.take_changed()
    for done, (number, missed_before) in enumerate(changed, 1):
        mail, places = store.messages.get(number), store.places.of(number)
        if mail.identity in under_way:
            store.places.mark_changed([number])
        elif places:
            lessons.observe(mail, whereabouts_of(places))
        elif missed_before:
            lessons.observe_gone(mail)
        else:
            # A listing can miss a message that is being renamed or moved.
            store.places.mark_changed([number], missed=True)
        if done % 500 == 0 or done == len(changed):
            report("Looking at what changed", done, len(changed))


def mostly_imported(account: Account, found: int) -> bool:
    """History that arrives after the account was added earns filing as it would have before."""
    return found >= LARGE_IMPORT and 2 * found > account.store.messages.lesson_counts().total()
