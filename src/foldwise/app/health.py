"""Whether the accounts are being looked after, for a monitor or a notification."""

from foldwise.app.accounts import Account, account_faults, account_names, open_account
from foldwise.durations import HOUR
from foldwise.errors import FoldwiseError

STALE_AFTER = HOUR
STILL_LEARNING = "Its first sync has not finished."


def problem_of(account: Account, now: float, stale_after: float = STALE_AFTER) -> str | None:
    state = account.store.state
    if state.trouble or not account.profile.location:  # Mail that is sorted at delivery is never synced.
        return state.trouble
    if state.synced_at is None:
        return STILL_LEARNING
    if now - state.synced_at > stale_after:
        return f"Its last good sync was {(now - state.synced_at) / HOUR:,.1f} hours ago."
    return None


def find_problems(names: tuple[str, ...], now: float) -> dict[str, str]:
    """By account; without names, for all. Those that cannot even tell their name come under ""."""
    problems = {}
    for name in names or account_names():
        try:
            with open_account(name) as account:
                problem = problem_of(account, now)
        except FoldwiseError as error:
            problem = str(error)
        if problem:
            problems[name] = problem
    if not names and (faults := account_faults()):
        problems[""] = " ".join(faults)
    return problems
