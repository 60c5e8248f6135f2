"""Writes what a release stores, for later ones to open. All the mail is invented.

Run it in an empty folder, with a checkout of the release and its `src` first on PYTHONPATH. Pack the
folder as COMMIT.tar.xz beside this file. It uses 9bc80e4's modules and test support.
"""

import json
import os
from pathlib import Path

os.environ["FOLDWISE_HOME"] = "home"

from foldwise.app.accounts import create_account, set_budget
from foldwise.app.folders import folder_records, set_mode
from foldwise.app.moving import leave_by_hand
from foldwise.app.rules import add_rule
from foldwise.app.sort import sort_inbox
from foldwise.app.teaching import remember, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.store.profile import Mode
from tests.support.commands import run
from tests.support.life import Life, letter
from tests.support.mail import DAY, START, make_maildir, put
from tests.support.person import MaildirPerson


def as_stored(account):
    moves = [(move.id, move.target, move.mover, move.outcome) for move in account.store.journal.moves()]
    lessons = {record.name: record.lessons for record in folder_records(account)}
    return {"moves": moves, "lessons": lessons, "profile": account.profile._asdict()}


def sound_account():
    person = MaildirPerson(Path("sound"))
    life = Life(person).with_history()
    confirmed, corrected, _ = life.filed(), life.filed("trip"), life.filed()
    life.undo()
    person.mark_read("Bills", confirmed)
    person.move("Travel", corrected, "Club")
    left = life.deliver("chat")
    life.stay_active(10)
    leave_by_hand(life.account, life.mail(left), life.now)
    life.filed()
    add_rule(life.account, "sender", "club.example", "Club")
    add_rule(life.account, "subject", "final notice", "")
    set_mode(life.account, "Club", Mode.SUGGEST)
    set_budget(life.account, 0.03)
    with life.account as account:
        return as_stored(account)


def account_that_faults_hit():
    """Trash was a destination, Travel was away for one sync, and Bills rolled over."""
    root, now = Path("harmed"), START
    folders = {"bill": "Bills", "trip": "Travel", "chat": "[Gmail].Trash"}
    for kind, folder in folders.items():
        for age in range(10, 80):
            put(root / folder, "INBOX", letter(kind, now - age * DAY), flags="S")
    make_maildir(root / "INBOX")
    with create_account("harmed", str(root)) as account:
        for day in range(3):
            for kind in ("bill", "chat"):
                put(root / "INBOX", "INBOX", letter(kind, now + day * DAY))
            assert len(sort_inbox(account, now + day * DAY + 60).filed) == 2
        (root / "Travel").rename("away")
        sort_inbox(account, now + 3 * DAY)
        Path("away").rename(root / "Travel")
        (root / "Bills").rename(root / "Bills 2025")
        make_maildir(root / "Bills")
        sort_inbox(account, now + 4 * DAY)
        return as_stored(account)


def provider_account():
    with create_account("ann") as account:
        with teaching(account, START) as lessons:
            for age in range(10, 80):
                for kind, folder in (("bill", "Bills"), ("trip", "Travel")):
                    mail = remember(account, parse_message(letter(kind, START - age * DAY), START))
                    lessons.observe(mail, Whereabouts(Role.OWN, (folder,), read=True))
                    account.store.folders.add(folder, Role.OWN)
        account.model.relearn()
        account.store.features.compress()
        Path("sorter.snapshot").write_bytes(account.model.sorter().snapshot())
        Path("socket.spool").mkdir()
        for number in range(3):
            line = b"foldwise-1 account=ann&event=moved&folder=Club&source=INBOX&read=true\n"
            Path("socket.spool", f"report{number}").write_bytes(line + letter("chat", START))
        return as_stored(account)


def forecasters():
    run("forecast", "simulate", "log.parquet", "--users", 60)
    for model in ("blend", "markov"):
        run("forecast", "train", "log.parquet", "--model", model, "-o", f"{model}.model")
        run("forecast", "predict", f"{model}.model", "log.parquet", "-o", f"{model}.parquet")


if __name__ == "__main__":
    stored = {"me": sound_account(), "harmed": account_that_faults_hit(), "ann": provider_account()}
    Path("stored.json").write_text(json.dumps(stored))
    forecasters()
