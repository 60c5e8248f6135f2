"""Small mailboxes for the page's tests, dated back from the present."""

import time

from foldwise.app.accounts import open_account
from foldwise.app.sync import sync
from tests.support.mail import DAY, raw_message

HABITS = {
    "Bills": ("billing@water.example", "Water bill", "amount due meter reading"),
    "Travel": ("tickets@rail.example", "Train ticket", "platform seat journey"),
    "Club": ("news@club.example", "Club night", "members quiz raffle"),
}


def message(subject, text="Some words.", *, sender="ann@example.org", days_ago=0.1, **headers):
    return raw_message(subject, text, sender=sender, at=time.time() - days_ago * DAY, **headers)


def usual(folder, number, days_ago):
    sender, subject, text = HABITS[folder]
    return message(f"{subject} {number}", text, sender=sender, days_ago=days_ago)


def give_habits(person, each=4):
    """Four each are too few for Foldwise to file by itself."""
    for folder in HABITS:
        for number in range(each):
            person.put(folder, usual(folder, number, 10 + 2 * number), read=True)


def deliver(person, *messages):
    for raw in messages:
        person.put("INBOX", raw)
    return messages


def sync_now(name="home"):
    """As another process would."""
    with open_account(name) as account:
        sync(account, time.time())
