"""What a release stored opens whole, and is mended, with no step by hand. `write_state.py` wrote it."""

import json
import tarfile
import time
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from foldwise.app.accounts import open_account
from foldwise.app.folders import folder_records
from foldwise.app.judging import classify
from foldwise.app.rebuild import rebuild
from foldwise.app.sort import sort_inbox
from foldwise.app.status import account_status
from foldwise.app.undo import undo
from foldwise.mail.parsing import parse_message
from foldwise.sorting.features import extract_features
from foldwise.sorting.sorter import Sorter
from tests.support.commands import run
from tests.support.life import letter
from tests.support.mail import DAY, START, files_in, put
from tests.support.provider import Served

LATER = START + 20 * DAY


@pytest.fixture
def stored(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("old")
    with tarfile.open(Path(__file__).with_name("9bc80e4.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FOLDWISE_HOME", str(folder / "home"))
    return json.loads(Path("stored.json").read_text())


def new(kind):
    return letter(kind, LATER)


def lessons_of(account):
    return {record.name: record.lessons for record in folder_records(account)}


def assert_whole(account, stored):
    moves = [[move.id, move.target, move.mover, move.outcome] for move in account.store.journal.moves()]
    profile = json.loads(json.dumps(account.profile._asdict()))
    assert (moves, lessons_of(account)) == (stored["moves"], stored["lessons"])
    assert {key: profile[key] for key in stored["profile"]} == stored["profile"]


def test_an_account_keeps_every_lesson_move_rule_and_mode(stored):
    with open_account("me") as account:
        assert_whole(account, stored["me"])
        assert classify(account, parse_message(new("bill"), LATER), LATER).folder == "Bills"
        assert not sort_inbox(account, LATER).filed
        assert_whole(account, stored["me"])
        assert [(mail.lesson, mail.teacher) for mail in account.store.messages.in_inbox()] == [
            (None, None),
            (("",), "kept"),
        ]
        assert all(mail.kind for mail in account.store.messages.in_inbox())
        put("sound", "INBOX", new("bill"))
        assert [verdict.folder for _, verdict in sort_inbox(account, LATER).filed] == ["Bills"]
        assert len(undo(account, LATER, move_ids=[5]).returned) == 1


def test_the_copies_still_replace_a_damaged_database(stored):
    [database] = Path("home/accounts").glob("me-*/state.sqlite")
    database.write_bytes(b"not a database" * 500)
    assert rebuild("me", LATER).recovered
    with open_account("me") as account:
        assert_whole(account, stored["me"])


def test_an_account_that_the_faults_hit_is_mended(stored):
    assert "filed 3 messages into Trash or Junk" in " ".join(run("status", "harmed").stdout.split())
    with open_account("harmed") as account:
        assert not classify(account, parse_message(new("chat"), LATER), LATER).filed
        for kind in ("bill", "trip", "chat"):
            put("harmed/INBOX", "INBOX", new(kind))
        filed = sort_inbox(account, LATER).filed
        assert sorted(verdict.folder for _, verdict in filed) == ["Bills", "Travel"]
        assert lessons_of(account) == {"Bills": 0, "Bills 2025": 70, "Travel": 70}
        assert (account_status(account).corrected, account_status(account).discarded) == (0, 3)
        assert len(undo(account, LATER, move_ids=[1, 3, 5]).returned) == 3
        assert (account_status(account).discarded, len(files_in("harmed/INBOX", "INBOX"))) == (0, 4)


def test_a_providers_account_and_its_waiting_spool(stored):
    for report in Path("socket.spool").iterdir():
        report.touch()
    with Served("--socket", Path("socket").absolute()) as daemon:
        deadline = time.monotonic() + 60
        while list(Path("socket.spool").glob("report*")) and time.monotonic() < deadline:
            time.sleep(0.05)
        verdict = daemon.request("POST", "/classify", new("trip"), account="ann").body
        assert verdict["guess"] == "Travel"
    with open_account("ann") as account:
        assert lessons_of(account) == stored["ann"]["lessons"] | {"Club": 3}


def test_a_sorters_snapshot(stored):
    sorter = Sorter.restore(Path("sorter.snapshot").read_bytes())
    decision = sorter.decide(extract_features(parse_message(new("bill"), LATER)), START)
    assert {name: record.lessons for name, record in sorter.records().items()} == stored["ann"]["lessons"]
    assert (decision.guess, decision.filed) == ("Bills", True)


@pytest.mark.parametrize("model", ["blend", "markov"])
def test_a_forecasters_file_gives_the_same_forecasts(stored, model):
    run("forecast", "predict", f"{model}.model", "log.parquet", "-o", "now.parquet")
    now, then = (
        pl.read_parquet(name).cast({"user": pl.String}).sort("user", "category")
        for name in ("now.parquet", f"{model}.parquet")
    )
    assert_frame_equal(now, then, abs_tol=1e-4)
