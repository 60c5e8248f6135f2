"""An outlook in a terminal."""

from datetime import datetime
from textwrap import wrap

from foldwise.app.outlook.wording import chance, track_record
from foldwise.cli.output import print_table, say
from foldwise.durations import DAY
from foldwise.outlook.days import date_of, spell
from foldwise.outlook.survey import Outlook

WORTH_SHOWING = 0.1


def print_outlook(outlook: Outlook) -> None:
    print_expected(outlook)
    say()
    for score, what in ((outlook.folder_score, "folders"), (outlook.series_score, "series")):
        _paragraph(track_record(score, what))
    say()
    print_overdue(outlook)


def print_expected(outlook: Outlook) -> None:
    days = outlook.window / DAY
    span = f"{days:g} days" if days >= 2 else f"{24 * days:g} hours"
    shown = [one for one in outlook.expected if one.probability >= WORTH_SHOWING]
    say(f"{'Expected' if shown else 'Little is expected'} in the {span} from {spell(outlook.today)}")
    for heading, is_series in (("Series", True), ("Folder", False)):
        rows = [
            (
                one.category,
                chance(one.probability),
                spell(one.likely_day) if one.likely_day else "",
                one.basis,
            )
            for one in shown
            if bool(one.series) == is_series
        ]
        if rows:
            say()
            print_table((heading, ">Chance", "Likely day", "Basis"), rows)
    if hidden := len(outlook.expected) - len(shown):
        say(f"{hidden} more below {WORTH_SHOWING:.0%}; --json lists them.")


def print_overdue(outlook: Outlook) -> None:
    _paragraph(outlook.stale or ("Overdue" if outlook.overdue else "Nothing is overdue."))
    for alert in outlook.overdue:
        say(f"  {alert.series.title} [{alert.series.key}]")
        _paragraph(alert.evidence, "    ")
    if outlook.in_junk:
        say("In Junk")
    for junk in outlook.in_junk:
        _paragraph(junk.evidence, "  ")
    for series, until in outlook.silenced.items():
        state = "Ended" if until is None else f"Snoozed until {spell(datetime.fromtimestamp(until))}"
        say(f"{state}: {series.title} [{series.key}]")


def print_series(outlook: Outlook) -> None:
    rows = (
        (
            series.key,
            series.title,
            len(series.mail),
            series.rhythm.schedule.name if series.rhythm else "",
            date_of(series.times[-1]),
            series.folder,
        )
        for series in outlook.series
    )
    print_table(("Code", "Series", ">Messages", "Rhythm", "Last", "Folder"), rows)


def _paragraph(text: str, indent: str = "") -> None:
    for line in wrap(text, 100, initial_indent=indent, subsequent_indent=indent):
        say(line)
