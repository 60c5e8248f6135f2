"""The figures of a replay, as numbers and in plain words."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from foldwise.app.replay.run import Outcome, Replayed
from foldwise.app.wording import counted
from foldwise.sorting.decision import LEAVE

FORMAT_VERSION = 1


class Score(NamedTuple):
    messages: int
    foldered: int  # The person put these in a folder.
    filed: int  # The next three add up to it.
    right: int
    misfiled: int  # To a wrong folder.
    had_lain: int  # The person had not filed these.
    hesitated: int
    guessed_right: int

    def shares(self) -> dict[str, float]:
        """Error and hesitation are shares of all mail, as in the paper. The budget limits `misfile_rate`."""
        messages = max(self.messages, 1)
        return {
            "top1": self.guessed_right / messages,
            "filed_share": self.filed / messages,
            "misfile_rate": self.misfiled / max(self.filed, 1),
            "error": self.misfiled / messages,
            "hesitation": self.hesitated / messages,
        }


class FolderScore(NamedTuple):
    folder: str
    messages: int  # That the person put here.
    filed: int  # That the learner moved here.
    misfiled: int  # Of those.
    had_lain: int  # Of those, too.
    hesitated: int


def score(outcomes: Sequence[Outcome]) -> Score:
    foldered = right = misfiled = had_lain = hesitated = guessed_right = 0
    for _, folder, guess, _, moved in outcomes:
        foldered += folder != LEAVE
        guessed_right += guess == folder
        if not moved:
            hesitated += folder != LEAVE
        elif folder == LEAVE:
            had_lain += 1
        elif folder == guess:
            right += 1
        else:
            misfiled += 1
    filed = right + misfiled + had_lain
    return Score(len(outcomes), foldered, filed, right, misfiled, had_lain, hesitated, guessed_right)


def folder_scores(outcomes: Sequence[Outcome]) -> list[FolderScore]:
    """Largest first."""
    messages = Counter(each.folder for each in outcomes if each.folder != LEAVE)
    moved = [each for each in outcomes if each.filed]
    filed = Counter(each.guess for each in moved)
    misfiled = Counter(each.guess for each in moved if each.misfiled)
    had_lain = Counter(each.guess for each in moved if each.had_lain)
    hesitated = Counter(each.folder for each in outcomes if not each.filed)
    names = sorted(messages.keys() | filed.keys(), key=lambda name: (-messages[name], name))
    columns = messages, filed, misfiled, had_lain, hesitated
    return [FolderScore(name, *(column[name] for column in columns)) for name in names]


def timestamp(outcome: Outcome) -> str:
    return datetime.fromtimestamp(int(outcome.mail.features.arrived), UTC).isoformat()


def misfiles(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    return [
        {
            "source": each.mail.location,
            "time": timestamp(each),
            "sender": each.mail.sender,
            "subject": each.mail.subject,
            "folder": each.folder,
            "guess": each.guess,
            "confidence": each.confidence,
        }
        for each in outcomes
        if each.misfiled
    ]


def summary(replayed: Replayed) -> dict[str, Any]:
    ours, rule = score(replayed.outcomes), score(replayed.sender_rule)
    return {
        "version": FORMAT_VERSION,
        "learner": replayed.learner.name,
        "budget": replayed.learner.budget,
        "delay": replayed.delay,
        **ours._asdict(),
        **ours.shares(),
        "holdback": replayed.holdback,
        "urgent": replayed.urgent,
        "for_tidy": replayed.for_tidy,
        "sender_rule": rule._asdict() | rule.shares(),
        "folders": [each._asdict() for each in folder_scores(replayed.outcomes)],
        "misfiles": misfiles(replayed.outcomes),
        "unreadable": [each._asdict() for each in replayed.unreadable],
    }


def in_words(replayed: Replayed) -> list[str]:
    ours, budget = score(replayed.outcomes), replayed.learner.budget
    who = f"The {replayed.learner.name} learner" if budget is None else "Foldwise"
    first, last = (timestamp(replayed.outcomes[place])[:10] for place in (0, -1))
    lines = [
        f"Replayed {counted(ours.messages, 'message')} from {first} to {last}; "
        f"you put {ours.foldered:,} in folders."
    ]
    if ours.foldered:
        guessed = sum(each.guess == each.folder != LEAVE for each in replayed.outcomes)
        lines += [
            f"{who} would have {_filing(ours)}." + (f" The budget is {budget * 100:g}%." if budget else ""),
            f"Of the mail in your folders, its first guess was right for {guessed / ours.foldered:.1%}, "
            f"and it left {ours.hesitated / ours.foldered:.1%} for you to file.",
            f'The rule "this sender\'s last folder" would have {_filing(score(replayed.sender_rule))}.',
        ]
    if replayed.urgent:
        lines.append(
            f"Urgent mail would first have waited until you read it: {replayed.urgent:,} of those filed."
        )
    if replayed.for_tidy:
        lines.append(
            f"`foldwise tidy` could move about {replayed.for_tidy:,} of those left in the inbox, by kind."
        )
    return [*lines, replayed.holdback.words] if replayed.holdback else lines


def _filing(result: Score) -> str:
    if not result.filed:
        return "filed nothing"
    shares = result.shares()
    lain = f", and {result.had_lain:,} that had lain in the inbox" if result.had_lain else ""
    return (
        f"filed {shares['filed_share']:.0%}: {result.right:,} right, "
        f"{result.misfiled:,} to a wrong folder ({shares['misfile_rate']:.1%}){lain}"
    )
