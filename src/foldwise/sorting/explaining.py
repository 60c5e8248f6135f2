"""A decision in a sentence or two."""

from foldwise.sorting.decision import LEAVE, Decision, Reason
from foldwise.sorting.features import AUDIENCE, DOMAIN, SENDER, SERIES, THREAD, Features
from foldwise.sorting.groups import habit
from foldwise.sorting.memory import Memory


def explain(memory: Memory, features: Features, decision: Decision) -> str:
    """
    >>> explain(Memory(), None, Decision(LEAVE, 0.0, Reason.UNPROVEN))
    'Nothing has been learned yet.'
    """
    if not decision.confidence:
        return "Nothing has been learned yet."
    evidence = _evidence(memory, features, decision.guess)
    chance = f"{min(decision.confidence, 0.99):.0%}"
    match decision.reason:
        case Reason.SAFE:
            return f"{evidence} At {chance} sure, that is inside your budget."
        case Reason.USUALLY_LEFT:
            return evidence
        case Reason.OFTEN_LEFT:
            return f"{evidence} But you often leave such mail in the inbox."
        case Reason.UNPROVEN:
            return f"{evidence} Guesses like this have not yet been right often enough to act on."
        case Reason.AT_STAKE:
            return f"{evidence} But more such mail than usual was filed today, so the rest waits for you."
        case Reason.OVERRULED:
            return f"You lately corrected mail like this, so it does not go to {decision.guess} unasked."
        case Reason.UNSURE:
            rivals = [each.folder for each in decision.candidates[1:2] if each.probability >= 0.05]
            doubt = f", and {rivals[0]} is possible too" if rivals else ""
            return f"{evidence} But {chance} sure is not enough for your budget{doubt}."


def _evidence(memory: Memory, features: Features, guess: str) -> str:
    groups = {
        AUDIENCE if features.listed else SENDER: "from this list" if features.listed else "from this sender",
        SERIES: "from this sender with such a subject",
        THREAD: "with this subject",
        DOMAIN: "from this sender's domain",
    }
    habits = {
        words: habit(memory.past, features.key(key), memory.numbers.get(guess, -1))
        for key, words in groups.items()
    }
    went = "stayed in the inbox" if guess == LEAVE else f"went to {guess}"
    for words, known in habits.items():
        if known.run >= 3 or known.run == known.seen == 2:
            return f"The last {known.run} {words} {went}."
        if known.run == known.seen == 1:
            return f"The only earlier message {words} {went}."
        if known.agreeing * 2 > known.seen:
            return f"{known.agreeing} of the last {known.seen} {words} {went}."
    return f"Its words and people are most like those of mail that {went}."
