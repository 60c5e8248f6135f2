"""Folders and budget: each folder's record and mode, the rules, and the error-hesitation curve."""

from starlette.responses import Response

from foldwise.app.accounts import Account, set_budget, set_tray_budget
from foldwise.app.folders import folder_records, own_folders, set_mode
from foldwise.app.review.budget_curve import budget_curve
from foldwise.app.rules import describe_rule, rule_trouble
from foldwise.app.wording import percent
from foldwise.mailboxes.protocol import Role
from foldwise.store.profile import Mode
from foldwise.web.curve import plot
from foldwise.web.page_request import Context, PageRequest

MODES = {
    Mode.AUTO: ("Automatic", "Mail is filed there when that is inside the budget."),
    Mode.AFTER_READ: ("After reading", "Mail is filed there once you have read it."),
    Mode.SUGGEST: ("Suggest only", "It is offered in Review, and nothing is filed there unasked."),
    Mode.OFF: ("Off", "It is neither filed into nor suggested."),
    Mode.TRAY: ("Tray", "Mail that you drop there is filed for you, on the best guess."),
}


async def show(request: PageRequest) -> Response:
    def gather(account: Account) -> Context:
        curve = budget_curve(account)
        archives = [each.name for each in account.store.folders.all() if each.role == Role.ARCHIVE]
        return {
            "profile": account.profile,
            "rules": {describe_rule(rule): rule_trouble(account, rule) for rule in account.profile.rules},
            "curve": curve,
            "plot": plot(curve),
            "records": folder_records(account),
            "guesses": account.model.sorter().records(),
            "modes": MODES,
            "archive": min(archives, key=len, default=None),
        }

    return await request.show("folders", gather)


async def change_budget(request: PageRequest) -> Response:
    budget = request.parsed("budget", float)

    def work(account: Account) -> str:
        set_budget(account, budget)
        return f"The error budget is now {percent(budget, 2)}, from the next sort on."

    return await request.adjust("folders", work)


async def change_tray_budget(request: PageRequest) -> Response:
    budget = request.parsed("budget", float)

    def work(account: Account) -> str:
        set_tray_budget(account, budget)
        return f"The tray's error budget is now {percent(budget, 2)}, from the next sort on."

    return await request.adjust("folders", work)


async def change_mode(request: PageRequest) -> Response:
    folder, mode = request.field("folder"), request.parsed("mode", Mode)

    def work(account: Account) -> str:
        name, (label, meaning) = set_mode(account, folder, mode), MODES[mode]
        if mode is not Mode.TRAY and name not in own_folders(account):
            return f"{name} is no longer a tray. Mail that you put there stays there."
        return f"{name} is now set to “{label}”. {meaning}"

    return await request.adjust("folders", work)
