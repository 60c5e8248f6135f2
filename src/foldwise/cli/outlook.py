"""`foldwise outlook`"""

import time
from contextlib import closing
from datetime import datetime

import click

from foldwise.app.accounts import account_exists, check_source, choose_name, open_account
from foldwise.app.outlook.account import account_outlook, end_alerts, resume_alerts, snooze_alerts
from foldwise.app.outlook.json_form import as_json as outlook_json
from foldwise.app.outlook.json_form import series_json
from foldwise.cli.options import Duration, json_option
from foldwise.cli.outlook_view import print_outlook, print_series
from foldwise.cli.output import print_json, progress, say
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError
from foldwise.outlook.survey import Outlook


def _moment(ctx: click.Context, param: click.Parameter, text: str | None) -> float:
    if text is None:
        return time.time()
    try:
        when = datetime.fromisoformat(text.strip().upper().replace("/", "-").replace(" UTC", "Z"))
    except ValueError:
        when = None
    if not when or not 1971 <= when.year <= 2200:
        raise click.BadParameter(f"{text!r} is not a time; write it like 2025-03-09 or 2025-03-09T18:30.")
    return when.timestamp()


@click.command()
@click.argument("source", required=False)
@click.option("--at", metavar="TIME", callback=_moment, help="Look from then, using no later mail.")
@click.option("--window", type=Duration(), default="3d", show_default=True, help="How far to look ahead.")
@click.option("--ics", is_flag=True, help="Print a calendar.")
@json_option
@click.option("--series", "list_series", is_flag=True, help="List every series, largest first.")
@click.option("--snooze", metavar="CODE", help="Hold back a series' or an order's alerts for a while.")
@click.option("--for", "pause", type=Duration(), default="7d", show_default=True, help="How long to snooze.")
@click.option("--end", metavar="CODE", help="Stop expecting a series, or what follows one order.")
@click.option("--resume", metavar="CODE", help="Undo --snooze or --end.")
def command(
    source: str | None,
    at: float,
    window: float,
    ics: bool,
    as_json: bool,
    list_series: bool,
    snooze: str | None,
    pause: float,
    end: str | None,
    resume: str | None,
) -> None:
    """Say what mail is coming, and what should have come and has not.

    SOURCE is an account (by default your only one), a Maildir, an mbox or a folder of mail. Days and
    TIME are local, unless TIME has an offset.
    """
    if not 0 < window <= 366 * DAY:
        raise FoldwiseError("--window must be more than 0 and at most 366d.")
    if ics and (as_json or list_series):
        raise FoldwiseError("--ics cannot be combined with --json or --series.")
    if sum(key is not None for key in (snooze, end, resume)) > 1:
        raise FoldwiseError("Give one of --snooze, --end and --resume at a time.")
    source = source or choose_name(None)
    is_account = account_exists(source)
    check_source(source)
    if snooze or end or resume:
        if not is_account:
            raise FoldwiseError(f"Only an account remembers such choices, and {source} is a path.")
        _silence(source, snooze, pause, end, resume, as_json)
        return
    if is_account:
        with open_account(source) as account:
            outlook = account_outlook(account, at, window)
    else:
        outlook = _read(source, at, window)
    if ics:
        from foldwise.app.outlook.calendar_file import as_calendar

        click.echo(as_calendar(outlook), nl=False)
    elif as_json:
        print_json(
            {"series": list(map(series_json, outlook.series))} if list_series else outlook_json(outlook)
        )
    elif list_series:
        print_series(outlook)
    else:
        print_outlook(outlook)
        if is_account and outlook.overdue:
            say("To quieten an alert, add --snooze or --end with the code in its brackets.")


def _read(path: str, at: float, window: float) -> Outlook:
    from foldwise.app.outlook.source import read_arrivals
    from foldwise.mailboxes.local import open_source

    with closing(open_source(path)) as source, progress() as report:
        return Outlook(read_arrivals(source, report), at, window)


def _silence(
    name: str, snooze: str | None, pause: float, end: str | None, resume: str | None, as_json: bool
) -> None:
    now = time.time()  # A snooze that ran from --at might be over already.
    with open_account(name) as account:
        if snooze:
            awaited, state = snooze_alerts(account, snooze, now, now + min(pause, 3660 * DAY)), "snoozed"
        elif end:
            awaited, state = end_alerts(account, end, now), "ended"
        else:
            awaited, state = resume_alerts(account, resume or "", now), "resumed"
    if as_json:
        print_json({**series_json(awaited.series), "code": awaited.key, "state": state})
    else:
        say(f"{state.capitalize()}: {awaited.title}")
