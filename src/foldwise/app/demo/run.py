"""The demo from start to end: a heap is tidied, its owner files some mail, and new mail comes."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from foldwise.app.accounts import create_account
from foldwise.app.demo import story
from foldwise.app.demo.folder import FILED, MAIL, UNSORTED_DAYS, claim, demo_letters
from foldwise.app.demo.invented.writing import write_maildir
from foldwise.app.outlook.account import account_outlook
from foldwise.app.replay.run import Replayed, choose_learner, replay_source
from foldwise.app.sort import Judged, sort_inbox
from foldwise.app.sync import sync
from foldwise.app.tidy.never_opened import Unopened, never_opened
from foldwise.app.tidy.plan import Plan, make_plan
from foldwise.app.tidy.running import Tidied, carry_out
from foldwise.durations import DAY
from foldwise.mailboxes.local import open_source
from foldwise.outlook.survey import Outlook
from foldwise.progress import Report

ACCOUNT = "demo"


class Demo(NamedTuple):
    mailbox: Path
    filed_mailbox: Path  # The same mail, as if it had all been filed by hand.
    plan: Plan
    unopened: list[Unopened]
    tidied: Tidied
    by_hand: Counter[str]
    sorted: list[Judged]  # The new mail.
    replayed: Replayed
    outlook: Outlook


def run_demo(directory: Path, now: float, report: Report) -> Demo:
    """Replaces an earlier demo in `directory`, and nothing else."""
    claim(directory)
    mail, filed, then = directory / MAIL, directory / FILED, now - UNSORTED_DAYS * DAY
    letters = demo_letters(now)
    old = [letter for letter in letters if letter.arrived <= then]
    story.let_it_pile_up(mail, old)
    with create_account(ACCOUNT, str(mail)) as account:
        sync(account, then, report)
        plan, unopened = make_plan(account, then), never_opened(account, then)
        tidied = carry_out(account, plan.edits, then, report)
        by_hand = story.file_by_hand(mail, old)
        sync(account, then + 1, report)
        judged: dict[int, Judged] = {}
        for day in range(UNSORTED_DAYS):
            start, end = then + day * DAY, then + (day + 1) * DAY
            story.deliver(mail, [letter for letter in letters if start < letter.arrived <= end])
            result = sort_inbox(account, end, report=report)
            judged |= {each.mail.id: each for each in result.filed + result.left}
        outlook = account_outlook(account, now)
    write_maildir(filed, letters)
    replayed = replay_source(open_source(str(filed)), choose_learner(), DAY, report)
    return Demo(mail, filed, plan, unopened, tidied, by_hand, list(judged.values()), replayed, outlook)
