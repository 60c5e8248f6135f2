"""Folders and budget: each folder's record and mode, the rules, and the error-hesitation curve."""

from starlette.responses import Response

from foldwise.app.accounts import Account, set_budget
from foldwise.app.folders import folder_records, set_mode
from foldwise.app.rules import add_rule, describe_rule, drop_rule
from foldwise.app.wording import percent
from foldwise.errors import FoldwiseError
from foldwise.store.profile import Field, Mode
from foldwise.web.curve import plot
from foldwise.web.page_request import Context, PageRequest


async def show(request: PageRequest) -> Response:
    def gather(account: Account) -> Context:
        sorter = account.model.sorter()
        curve = sorter.curve()
        return {
            "curve": curve,
            "plot": plot(curve),
            "step": [point.budget for point in curve].index(sorter.budget),
            "records": folder_records(account),
            "guesses": sorter.records(),
            "rules": list(map(describe_rule, account.profile.rules)),
        }

    return await request.show("folders", gather)


async def change_budget(request: PageRequest) -> Response:
    budget = request.parsed("budget", float)

    def work(account: Account) -> str:
        set_budget(account, budget)
        return f"The error budget is now {percent(budget, 1)}."

    return await request.adjust("folders", work)


async def change_mode(request: PageRequest) -> Response:
    folder, mode = request.field("folder"), request.parsed("mode", Mode)
    return await request.adjust(
        "folders", lambda account: f"Saved the mode of {set_mode(account, folder, mode)}."
    )


async def new_rule(request: PageRequest) -> Response:
    parts = request.parsed("field", Field), request.field("pattern"), request.field("folder")
    return await request.adjust(
        "folders", lambda account: f"From now on, {describe_rule(add_rule(account, *parts))}."
    )


async def old_rule(request: PageRequest) -> Response:
    wording = request.field("rule")  # Its number may have changed since the page was shown.

    def work(account: Account) -> str:
        with account.store.db.transaction():
            rules = list(map(describe_rule, account.profile.rules))
            if wording not in rules:
                raise FoldwiseError("That rule has been removed already.")
            drop_rule(account, rules.index(wording) + 1)
        return f"Removed the rule that {wording}."

    return await request.adjust("folders", work)
