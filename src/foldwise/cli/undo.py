import time

import click

from foldwise.app.accounts import choose_name, open_account
from foldwise.app.undo import MOVED_SINCE, Undone, undo
from foldwise.app.wording import counted
from foldwise.cli.options import Duration, json_option
from foldwise.cli.output import print_json, print_table, progress, say
from foldwise.cli.wording import brief, move_json
from foldwise.errors import FoldwiseError

MOST_SHOWN = 50


@click.command()
@click.argument("name", required=False)
@click.option("--since", type=Duration(), help="Return all that was filed in this long, such as 1d.")
@click.option(
    "--move",
    "numbers",
    type=click.IntRange(1, 2**62),
    multiple=True,
    metavar="NUMBER",
    help="Return this move of `foldwise history`.",
)
@json_option
def command(name: str | None, since: float | None, numbers: tuple[int, ...], as_json: bool) -> None:
    """Return the latest batch of filed mail to the inbox, or the tray. It is never moved again."""
    if numbers and since is not None:
        raise FoldwiseError("Give either --since or --move, not both.")
    now = time.time()
    with open_account(choose_name(name)) as account:
        for number in numbers:
            if account.store.journal.get(number) is None:
                raise FoldwiseError(f"There is no move {number}. `foldwise history` lists the moves.")
        with progress() as report:
            start = None if since is None else now - since
            undone = undo(account, now, since=start, move_ids=numbers or None, report=report)
    if as_json:
        skipped = [move_json(move) | {"skipped_because": why} for move, why in undone.skipped]
        print_json({"returned": list(map(move_json, undone.returned)), "skipped": skipped})
    else:
        _tell(undone)
    if refused := sum(why != MOVED_SINCE for _, why in undone.skipped):
        raise FoldwiseError(f"{counted(refused, 'message')} could not be moved back.")


def _tell(undone: Undone) -> None:
    say(f"Returned {counted(len(undone.returned), 'message')}." if any(undone) else "Nothing to undo.")
    if undone.returned:
        shown = undone.returned[:MOST_SHOWN]
        print_table(
            ("Out of", "Back in", "From", "Subject"),
            ((move.target, move.source, brief(move.sender, 40), brief(move.subject)) for move in shown),
        )
        if unlisted := len(undone.returned) - len(shown):
            say(f"And {unlisted:,} more.")
    for move, why in undone.skipped:
        say(f'Skipped "{brief(move.subject)}". {why}')
