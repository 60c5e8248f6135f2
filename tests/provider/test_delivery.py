"""End to end: LMTP and IMAP on a real Dovecot, the hook, and the daemon."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from foldwise.app.accounts import open_account
from foldwise.app.teaching import teaching
from foldwise.provider.dovecot.files import DEADLINE
from tests.support.commands import run
from tests.support.imap_client import MailClient
from tests.support.kinds import mail_of_kind, urgent_mail
from tests.support.mail import DAY, files_in, raw_message
from tests.support.provider import SENDERS, DeliveringDovecot, learn_history, send, usual_mail

SETTINGS = """
namespace inbox {
  mailbox Verwerfen {
    special_use = \\Trash
  }
}
lmtp_save_to_detail_mailbox = yes
"""


@pytest.fixture(scope="module")
def dovecot(shared_home):
    with DeliveringDovecot(SETTINGS) as dovecot, dovecot.daemon() as dovecot.served:
        yield dovecot
        assert "Panic" not in dovecot.log()
        assert "Error" not in dovecot.log()


@pytest.fixture
def private_home(shared_home):
    return shared_home


class Customer(MailClient):
    def __init__(self, dovecot):
        user = dovecot.new_user()
        learn_history(user, dovecot.maildir(user))
        dovecot.hand_over(dovecot.maildir(user).parent)
        super().__init__(dovecot, user)

    def receive(self, raw):
        """Gives the message as stored."""
        self.server.deliver(self.user, raw)
        [stored] = self.copies(raw)
        return stored

    def copies(self, raw):
        return [stored for stored in self.mail() if stored.raw.endswith(raw)]

    def moves(self):
        self.server.settle()
        with open_account(self.user) as account:
            return [(move.target, move.outcome) for move in reversed(account.store.journal.moves())]


@pytest.fixture
def person(dovecot):
    customer = Customer(dovecot)
    yield customer
    customer.imap.logout()


def test_mail_is_filed_unread_and_follows_a_correction(person):
    assert person.receive(usual_mail("INBOX")).folder == "INBOX"
    assert person.receive(usual_mail("Büro/Plans")).folder == "Büro/Plans"
    bill = person.receive(usual_mail("Bills"))
    assert (bill.folder, bill.flags) == ("Bills", frozenset())

    person.move(bill, "Büro/Plans")
    assert person.moves() == [("Büro/Plans", "unseen"), ("Bills", "corrected")]
    places = []
    while "Büro/Plans" not in places and len(places) < 30:
        bill = person.receive(usual_mail("Bills"))
        places.append(bill.folder)
        if bill.folder == "INBOX":
            person.move(bill, "Büro/Plans")
    assert "Bills" not in places
    assert places[-1] == "Büro/Plans"


def test_mail_that_is_read_and_left_is_confirmed_a_week_later(person):
    read, _ = person.receive(usual_mail("Bills")), person.receive(usual_mail("Bills"))
    person.flag(read, "S")
    assert person.moves() == [("Bills", "unseen")] * 2
    with open_account(person.user) as account, teaching(account, time.time() + 8 * DAY):
        pass
    assert person.moves() == [("Bills", "confirmed"), ("Bills", "unseen")]


@pytest.mark.parametrize("trash", ["Verwerfen", "Verwerfen/Old"])
def test_the_servers_own_trash_is_no_correction(person, trash):
    person.create(trash)
    person.move(person.receive(usual_mail("Bills")), trash)
    assert person.moves() == [("Bills", "unseen")]


def test_the_persons_own_rules_win_and_are_not_recorded_as_moves(person, dovecot):
    person.create("Mine")
    for rule, folders in {
        'fileinto "Mine";': ["Mine"],
        'fileinto "INBOX";': ["INBOX"],
        "keep; stop;": ["INBOX"],
        'fileinto :copy "Mine";': ["INBOX", "Mine"],
        'addflag "\\\\Flagged";': ["INBOX"],
        "discard;": [],
    }.items():
        script = f'require ["fileinto", "copy", "imap4flags"]; if header :is "x-rule" "yes" {{ {rule} }}'
        dovecot.set_own_script(person.user, script)
        dovecot.deliver(person.user, raw := usual_mail("Bills", x_rule="yes"))
        assert [stored.folder for stored in person.copies(raw)] == folders, rule
    dovecot.deliver(f"{person.user}+Mine", raw := usual_mail("Bills"))
    assert [stored.folder for stored in person.copies(raw)] == ["Mine"]
    assert person.moves() == []

    dovecot.set_own_script(person.user, 'if header :is "x-rule" "yes" { keep; stop; }')
    assert person.receive(usual_mail("Bills")).folder == "Bills"


def test_a_deleted_folder_is_not_made_again(person):
    person.delete("Bills")
    assert [person.receive(usual_mail("Bills")).folder for _ in range(2)] == ["INBOX"] * 2
    assert "Bills" not in person.folders()
    assert person.moves() == []


def test_a_late_answer_is_not_a_move(person, dovecot):
    dovecot.served.process.send_signal(signal.SIGSTOP)
    try:
        started = time.monotonic()
        dovecot.deliver(person.user, raw := usual_mail("Bills"))
        waited = time.monotonic() - started
    finally:
        dovecot.served.process.send_signal(signal.SIGCONT)
    assert DEADLINE <= waited < 10  # Dovecot's own limit.
    assert [stored.folder for stored in person.copies(raw)] == ["INBOX"]
    assert person.moves() == []


def test_a_correction_made_while_the_daemon_is_down_is_learned(person, dovecot):
    bill = person.receive(usual_mail("Bills"))
    dovecot.served.kill()
    person.move(bill, "INBOX")
    dovecot.served.start()
    assert person.moves() == [("Bills", "corrected")]
    assert person.receive(usual_mail("Bills")).folder == "INBOX"


def test_reports_wait_while_another_process_has_the_account(person, dovecot):
    bill = person.receive(usual_mail("Bills"))
    dovecot.settle()
    with open_account(person.user) as account, account.lock():
        person.move(bill, "INBOX")
        assert person.receive(usual_mail("Büro/Plans")).folder == "INBOX"  # The correction may bear on it.
        assert len(dovecot.reports()) == 2
    assert person.moves() == [("Bills", "corrected")]


def test_deliveries_at_once_keep_to_the_limit_on_bursts(dovecot):
    def filed(threads):
        person = Customer(dovecot)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: dovecot.deliver(person.user, usual_mail("Bills")), range(30)))
        return len(person.moves())

    assert 0 < filed(8) <= filed(1) < 30


def test_headers_name_neither_the_account_nor_the_folder(person, dovecot):
    forged = {"delivered_to": person.user, "x_foldwise_folder": "Bills", "foldwise_folder": "Bills"}
    stranger = MailClient(dovecot, dovecot.new_user())
    stranger.create("Bills")
    dovecot.deliver(stranger.user, usual_mail("Bills", to=person.user, **forged))
    assert [stored.folder for stored in stranger.mail()] == ["INBOX"]
    assert person.receive(usual_mail("INBOX", **forged)).folder == "INBOX"
    assert person.moves() == []


def test_a_personal_script_cannot_run_the_hook(shared_home):
    with DeliveringDovecot() as dovecot:
        dovecot.set_own_script("bob", 'require "vnd.dovecot.execute"; execute "foldwise" ["moved", "Bills"];')
        dovecot.deliver("bob", raw_message())
        assert len(files_in(dovecot.maildir("bob"), "INBOX")) == 1
        assert "vnd.dovecot.execute" in (dovecot.directory / "home/bob/.dovecot.sieve.log").read_text()


def test_large_and_broken_mail_arrives_whole(person):
    large = usual_mail("Bills") + b"Terms and conditions apply to the meter.\n" * 80_000
    for raw in (large, b"Subject: =?x?\n\n\xff\xfe\n", b"X-Long: " + b"a\n " * 70_000 + b"a\n\nText\n"):
        assert person.receive(raw).flags == frozenset()


def test_no_mail_is_lost_or_altered_while_the_daemon_is_killed_and_frozen(person, dovecot):
    served = dovecot.served
    faults = {
        400: served.kill,
        800: served.start,
        1200: lambda: served.process.send_signal(signal.SIGSTOP),
        1600: lambda: served.process.send_signal(signal.SIGCONT),
    }
    kinds = ["Bills", "Büro/Plans", "INBOX"]
    sent = [usual_mail(kinds[number % 3]) for number in range(2000)]
    before = {stored.raw for stored in person.mail()}
    with dovecot.lmtp() as lmtp, ThreadPoolExecutor(1) as meanwhile:
        for number, raw in enumerate(sent):
            if number in faults:
                meanwhile.submit(faults[number])
            send(lmtp, person.user, raw)

    arrived = [stored for stored in person.mail() if stored.raw not in before]
    # Dovecot puts Return-Path, Delivered-To and Received before each.
    assert sorted(stored.raw[stored.raw.index(b"\nFrom: ") + 1 :] for stored in arrived) == sorted(sent)
    assert not any(stored.flags for stored in arrived)
    filed = sorted(stored.folder for stored in arrived if stored.folder != "INBOX")
    assert filed
    assert sorted(target for target, _ in person.moves()) == filed
    with open_account(person.user) as account:
        assert account.store.messages.count() == len(before) + len(sent)


def test_kinds_file_into_a_folder_as_soon_as_it_is_made(person):
    run("provider", "kinds", person.user, "on")
    assert person.receive(mail_of_kind("newsletter", 1)).folder == "INBOX"
    person.create("Newsletters")
    assert person.receive(mail_of_kind("newsletter", 2)).folder == "Newsletters"
    assert person.receive(mail_of_kind("parcel", 3)).folder == "INBOX"
    assert person.moves() == [("Newsletters", "unseen")]
    assert "Orders" not in person.folders()


def test_urgent_mail_from_a_filed_sender_stays(person):
    assert person.receive(urgent_mail("payment", sender=SENDERS["Bills"])).folder == "INBOX"
