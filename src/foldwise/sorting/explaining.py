"""A decision in a sentence or two."""

from foldwise.sorting.constants import AUDIENCE, DOMAIN, LEFT, SENDER, SERIES, THREAD
from foldwise.sorting.decision import LEAVE, Decision, Reason
from foldwise.sorting.features import Features
from foldwise.sorting.groups import Habit, habit
from foldwise.sorting.memory import Memory


def explain(filed: Memory, unfiled: Memory, features: Features, decision: Decision) -> str:
    """
    >>> explain(Memory(), Memory(), None, Decision(LEAVE, 0.0, Reason.UNPROVEN))
    'Nothing has been learned yet.'
    """
    if not decision.confidence:
        return "Nothing has been learned yet."
    evidence = _evidence(filed, unfiled, features, decision.guess)
    chance = f"{min(decision.confidence, 0.99):.0%}"
    match decision.reason:
        case Reason.SAFE:
            return f"{evidence} At {chance} sure, that is inside your budget."
        case Reason.USUALLY_LEFT:
            return evidence
        case Reason.OFTEN_LEFT:
            return f"{evidence} But it may be mail that you keep in the inbox."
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


def _evidence(filed: Memory, unfiled: Memory, features: Features, guess: str) -> str:
    groups = {
        AUDIENCE if features.listed else SENDER: "from this list" if features.listed else "from this sender",
        SERIES: "from this sender with such a subject",
        THREAD: "with this subject",
        DOMAIN: "from this sender's domain",
    }
    for key, words in groups.items():
        went = habit(filed.past, features.key(key), filed.numbers.get(guess, -1))
        lay = habit(unfiled.past, features.key(key), LEFT)
        if guess != LEAVE:
            told = _told(went, f"that you filed {words}" if lay.seen else words, f"went to {guess}")
        elif not went.seen:
            told = _told(lay, words, "stayed in the inbox")
        else:
            told = f"You have lately left mail {words} in the inbox." if lay.seen else ""
        if told:
            return told
    where = "stayed in the inbox" if guess == LEAVE else f"went to {guess}"
    return f"Its words and people are most like those of mail that {where}."


def _told(known: Habit, words: str, went: str) -> str:
    if known.run >= 3 or known.run == known.seen == 2:
        return f"The last {known.run} {words} {went}."
    if known.run == known.seen == 1:
        return f"The only earlier message {words} {went}."
    if known.agreeing * 2 > known.seen:
        return f"{known.agreeing} of the last {known.seen} {words} {went}."
    return ""
