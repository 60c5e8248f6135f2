import time

import click

from foldwise.app.accounts import choose_name, open_account
from foldwise.app.rules import add_rules, describe_rule, drop_rule, rule_trouble
from foldwise.app.sync.new_folder import look_for_folder
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable
from foldwise.sorting.decision import LEAVE
from foldwise.store.profile import Field


@click.command()
@click.argument("name", required=False)
@click.option("--sender", metavar="ADDRESS", help="Add a rule for mail from this address or domain.")
@click.option("--list", "list_id", metavar="ID", help="Add a rule for mail with this List-Id.")
@click.option("--subject", metavar="TEXT", help="Add a rule for mail with this in its subject.")
@click.option("--to", "folder", metavar="FOLDER", help="That mail goes to this folder.")
@click.option("--leave", is_flag=True, help="That mail always stays in the inbox.")
@click.option("--drop", type=int, metavar="NUMBER", help="Drop this rule.")
@json_option
def command(
    name: str | None,
    sender: str | None,
    list_id: str | None,
    subject: str | None,
    folder: str | None,
    leave: bool,
    drop: int | None,
    as_json: bool,
) -> None:
    """List, add or drop your overrides. They win over what Foldwise has learned."""
    patterns = {Field.SENDER: sender, Field.LIST: list_id, Field.SUBJECT: subject}
    given = [(field, pattern) for field, pattern in patterns.items() if pattern is not None]
    if (given or folder is not None or leave) and (
        len(given) != 1 or leave == bool(folder) or drop is not None
    ):
        raise FoldwiseError(
            "A rule takes one of --sender, --list and --subject, and one of --to and --leave."
        )
    with open_account(choose_name(name)) as account:
        if folder:
            look_for_folder(account, folder, time.time())
        added = [new for field, typed in given for new in add_rules(account, field, typed, folder or LEAVE)]
        if drop is not None:
            drop_rule(account, drop)
        rules = [(rule, rule_trouble(account, rule)) for rule in account.profile.rules]
    for new in added:
        click.echo(printable(" ".join(new.notes)), err=as_json)
    if as_json:
        listed = [
            {"number": number} | rule._asdict() | ({"trouble": trouble} if trouble else {})
            for number, (rule, trouble) in enumerate(rules, 1)
        ]
        print_json({"rules": listed})
        return
    if not rules:
        say("No rules. Add one like this: foldwise rules --sender bank.example --leave")
    for number, (rule, trouble) in enumerate(rules, 1):
        say(f"{number:>3}  {describe_rule(rule)}")
        if trouble:
            say(f"     {trouble}")
