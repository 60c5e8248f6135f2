import click

from foldwise.app.accounts import (
    Account,
    account_exists,
    choose_name,
    open_account,
    set_budget,
    set_tray_budget,
)
from foldwise.app.folders import trays
from foldwise.app.tidy.choices import choices_of
from foldwise.app.wording import percent
from foldwise.cli.options import Budget, json_option
from foldwise.cli.output import print_json, print_table, say


@click.command()
@click.argument("name", required=False)
@click.argument("budget", type=Budget(), required=False)
@click.option("--tray", is_flag=True, help="The budget of the tray, not that of the inbox.")
@json_option
def command(name: str | None, budget: float | None, tray: bool, as_json: bool) -> None:
    """Show or set the share of moved mail that may be misfiled, and what each budget would mean."""
    if name and budget is None and name[0] in "0123456789." and not account_exists(name):
        name, budget = None, Budget().convert(name, None, None)
    with open_account(choose_name(name)) as account:
        if budget is not None:
            (set_tray_budget if tray else set_budget)(account, budget)
        if tray:
            _tell_tray(account, as_json)
            return
        by_kind = choices_of(account).filing
        budget, curve = account.profile.budget, account.model.sorter().curve()
    if as_json:
        print_json({"budget": budget, "curve": [point._asdict() for point in curve]})
        return
    allowance = f"In {account.name}, Foldwise may misfile {percent(budget, 3)} of the mail that it moves."
    if by_kind:
        allowance += " A kind whose corrections pass that is no longer filed."
    if not any(point.filed for point in curve):
        say(f"{allowance} So far, its guesses from your own filing have earned no filing at any budget.")
        return
    say(f"{allowance} On the latest mail:")
    rows = (
        (percent(point.budget, 3), f"{point.filed:.0%}", f"{point.misfiled:.1%}", f"{point.hesitated:.0%}")
        for point in curve
    )
    print_table((">Budget", ">Filed", ">Misfiled, of those", ">Left for you to file"), rows)


def _tell_tray(account: Account, as_json: bool) -> None:
    budget, names = account.profile.tray_budget, trays(account)
    if as_json:
        print_json({"budget": budget, "trays": names})
        return
    say(f"In {account.name}, Foldwise may misfile {percent(budget, 3)} of what it takes from the tray.")
    if not names:
        say("There is no tray yet. `foldwise folders FOLDER tray` makes a folder one.")
