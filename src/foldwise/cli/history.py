import time

import click

from foldwise.app.accounts import choose_name, open_account
from foldwise.app.wording import outcome_words
from foldwise.cli.options import Duration, json_option
from foldwise.cli.output import print_json, print_table, say
from foldwise.cli.wording import brief, local_time, move_json

DEFAULT_LIMIT = 50


@click.command()
@click.argument("name", required=False)
@click.option("--since", type=Duration(), help="All moves in this long, such as 3d.")
@click.option(
    "--search", default="", metavar="TEXT", help="Only moves with this in subject, sender or folder."
)
@click.option(
    "--limit",
    type=click.IntRange(1, 2**62),
    help=f"The most moves to list.  [default: {DEFAULT_LIMIT}; all with --since or --json]",
)
@json_option
def command(name: str | None, since: float | None, search: str, limit: int | None, as_json: bool) -> None:
    """List the moves that Foldwise made, newest first, and how each turned out."""
    if limit is None and since is None and not as_json:
        limit = DEFAULT_LIMIT
    with open_account(choose_name(name)) as account:
        moves = account.store.journal.moves(0 if since is None else time.time() - since, search, limit)
    if as_json:
        print_json({"moves": list(map(move_json, moves))})
    elif not moves:
        say("No moves match." if search or since is not None else "Foldwise has moved nothing yet.")
    else:
        rows = (
            (
                move.id,
                local_time(move.at),
                move.target,
                outcome_words(move),
                brief(move.sender, 40),
                brief(move.subject),
            )
            for move in moves
        )
        print_table((">Move", "When", "To", "Outcome", "From", "Subject"), rows)
        if len(moves) == limit:
            say("There may be more: give --since or --limit.")
