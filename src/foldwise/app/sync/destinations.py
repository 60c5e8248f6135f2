"""Which of the person's folders new mail may go to: no sweep of the inbox, and none of a past period."""

from collections import Counter, defaultdict
from math import inf

from foldwise.app.accounts import Account
from foldwise.app.folders import change_role, hand_over
from foldwise.app.reading.successors import OUTLIVED, find_rolled_over, find_successors
from foldwise.app.reading.swept_folders import find_swept, is_sweep
from foldwise.durations import DAY
from foldwise.mailboxes.protocol import Role

FEWEST_REORGANISED = 10


def survey_folders(account: Account, now: float, reorganised: set[tuple[str, str]]) -> list[str]:
    """Once a day, and when folders have come or gone or much mail has moved. Gives notices for the person."""
    store = account.store
    inbox_swept = _find_inbox_swept(account)
    if abs(now - store.state.surveyed_at) < DAY and not reorganised and not inbox_swept:
        return []
    with store.db.transaction():
        store.state.surveyed_at = now
        notices = _archive_sweeps(account, inbox_swept) + _follow_periods(account, now)
        empty, successors = _empty_folders(account), store.state.successors
        # Some clients rename a folder by moving its mail to a new one.
        split = Counter(old for old, _ in reorganised)
        hand_over(
            account,
            {
                old: new
                for old, new in reorganised
                if old in empty and split[old] == 1 and new not in successors
            },
        )
    return notices


def find_reorganised(account: Account) -> set[tuple[str, str]]:
    """From and to which folders the person has moved their own filings wholesale, or all that was there."""
    store = account.store
    moved = [row for row in store.places.changes_of_folder() if row[2] >= FEWEST_REORGANISED]
    if not moved:
        return set()
    empty = _empty_folders(account)
    return {(old, new) for old, new, _, taught in moved if taught >= FEWEST_REORGANISED or old in empty}


def _empty_folders(account: Account) -> set[str]:
    sizes = account.store.places.count_by_folder()
    return {folder.name for folder in account.store.folders.all() if folder.id not in sizes}


def _find_inbox_swept(account: Account) -> set[str]:
    streams: dict[str, Counter[str]] = defaultdict(Counter)
    for folder, stream, count in account.store.places.changes_from_inbox():
        streams[folder][stream] = count
    return {name for name, each in streams.items() if is_sweep(each, account.store.messages.count_in_inbox())}


def _archive_sweeps(account: Account, inbox_swept: set[str]) -> list[str]:
    store, profile = account.store, account.profile
    before, roles = set(store.state.swept), {folder.name: folder.role for folder in store.folders.all()}
    chosen = {*profile.modes, *(rule.folder for rule in profile.rules)}
    # Once mail lies in the inbox, a sweep no longer holds nearly all; it is an archive none the less.
    found = {name for name in find_swept(store.places.received()) if roles.get(name) == Role.OWN}
    swept = (before | found | inbox_swept).intersection(roles) - chosen
    for name in (swept ^ before).intersection(roles):
        change_role(account, name, Role.ARCHIVE if name in swept else Role.OWN)
    store.state.swept = sorted(swept)
    return [
        f"{name} holds all sorts of mail from one stretch of time, so it counts as an archive, and nothing is"
        f" filed there. If it is one of your folders, set it to auto with `foldwise folders`."
        for name in sorted(swept - before)
    ]


def _follow_periods(account: Account, now: float) -> list[str]:
    store, profile = account.store, account.profile
    newest = {
        name: at for name, at in store.folders.newest_arrivals().items() if not profile.is_tray((name,))
    }
    before, successors = store.state.successors, find_successors(newest, now)
    empty = _empty_folders(account).intersection(newest)
    # What a rollover showed holds on once the new folder has mail, unless the old one proves to be in use.
    for old, new in (before | find_rolled_over(empty, newest.keys() - empty)).items():
        undecided = {old, new}.isdisjoint(successors) and old not in successors.values()
        if (
            undecided
            and {old, new} <= newest.keys()
            and (newest[old] or 0) <= (newest[new] or inf) + OUTLIVED
        ):
            successors[old] = new
    if successors == before:
        return []
    store.state.successors, store.state.relearn = successors, True
    if store.state.synced_at is None:
        return []
    retired = {old: new for old, new in successors.items() if old not in before}
    hand_over(account, retired)
    return [
        f"What was learned for {old} now counts for {new}, where such mail goes."
        for old, new in retired.items()
    ]
