"""Invented sentences. Topics share their grammar and some of their words, as real ones do."""

from random import Random


def phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


TOPICS = {
    "heron": phrases(
        """footbridge drawings, load survey, steel order, handrail detail, planning consent, river levels,
        piling report, site visit, cost estimate, Heron schedule, deck timber, contractor's quote"""
    ),
    "kestrel": phrases(
        """library roof, solar layout, glazing samples, reading room plan, planning consent, heat pump,
        acoustics report, site visit, cost estimate, Kestrel schedule, bat survey, contractor's quote"""
    ),
    "office": phrases(
        """timesheets, team lunch, holiday rota, printer, parking permits, desk move, training day,
        leaving card, fire drill, site visit, expenses form"""
    ),
    "family": phrases(
        """birthday cake, school play, Sunday lunch, spare keys, holiday photos, train times, piano lesson,
        wedding present, Grandad's appointment, camping trip, old albums"""
    ),
    "friends": phrases(
        """pub quiz, cinema tickets, Sunday lunch, bike ride, book club, camping trip, climbing wall,
        birthday cake, board games, concert, lift home"""
    ),
    "allotment": phrases(
        """seed swap, compost delivery, water butts, shed roof, tomato blight, plot fees, work party,
        bean poles, gate code, waiting list, apple pressing"""
    ),
    "software": phrases(
        """failing build, release notes, memory leak, tile cache, projection bug, plugin API, test suite,
        packaging script, docs rewrite, nightly wheels, config parser"""
    ),
    "news": phrases(
        """night trains, tidal power, housing figures, wild swimming, bus routes, lost rivers, tiny museums,
        sourdough myths, city foxes, repair cafés, election maps, quiet streets, deep sea cables,
        winter light, market halls, paper archives, urban orchards, sleep science"""
    ),
}

FRAMES = (
    "Could you have a look at the {a} before {day}?",
    "I have been thinking about the {a}, and it may affect the {b}.",
    "Is there any news on the {a}?",
    "We talked over the {a} on {day} and mostly agreed.",
    "The {a} took longer than I hoped, so the {b} will have to wait.",
    "Thanks for sorting out the {a}.",
    "I am not sure about the {a}; shall we decide on {day}?",
    "Here is where we are with the {a} and the {b}.",
    "Nobody has answered about the {a} yet.",
    "Let me know if {day} suits for the {a}.",
)
SMALL_TALK = (
    "Sounds good to me.",
    "Sorry for the slow reply.",
    "Can you give me a ring when you have a minute?",
    "Thanks, that helps.",
    "I am away until next week.",
    "Yes, go ahead.",
)
SUBJECTS = ("{a}", "{a} on {day}", "question about the {a}", "{a} and {b}", "update: {a}", "{a}, again")
VAGUE_SUBJECTS = ("Quick question", "Tomorrow", "Catching up", "One more thing", "Next week")
HEADLINES = (
    "Why {a} matter now",
    "The trouble with {a}",
    "{a}, {b} and more",
    "What we got wrong about {a}",
    "In praise of {a}",
    "A short history of {a} ☕",
)


def fill(random: Random, frame: str, topic: str) -> str:
    a, b = random.sample(TOPICS[topic], 2)
    line = frame.format(a=a, b=b, day=random.choice(("Monday", "Wednesday", "Friday", "Saturday")))
    return line[0].upper() + line[1:]


def subject(random: Random, topic: str) -> str:
    return fill(random, random.choice(VAGUE_SUBJECTS if random.random() < 0.12 else SUBJECTS), topic)


def headline(random: Random) -> str:
    return fill(random, random.choice(HEADLINES), "news")


def paragraph(random: Random, topic: str) -> str:
    """Sometimes so short that it gives no clue to its topic."""
    sentences = [fill(random, frame, topic) for frame in random.sample(FRAMES, random.randint(0, 4))]
    return " ".join([*sentences, random.choice(SMALL_TALK)])
