"""Rules: making one from a message, adding and removing."""

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.rules import add_rules, describe_rule, drop_rule
from foldwise.errors import FoldwiseError
from foldwise.store.profile import Field
from foldwise.store.review import find_mail
from foldwise.web.page_request import Context, PageRequest


async def show(request: PageRequest) -> Response:
    number = request.number("mail")

    def gather(account: Account) -> Context:
        if not (mail := find_mail(account.store, number)):
            raise FoldwiseError("Foldwise does not know that message.")
        return {"mail": mail, "folders": own_folders(account)}

    return await request.show(request.view, gather, "rule")


async def add(request: PageRequest) -> Response:
    # A rule that a message offers comes as one field, so that one radio button can hold it.
    if "offered" in request.form:
        field, pattern = request.parsed("offered", _split)
    else:
        field, pattern = request.parsed("field", Field), ""
    parts = field, pattern or request.field("pattern"), request.field("folder")

    def work(account: Account) -> str:
        return " ".join(note for added in add_rules(account, *parts) for note in added.notes)

    return await request.adjust(request.view, work)


async def drop(request: PageRequest) -> Response:
    wording = request.field("rule")  # Its number may have changed since the page was shown.

    def work(account: Account) -> str:
        with account.store.db.transaction():
            rules = list(map(describe_rule, account.profile.rules))
            if wording not in rules:
                raise FoldwiseError(f"There is no longer a rule that {wording}.")
            drop_rule(account, rules.index(wording) + 1)
        return f"Removed the rule that {wording}. Mail that it filed stays where it is."

    return await request.adjust(request.view, work)


def _split(offered: str) -> tuple[Field, str]:
    field, _, pattern = offered.partition(":")
    return Field(field), pattern
