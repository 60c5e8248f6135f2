"""Learning what has changed in a mailbox since Foldwise last looked."""

from typing import NamedTuple

from foldwise.app.accounts import DEFAULT_HISTORY, Account
from foldwise.app.retention import forget_old_mail
from foldwise.app.status import recording_trouble
from foldwise.app.sync.destinations import find_reorganised, survey_folders
from foldwise.app.sync.fetching import fetch_awaited
from foldwise.app.sync.reconciling import reconcile
from foldwise.app.sync.scanning import scan
from foldwise.app.teaching import Lessons, teaching
from foldwise.app.whereabouts import whereabouts_of
from foldwise.durations import WEEK
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE, Teacher

LARGE_IMPORT = 100
FEWEST_AHEAD, SHARE_AHEAD = 5, 0.02  # Of messages from the future, before the clock is doubted.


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
        notices, complete_scan = scan(account, now, report)
        # Where every key is new, all the mail that was known must be found again.
        most = (
            history if last_looked is None else max(history, DEFAULT_HISTORY, account.store.messages.count())
        )
        read, unreadable = fetch_awaited(account, most, report, fork=fork)
        reconcile(account, now, mend=mend, complete_scan=complete_scan)
        reorganised = find_reorganised(account)
        if read >= LARGE_IMPORT:
            state.surveyed_at = 0
        notices += survey_folders(account, now, reorganised)
        obstacle = account.mailbox.obstacle()
        with teaching(account, now, last_looked) as lessons:
            lessons.reorganised.update(reorganised)
            _review(account, lessons, report, complete_scan)
            if lessons.found_filed:
                state.imported += lessons.found_filed
            imported = lessons.found_filed and mostly_imported(account, state.imported)
            if last_looked is None or reorganised or imported:
                state.relearn = True
            if state.restored:  # The person may have taken back moves that the backup knows nothing of.
                account.store.messages.pin_inbox()
                state.restored = False
            _note_obstacle(account, obstacle, now)
            state.synced_at = now
            state.trouble = None
        account.model.relearn_if_due(report)
        forget_old_mail(account, now, report)
    taught = lessons.taught
    counts = taught.total(), taught[Teacher.CORRECTED], taught[Teacher.CONFIRMED]
    return Synced(read, unreadable, *counts, notices + lessons.notices)


def _review(account: Account, lessons: Lessons, report: Report, complete_scan: bool) -> None:
    store = account.store
    under_way = {move.identity for move in store.journal.unanswered()}
    changed = store.places.take_changed()
    for done, (number, missed_before) in enumerate(changed, 1):
        mail, places = store.messages.get(number), store.places.of(number)
        if mail.identity in under_way or not (places or complete_scan):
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


def _note_obstacle(account: Account, obstacle: str | None, now: float) -> None:
    store = account.store
    # By a slow clock, old mail would pass for new.
    ahead = store.messages.count_kept(since=now + WEEK)
    if ahead >= FEWEST_AHEAD and ahead >= SHARE_AHEAD * store.messages.count_kept():
        obstacle = obstacle or "Much of the mail is dated later than this computer's clock. Set the clock."
    if obstacle != store.state.obstacle:
        with store.db.transaction():
            store.state.obstacle = obstacle
            store.revise()


def mostly_imported(account: Account, found: int) -> bool:
    """Mail that is filed in bulk after the account was added earns filing as it would have before."""
    lessons = account.store.messages.lesson_counts
    return found >= LARGE_IMPORT and 2 * found > sum(
        count for name, count in lessons().items() if name != LEAVE
    )
