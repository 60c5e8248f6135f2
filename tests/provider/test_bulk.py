"""`foldwise provider learn`, here and on a real Dask cluster."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from click.testing import CliRunner

from foldwise.app.accounts import account_names, open_account
from foldwise.cli.main import main
from foldwise.forecasting.workers import open_workers
from foldwise.provider.bulk import learn_users
from foldwise.provider.users import User, find_users
from foldwise.sorting.snapshot import unpack
from tests.support.cluster import dask_cluster
from tests.support.provider import write_history
from tests.support.servers import wait_until


def learn(*arguments):
    return CliRunner().invoke(main, ["provider", "learn", *map(str, arguments)])


def census(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def test_users_are_found_by_dovecots_variables_or_in_a_table(tmp_path):
    root = tmp_path / "mail [1]"
    ann, bo = (root / "example.org" / name / "Maildir" for name in ("ann", "bo"))
    for maildir in (ann, bo):
        maildir.mkdir(parents=True)
    both = [User("ann@example.org", str(ann)), User("bo@example.org", str(bo))]
    assert find_users(f"maildir:{root}/%d/%n/Maildir/:LAYOUT=fs") == both
    assert find_users(f"{root}/%{{user | domain}}/%{{user | username}}/Maildir") == both
    assert [user.name for user in find_users(f"{root}/example.org/%u/Maildir")] == ["ann", "bo"]
    (tmp_path / "users").mkdir()
    for user in both:
        pl.DataFrame([user], ["user", "location"], orient="row").write_parquet(
            tmp_path / f"users/{user.name}.parquet"
        )
    assert find_users(str(tmp_path / "users")) == both


@pytest.mark.parametrize(
    ("where", "cause"), [("", "%u"), ("%u/none", "No user's mail"), ("%d", "names no user")]
)
def test_a_wrong_place_is_explained(tmp_path, where, cause):
    result = learn(tmp_path / where)
    assert (result.exit_code, cause in result.output) == (2, True)


def test_a_home_folder_is_not_taken_for_the_maildir(tmp_path):
    maildir = write_history(tmp_path / "homes/ann/Maildir", days=1)
    result = learn(tmp_path / "homes/%u")
    assert (result.exit_code, f"Is the Maildir {maildir}?" in result.output) == (1, True)
    assert account_names() == []


def test_mail_is_only_read_and_one_failure_stops_no_other_user(tmp_path):
    mail = tmp_path / "mail"
    for name in ("ann", "cy"):
        write_history(mail / name, days=5)
    (mail / "bo").mkdir()
    before = census(mail)
    result = learn(mail / "%u", "--events", tmp_path / "events", "--json")
    learned = json.loads(result.output)
    assert (result.exit_code, learned["users"], learned["messages"], list(learned["failures"])) == (
        1,
        2,
        30,
        ["bo"],
    )
    assert census(mail) == before
    assert account_names() == ["ann", "cy"]
    counts = pl.read_parquet(tmp_path / "events").group_by("user", "category").len()
    assert sorted(counts.rows()) == [
        (u, c, 5) for u in ("ann", "cy") for c in ("Bills", "Büro/Plans", "INBOX")
    ]
    assert json.loads(learn(mail / "%u", "--json").output)["messages"] == 0
    assert "not empty" in learn(mail / "%u", "--events", tmp_path / "events").output


def test_a_cluster_that_loses_a_worker_learns_the_same(tmp_path, monkeypatch):
    users = [User(f"user{n}", str(write_history(tmp_path / f"mail/{n}", days=20 + n))) for n in range(16)]
    now = time.time()

    def outcome(label, address=None):
        with open_workers(address) as workers:
            learned = learn_users(users, workers, now, budget=0.02, events=tmp_path / f"{label}-events")
        models = []
        for user in users:
            with open_account(user.name) as account:
                arrays = unpack(account.model.sorter().snapshot())
            models.append({name: repr(array.tolist()) for name, array in arrays.items()})
        return learned.users, models, pl.read_parquet(tmp_path / f"{label}-events").rows()

    local = outcome("local")
    with dask_cluster(tmp_path) as cluster, ThreadPoolExecutor(1) as meanwhile:
        monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "shard"))  # The workers have another.
        spread = meanwhile.submit(outcome, "cluster", cluster.address)
        wait_until(lambda: len(list(tmp_path.glob("shard/accounts/user*"))) >= 4, 90)
        assert not spread.done()
        cluster.workers[0].kill()
        assert spread.result() == local
