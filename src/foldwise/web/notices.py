"""What the page says after a change: what was done, to what, and what follows."""

from collections.abc import Sequence
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.review.answers import Answer, Refusal, TakenBack
from foldwise.app.review.history import overruling
from foldwise.app.rules import describe_rule
from foldwise.app.wording import counted

LONGEST_QUOTE = 60
FILING_STOPPED = "Mail is no longer filed by its kind; the folders remain."


class Notice(NamedTuple):
    text: str
    failed: bool = False
    undo: str = ""  # The ticket of the answer that it tells of, if that can be taken back.


def answered(account: Account, answer: Answer, *, made: bool = False) -> Notice:
    """`made`: the folder is new."""
    sentences = [f"Made the folder {answer.folder}."] * made
    if answer.settled:
        what = named([mail.subject for mail in answer.settled])
        if answer.folder:
            sentences.append(f"Filed {what} in {answer.folder}.")
        else:
            sentences.append(f"Moved {what} to the inbox." if answer.moves else f"Left {what} in the inbox.")
        rule = next(
            filter(None, (overruling(account, mail, [answer.folder]) for mail in answer.settled)), None
        )
        sentences.append(
            f"By your rule, new {describe_rule(rule)} all the same." if rule else "Foldwise learns from that."
        )
    return _with_refusals(sentences, answer.refusals, "file" if answer.folder else "keep")


def taken_back(taken: TakenBack, done: str, follows: str = "") -> Notice:
    """`done` has a gap for what came back. `follows` holds whether or not anything did."""
    if not taken.subjects and not taken.refusals:
        return Notice("That has been undone already.", failed=True)
    sentences = [done.format(named(taken.subjects)) if taken.subjects else "", follows]
    return _with_refusals(list(filter(None, sentences)), taken.refusals, "bring back")


def named(subjects: Sequence[str]) -> str:
    """
    >>> named(["Hi", "Bye"]), named([""])
    ('2 messages', '1 message')
    """
    if len(subjects) != 1 or not subjects[0]:
        return counted(len(subjects), "message")
    # The isolate keeps a subject's direction marks from turning the rest of the sentence round.
    return f"“\u2068{subjects[0][:LONGEST_QUOTE]}{'…' * (len(subjects[0]) > LONGEST_QUOTE)}\u2069”"


def _with_refusals(done: list[str], refusals: Sequence[Refusal], verb: str) -> Notice:
    if not refusals:
        return Notice(" ".join(done))
    first, others = refusals[0], len(refusals) - 1
    rest = f" Nor {counted(others, 'other message')}." if others else ""
    return Notice(" ".join([*done, f"Could not {verb} {named([first.subject])}. {first.why}{rest}"]), True)
