"""Cut off at any point, `tidy` loses and doubles nothing, and running it again finishes one batch."""

import time
from contextlib import ExitStack, suppress
from itertools import count

import pytest

from foldwise.app import moving
from foldwise.app.accounts import create_account, open_account
from foldwise.app.sync import sync
from foldwise.app.tidy.choices import Edits
from foldwise.app.tidy.running import carry_out, undo_tidy
from foldwise.app.undo import undo
from foldwise.mailboxes.protocol import MailboxError
from foldwise.store.database import Database
from tests.support.dovecot import Dovecot
from tests.support.heap import Heap
from tests.support.imap_client import MailClient
from tests.support.imap_proxy import Proxy
from tests.support.kinds import mail_of_kind
from tests.support.person import MaildirPerson, everything
from tests.support.servers import save_login


class Crash(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(moving, "AT_ONCE", 2)


def crashes(job, commits):
    """Runs `job` until it is about to make one commit more than `commits`."""
    made, run = count(), Database.run

    def run_or_crash(db, sql, *values):
        if sql == "COMMIT" and db._connection.total_changes != getattr(db, "seen", None):
            db.seen = db._connection.total_changes
            if next(made) == commits:
                raise Crash
        return run(db, sql, *values)

    with pytest.MonkeyPatch.context() as patch, suppress(Crash):
        patch.setattr(Database, "run", run_or_crash)
        job()
        return False
    return True


@pytest.mark.parametrize("job", ["tidy", "undo"])
def test_a_crash_before_any_commit_harms_nothing(tmp_path, monkeypatch, job):
    for commits in count():
        monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / f"home{commits}"))
        heap = Heap(MaildirPerson(tmp_path / f"mail{commits}"))
        news, bills = heap.pile("newsletter"), heap.pile("money", 1)
        before, edits = everything(heap.person), heap.plan().edits
        if job == "tidy":
            crashed = crashes(lambda: heap.tidy(edits), commits)  # noqa: B023
            heap.restart()
        heap.tidy(edits)
        assert (heap.where(*news), heap.where(*bills)) == ({"Newsletters"}, {"Money"})
        if job == "undo":
            crashed = crashes(lambda: undo_tidy(heap.account, heap.now), commits)  # noqa: B023
            heap.restart()
            undo_tidy(heap.account, heap.now)
        else:
            heap.undo()
        assert everything(heap.person) == before
        assert heap.where(*news, *bills, heap.receive("newsletter")) == {"INBOX"}
        heap.account.close()
        if not crashed:
            break
    assert commits > 8


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as dovecot:
        yield dovecot


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(
    ("command", "skip"),
    [("CREATE", 1), ("UID MOVE", 1), ("UID COPY", 0), ("UID STORE", 1), ("UID EXPUNGE", 2)],
)
def test_a_cut_connection_harms_nothing(dovecot, command, skip, when):
    name, now = dovecot.new_user(), time.time()
    with ExitStack() as stack:
        proxy = stack.enter_context(
            Proxy(dovecot, None if command == "UID MOVE" else {"UIDPLUS", "NAMESPACE"})
        )
        client = MailClient(dovecot, name)
        stack.callback(client.imap.shutdown)
        for number, kind in enumerate(["newsletter"] * 3 + ["parcel", "person"]):
            client.add("INBOX", mail_of_kind(kind, number), "S" * (number % 2))
        before = client.census()
        with create_account(name, proxy.location(name)) as account:
            save_login(account.directory, proxy.location(name))
            sync(account, now)
            fault = proxy.inject(rf"{command}\b", when=when, skip=skip, cut=True)
            with suppress(MailboxError):
                carry_out(account, Edits(), now)
        assert fault.struck
        with open_account(name) as account:
            carry_out(account, Edits(), now)
            assert sorted(each.folder for each in client.mail()) == ["INBOX", *["Newsletters"] * 3, "Orders"]
            assert client.census() == before
            assert len(undo(account, now).returned) == 4
        assert client.census() == before
