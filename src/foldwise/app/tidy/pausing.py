"""A kind whose corrections pass the budget is no longer filed, until the person confirms `tidy` again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from foldwise.app.accounts import Account
from foldwise.app.tidy.choices import ROW_OF, Choices, choices_of
from foldwise.app.tidy.series import sender_key
from foldwise.app.wording import percent
from foldwise.kinds.kind import Kind
from foldwise.store.kinds import Filing, filings_by_kind, last_move

RECENT = 100  # Moves. A large pile that went well must not pay for new mistakes.
# A correction settles its series, so taking back the rest of that series is no new mistake; and one
# sender alone never pauses a kind.
MOST_PER_SERIES = 2


def is_paused(account: Account, choices: Choices, kind: Kind) -> bool:
    folder = choices.folders.get(ROW_OF[kind])
    if not folder:
        return False
    others = [other for other, row in ROW_OF.items() if other != kind and choices.folders.get(row) == folder]
    filings = filings_by_kind(account.store, folder, choices.resumed_after.get(kind, 0), others)
    return any(_over_budget(some, account.profile.budget) for some in (filings[:RECENT], filings) if some)


def paused_kinds(account: Account, choices: Choices) -> list[Kind]:
    return [kind for kind in ROW_OF if choices.filing and is_paused(account, choices, kind)]


def resumed(account: Account, choices: Choices) -> Choices:
    """Each kind that has paused starts a new record."""
    paused = [kind for kind in ROW_OF if is_paused(account, choices, kind)]
    fresh = dict.fromkeys(map(str, paused), last_move(account.store))
    return replace(choices, resumed_after=choices.resumed_after | fresh)


def pause_notices(account: Account) -> list[str]:
    choices = choices_of(account)
    command = "tidy" if account.profile.location else "provider kinds NAME on"
    return [
        f"Filing {kind} mail in {choices.folders[ROW_OF[kind]]} has paused, because your corrections passed"
        f" the budget of {percent(account.profile.budget, 1)}. `foldwise {command}` starts it again."
        for kind in paused_kinds(account, choices)
    ]


def _over_budget(filings: Sequence[Filing], budget: float) -> bool:
    corrected = Counter(sender_key(each) for each in filings if each.corrected)
    mistakes = sum(min(count, MOST_PER_SERIES) for count in corrected.values())
    return mistakes > max(MOST_PER_SERIES, budget * len(filings))
