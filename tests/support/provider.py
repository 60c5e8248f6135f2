"""A running `foldwise serve`, and a Dovecot (2.3 or 2.4, whichever is installed) that delivers through it."""

import json
import smtplib
import socket
import subprocess
import sys
import time
from functools import cache
from http.client import HTTPConnection
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, urlencode

from imapclient import imap_utf7

from foldwise.forecasting.workers import Threads
from foldwise.provider.bulk import learn_users
from foldwise.provider.dovecot.files import write_files
from foldwise.provider.dovecot.site import Site
from foldwise.provider.spool import HEARTBEAT, spool_of
from foldwise.provider.users import User
from tests.support.dovecot import PROGRAM, Dovecot
from tests.support.mail import DAY, put, raw_message
from tests.support.servers import wait_until

DELIVERY_2_3 = """\
protocols = imap lmtp
postmaster_address = postmaster@example.org
"""
SETTINGS_2_4 = """\
dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
base_dir = {d}/run
state_dir = {d}/state
log_path = {d}/log
listen = 127.0.0.1
protocols = imap lmtp
postmaster_address = postmaster@example.org
default_internal_user = {owner}
default_internal_group = {group}
default_login_user = {owner}
ssl = no
mail_driver = maildir
mail_path = ~/Maildir
mail_uid = {owner}
mail_gid = {group}
mail_home = {d}/home/%{{user}}
mail_fsync = never
first_valid_uid = 1
passdb passwd-file {{
  passwd_file_path = {d}/users
}}
userdb passwd-file {{
  passwd_file_path = {d}/users
}}
namespace inbox {{
  inbox = yes
  separator = /
}}
sieve_script personal {{
  path = ~/sieve
  active_path = ~/.dovecot.sieve
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


class Answer(NamedTuple):
    status: int
    body: object


class UnixConnection(HTTPConnection):
    def __init__(self, path):
        super().__init__("localhost")
        self._path = str(path)

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(60)
        self.sock.connect(self._path)


class Served:
    """A context manager. It keeps its accounts under the FOLDWISE_HOME that is set when it starts."""

    def __init__(self, *options):
        self.options, self.headers = list(map(str, options)), {}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        command = [sys.executable, "-m", "foldwise", "serve", *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        with self.process.stdout as output:
            self.address = output.readline().removeprefix("Listening on ").strip()
        assert self.request("GET", "/health").status == 200

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        if self.address.startswith("http://"):
            return HTTPConnection(self.address.removeprefix("http://"), timeout=60)
        return UnixConnection(self.address)

    def request(self, method, path, body=None, **fields):
        connection = self.connect()
        query = f"?{urlencode(fields, quote_via=quote)}" if fields else ""
        connection.request(method, path + query, body, self.headers)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        is_json = response.getheader("content-type") == "application/json"
        return Answer(response.status, json.loads(text) if is_json else text)

    def metric(self, name):
        lines = self.request("GET", "/metrics").body.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@cache
def is_dovecot_2_4():
    return bool(PROGRAM) and subprocess.check_output([PROGRAM, "--version"]).startswith(b"2.4")


class DeliveringDovecot(Dovecot):
    """`settings` are the provider's own. What `foldwise provider dovecot` writes comes after them."""

    def __init__(self, settings="", *, hooked=True, **options):
        super().__init__(DELIVERY_2_3, **options)
        d = self.directory
        own = self.config.read_text()
        if is_dovecot_2_4():
            own = SETTINGS_2_4.format(d=d, owner=self.owner, group=self.group, port=self.port)
        own += settings.replace("{d}", str(d)) + "\n"
        self.config.write_text(own)
        self.socket = d / "foldwise.sock"
        if hooked:
            self.written = write_files(d / "foldwise", self.socket, Site.read(self.config))
            self.config.write_text(f"{own}!include {self.written.settings}\n")

    def daemon(self, *options):
        """Start it after Dovecot, which takes over every file in its folder."""
        return Served("--socket", self.socket, "--group", self.group, *options)

    def lmtp(self):
        return smtplib.LMTP(str(self.directory / "run/lmtp"), timeout=60)

    def deliver(self, user, raw):
        with self.lmtp() as lmtp:
            send(lmtp, user, raw)

    def set_own_script(self, user, script, name=".dovecot.sieve"):
        path = self.directory / "home" / user / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(script)
        path.with_suffix(".svbin").unlink(missing_ok=True)
        self.hand_over(self.directory / "home" / user)

    def reports(self):
        return [path for path in spool_of(self.socket).iterdir() if path.name != HEARTBEAT]

    def settle(self):
        """Waits until the daemon has learned all that the hooks reported."""
        wait_until(lambda: not self.reports(), 120)


def send(lmtp, user, raw):
    lmtp.sendmail("sender@example.org", [user], raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


SENDERS = {
    "Bills": "billing@water.example",
    "Büro/Plans": "planner@office.example",
    "INBOX": "ann@home.example",
}
TOPICS = {
    "Bills": ("Your water bill", "The amount due for your meter reading is below."),
    "Büro/Plans": ("Desk plan", "The rota of desks and meeting rooms has changed."),
    "INBOX": ("Dinner", "Shall we cook together and watch a film?"),
}
_serial = count()


def usual_mail(folder, at=None, **headers):
    """A message of the kind that the person of `write_history` keeps in `folder`."""
    subject, text = TOPICS[folder]
    return raw_message(
        f"{subject} {next(_serial)}", text, sender=SENDERS[folder], at=at or time.time(), **headers
    )


def write_history(maildir, days=120):
    """A message a day for each folder, up to ten days ago: enough to earn filing."""
    for day in range(days):
        for folder in SENDERS:
            at = time.time() - (10 + day) * DAY
            put(maildir, imap_utf7.encode(folder).decode(), usual_mail(folder, at), flags="S", at=at)
    return maildir


def learn_maildir(name, maildir):
    learned = learn_users([User(name, str(maildir))], Threads(), time.time(), budget=0.02)
    assert not learned.failures


def learn_history(name, maildir, days=120):
    learn_maildir(name, write_history(maildir, days))
