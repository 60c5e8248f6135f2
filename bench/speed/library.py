"""The Python API, call by call: `python -m bench.speed.library MAILDIR`, on a simulated Maildir.

An account learns the Maildir. Then the calls are timed on its newest messages, sent again under new ids.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from foldwise.app.accounts import Account, create_account
from foldwise.app.judging import classify
from foldwise.app.outlook.account import account_outlook
from foldwise.app.sort import sort_inbox
from foldwise.app.status import account_status
from foldwise.app.sync import sync
from foldwise.app.teaching import remember, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.features import extract_features

NEW_MESSAGES = 1000
PEER_HISTORY = 50_000  # As many as an account learns.

Mail = tuple[bytes, str]  # With its folder.


def timed(label: str, call: Callable[[Any], object], inputs: Sequence[Any] = (None,)) -> float:
    wall, cpu = time.perf_counter(), time.process_time()
    for each in inputs:
        call(each)
    wall, cpu = (
        (now - then) / len(inputs) for now, then in ((time.perf_counter(), wall), (time.process_time(), cpu))
    )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"  {label:44} {wall * 1e3:10.3f} ms wall {cpu * 1e3:10.3f} ms CPU {megabytes:5.0f} MB", flush=True)
    return wall


def read_maildir(root: Path, limit: int) -> list[Mail]:
    newest = sorted(root.glob("*/cur/*"), key=lambda path: path.name)[-limit:]
    return [(path.read_bytes(), path.parent.parent.name) for path in newest]


def time_sorter(account: Account, new: list[Mail], now: float) -> float:
    sorter = account.model.scratch_sorter()

    def decide_and_learn(mail: Mail) -> None:
        features = extract_features(parse_message(mail[0], now))
        decision = sorter.decide(features, now)
        sorter.note(features, decision, now, moved=decision.filed)
        sorter.learn(features, (mail[1],), now)

    return timed("Sorter: bytes to a decision and a lesson", decide_and_learn, new)


def time_account(account: Account, new: list[Mail], now: float) -> None:
    def teach(mail: Mail) -> None:
        with teaching(account, now) as lessons:
            lessons.observe(remember(account, parse_message(mail[0], now)), Whereabouts(Role.OWN, (mail[1],)))

    timed("classify, from bytes", lambda mail: classify(account, parse_message(mail[0], now), now), new)
    timed("sort_inbox, dry run", lambda _: sort_inbox(account, now, dry_run=True), range(5))
    timed("account_status", lambda _: account_status(account), range(5))
    timed("account_outlook", lambda _: account_outlook(account, now), range(3))
    timed("teaching one message, to disk", teach, new)


def time_peer(maildir: Path, new: list[Mail]) -> float:
    from bench.sorting import vowpal

    history = read_maildir(maildir, PEER_HISTORY)
    labels = {folder: number for number, folder in enumerate(sorted({folder for _, folder in history}), 1)}
    model = vowpal.new_model(len(labels))
    for raw, folder in history:
        model.learn(f"{labels[folder]} {vowpal.read(raw)[1]}")

    def decide_and_learn(mail: Mail) -> None:
        _, line = vowpal.read(mail[0])
        model.predict(line)
        model.learn(f"{labels[mail[1]]} {line}")

    return timed("Vowpal Wabbit: the same as Sorter", decide_and_learn, new)


def main(maildir: Path) -> None:
    now = time.time()
    new = [
        (raw.replace(b"Message-ID: <", b"Message-ID: <new"), folder)
        for raw, folder in read_maildir(maildir, NEW_MESSAGES)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = scratch
        with create_account("bench", str(maildir.resolve())) as account:
            timed("the first sync", lambda _: sync(account, now))
            ours = time_sorter(account, new, now)
            time_account(account, new, now)
    print(f"  Sorter is {time_peer(maildir, new) / ours:.2f} times as fast; the peer's memory includes ours")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maildir", type=Path)
    main(**vars(parser.parse_args()))
