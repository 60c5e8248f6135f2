"""A second, rougher generator of bills and orders, in habits that the invented mailbox does not have.

Months in languages without a word list, mail near midnight, drifting and nth-weekday schedules, wide jitter,
waits with a long tail, orders without a reference, and no header that says a machine wrote it.
"""

import math
from datetime import timedelta

from foldwise.app.demo.invented.commerce import GOODS
from foldwise.app.demo.invented.dice import DAY, Dice, working_day
from foldwise.app.demo.invented.letter import INBOX, Letter, Party

FINNISH = "tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu"
BILL_SUBJECTS = (
    "Laskusi: {finnish}kuu",
    "{day.year}年{day.month}月のご請求",
    "Statement ready",
    "Votre facture n°{number} du {day:%d/%m/%Y}",
    "{day:%b} rent receipt - ref {number}",
    "Your account: bill {number}",
)
ADVERTS = ("Your {item} awaits", "Your account: new perks", "Save on a {item}", "{item} week")
ORDER_SUBJECTS = (
    ("Your order of {item}", "Your order of {item} has shipped!", "Order {number}"),
    ("Bestellung {number} erhalten", "Versandbestätigung zu {number}", ""),
    ("Thanks for shopping with us", "It's on the way", ""),
    ("Order #{number} confirmed", "A shipment from order #{number} is on the way", "Account 99310277"),
)


def rough_year(seed, end, days, zone):
    dice = Dice(seed, end, days, zone)
    letters = []
    for index, subject in enumerate(BILL_SUBJECTS):
        sender = Party("", f"mail@firm{index}.example")
        letters += [*_bills(dice, sender, subject), *_adverts(dice, sender)]
    for index, subjects in enumerate(ORDER_SUBJECTS):
        sender = Party("", f"shop@store{index}.example")
        letters += [*_orders(dice, sender, *subjects), *_adverts(dice, sender)]
    return sorted((letter for letter in letters if letter.arrived <= end), key=lambda letter: letter.arrived)


def _due_days(dice):
    random = dice.random
    number, days = random.randint(1, 28), list(dice.days())
    return random.choice(
        (
            [day for day in days if day.day == number],
            [day for day in days if day.day == number],
            [day for day in days if (day + DAY).day == 1],
            [day for day in days if day.weekday() == number % 5 and 8 <= day.day <= 14],
            days[number::28],
            days[number::30],
        )
    )


def _bills(dice, sender, subject):
    random = dice.random
    jitter, hour = random.choice((0, 1, 2, 3)), random.choice((0.2, 9, 15, 23.8))
    settle = random.choice((lambda day: day, working_day, lambda day: working_day(day, -1)))
    for due in _due_days(dice):
        facts = {"day": due, "number": random.randrange(10**7), "finnish": FINNISH.split()[due.month - 1]}
        arrived = dice.at(settle(due + random.randint(-jitter, jitter) * DAY), hour - 0.5, hour + 0.5)
        latest = dice.end_of(settle(due + jitter * DAY))
        yield Letter(arrived, sender, subject.format(**facts), "", "Bills", "bill/rough", latest=latest)


def _orders(dice, sender, ordered, shipped, text):
    random = dice.random
    typical = random.uniform(1, 3)
    for day in dice.some_days(random.uniform(15, 45)):
        facts = {"item": random.choice(GOODS), "number": str(random.randrange(10**6, 10**7))}
        at, body, reference = dice.at(day, 0, 24), text.format(**facts), facts["number"]
        yield Letter(at, sender, ordered.format(**facts), body, "Shop", "order/rough", reference=reference)
        wait = timedelta(days=typical * random.lognormvariate(0, 0.35))
        usual = timedelta(days=typical * math.exp(1.645 * 0.35))  # Nineteen waits in twenty are shorter.
        yield Letter(
            at + wait.total_seconds(),
            sender,
            shipped.format(**facts),
            body,
            "Shop",
            "notice/rough",
            reference=reference,
            latest=at + usual.total_seconds(),
        )


def _adverts(dice, sender):
    for day in dice.some_days(dice.random.choice((0, 15, 60))):
        subject = dice.random.choice(ADVERTS).format(item=dice.random.choice(GOODS))
        yield Letter(dice.at(day), sender, subject, "", INBOX, "advert")
