"""`snapshot_1.xz` was written by release 9bc80e4: `history` replayed, then `corrected` moved back."""

import lzma
from pathlib import Path

import pytest

from foldwise.sorting.decision import LEAVE, Reason
from foldwise.sorting.sorter import Sorter
from tests.sorting.conftest import decide, lying


def history(post):
    return [lying(each) if post.rng.random() < 0.15 else each for each in post.history(days=50)]


def corrected(post, day=51):
    return post.mail(day, "club", LEAVE, subject=f"Fixtures for week {day}")


@pytest.fixture
def upgraded():
    sorter = Sorter.restore(lzma.decompress(Path(__file__).with_name("snapshot_1.xz").read_bytes()))
    return Sorter.restore(sorter.snapshot())


def test_every_lesson_is_there_and_can_be_unlearned(upgraded, post):
    bills = [each for each in history(post) if each.folders == ("Bills",)]
    assert upgraded.records()["Bills"].lessons == len(bills)
    upgraded.unlearn(bills[0].features.identity)
    assert upgraded.records()["Bills"].lessons == len(bills) - 1


def test_lying_mail_no_longer_stops_filing_and_what_was_kept_stays(upgraded, post):
    mail = [post.mail(52, "bills", "Bills"), post.mail(52, "friend", LEAVE), corrected(post, 52)]
    reasons = [Reason.SAFE, Reason.USUALLY_LEFT, Reason.OVERRULED]
    assert [decide(upgraded, each).reason for each in mail] == reasons
