"""The `foldwise` command. Each subcommand's module is imported only when it is run."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from foldwise.app.out_of_memory import OUT_OF_MEMORY, is_out_of_memory
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable

COMMANDS = {
    "demo": "Try Foldwise on an invented mailbox.",
    "replay": "Show what Foldwise would have done with some mail.",
    "add": "Add an account and learn from it; moves nothing.",
    "tidy": "Plan folders for a crowded inbox, and move its mail there.",
    "sort": "Learn what changed, then file the inbox once.",
    "watch": "Keep learning and filing.",
    "service": "Run `watch` in the background, from now on.",
    "undo": "Return filed mail to the inbox.",
    "history": "List the moves that Foldwise made.",
    "why": "Explain why a message was filed or left.",
    "status": "Show each account's health and record.",
    "check": "Test an account's sign-in, folders and moves; changes nothing.",
    "folders": "Show each folder's record, or set its mode.",
    "rules": "List, add or drop your overrides.",
    "budget": "Show or set an account's error budget.",
    "rebuild": "Learn an account's model again from its mailbox.",
    "remove": "Forget an account; its mail is not touched.",
    "backup": "Write every account's state to one file.",
    "restore": "Bring back the accounts in a backup.",
    "classify": "Decide on one message from standard input.",
    "kinds": "Count mail by its kind.",
    "outlook": "Say what mail is coming and what is overdue.",
    "digest": "Summarise filed, hesitant and overdue mail.",
    "web": "Review and correct the sorter in a local page.",
    "devices": "List the browsers signed in to the page, or sign one out.",
    "serve": "Sort for many accounts at delivery.",
    "provider": "Set up Dovecot for `serve`, and learn users' mail in bulk.",
    "forecast": "Train and test forecasters on event tables.",
}


class Mistake(click.ClickException):
    exit_code = 2


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # The shell is completing a word.
                return None
            raise click.NoSuchCommand(cmd_name, possibilities=COMMANDS, ctx=ctx)
        command: click.Command = import_module(f"foldwise.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FoldwiseError as error:
            raise Mistake("\n".join(map(printable, str(error).splitlines()))) from error
        except BrokenPipeError:
            raise  # Click ends quietly when the reader has gone.
        except Exception as error:
            if is_out_of_memory(error):
                raise Mistake(OUT_OF_MEMORY) from error
            if not isinstance(error, OSError):
                raise
            _drop_unwritable_output()
            where = f": {error.filename}" if error.filename else ""
            raise Mistake(printable(f"{error.strerror or error}{where}.")) from error


def _drop_unwritable_output() -> None:
    """Or Python would try it again on leaving, and print the failure a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="foldwise")
def main() -> None:
    """Foldwise learns how you file mail, files what is safe, and says what is coming."""
    # No command gains from NumPy's threads, and they spin on a core while it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Spares a last search for garbage, which is a tenth of a short command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Mail comes in scripts that the terminal may lack.
