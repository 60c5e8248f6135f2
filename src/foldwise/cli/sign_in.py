"""The options and prompts with which `add` signs in to an IMAP account."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable
from foldwise.mailboxes.imap.credentials import Credentials, unencrypted_notice
from foldwise.mailboxes.imap.location import is_imap, parse_location
from foldwise.mailboxes.imap.providers import ISSUERS, provider_at

Command = TypeVar("Command", bound=Callable[..., Any])

OPTIONS = (
    click.option("--password-command", metavar="CMD", help="A shell command that prints the password."),
    click.option(
        "--ca-file",
        metavar="PEM",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Trust this certificate authority instead of the system's.",
    ),
    click.option(
        "--oauth", type=click.Choice(list(ISSUERS), case_sensitive=False), help="Sign in with OAuth."
    ),
    click.option("--client-id", metavar="ID", help="Your own OAuth client; asked for if left out."),
    click.option("--tenant", metavar="ID", help="The Microsoft tenant of a single-tenant client."),
    click.option("--device-code", is_flag=True, help="Sign in to Microsoft by typing a code on any device."),
)


def sign_in_options(command: Command) -> Command:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def sign_in(
    location: str,
    *,
    password_command: str | None = None,
    ca_file: Path | None = None,
    oauth: str | None = None,
    client_id: str | None = None,
    tenant: str | None = None,
    device_code: bool = False,
) -> Credentials | None:
    """Asks for what is missing, and tries it on the server. A Maildir needs none."""
    if not is_imap(location):
        if any((password_command, ca_file, oauth, client_id, tenant, device_code)):
            raise FoldwiseError("Sign-in options are for IMAP accounts, and this location is a path.")
        return None

    from foldwise.mailboxes.imap.login import log_in

    server = parse_location(location, oauth)
    provider = provider_at(server.host)
    if not provider.takes_passwords:
        if password_command:
            raise FoldwiseError(provider.needs)
        oauth = oauth or provider.issuer
    if oauth and password_command:
        raise FoldwiseError("Give either --oauth or --password-command, not both.")
    if client_id and not oauth:
        raise FoldwiseError("--client-id goes with --oauth.")
    if (tenant or device_code) and oauth != "microsoft":
        raise FoldwiseError("--tenant and --device-code go with --oauth microsoft.")

    credentials = Credentials(server, str(ca_file.resolve()) if ca_file else None, password_command)
    if oauth:
        _obtain_grant(credentials, oauth, client_id, tenant or "common", device_code)
    elif not password_command:
        if provider.hosts:
            click.echo(provider.needs, err=True)
        credentials.secret = _ask(f"Password for {server.user}", hidden=True, instead="--password-command")
    log_in(credentials).log_out()
    return credentials


def say_where_kept(credentials: Credentials | None, directory: Path) -> None:
    if notice := credentials and unencrypted_notice(credentials, directory):
        click.echo(printable(notice), err=True)


def _obtain_grant(
    credentials: Credentials, name: str, client_id: str | None, tenant: str, device: bool
) -> None:
    from foldwise.cli.browser import Browser
    from foldwise.mailboxes.imap.oauth import grant_in_browser, grant_on_device

    def show_code(url: str, code: str) -> None:
        click.echo(printable(f"Open {url} on any device, and enter the code {code}"), err=True)

    if not re.fullmatch(r"\w[\w.-]*", tenant):
        raise FoldwiseError("A tenant is a directory id or a domain name.")
    issuer = ISSUERS[name].for_tenant(tenant)
    credentials.token_url = issuer.token_url
    credentials.client_id = (client_id or _ask(f"Your {name.title()} OAuth client id", "--client-id")).strip()
    if issuer.needs_client_secret:
        credentials.client_secret = _ask("Its client secret", "a terminal", hidden=True).strip()
    if device:
        credentials.secret = grant_on_device(credentials, issuer, show_code)
    else:
        with Browser(issuer.redirect_host) as browser:
            credentials.secret = grant_in_browser(credentials, issuer, browser.redirect_uri, browser.visit)


def _ask(question: str, instead: str, *, hidden: bool = False) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(question, hide_input=hidden, err=True))
    if answer := sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n"):
        return answer
    raise FoldwiseError(f'Nothing on standard input answers "{question}". Use {instead}.')
