"""Mail without a rhythm: orders and their parcels, bookings, adverts, notifications and spam."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from foldwise.app.demo.invented import prose
from foldwise.app.demo.invented.dice import DAY, Dice, working_day
from foldwise.app.demo.invented.letter import INBOX, JUNK, TRASH, Letter, Party
from foldwise.app.demo.invented.people import CODERS, FRIENDS
from foldwise.app.demo.invented.regulars import AUTOMATIC, BANK, ENERGY, PHONE

HARBOUR = Party("Harbour Goods", "orders@harbourgoods.example")
BOOKS = Party("Quire Books", "shop@quire.example")
CYCLES = Party("Spoke & Sprocket", "sales@spoke.example")
COURIER = Party("Swiftlet Parcels", "tracking@swiftlet.example")
RAIL = Party("Meridian Rail", "tickets@meridianrail.example")
GOODS = prose.phrases(
    """Enamel Kettle, Wool Blanket, Desk Lamp, Cast Iron Pan, Rain Jacket, Garden Shears, Pocket Atlas,
    Linen Apron, Bird Feeder, Walking Socks, Chess Set, Steel Flask, Sketchbook, Head Torch, Teapot"""
)
TOWNS = prose.phrases("Aldwick, Brayport, Corrow, Dunmere, Eastholt, Farleigh, Glenoch")
OFFERS = (
    "{percent}% off until Sunday",
    "Robin, we picked these for you",
    "Your last chance to save {percent}%",
    "New this {day:%B}",
    "Don't miss out 🎉",
    "Refer a friend and get £{percent}",
    "Your order could be {percent}% cheaper next time",
    "Tell us how we are doing",
)


class Shop(NamedTuple):
    name: str
    sender: Party
    orders_a_year: int
    number: str
    ordered: str
    shipper: Party
    shipped: str
    delivered: str = ""


SHOPS = (
    Shop(
        "harbour",
        HARBOUR,
        42,
        "HG-{}",
        "Thanks for your order {number}",
        HARBOUR,
        "Your order {number} has shipped",
        "Your order {number} was delivered",
    ),
    Shop("quire", BOOKS, 22, "{}", "Ordered: {item}", BOOKS, "Dispatched: {item}"),
    Shop("spoke", CYCLES, 16, "S{}", "Order confirmation #{number}", COURIER, "Your parcel is on its way"),
)


def orders(dice: Dice) -> Iterator[Letter]:
    for shop in SHOPS:
        slowest, on_working_days = dice.random.randint(2, 4), dice.chance(0.6)
        # The first shop always has a recent order, for the demo to leave unshipped.
        for day in dice.some_days(shop.orders_a_year) + [dice.last - 11 * DAY] * (shop is SHOPS[0]):
            shipping_days = [day]
            for _ in range(slowest):
                following = shipping_days[-1] + DAY
                shipping_days.append(working_day(following) if on_working_days else following)
            yield from _order(dice, shop, day, shipping_days[1:])


def _order(dice: Dice, shop: Shop, day: date, shipping_days: list[date]) -> Iterator[Letter]:
    random = dice.random
    number, item = shop.number.format(random.randrange(10**5, 10**6)), random.choice(GOODS)
    order = Letter(
        dice.at(day),
        shop.sender,
        shop.ordered.format(number=number, item=item),
        f"Thank you, Robin.\nOrder {number}: {item}, {dice.amount(30)}, paid with the card ending 4417.\n"
        f"Questions? Quote customer number 5520931.\n{shop.sender.name}, 12 Mill Lane, Aldwick",
        dice.usually("Receipts"),
        f"order/{shop.name}",
        html_only=shop is not SHOPS[1],
        headers=AUTOMATIC,
        reference=number,
    )
    yield order
    if dice.chance(0.03):
        yield replace(
            order,
            arrived=dice.at(day + DAY),
            subject=f"We have cancelled order {number}",
            text=f"{item} is out of stock, and we have refunded order {number}.",
            folder=dice.usually("Receipts", 0.5),
            stream=f"cancellation/{shop.name}",
        )
        return
    shipped = random.choice(shipping_days)
    notice = replace(
        order,
        arrived=dice.at(shipped, 9, 19),
        sender=shop.shipper,
        subject=shop.shipped.format(number=number, item=item),
        text=f"{item} from {shop.sender.name}, order {number}, has left the warehouse.\n"
        f"Track your parcel with SW{random.randrange(10**9, 10**10)}GB.",
        folder=dice.usually("Parcels", 0.01, "Receipts"),
        stream=f"notice/{shop.name}",
        latest=dice.end_of(shipping_days[-1]),
    )
    yield notice
    if shop.delivered:
        yield replace(
            notice,
            arrived=dice.at(shipped + random.randint(1, 3) * DAY, 9, 19),
            subject=shop.delivered.format(number=number),
            text=f"We left your parcel, order {number}, {random.choice(('in the porch', 'next door'))}.",
            stream=f"delivery/{shop.name}",
            latest=dice.end_of(shipped + 3 * DAY),
        )


def bookings(dice: Dice) -> Iterator[Letter]:
    random = dice.random
    for day in dice.some_days(26):
        town, code = random.choice(TOWNS), f"MR{random.randrange(16**5):05X}7"
        yield Letter(
            dice.at(day),
            RAIL,
            f"Your tickets to {town}",
            f"Booking {code}: a return to {town} on {day + random.randint(2, 30) * DAY:%d %B}, "
            f"{dice.amount(48)}.\nShow this ticket on board.",
            dice.usually("Travel", 0.15, "Receipts"),  # A ticket is a receipt too.
            "booking/rail",
            html_only=True,
            headers=AUTOMATIC,
        )


def adverts(dice: Dice) -> Iterator[Letter]:
    """From the very addresses that send bills and receipts."""
    random = dice.random
    for sender, a_year in ((HARBOUR, 70), (BOOKS, 30), (ENERGY, 16), (PHONE, 22), (BANK, 12), (RAIL, 25)):
        for day in dice.some_days(a_year):
            yield Letter(
                dice.at(day),
                sender,
                random.choice(OFFERS).format(percent=random.choice((10, 15, 20, 30)), day=day),
                f"Hello Robin,\nTreat yourself: {', '.join(random.sample(GOODS, 3))} and more are on offer "
                f"for our customers.\nUse the code SAVE{random.randint(10, 30)}. Unsubscribe here.",
                dice.usually(TRASH, 0.4),
                "advert",
                html_only=True,
                headers=(("List-Unsubscribe", f"<mailto:{sender.address}>"),),
            )


def notifications(dice: Dice) -> Iterator[Letter]:
    random = dice.random
    social = Party("Porchlight", "notify@porchlight.example")
    for sender, a_year, subject, text, folder in (
        (social, 110, "{who} commented on your photo", "{who} wrote: {talk}", "Social"),
        (social, 45, "{who} invited you to an event", "Will you come? {talk}", "Social"),
        (BANK, 60, "Card payment of {amount}", "You paid {amount} in {town}.", "Money"),
        (BANK, 20, "Your sign-in code is {code}", "Enter {code} within ten minutes.", INBOX),
        (None, 40, "You have won {amount}", "Claim your unpaid invoice prize with code {code}.", JUNK),
    ):
        for day in dice.some_days(a_year):
            facts = {
                "who": random.choice(FRIENDS + CODERS).name,
                "talk": prose.paragraph(random, "friends"),
                "amount": dice.amount(55),
                "town": random.choice(TOWNS),
                "code": random.randrange(10**5, 10**6),
            }
            yield Letter(
                dice.at(day),
                sender or Party("Prize desk", f"win@lucky{random.randrange(999)}.example"),
                subject.format(**facts),
                text.format(**facts),
                dice.usually(folder, 0.01),
                "notification",
                headers=AUTOMATIC,
            )
