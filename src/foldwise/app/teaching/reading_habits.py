"""Noticing that the person reads a folder's mail first and files it later, as many do with bills."""

from foldwise.durations import HOUR
from foldwise.store.store import Store

LATER = 6 * HOUR  # Reading and filing in one sitting is no such habit.
FEWEST = 4
SHARE = 0.75


def record_filing(store: Store, folder: str, *, read_first: bool) -> bool:
    """Tells whether the folder has just become after-read. A mode that the person chose stays."""
    habit = store.folders.extend_habit(folder, read_first)
    if not read_first or habit.count("1") < max(FEWEST, SHARE * len(habit)):
        return False
    profile = store.profile()
    if folder in profile.modes or folder in profile.read_first:
        return False
    store.set_profile(profile._replace(read_first=(*profile.read_first, folder)))
    return True
