"""`foldwise service`"""

from pathlib import Path
from typing import Any

import click

from foldwise.app.service import service_manager
from foldwise.app.service.manager import watch_program
from foldwise.app.watch.pushing import check_address, notifications_directory
from foldwise.cli.daemon_options import WATCH, WatchOptions, options
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.store.files import make_private_directory, replace_durably

NOT_INSTALLED = "The service is not installed."


@click.group()
def command() -> None:
    """Run `watch` in the background, as a systemd user unit or a launchd agent."""


@command.command()
@options(*WATCH)
@click.option("--dry-run", is_flag=True, help="Only print the file that would be written.")
def install(dry_run: bool, **given: Any) -> None:
    """Write the service, with these options of `watch`, and start it. Run it again to change them."""
    chosen, manager = WatchOptions(**given), service_manager()
    if address := chosen.notify_address():
        check_address(address)
    typed_address = address and address == (chosen.notify or "").strip()
    if typed_address:  # A command line is there for every user to read.
        chosen.notify_file = _address_file()
    program = watch_program(chosen.as_arguments())
    if dry_run:
        click.echo(manager.describe(program), nl=False)
        return
    if address and typed_address:
        make_private_directory(_address_file().parent)
        replace_durably(_address_file(), address)
    notices = manager.install(program)
    say(f"Foldwise is running, from {manager.file}.")
    for notice in notices:
        say(notice)
    if chosen.web:
        say("`foldwise web --link` gives a link to the page.")
    say(f"Its log: {manager.log_command}")


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the service is running. If it is not, the exit status is 1."""
    manager = service_manager()
    state = manager.state()
    if as_json:
        print_json({**state._asdict(), "file": str(manager.file)})
    elif state.installed:
        say(f"The service is {'running' if state.running else f'not running: {state.detail}'}.")
        say(f"Its file: {manager.file}")
        say(f"Its log: {manager.log_command}")
    else:
        say(f"{NOT_INSTALLED} `foldwise service install` installs it.")
    if not state.running:
        raise click.exceptions.Exit(1)


@command.command()
def remove() -> None:
    """Stop the service and delete its file. Accounts and mail are not touched."""
    removed = service_manager().remove()
    _address_file().unlink(missing_ok=True)
    say("The service is stopped and removed. Your accounts are as they were." if removed else NOT_INSTALLED)


def _address_file() -> Path:
    return notifications_directory() / "address"
