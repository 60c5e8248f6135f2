"""The names that `import foldwise` gives."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

import foldwise
from tests.support.life import letter
from tests.support.mail import DAY, START

BILL = letter("bill", START)


@pytest.fixture
def account():
    with foldwise.create_account("hosted") as account:
        yield account


def test_every_name_is_there_and_none_is_loaded_until_it_is_used():
    assert all(getattr(foldwise, name) is not None for name in dir(foldwise))
    loaded = "import sys, foldwise; print([name for name in sys.modules if name.startswith('foldwise.')])"
    assert subprocess.check_output([sys.executable, "-c", loaded], text=True) == "[]\n"


def test_teaching_one_by_one_earns_filing(account):
    for age in range(70, 0, -1):
        for kind, folder in (("bill", "Bills"), ("trip", "Travel"), ("chat", foldwise.LEAVE)):
            foldwise.teach(account, letter(kind, START - age * DAY), folder, START - age * DAY)
    now = datetime.fromtimestamp(START, UTC)
    verdicts = [foldwise.classify(account, letter(kind, START), now) for kind in ("bill", "chat")]
    assert [verdict.folder for verdict in verdicts] == ["Bills", foldwise.LEAVE]
    windows = [foldwise.account_outlook(account, now, each).window for each in ("7d", timedelta(7), 7 * DAY)]
    assert windows == [7 * DAY] * 3


@pytest.mark.parametrize(
    "call",
    [
        lambda account: foldwise.create_account("other", budget=2),
        lambda account: foldwise.create_account("other", budget="2%"),
        lambda account: foldwise.create_account("other", "no/such/mail"),
        lambda account: foldwise.create_account("other", history=0),
        lambda account: foldwise.open_account(None),
        lambda account: foldwise.parse_message(BILL.decode()),
        lambda account: foldwise.classify("hosted", BILL),
        lambda account: foldwise.classify(account, BILL, START * 1000),
        lambda account: foldwise.classify(account, BILL, float("nan")),
        lambda account: foldwise.teach(account, BILL, ["Bills"]),
        lambda account: foldwise.teach(account, BILL, "Trash"),
        lambda account: foldwise.undo(account, move_ids=3),
        lambda account: foldwise.undo(account, since="yesterday"),
        lambda account: foldwise.account_outlook(account, window=-1),
        lambda account: foldwise.set_mode(account, "Bills", "sometimes"),
        lambda account: foldwise.Sorter(budget=-1),
        lambda account: foldwise.Sorter().learn(
            foldwise.extract_features(foldwise.parse_message(BILL)), "Bills", START
        ),
        lambda account: foldwise.extract_features(None),
        lambda account: foldwise.classify_kind(BILL.decode()),
    ],
)
def test_wrong_input_is_refused(account, call):
    with pytest.raises(foldwise.FoldwiseError):
        call(account)
