import sys
import time
from shutil import copyfileobj
from typing import TYPE_CHECKING

import click

from foldwise.app.folder_header import check_headers_end, with_folder_header
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.errors import FoldwiseError
from foldwise.mail.limits import READ_BYTES, Unreadable
from foldwise.mail.printable import printable

if TYPE_CHECKING:
    from foldwise.app.judging import Verdict


@click.command()
@click.argument("name", required=False)
@click.option("--header", is_flag=True, help="Print the message with X-Foldwise-Folder added.")
@json_option
def command(name: str | None, header: bool, as_json: bool) -> None:
    """Decide on the message on standard input. Nothing is moved or learned.

    With --header, any failure leaves the message as it came, and the exit status 0.
    """
    if sys.stdin.isatty():
        raise FoldwiseError("Give a message on standard input, as in `foldwise classify < message.eml`.")
    raw = sys.stdin.buffer.read(READ_BYTES)
    if header:
        sys.stdout.buffer.write(_labelled(name, raw))
        copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    verdict = _decide(name, raw)
    while sys.stdin.buffer.read(READ_BYTES):
        pass  # A delivery agent takes a pipe that closes early for a failure.
    if as_json:
        print_json(verdict.as_json())
    else:
        say(f"File in {verdict.folder}." if verdict.filed else "Leave in the inbox.")
        say(verdict.why)


def _labelled(name: str | None, raw: bytes) -> bytes:
    try:
        check_headers_end(raw)
        return with_folder_header(raw, _decide(name, raw).folder)
    except Exception as error:  # Whatever went wrong, the mail must go through.
        click.echo(printable(f"foldwise: the message was passed on unchanged. {error}"), err=True)
        return raw


def _decide(name: str | None, raw: bytes) -> "Verdict":
    from foldwise.app.accounts import choose_name, open_account
    from foldwise.app.judging import classify
    from foldwise.mail.parsing import parse_message

    now = time.time()
    with open_account(choose_name(name)) as account:
        try:
            return classify(account, parse_message(raw, now), now)
        except Unreadable as error:
            raise FoldwiseError(f"Standard input cannot be read as mail. {error}") from error
