import hashlib
import random

import pytest

from foldwise.mail.message import Message
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.features import extract_features
from foldwise.sorting.replay import Example, in_arrival_order, replay
from foldwise.sorting.sorter import Sorter

DAY = 86400
START = 1_750_000_000


class Post:
    """Invented mail: each topic has words of its own, and all share a pool of common ones."""

    def __init__(self):
        self.rng = random.Random(0)

    def words(self, topic, count):
        pool = random.Random(topic)
        return self.rng.choices(["".join(pool.choices("abcdefghijklmnop", k=6)) for _ in range(40)], k=count)

    def mail(self, day, topic, folder, sender=None, **more):
        fields = {
            "sender": sender or f"{topic}@{topic}.example",
            "to": ("me@home.example",),
            "subject": " ".join(self.words(topic, 3)),
            "text": " ".join(self.words(topic, 25) + self.words("common", 25)),
        }
        identity = hashlib.md5(self.rng.randbytes(8)).hexdigest()
        message = Message(identity, START + day * DAY, **fields | more)
        return Example(extract_features(message), (folder,))

    def history(self, days=60):
        habits = {"bills": "Bills", "apollo": "Apollo", "club": "Club", "friend": LEAVE}
        return in_arrival_order(
            self.mail(day + self.rng.random(), topic, folder)
            for day in range(days)
            for topic, folder in habits.items()
        )


@pytest.fixture
def post():
    return Post()


@pytest.fixture
def sorter(post):
    return taught(post.history())


def taught(examples, budget=0.02):
    sorter = Sorter(budget)
    list(replay(sorter, in_arrival_order(examples), DAY))
    return sorter


def decide(sorter, example, **options):
    return sorter.decide(example.features, example.features.arrived, **options)


def lying(example):
    return example._replace(folders=(LEAVE,))
