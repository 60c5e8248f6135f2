import time

import click

from foldwise.app.accounts import open_account, split_name
from foldwise.app.folders import exact_name, find_folder, folder_records, set_mode, trays
from foldwise.app.sync.new_folder import look_for_folder
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, say
from foldwise.store.profile import Mode


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME] [FOLDER [MODE]]")
@json_option
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Show each folder's record, or set one folder's mode.

    \b
    auto        file its mail
    after-read  file its mail once you have read it
    suggest     only suggest it
    off         neither file nor suggest
    tray        whatever you drop there is filed on the best guess
    """
    name, words = split_name(words)
    if len(words) > 2:
        raise click.UsageError(f"The account is {name}. Put a folder's name in quotes if it has a space.")
    with open_account(name) as account:
        if words:
            look_for_folder(account, words[0], time.time())
        folder = exact_name(account, words[0]) if words else None
        if folder and words[1:]:
            set_mode(account, folder, words[1])
        elif folder and folder not in trays(account):
            find_folder(account, folder)
        records = [record for record in folder_records(account) if folder in (None, record.name)]
    if as_json:
        print_json({"folders": [record._asdict() for record in records]})
    elif not records:
        say("You have no folders of your own yet. Make some in your mail client, and file mail in them.")
    else:
        rows = ((each.name, f"{each.mode}{' (learned)' * each.mode_learned}", *each[3:]) for each in records)
        print_table(("Folder", "Mode", ">Lessons", ">Filed", ">Confirmed", ">Corrected", ">No verdict"), rows)
        if folder and records[0].mode is Mode.TRAY:
            say(f"Drop mail in {folder}, and `sort` or `watch` files it on the best guess.")
