"""Numbers, times and names as people say them. The templates use these as filters."""

import re
import time
from datetime import datetime

from markupsafe import Markup

from foldwise.app.outlook.wording import chance
from foldwise.app.rules import describe_rule
from foldwise.app.wording import counted, outcome_words, percent
from foldwise.durations import DAY, HOUR, MINUTE


def number(value: int) -> str:
    return f"{value:,}"


def when(moment: float) -> str:
    then, now = datetime.fromtimestamp(moment), datetime.now()
    days = (now.date() - then.date()).days
    if 0 <= days < 7:
        return f"{('Today', 'Yesterday')[days] if days < 2 else f'{then:%a}'} {then:%H:%M}"
    return f"{then.day} {then:%b}" + f" {then.year}" * (then.year != now.year)


def ago(moment: float) -> str:
    """
    >>> ago(time.time() - 7300)
    '2 hours ago'
    """
    for seconds, unit in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if (count := int((time.time() - moment) // seconds)) > 0:
            return f"{counted(count, unit)} ago"
    return "just now"


def initial(name: str) -> str:
    return next((letter.upper() for letter in name if letter.isalnum()), "?")


def folder(name: str) -> Markup:
    """A long name breaks between its levels, and its direction stays its own.

    >>> folder("Work/R&D")
    Markup('<bdi>Work/<wbr>R&amp;D</bdi>')
    """
    return Markup("<bdi>{}</bdi>").format(Markup("/<wbr>").join(name.split("/")))


def commands(text: str) -> Markup:
    """The commands in a sentence that the terminal shares.

    >>> commands("Run `foldwise add <NAME>`.")
    Markup('Run <code>foldwise add &lt;NAME&gt;</code>.')
    """
    parts = re.split(r"`(foldwise [^`]*)`", text)
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part for place, part in enumerate(parts)
    )


FILTERS = {
    each.__name__: each
    for each in (
        number,
        counted,
        percent,
        chance,
        when,
        ago,
        initial,
        folder,
        commands,
        outcome_words,
        describe_rule,
    )
}
