import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import chain
from typing import TYPE_CHECKING, NoReturn

import click

from foldwise.app.folder_header import relabelled
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.errors import FoldwiseError
from foldwise.mail.limits import READ_BYTES, Unreadable
from foldwise.mail.printable import printable

if TYPE_CHECKING:
    from foldwise.app.judging import Verdict

DEADLINE = 120  # Seconds. Delivery agents wait longer, and then take the message as the sender wrote it.
DECIDED, FAILED = b"+", b"-"


class PipeCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A slip in a recipe is one more failure that must let no forged header through."""
        in_a_pipe = "--header" in args and not sys.stdin.isatty()
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as slip:
            if not in_a_pipe:
                raise
            _pass_on(partial(_raise, slip))
            ctx.exit()


@click.command(cls=PipeCommand)
@click.argument("name", required=False)
@click.option("--header", is_flag=True, help="Print the message with X-Foldwise-Folder added.")
@json_option
def command(name: str | None, header: bool, as_json: bool) -> None:
    """Decide on the message on standard input. Nothing is moved or learned.

    With --header, the message comes out whatever fails, without a sender's own such header.
    """
    if sys.stdin.isatty():
        raise FoldwiseError("Give a message on standard input, as in `foldwise classify < message.eml`.")
    if header:
        _pass_on(partial(_folder_for, name))
        return
    verdict = _decide(name, sys.stdin.buffer.read(READ_BYTES))
    while sys.stdin.buffer.read(READ_BYTES):
        pass  # A delivery agent takes a pipe that closes early for a failure.
    if as_json:
        print_json(verdict.as_json())
    else:
        say(f"File in {verdict.folder}." if verdict.filed else "Leave in the inbox.")
        say(verdict.why)


def _pass_on(choose_folder: Callable[[bytes], str]) -> None:
    next_line = partial(sys.stdin.buffer.readline, READ_BYTES)
    start = sys.stdin.buffer.read(READ_BYTES) + next_line()
    try:
        folder = choose_folder(start)
    except Exception as error:  # Whatever went wrong, the mail must go through.
        folder = None
        with suppress(OSError):
            click.echo(printable(f"foldwise: the message was passed on with no folder. {error}"), err=True)
    sys.stdout.buffer.writelines(relabelled(chain(BytesIO(start), iter(next_line, b"")), folder))
    sys.stdout.buffer.flush()


def _raise(error: Exception, raw: bytes) -> NoReturn:
    raise error


def _folder_for(name: str | None, raw: bytes) -> str:
    """Decides in another process: short of memory, native libraries end theirs without raising anything."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        _answer(writing, name, raw)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        answer = pipe.read()
    with suppress(ChildProcessError):  # The delivery agent has us ignore children.
        os.waitpid(child, 0)
    if not answer.startswith(DECIDED):
        raise FoldwiseError(answer[1:].decode() or "Deciding on it took too much memory or time.")
    return answer[1:].decode()


def _answer(pipe: int, name: str | None, raw: bytes) -> NoReturn:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(DEADLINE)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What a library prints must not land in the message.
        os.write(pipe, DECIDED + _decide(name, raw).folder.encode())
    except Exception as error:
        os.write(pipe, FAILED + str(error).encode(errors="replace"))
    finally:
        os._exit(0)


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
