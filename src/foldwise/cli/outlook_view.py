"""An outlook in a terminal."""

from datetime import datetime
from textwrap import wrap

from foldwise.app.outlook.wording import KIND_TITLES, chance, coming, in_words, silenced, track_records
from foldwise.cli.output import print_table, say
from foldwise.durations import DAY
from foldwise.outlook.days import date_of, spell
from foldwise.outlook.expected import DAYS_SHOWN
from foldwise.outlook.survey import Outlook

WORTH_SHOWING = 0.1


def print_outlook(outlook: Outlook) -> None:
    print_overdue(outlook)
    say()
    print_expected(outlook)
    say()
    for record in track_records(outlook):
        _paragraph(record)


def print_expected(outlook: Outlook) -> None:
    days = outlook.window / DAY
    span = f"{days:g} days" if days >= 2 else f"{24 * days:g} hours"
    groups = {
        "Series": [(one.category, one) for one in outlook.expected if one.series],
        "Folder": [(one.category, one) for one in outlook.expected if not one.series],
        "Kind": [(KIND_TITLES[one.category], one) for one in outlook.by_kind],
    }
    chances = [one.probability for one in outlook.expected + outlook.by_kind]
    hidden = sum(each < WORTH_SHOWING for each in chances)
    opening = "Expected" if hidden < len(chances) else "Little is expected"
    say(f"{opening} in the {span} from {spell(outlook.today)}")
    for heading, group in groups.items():
        rows = [
            (title, chance(one.probability), spell(one.likely_day) if one.likely_day else "", one.basis)
            for title, one in group
            if one.probability >= WORTH_SHOWING
        ]
        if rows:
            say()
            print_table((heading, ">Chance", "Likely day", "Basis"), rows)
    if hidden:
        say(f"{hidden} more below {WORTH_SHOWING:.0%}; --json lists them.")
    if later := [one for _, one in coming(outlook, DAYS_SHOWN - 1) if one.probability < WORTH_SHOWING]:
        say()
        say("Later this week")
        for one in later:
            _paragraph(f"{one.category}: {in_words(one.by_day, one.this_week)}", "  ")


def print_overdue(outlook: Outlook) -> None:
    _paragraph(outlook.stale or ("Overdue" if outlook.overdue else "Nothing is overdue."))
    for alert in outlook.overdue:
        say(f"  {alert.series.title} [{alert.key}]")
        _paragraph(alert.evidence, "    ")
    for heading, noticed in (("In Junk", outlook.in_junk), ("Came, but not as usual", outlook.taken_for)):
        if noticed:
            say(heading)
        for each in noticed:
            say(f"  {each.series.title}")
            _paragraph(each.evidence, "    ")
    for key, title, until in silenced(outlook):
        state = "Ended" if until is None else f"Snoozed until {spell(datetime.fromtimestamp(until))}"
        say(f"{state}: {title} [{key}]")


def print_series(outlook: Outlook) -> None:
    rows = (
        (
            series.key,
            series.title,
            len(series.mail),
            series.rhythm.schedule.name if series.rhythm else "",
            date_of(series.times[-1]),
            series.folder,
            series.kind,
        )
        for series in outlook.series
    )
    print_table(("Code", "Series", ">Messages", "Rhythm", "Last", "Folder", "Kind"), rows)


def _paragraph(text: str, indent: str = "") -> None:
    for line in wrap(text, 100, initial_indent=indent, subsequent_indent=indent):
        say(line)
