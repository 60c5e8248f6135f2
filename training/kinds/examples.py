"""Invented messages, put together at random from the phrases in `examples/`.

A file has sections. `[parcel shipped]` is a topic of a kind; an urgent one ends in `!` and one of `ALARMS`.
`[parcel]` holds phrases for all topics of that kind, `[fill city]` what `<city>` stands for, and
`[from parcel]` the usual first halves of senders' addresses. A line is a letter and phrases parted by ` ; `:
S for subjects, K for key sentences, which say what the message is about, T for other text and F for senders.
In a phrase `{a|b}` is a choice, `#` a digit and `@@` two capitals.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits
from typing import NamedTuple

from foldwise.kinds.kind import Kind
from foldwise.mail.message import Message

FOLDER = Path(__file__).with_name("examples")
LANGUAGES = {"en": 3, "de": 1, "fr": 1, "es": 1, "it": 1, "pt": 1, "nl": 1}  # With each one's share.
MAIL_SERVICES = ("gmail.com", "outlook.com", "yahoo.com", "icloud.com", "gmx.de", "proton.me", "hotmail.com")
ALARMS = ("code", "account", "secret", "payment", "cancellation", "recall")
BY_PEOPLE = (Kind.PERSON, Kind.LIST)
# How often mail of a kind can be unsubscribed from.
UNSUBSCRIBABLE = {Kind.NEWSLETTER: 0.8, Kind.LIST: 0.8, Kind.SOCIAL: 0.7, Kind.NOTICE: 0.3}
UNSUBSCRIBABLE |= dict.fromkeys((Kind.PERSON, Kind.CALENDAR, Kind.BOUNCE), 0.0)
# The lexicon's ideas for well-known senders, so that their names mean something.
KNOWN_SENDERS = {
    Kind.PARCEL: "carrier_name",
    Kind.SOCIAL: "network_name",
    Kind.TRAVEL: "travel_name",
    Kind.MONEY: "money_name",
    Kind.NOTICE: "tool_name",
}

Section = dict[str, list[str]]


class Example(NamedTuple):
    message: Message
    kind: Kind
    alarm: str | None  # What makes it urgent: one of `ALARMS`, "" if nothing does, None if it is not known.
    source: str  # The real sender, or "" if it is invented.


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[:2] != "//"]


def read_sections(language: str) -> dict[str, Section]:
    sections: dict[str, Section] = defaultdict(lambda: defaultdict(list))
    for name in ("shared", language):
        for line in lines_of(FOLDER / f"{name}.txt"):
            if line.startswith("["):
                section = sections[line.strip("[]")]
            else:
                section[line[0]] += line[2:].split(" ; ")
    return sections


def thin_out(examples: list[Example]) -> list[Example]:
    """Real mail seldom has all the words of a phrase, so the invented mail loses some."""
    dice = Random(0)
    for example in examples:
        lost = dice.choice((0, 0.1) if example.alarm else (0, 0.1, 0.3))
        example.message.text = " ".join(
            word for word in example.message.text.split() if dice.random() >= lost
        )
    return examples


class Writer:
    """Writes in one language. `words` are any common words, and `passages` texts on any subject."""

    def __init__(self, language: str, words: list[str], passages: list[str], lexicon: dict[str, list[str]]):
        self.sections, self.dice = read_sections(language), Random(language)
        self.words, self.passages, self.lexicon = words, passages, lexicon
        self.firm = ""

    def write(self, count: int, usable: Callable[[str], bool]) -> Iterator[Example]:
        """From the usable S and K phrases. A kind with more phrases gets a few times `count` messages."""
        topics = defaultdict(list)
        for name, section in self.sections.items():
            title, _, alarm = name.partition(" !")
            kind, *topic = title.split()
            phrases = {letter: list(filter(usable, section[letter])) for letter in "SK"}
            if topic and kind not in ("fill", "from", "named") and all(phrases.values()):
                topics[Kind(kind), alarm].append(defaultdict(list, section | phrases))
        for (kind, alarm), sections in topics.items():
            sizes = [len(section["S"] + section["K"]) for section in sections]
            share = (sum(sizes) / (25 if alarm else 15)) ** 0.5
            for section in self.dice.choices(sections, sizes, k=round(count * share)):
                yield Example(self.message(kind, bool(alarm), section), kind, alarm, "")

    def message(self, kind: Kind, urgent: bool, topic: Section) -> Message:
        self.firm = self.dice.choice(self.words).title()
        subject = self.dice.choice(topic["S"])
        key = self.some(topic["K"], 1, 2)
        # Either the subject or the text may be all that there is to go by.
        if self.chance(0.35):
            subject = self.vague_subject(kind)
        elif self.chance(0.2):
            key = []
        details = self.some(topic["T"] * 2 + self.sections[kind]["T"], 0, 5)
        if not urgent and self.chance(0.3 if kind is Kind.MONEY else 0.1):
            # Mail that says little, as many a bill does, is doubtful and is not urgent.
            subject, key, details = self.vague_subject(kind) if self.chance(0.3) else subject, [], []
        parts = self.letter(key, details) if kind in BY_PEOPLE else self.mailing(kind, key, details)
        message = Message("", 0, subject=self.expand(subject), text=self.expand(" ".join(parts)))
        self.address(message, kind, topic)
        if self.chance(0.65):  # Exports, and messages that a program makes, have few headers.
            self.add_headers(message, kind, urgent, topic)
        return message

    def vague_subject(self, kind: Kind) -> str:
        return self.noise(4) if kind in BY_PEOPLE or self.chance(0.5) else self.fill("vague", "S")

    def letter(self, key: list[str], details: list[str]) -> list[str]:
        return [*self.maybe(0.7, "greeting"), *key, self.noise(12), *details, *self.maybe(0.1, "footer")]

    def mailing(self, kind: Kind, key: list[str], details: list[str]) -> list[str]:
        if kind in (Kind.BOUNCE, Kind.CALENDAR):
            return [*key, *details, self.passage(0.3), *self.maybe(0.1, "footer")]
        if self.chance(0.35):
            return [*self.maybe(0.3, "greeting"), *key, self.noise(4), *details[: self.dice.randint(0, 1)]]
        is_newsletter = kind is Kind.NEWSLETTER
        is_dressed = self.chance(0.3)  # A firm's whole template, with menus above and offers below.
        offers = self.sections["newsletter promotion"]
        return [
            *(self.maybe(1, "banner", 9) if is_dressed else self.maybe(0.4, "banner", 3)),
            self.noise(30) if self.chance(0.6 if is_dressed else 0.1) else "",
            *self.maybe(0.6, "greeting"),
            *key,
            self.noise(8),
            *details,
            *self.maybe(0.3, "caution", 2),
            *self.maybe(0.7 if is_dressed else 0.2, "advert", 3),
            *self.some(offers["K"] + offers["T"], 0, 3 if is_dressed else 0),
            self.passage(0.6 if is_dressed or is_newsletter else 0.15),
            *self.maybe(0.9, "footer", 10 if is_dressed else 5),
            *self.maybe(0.9 if is_newsletter else 0.5 if is_dressed else 0.1, "leave", 2),
        ]

    def address(self, message: Message, kind: Kind, topic: Section) -> None:
        personal = kind in BY_PEOPLE or (kind is Kind.NEWSLETTER and self.chance(0.1))
        usual = topic["F"] or self.sections[f"from {'person' if personal else kind}"]["T"]
        if not personal and kind is not Kind.BOUNCE and self.chance(0.5):
            usual = self.sections["from any"]["T"]
        firm, local = self.firm, self.dice.choice(usual)
        if kind in KNOWN_SENDERS and self.chance(0.25):
            firm = self.dice.choice(self.lexicon[KNOWN_SENDERS[kind]])
        elif kind in (Kind.NEWSLETTER, Kind.SECURITY) and self.chance(0.2):
            firm = self.dice.choice(self.lexicon[self.dice.choice(list(KNOWN_SENDERS.values()))])
        domain = (
            f"{{|||mail.|e.|email.}}{firm}.{{com|com|com|org|net|io|de|fr|es|it|com.br|nl|co.uk|example}}"
        )
        if "<name>" in local and self.chance(0.5):
            domain = self.dice.choice(MAIL_SERVICES)
        message.sender = f"{self.expand(local)}@{self.expand(domain)}".lower()
        if self.chance(0.8):
            message.sender_name = self.expand("<full>") if "<name>" in local else self.name(kind, firm)

    def name(self, kind: Kind, firm: str) -> str:
        # A bank or an airline also sends offers and codes.
        if kind in (Kind.NEWSLETTER, Kind.SECURITY) and self.chance(0.3):
            kind = self.dice.choice((Kind.MONEY, Kind.TRAVEL, Kind.PURCHASE))
        names = self.sections[f"named {kind}"]["T"]
        return (
            self.expand(self.dice.choice(names)) if names and firm == self.firm and self.chance(0.5) else firm
        )

    def add_headers(self, message: Message, kind: Kind, urgent: bool, topic: Section) -> None:
        is_tracker = "git" in topic["F"]
        if self.chance(0.2 if urgent else 0.8 if is_tracker else UNSUBSCRIBABLE.get(kind, 0.15)):
            message.unsubscribe, message.automatic = "https://example.org", True
        if kind is not Kind.PERSON and self.chance(0.4):
            message.automatic = True
        # A team's address is often a list, and then any mail to it looks like a post.
        if self.chance(0.95 if kind is Kind.LIST else 0.03 if urgent else 0):
            message.list_id, message.head = "list.example.org", "\nList-Post: <mailto:list@example.org>"
            message.to = ("all@lists.example.org",) if self.chance(0.6) else ()
            message.subject = f"[{self.firm}] {message.subject}" if self.chance(0.6) else message.subject
        elif message.unsubscribe and self.chance(0.8 if is_tracker else 0.3):
            message.list_id = "list.example.org"
        if kind is not Kind.PERSON and self.chance(0.05):
            message.subject = f"[{self.firm}] {message.subject}"
        if self.chance(0.5 if kind in BY_PEOPLE or kind is Kind.BOUNCE or is_tracker else 0.03):
            message.references = ("1@example.org",)
            message.subject = f"Re: {message.subject}" if kind in BY_PEOPLE else message.subject
        if self.chance(0.5 if kind in BY_PEOPLE else 0.02):
            message.head += "\nUser-Agent: Mail"
        if self.chance(0.03 if kind in (*BY_PEOPLE, Kind.BOUNCE, Kind.CALENDAR) else 0.3):
            message.content_types = ("text/html",)

    def expand(self, phrase: str) -> str:
        phrase = re.sub(r"\{([^{}]*)\}", lambda found: self.dice.choice(found[1].split("|")), phrase)
        phrase = re.sub(r"<(\w+)>", lambda found: self.expand(self.fill(found[1])), phrase)
        return re.sub(r"[#@]{2,}|#", lambda found: "".join(map(self.character, found[0])), phrase)

    def character(self, sign: str) -> str:
        return self.dice.choice(digits if sign == "#" else ascii_uppercase)

    def fill(self, name: str, letter: str = "T") -> str:
        return self.firm if name == "firm" else self.dice.choice(self.sections[f"fill {name}"][letter])

    def maybe(self, chance: float, name: str, most: int = 1) -> list[str]:
        return self.some(self.sections[f"fill {name}"]["T"], 1, most) if self.chance(chance) else []

    def some(self, phrases: list[str], least: int, most: int) -> list[str]:
        return self.dice.sample(phrases, min(len(phrases), self.dice.randint(least, most)))

    def noise(self, most: int) -> str:
        """Stands for the names of things, which say nothing of the kind."""
        return " ".join(self.dice.choices(self.words, k=self.dice.randint(0, most)))

    def passage(self, chance: float) -> str:
        return self.dice.choice(self.passages) if self.chance(chance) else ""

    def chance(self, of: float) -> bool:
        return self.dice.random() < of
