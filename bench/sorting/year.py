"""Twelve simulated months through the real `sort`, beside replay: `python -m bench.sorting.year DATA`.

The mail before those months is the account's history. Then `sort` runs every six hours. A day after a
message arrives, the simulated person reads it and files it if it is still in the inbox, but for a
random share that they let lie. Of the mail that Foldwise filed they read a random half, and they correct
only what they read. Misfiles are the true ones, seen or not.
"""

import argparse
import os
import random
import tempfile
from collections import deque
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from bench.sorting.train import held_out, using
from foldwise.app.accounts import create_account
from foldwise.app.demo.invented.year import invent_year
from foldwise.app.sort import sort_inbox
from foldwise.mail.message import Message
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import extract_features
from foldwise.sorting.replay import Example, replay
from foldwise.sorting.sorter import Sorter
from tests.support.mail import DAY
from tests.support.person import MaildirPerson

YEAR = 365 * DAY
TICK = DAY / 4
INBOX = "INBOX"


class Post(NamedTuple):
    message: Message
    raw: bytes
    folder: str  # Where the person wants it.
    lies: bool = False  # They do not get round to filing it.

    @property
    def put_in(self) -> str:
        return INBOX if self.lies else self.folder


def real_mail(tree: Path) -> list[Post]:
    files = [(file.read_bytes(), file.parent.name.replace(".", "_")) for file in sorted(tree.glob("*/*"))]
    return [Post(parse_message(raw, 0), raw, folder) for raw, folder in files]


def invented_mail(seed: int) -> list[Post]:
    letters = invent_year(seed, datetime(2026, 1, 1, tzinfo=UTC).timestamp(), zone=UTC)
    return [Post(parse_message(each.raw, 0), each.raw, each.folder or INBOX) for each in letters]


def live(posts: list[Post], start: float, budget: float, seed: int, scratch: Path) -> list[bool]:
    """For each move, whether it was right."""
    os.environ["FOLDWISE_HOME"] = str(scratch / "state")
    person, dice = MaildirPerson(scratch / "mail"), random.Random(seed)
    wanted = {post.message.identity: post.folder for post in posts}
    coming = deque(post for post in posts if post.message.arrived >= start)
    for post in posts[: len(posts) - len(coming)]:
        person.put(post.put_in, post.raw, read=True)
    waiting: deque[Post] = deque()
    filed: dict[str, str] = {}
    with create_account("year", person.location, budget=budget) as account:
        now = start
        while coming:
            for mail, verdict in sort_inbox(account, now).filed:
                filed[mail.identity] = verdict.folder
            now += TICK
            while waiting and waiting[0].message.arrived + DAY <= now:
                message, raw, folder, lies = waiting.popleft()
                if message.identity not in filed or dice.random() < 0.5:
                    found_in = filed.get(message.identity, INBOX)
                    person.mark_read(found_in, raw)
                    if found_in != folder and not (lies and found_in == INBOX):
                        person.move(found_in, raw, folder)
            while coming and coming[0].message.arrived <= now:
                post = coming.popleft()
                if role_of(post.folder) in (Role.SENT, Role.JUNK):
                    person.put(post.folder, post.raw)
                else:
                    person.put(INBOX, post.raw)
                    waiting.append(post)
        filed |= {mail.identity: verdict.folder for mail, verdict in sort_inbox(account, now).filed}
    return [folder == wanted[identity] for identity, folder in filed.items()]


def replayed(posts: list[Post], start: float, budget: float) -> list[bool]:
    examples, wanted = [], {post.message.identity: post.folder for post in posts}
    for post in posts:
        role = role_of(post.put_in)
        if role is not Role.JUNK:
            lesson = None if role is Role.SENT else (post.folder if role is Role.OWN else LEAVE,)
            examples.append(Example(extract_features(post.message), lesson))
    return [
        decision.guess == wanted[example.features.identity]
        for example, decision in replay(Sorter(budget), examples, DAY)
        if decision.filed and example.features.arrived >= start
    ]


def compare(name: str, years: list[list[Post]], budget: float, lying: float) -> None:
    """One year for each seed."""
    totals: dict[str, list[bool]] = {"sort": [], "replay": []}
    for seed, mail in enumerate(years):
        dice, unique = random.Random(f"lying {seed}"), {post.message.identity: post for post in mail}
        posts = [
            post._replace(lies=role_of(post.folder) is Role.OWN and dice.random() < lying)
            for post in sorted(unique.values(), key=lambda post: post.message.arrived)
        ]
        start = posts[-1].message.arrived - YEAR
        with tempfile.TemporaryDirectory() as scratch:
            results = {"sort": live(posts, start, budget, seed, Path(scratch))}
        results["replay"] = replayed(posts, start, budget)
        show(f"{name}, seed {seed}", results)
        totals = {way: totals[way] + moves for way, moves in results.items()}
    show(f"{name}, pooled", totals)


def show(title: str, results: dict[str, list[bool]]) -> None:
    counts = [
        f"{way} filed {len(moves)}, misfiled {moves.count(False)} "
        f"({moves.count(False) / max(len(moves), 1):.2%})"
        for way, moves in results.items()
    ]
    share = len(results["sort"]) / max(len(results["replay"]), 1)
    print(f"{title}: {'; '.join(counts)}; sort files {share:.0%} of what replay files", flush=True)


def main(data: Path, mailbox: str, budget: float, lying: float, seeds: int) -> None:
    compare("invented", [invented_mail(seed) for seed in range(seeds)], budget, lying)
    with using(*held_out(data, mailbox)):
        compare(mailbox, [real_mail(data / mailbox)] * seeds, budget, lying)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds filed/, whole/ and the rest")
    parser.add_argument("--mailbox", default="filed/lokay-m")
    parser.add_argument("--budget", type=float, default=0.02)
    parser.add_argument("--lying", type=float, default=0.2, help="the share of mail that is never filed")
    parser.add_argument("--seeds", type=int, default=5)
    main(**vars(parser.parse_args()))
