"""Whether to suggest `tidy`. It is cheap enough to ask on every page."""

from foldwise.app.accounts import Account
from foldwise.app.tidy.choices import AFTER_READ_ROWS, ROW_OF, choices_of
from foldwise.store.kinds import count_movable

FEWEST, SHARE = 20, 0.1  # Less than this of someone's mail is no heap,
ALWAYS = 200  # unless it is this many messages.


def would_help(account: Account) -> int:
    """About how many messages `tidy` would move. It is 0 if they are few, or the person has tidied."""
    if not account.profile.location or account.store.state.obstacle:
        return 0
    choices = choices_of(account)
    if choices.folders and not choices.unfinished:
        return 0
    count = count_movable(account.store, [kind for kind, row in ROW_OF.items() if row in AFTER_READ_ROWS])
    return count if count >= max(FEWEST, min(ALWAYS, SHARE * account.store.messages.count())) else 0
