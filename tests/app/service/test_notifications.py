"""Through Apprise, to a server on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from foldwise.app.status import record_trouble
from foldwise.app.sync import sync
from foldwise.app.watch.notifier import GOOD_ROUNDS, Notifier
from foldwise.durations import HOUR, MINUTE
from foldwise.errors import FoldwiseError
from tests.support.daemon import foldwise
from tests.support.page_mail import message


class Phone(BaseHTTPRequestHandler):
    def do_POST(self):
        pushed = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.pushed.append(f"{pushed['title']}: {pushed['message']}")
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def phone(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Phone) as server:
        server.status, server.pushed = 200, []
        server.address = f"json://me:hunter2@127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_overdue_mail_and_mail_in_junk_are_told_once_and_with_subjects_only_if_asked(account, person, phone):
    for week in range(8):
        person.put("Reports", message(f"Lab result {week}", sender="a@lab.example", days_ago=12 + 7 * week))
    sync(account, time.time())
    for _ in range(2):  # Also after a restart.
        Notifier((), phone.address, subjects=False).tell_news(time.time())
    [overdue] = phone.pushed
    assert overdue.startswith("Mail is overdue")
    assert "lab" not in overdue.lower()

    notifier = Notifier((), phone.address, subjects=True)
    notifier.tell_news(time.time())
    person.put("Junk", message("Lab result 9", sender="a@lab.example", days_ago=5))
    sync(account, time.time())
    for _ in range(2):
        notifier.tell_news(time.time())
    [junk] = phone.pushed[1:]
    assert junk.startswith("Awaited mail is in Junk")
    assert "Lab result 9" in junk


def test_trouble_is_told_after_an_hour_and_again_only_after_it_was_over(account, phone):
    def look(minutes, trouble):
        account.store.state.synced_at = now = start + minutes * MINUTE
        record_trouble(account, trouble)
        notifier.tell_news(now)
        return len(phone.pushed)

    start, notifier = time.time(), Notifier((), phone.address, subjects=False)
    assert [look(0, "Secret"), look(30, None), look(59, "Secret")] == [0, 0, 0]
    notifier, phone.status = Notifier((), phone.address, subjects=False), 500
    with pytest.raises(FoldwiseError, match="not sent"):
        look(61, "Secret")
    phone.status = 200
    assert [look(66, "Secret"), look(2000, "Another")] == [1, 1]
    assert "Secret" not in phone.pushed[0]
    for _ in range(GOOD_ROUNDS):
        look(2001, None)
    assert [look(2002, "Secret"), look(2002 + HOUR / MINUTE + 1, "Secret")] == [1, 2]


def test_the_address_can_come_from_a_file_and_is_never_shown(phone, tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    secret.write_text(f"\ufeff{phone.address}\r\n")
    monkeypatch.setenv("FOLDWISE_NOTIFY_FILE", str(secret))
    foldwise("watch", "--notify-test")
    assert len(phone.pushed) == 1
    refusal = foldwise("watch", "--notify", "nonsense://hunter2", status=2)
    assert ("does not understand" in refusal, "hunter2" in refusal) == (True, False)
