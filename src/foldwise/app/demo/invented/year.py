"""The whole invented mailbox."""

from datetime import tzinfo

from foldwise.app.demo.invented import commerce, people, regulars
from foldwise.app.demo.invented.dice import Dice
from foldwise.app.demo.invented.letter import Letter

STREAMS = (
    regulars.bills,
    regulars.payslips,
    regulars.newsletters,
    regulars.reports,
    commerce.orders,
    commerce.bookings,
    commerce.adverts,
    commerce.notifications,
    people.conversations,
)


def invent_year(seed: int, end: float, days: int = 365, zone: tzinfo | None = None) -> list[Letter]:
    """The mail of the `days` up to `end`, oldest first. Without a `zone`, days are this machine's."""
    dice = Dice(seed, end, days, zone)
    letters = [letter for stream in STREAMS for letter in stream(dice) if letter.arrived <= end]
    return sorted(letters, key=lambda letter: letter.arrived)


def withhold(letters: list[Letter], lost: Letter) -> list[Letter]:
    """As if `lost` had never come. An order that is not shipped is not delivered either."""
    return [
        letter
        for letter in letters
        if letter is not lost
        and not (lost.reference and letter.reference == lost.reference and letter.arrived > lost.arrived)
    ]
