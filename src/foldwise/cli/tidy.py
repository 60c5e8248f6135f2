import time
from collections.abc import Callable

import click

from foldwise.app.accounts import Account, choose_name, open_account
from foldwise.app.sync import sync
from foldwise.app.tidy.choices import Edits
from foldwise.app.tidy.editing import drop_row, keep_sender, rename_row, unkeep_sender
from foldwise.app.tidy.never_opened import never_opened
from foldwise.app.tidy.plan import Plan, make_plan
from foldwise.app.tidy.running import Tidied, carry_out, undo_tidy
from foldwise.app.undo import MOVED_SINCE
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, progress, say
from foldwise.cli.tidy_view import plan_json, print_plan, print_unopened
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable


def _rename(plan: Plan, words: str) -> Edits:
    row, _, folder = words.partition("=" if "=" in words else " ")
    return rename_row(plan, row, folder)


EDITS: dict[str, Callable[[Plan, str], Edits]] = {
    "drop": drop_row,
    "rename": _rename,
    "unkeep": unkeep_sender,
    "keep": keep_sender,
}
HOW_TO_EDIT = "To change the plan, type `rename ROW FOLDER`, `drop ROW`, `keep SENDER` or `unkeep SENDER`."


@click.command()
@click.argument("name", required=False)
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", is_flag=True, help="Carry out the plan without asking.")
@click.option("--rename", multiple=True, metavar="ROW=FOLDER", help="Use another name, or a folder you have.")
@click.option("--drop", multiple=True, metavar="ROW", help="Leave this row's mail in the inbox.")
@click.option("--keep", multiple=True, metavar="SENDER", help="Leave this sender's mail in the inbox.")
@click.option("--unkeep", multiple=True, metavar="SENDER", help="Take back a --keep.")
@click.option("--undo", is_flag=True, help="Return the pile to the inbox, and stop filing by kind.")
@json_option
def command(
    name: str | None, dry_run: bool, yes: bool, undo: bool, as_json: bool, **edits: tuple[str, ...]
) -> None:
    """Plan folders for the kinds of mail in the inbox, and ask. Then make them, move the pile there, and
    keep filing such mail.

    ROW is a row's number or its folder. SENDER is an address, a list, a domain or a name.
    """
    if undo and (dry_run or any(edits.values())):
        raise FoldwiseError("Give --undo without --dry-run and without changes to the plan.")
    if as_json and not (yes or dry_run or undo):
        raise FoldwiseError("With --json there is no one to ask: give --dry-run or --yes.")
    with open_account(choose_name(name), read_only=dry_run) as account:
        if not account.profile.location:
            raise FoldwiseError(
                f"{account.name} is sorted at delivery, so Foldwise cannot move its pile."
                " `foldwise provider kinds` files its new mail by kind."
            )
        if undo:
            _undo(account, as_json)
        else:
            _tidy(account, edits, dry_run=dry_run, yes=yes, as_json=as_json)


def _tidy(
    account: Account, edits: dict[str, tuple[str, ...]], *, dry_run: bool, yes: bool, as_json: bool
) -> None:
    with progress() as report:
        sync(account, time.time(), report, mend=not dry_run)
    plan = make_plan(account, time.time())
    for verb, edit in EDITS.items():
        for words in edits[verb]:
            plan = make_plan(account, time.time(), edit(plan, words))
    unopened, obstacle = never_opened(account, time.time()), account.mailbox.obstacle()
    if not as_json:
        if plan.filing and not plan.moving:
            say("Nothing more to move. This plan is in force:")
        print_plan(plan)
        print_unopened(unopened)
        if not plan.rows:
            say("The inbox holds no mail that could be filed by its kind.")
        elif dry_run and plan.moving:
            say(f"That would move {counted(plan.moving, 'message')}. Nothing was changed.")
    tidied = None
    if plan.rows and not dry_run:
        if obstacle:
            raise FoldwiseError(f"Nothing was moved. {obstacle}")
        if confirmed := plan if yes else _ask(account, plan):
            with progress() as report:
                tidied = carry_out(account, confirmed.edits, time.time(), report)
    if as_json:
        done = {"moved": tidied.moved if tidied else {}, "batch": tidied and tidied.batch}
        print_json({"name": account.name, "dry_run": dry_run, **plan_json(plan, unopened), **done})
    elif tidied:
        _tell(tidied)
    if tidied and tidied.refusals:
        causes = " ".join(sorted(set(tidied.refusals)))
        raise FoldwiseError(f"{counted(len(tidied.refusals), 'message')} stayed in the inbox. {causes}")


def _ask(account: Account, plan: Plan) -> Plan | None:
    say(HOW_TO_EDIT)
    while True:
        question = f"Move {counted(plan.moving, 'message')}, and file such mail from now on? [y/N]"
        verb, _, words = click.prompt(question, "n", show_default=False).strip().partition(" ")
        verb = verb.lower()
        if verb in ("y", "yes") and not words:
            return plan
        if verb in ("n", "no", "q", "quit"):
            say("Nothing was changed.")
            return None
        try:
            if verb not in EDITS or not words:
                raise FoldwiseError(f"Answer y or n. {HOW_TO_EDIT}")
            plan = make_plan(account, time.time(), EDITS[verb](plan, words.strip()))
        except FoldwiseError as error:
            click.echo(printable(str(error)), err=True)
        else:
            say()
            print_plan(plan)


def _tell(tidied: Tidied) -> None:
    where = ", ".join(f"{count:,} to {folder}" for folder, count in tidied.moved.most_common())
    say(f"Moved {counted(tidied.moved.total(), 'message')}{where and ': '}{where}.")
    say("From now on `foldwise sort` and `foldwise watch` file such mail.")
    say("If you move one elsewhere, later mail like it from that sender follows.")
    say("`foldwise tidy --undo` returns the pile to the inbox and stops the filing.")


def _undo(account: Account, as_json: bool) -> None:
    with progress() as report:
        returned, skipped = undo_tidy(account, time.time(), report)
    if as_json:
        print_json({"name": account.name, "returned": len(returned), "skipped": len(skipped)})
    else:
        say(f"Returned {counted(len(returned), 'message')}. Mail is no longer filed by its kind.")
        say("The folders remain, with any mail that was filed in them after the tidy.")
        if moved := sum(why == MOVED_SINCE for _, why in skipped):
            say(f"You had moved or deleted {moved:,} more since.")
    if causes := [why for _, why in skipped if why != MOVED_SINCE]:
        refused = counted(len(causes), "message")
        raise FoldwiseError(f"{refused} could not be moved back. {' '.join(sorted(set(causes)))}")
