"""Drives a learner, and the sender rule beside it, through a source's mail."""

from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from foldwise.app.reading.source import Found, Reading, Skipped, lesson_of, read_mail
from foldwise.errors import FoldwiseError
from foldwise.kinds.kind import Classified
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role, Source
from foldwise.progress import Report, quiet
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.holdback import Holdback
from foldwise.sorting.replay import Example, Replayable, in_arrival_order, replay
from foldwise.sorting.sender_rule import SenderRule

DEFAULT_LEARNER = "ranker"
REPORT_EVERY = 500


class Learner(NamedTuple):
    name: str
    sorter: Replayable[Any]
    extract: Callable[[Message], Any]
    budget: float | None = None  # The paper's learners have fixed thresholds instead.
    holdback: Callable[[], Holdback | None] = lambda: None


class Timeline(NamedTuple):
    examples: list[Example[Any]]  # In arrival order.
    received: list[Found[Any]]  # Those of them that are decided on: all but sent mail.


class Outcome(NamedTuple):
    mail: Found[Any]
    folder: str  # The person's choice. Of several labels, the one that was guessed, else the first.
    guess: str
    confidence: float
    filed: bool

    @property
    def misfiled(self) -> bool:
        """To a wrong folder. Whether mail that lay in the inbox was meant to stay, replay cannot see."""
        return self.filed and self.folder not in (self.guess, LEAVE)

    @property
    def had_lain(self) -> bool:
        return self.filed and self.folder == LEAVE

    @property
    def stays_in_inbox(self) -> bool:
        left = not self.filed and self.folder == LEAVE
        return left and any(folder.role is Role.INBOX for folder in self.mail.folders)


class Replayed(NamedTuple):
    learner: Learner
    delay: float
    outcomes: list[Outcome]  # In arrival order.
    sender_rule: list[Outcome]
    unreadable: list[Skipped]
    holdback: Holdback | None
    urgent: int  # Of the mail that it filed. An account would wait until these are read.
    for_tidy: int  # Of the inbox's mail that it left, those of a kind that may move.


def choose_learner(name: str = DEFAULT_LEARNER, budget: float = 0.02, **settings: Any) -> Learner:
    if name not in ("bayes", "centroid"):
        from foldwise.sorting.features import extract_features
        from foldwise.sorting.sorter import Sorter

        sorter = Sorter(budget)
        return Learner(name, sorter, extract_features, budget, sorter.holdback)

    from foldwise.sorting.paper.bayes import Bayes
    from foldwise.sorting.paper.centroid import Centroid
    from foldwise.sorting.paper.tokeniser import tokenise

    return Learner(name, Bayes(**settings) if name == "bayes" else Centroid(**settings), tokenise)


def replay_source(source: Source, learner: Learner, delay: float, report: Report = quiet) -> Replayed:
    """Closes `source` once it is read: its listings are large, and a server need not wait."""
    with closing(source):
        reading = read_mail(source, partial(_with_kind, learner.extract), report)
    kinds: dict[str, Classified] = {}
    for mail in reading.found:
        mail.features, kinds[mail.location] = mail.features
    timeline = timeline_of(reading)
    outcomes = outcomes_of(learner.sorter, timeline, delay, report)
    if not outcomes:
        skipped = f" ({len(reading.unreadable)} could not be read)" if reading.unreadable else ""
        raise FoldwiseError(
            f"There is no mail to replay{skipped}. Sent, Drafts, Trash and Junk do not count."
        )
    holdback = learner.holdback() if any(each.folder != LEAVE for each in outcomes) else Holdback.NO_FOLDERS
    sender_rule = outcomes_of(SenderRule(), timeline, delay)
    urgent = sum(kinds[each.mail.location].urgent for each in outcomes if each.filed)
    for_tidy = sum(kinds[each.mail.location].may_move for each in outcomes if each.stays_in_inbox)
    return Replayed(learner, delay, outcomes, sender_rule, reading.unreadable, holdback, urgent, for_tidy)


def _with_kind(extract: Callable[[Message], Any], message: Message) -> Any:
    from foldwise.kinds.classifier import classify_kind

    return extract(message), classify_kind(message)


def timeline_of(reading: Reading[Any]) -> Timeline:
    found, lesson = in_arrival_order(reading.found), cache(lesson_of)
    examples = [Example(mail.features, lesson(mail.folders), mail.teacher) for mail in found]
    return Timeline(examples, [mail for mail, each in zip(found, examples, strict=True) if each.folders])


def outcomes_of(
    sorter: Replayable[Any], timeline: Timeline, delay: float, report: Report = quiet
) -> list[Outcome]:
    outcomes = []
    decided = replay(sorter, timeline.examples, delay)
    for mail, (example, decision) in zip(timeline.received, decided, strict=True):
        guess, right = decision.guess, example.folders or (LEAVE,)
        folder = guess if guess in right else right[0]
        outcomes.append(Outcome(mail, folder, guess, decision.confidence, decision.filed))
        if len(outcomes) % REPORT_EVERY == 0:
            report("Replaying", len(outcomes), len(timeline.received))
    return outcomes
