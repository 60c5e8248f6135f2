"""The daemon, through its socket."""

import signal
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from foldwise.app.accounts import account_names, open_account, remove_account
from foldwise.cli.main import main
from foldwise.provider.api import LARGEST_BODY
from foldwise.store.files import account_directory
from tests.support.mail import raw_message
from tests.support.provider import Served, learn_history, usual_mail
from tests.support.servers import wait_until


@pytest.fixture(scope="module")
def served(shared_home, tmp_path_factory):
    learn_history("ann@example.org", tmp_path_factory.mktemp("ann"))
    with Served("--socket", shared_home / "s", "--memory", 4, "--queue", 8) as served:
        yield served


@pytest.fixture
def private_home(shared_home):
    return shared_home


def lessons_of(name):
    with open_account(name) as account:
        return dict(account.store.messages.lesson_counts())


def test_classify_answers_and_changes_nothing(served):
    before = lessons_of("ann@example.org")
    for _ in range(10):
        status, answer = served.request("POST", "/classify", usual_mail("Bills"), account="ann@example.org")
        assert (status, answer["folder"], answer["reason"]) == (200, "Bills", "safe")
    assert answer["candidates"][0] == {"folder": "Bills", "probability": answer["confidence"]}
    assert (
        served.request("POST", "/classify", usual_mail("INBOX"), account="ann@example.org").body["filed"]
        is False
    )
    assert lessons_of("ann@example.org") == before


def test_filings_count_towards_the_limit_on_bursts_before_they_are_reported(served, tmp_path):
    learn_history("burst", tmp_path)
    filed = []
    for number in range(20):
        connection = served.connect()
        connection.request("POST", f"/classify?account=burst&receipt={number}", usual_mail("Bills"))
        filed.append(connection.getresponse().getheader("foldwise-folder"))
        connection.close()
    assert (filed[0], filed[1], filed[-1]) == ("Bills", "Bills", None)


def test_lessons_alone_earn_filing(served):
    for day in range(100, 0, -1):
        for folder in ("Bills", "Büro/Plans"):
            raw = usual_mail(folder, time.time() - day * 86400)
            assert served.request("POST", "/learn", raw, account="taught", folder=folder).status == 204
    assert (
        served.request("POST", "/classify", usual_mail("Bills"), account="taught").body["folder"] == "Bills"
    )


def test_accounts_are_apart_whatever_their_names_hold(served, shared_home):
    names = [
        "bo",
        "Bo",
        "bo ",
        "bo+",
        "../bo",
        "bo/",
        "bo\0",
        "bo&account=x",
        "%62o",
        "é",
        "e\u0301",
        ".",
        "x" * 320,
    ]
    for number, name in enumerate(names):
        assert (
            served.request("POST", "/learn", raw_message(), account=name, folder=f"F{number}").status == 204
        )
    assert [lessons_of(name) for name in names] == [{f"F{number}": 1} for number in range(len(names))]
    assert {account_directory(name).parent for name in names} == {shared_home / "accounts"}
    assert served.request("POST", "/classify", raw_message(), account="b") == (
        404,
        {"error": "There is no such account."},
    )
    assert 0 < served.metric("foldwise_open_account_bytes") <= 4 << 20
    assert served.metric("foldwise_open_accounts") < len(names)
    assert "example.org" not in served.request("GET", "/metrics").body


def test_erasing_leaves_nothing(served):
    served.request("POST", "/learn", raw_message(), account="gone", folder="Bills")
    assert served.request("DELETE", "/account", account="gone").status == 204
    assert not account_directory("gone").exists()
    assert served.request("POST", "/classify", raw_message(), account="gone").status == 404
    assert served.request("DELETE", "/account", account="gone").status == 404
    assert "ann@example.org" in account_names()


def test_a_lesson_is_not_written_to_an_account_that_was_removed_meanwhile(served):
    served.request("POST", "/learn", raw_message("Old"), account="again", folder="Old")
    remove_account("again")
    served.request("POST", "/learn", raw_message("New"), account="again", folder="New")
    assert lessons_of("again") == {"New": 1}


def test_the_outlook_says_what_is_overdue(served):
    for folder, days in {"Bills": range(11, 150, 7), "INBOX": range(30)}.items():
        for day in days:
            raw = usual_mail(folder, time.time() - day * 86400, auto_submitted="auto-generated")
            served.request("POST", "/learn", raw, account="weekly", folder=folder)
    status, outlook = served.request("GET", "/outlook", account="weekly", days=7)
    assert status == 200
    assert [series["sender"] for series in outlook["overdue"]] == ["billing@water.example"]
    assert outlook["expected"]
    assert served.request("GET", "/outlook", account="nobody").status == 404


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/classify", 400, "'account'"),
        ("/classify?account=a&account=b", 400, "twice"),
        ("/classify?account=%ff", 400, "UTF-8"),
        ("/classify?account=" + "x" * 321, 400, "320"),
        ("/learn?account=a", 400, "'folder'"),
        ("/learn?account=a&folder=F&raed=true", 400, "'raed'"),
        ("/learn?account=a&folder=F&read=maybe", 400, "true or false"),
        ("/learn?account=a&folder=F&event=eaten", 400, "moved, flagged"),
        ("/learn?account=a&folder=F", 422, "empty"),
        ("/outlook?account=a", 405, "Method"),
        ("/elsewhere", 404, "Not Found"),
    ],
)
def test_a_bad_request_is_told_its_cause(served, path, status, cause):
    answer = served.request("POST", path, b"")
    assert answer.status == status
    assert cause in answer.body["error"]
    assert "a" not in account_names()


def test_oversized_requests_are_refused_before_they_end(served):
    start = b"POST /classify?account=a HTTP/1.1\r\nHost: x\r\n"
    for rest, status in [
        (b"Content-Length: %d\r\n\r\n" % (LARGEST_BODY + 1), b"413"),
        (
            b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % (2 * LARGEST_BODY) + b"a" * (LARGEST_BODY + 1),
            b"413",
        ),
        (b"X-Long: " + b"a" * 40_000, b"400"),
    ]:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(served.address)
            connection.sendall(start + rest)
            assert connection.recv(12).endswith(status)


def test_connections_that_ask_nothing_are_closed(served):
    with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as stalled:
        for connection in (silent, stalled):
            connection.settimeout(60)
            connection.connect(served.address)
        stalled.sendall(b"GET /health HTTP/1.1\r\nHost: x\r\n\r\nGET /hea")
        assert silent.recv(1) == b""
        assert b"".join(iter(lambda: stalled.recv(999), b"")).count(b"HTTP/1.1") == 1


def test_a_stuck_account_is_refused_beyond_its_share_and_holds_up_no_other(served):
    def learn(subject):
        return served.request("POST", "/learn", raw_message(subject), account="stuck", folder="F").status

    learn("First")
    with open_account("stuck") as account, ThreadPoolExecutor(2) as pool:
        with account.store.db.transaction():
            waiting = [pool.submit(learn, subject) for subject in ("Second", "Third")]
            wait_until(lambda: served.metric("foldwise_queue_length") == 2)
            assert learn("Fourth") == 503
            assert served.request("POST", "/classify", raw_message(), account="ann@example.org").status == 200
        assert [each.result() for each in waiting] == [204, 204]
    assert lessons_of("stuck") == {"F": 3}


def test_acknowledged_lessons_survive_a_kill(served):
    acknowledged = []

    def teach():
        for number in range(10_000):
            raw = raw_message(f"Lesson {number}")
            acknowledged.append(served.request("POST", "/learn", raw, account="durable", folder="F").status)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(teach)
        wait_until(lambda: len(acknowledged) > 30)
        served.kill()
    served.start()
    assert set(acknowledged) == {204}
    with open_account("durable") as account:
        assert account.model.sorter().records()["F"].lessons - len(acknowledged) in (0, 1)


def test_the_socket_is_private_and_not_taken_over(served):
    assert stat.S_IMODE(Path(served.address).stat().st_mode) == 0o600
    result = CliRunner().invoke(main, ["serve", "--socket", served.address])
    assert (result.exit_code, "Another daemon" in result.output) == (2, True)


def test_a_port_needs_the_token(tmp_path):
    assert CliRunner().invoke(main, ["serve", "--port", "0"]).exit_code == 2
    with Served("--port", 0, "--token-file", tmp_path / "token") as served:
        assert served.address.startswith("http://127.0.0.1:")
        token = (tmp_path / "token").read_text().strip()
        for header, status in [
            ("", 401),
            ("Bearer ", 401),
            (f"Bearer {token}é", 401),
            (f"Bearer {token}", 200),
        ]:
            served.headers = {"Authorization": header}
            assert served.request("GET", "/metrics").status == status
        served.process.send_signal(signal.SIGTERM)
        assert served.process.wait(30) == 0
