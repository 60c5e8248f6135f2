"""`foldwise backup`"""

import time
from pathlib import Path

import click

from foldwise.app.accounts import account_faults, choose_names
from foldwise.app.backup.saving import back_up
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.errors import FoldwiseError


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--secrets", is_flag=True, help="Include the accounts' passwords and grants, unencrypted.")
@json_option
def command(path: Path, secrets: bool, as_json: bool) -> None:
    """Write every account's state to one file, even while `watch` runs. It holds no mail.

    If PATH is a folder, the file gets today's date as its name.
    """
    names, path = choose_names(None), path.expanduser()
    if faults := account_faults():
        raise FoldwiseError("\n".join([*faults, "No backup was made."]))
    if path.is_dir():
        path /= time.strftime("foldwise-%Y-%m-%d.zip")
    back_up(path, names, time.time(), secrets=secrets)
    size = path.stat().st_size
    if as_json:
        print_json({"path": str(path.absolute()), "accounts": names, "bytes": size, "secrets": secrets})
    else:
        say(f"Wrote {counted(len(names), 'account')} to {path} ({size / 1e6:,.1f} MB).")
        held = (
            "senders, subjects and unencrypted passwords"
            if secrets
            else "senders and subjects, but no passwords"
        )
        say(f"It holds {held}. Keep it private.")
