"""`foldwise provider`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foldwise.app.wording import counted
from foldwise.cli.events_option import by_option
from foldwise.cli.options import Budget, json_option, scheduler_option
from foldwise.cli.output import print_json, progress, say
from foldwise.extras import require

if TYPE_CHECKING:
    from foldwise.app.outlook.event_table import By

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("provider")
def command() -> None:
    """Set up Dovecot for `serve`, and learn users' mail in bulk."""


@command.command()
@click.argument("directory", type=FOLDER)
@click.option("--socket", type=FILE, required=True, help="The same as for `foldwise serve`.")
@click.option("--config", type=FILE, help="Dovecot's settings, if they are not in the usual place.")
@json_option
def dovecot(directory: Path, socket: Path, config: Path | None, as_json: bool) -> None:
    """Write the Sieve scripts, the hook and a settings file into DIRECTORY.

    They fit the Dovecot on this machine, whose own settings are read but not changed.
    """
    from foldwise.provider.dovecot.files import write_files
    from foldwise.provider.dovecot.site import Site

    written = write_files(directory, socket, Site.read(config))
    if as_json:
        print_json(
            {
                "dovecot": written.version,
                "settings": str(written.settings),
                "scripts": list(map(str, written.scripts)),
                "hook": str(written.hook),
                "link": written.link and str(written.link),
            }
        )
        return
    say(f"Wrote the files for Dovecot {written.version}. Add this line at the end of its settings:")
    say(f"  !include {written.settings}")
    if written.link:
        say("Dovecot has a folder for Sieve's programs already, so link the hook into it:")
        say(f"  ln -sf {written.hook} {written.link}")
    say("Then start `foldwise serve`, and run `doveadm reload`.")


@command.command()
@click.argument("name")
@click.argument("state", type=click.Choice(["on", "off", "default"], case_sensitive=False), required=False)
@json_option
def kinds(name: str, state: str | None, as_json: bool) -> None:
    """Show or set whether an account's new mail is filed by its kind, into folders that exist.

    With `default`, the account follows `foldwise serve --kinds` from its next message on.
    """
    from foldwise.app.accounts import open_account
    from foldwise.app.tidy.choices import choices_of
    from foldwise.app.tidy.delivery import switch_kinds

    with open_account(name) as account:
        if state:
            switch_kinds(account, state == "on", time.time(), by_default=state == "default")
        choices = choices_of(account)
    by_default = choices.by_default or not choices.folders
    folders = sorted(set(filter(None, choices.folders.values()))) if choices.filing else []
    if as_json:
        print_json({"name": name, "filing": choices.filing, "by_default": by_default, "folders": folders})
        return
    if by_default:
        say(f"{name} follows `foldwise serve --kinds`.")
    if choices.filing:
        say(f"Its new mail is filed by kind, in those of these that exist: {', '.join(folders)}.")
    elif not by_default:
        say(f"{name}'s mail is not filed by kind.")


@command.command()
@click.argument("users")
@click.option("--budget", type=Budget(), default="2%", show_default=True, help="For accounts that are new.")
@click.option(
    "--events", type=FOLDER, help="Also write all arrivals to this new folder, for `forecast train`."
)
@by_option
@scheduler_option
@json_option
def learn(
    users: str, budget: float, events: Path | None, by: "By", scheduler: str | None, as_json: bool
) -> None:
    """Learn existing users' mail, without changing it. A second run learns only what has changed.

    USERS is a path with Dovecot's variables, like /var/vmail/%d/%n/Maildir, or a Parquet table with the
    columns user and location. The exit status is 1 if any user failed.
    """
    from foldwise.forecasting.workers import open_workers
    from foldwise.provider.bulk import learn_users
    from foldwise.provider.users import find_users

    if by != "folder" and not events:
        raise click.UsageError("--by says how to name the events, so give --events too.")
    if events:
        require("forecast", "--events")
    found = find_users(users)
    with progress() as report, open_workers(scheduler, report) as workers:
        learned = learn_users(found, workers, time.time(), budget=budget, events=events, by=by)
    if as_json:
        print_json(learned._asdict())
    else:
        say(f"Read {counted(learned.messages, 'new message')} of {counted(learned.users, 'user')}.")
        if learned.unreadable:
            say(f"{counted(learned.unreadable, 'message')} could not be read.")
        for name, trouble in learned.failures.items():
            say(f"{name} was not learned: {trouble}")
    if learned.failures:
        raise SystemExit(1)
