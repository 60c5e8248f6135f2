"""Conversations and mailing lists. The same people write about things that are filed apart."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from foldwise.app.demo.invented import prose
from foldwise.app.demo.invented.dice import Dice, working_day
from foldwise.app.demo.invented.letter import INBOX, OWNER, SENT, Letter, Party


def parties(domain: str, names: str) -> tuple[Party, ...]:
    return tuple(Party(name, f"{name.lower().replace(' ', '.')}@{domain}") for name in prose.phrases(names))


STUDIO = parties("studio.example", "Mira Okafor, Tomas Lindqvist, Priya Raman, Joel Whitlock, Hana Sato")
COUNCIL = parties("council.example", "Dele Martins, Ruth Calloway")
LIBRARY = parties("library.example", "Ines Duarte, Owen Pryce")
FAMILY = parties("example.com", "June Ashby, Col Ashby, Nell Ashby")
FRIENDS = parties("example.net", "Sam Idowu, Lotte Brandt, Kit Navarro, Yusuf Demir")
GROWERS = parties("example.net", "Edie Marsh, Arun Pillai, Greta Holm, Bill Tanner")
CODERS = parties("example.com", "Wen Zhao, Olga Petrenko, Luca Ferri, Amal Haddad, Finn Doyle, Noor Aziz")


class Circle(NamedTuple):
    topic: str
    folder: str
    people: tuple[Party, ...]
    threads_a_year: int
    slips: float  # The share of threads that end up in `otherwise`.
    otherwise: str = INBOX
    active: tuple[float, float] = (0, 1)  # Projects start and end during the year.
    mailing_list: str = ""


CIRCLES = (
    Circle("heron", "Work/Heron", STUDIO[:4] + COUNCIL, 130, 0.03, active=(0, 0.85)),
    Circle("kestrel", "Work/Kestrel", STUDIO[1:] + LIBRARY, 150, 0.04, "Work/Heron", active=(0.55, 1)),
    Circle("office", INBOX, STUDIO, 55, 0.04, "Work/Heron"),
    Circle("family", "Family", FAMILY, 70, 0.05),
    Circle("friends", INBOX, FRIENDS + FAMILY[1:2] + STUDIO[:1], 60, 0.03, "Family"),
    Circle("allotment", "Lists/Allotment", GROWERS + FRIENDS[:1], 70, 0.005, mailing_list="plots"),
    Circle("software", "Lists/Maptools", CODERS, 150, 0.002, mailing_list="maptools-dev"),
)


def conversations(dice: Dice) -> Iterator[Letter]:
    for circle in CIRCLES:
        for day in dice.some_days(circle.threads_a_year):
            if circle.active[0] <= (day - dice.first) / (dice.last - dice.first) <= circle.active[1]:
                yield from _thread(dice, circle, working_day(day) if STUDIO[2] in circle.people else day)


def _thread(dice: Dice, circle: Circle, day: date) -> Iterator[Letter]:
    random = dice.random
    folder = dice.usually(circle.folder, circle.slips, circle.otherwise)
    members = random.sample(circle.people, random.randint(3 if circle.mailing_list else 1, 3))
    subject = prose.subject(random, circle.topic)
    headers: tuple[tuple[str, str], ...] = ()
    if circle.mailing_list:
        subject = f"[{circle.mailing_list}] {subject}"
        headers = (("List-Id", f"<{circle.mailing_list}.lists.example>"), ("Precedence", "list"))
    arrived, writer = dice.at(day, 8, 19), members[0]
    thread: list[Letter] = []
    while not thread or dice.chance(0.62):
        text = f"{prose.paragraph(random, circle.topic)}\n\n{writer.name.split()[0]}"
        threading: tuple[tuple[str, str], ...] = ()
        if thread:
            parent = thread[-1]
            text += f"\n\n{parent.sender.name} wrote:\n> {parent.text.splitlines()[0]}"
            threading = (("In-Reply-To", parent.message_id), ("References", thread[0].message_id))
        to = tuple(party for party in (OWNER, *members) if party != writer)
        if circle.mailing_list:
            to = (Party("", f"{circle.mailing_list}@lists.example"),)
        letter = Letter(
            arrived,
            writer,
            f"Re: {subject}" if thread else subject,
            text,
            SENT if writer == OWNER else folder,
            f"people/{circle.topic}",
            to,
            headers=threading if writer == OWNER else headers + threading,
        )
        thread.append(letter)
        arrived += 120 + round(random.expovariate(1 / 25_000))
        writer = random.choice([party for party in (OWNER, *members) if party != writer])
    yield from thread
