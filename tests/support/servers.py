"""Throw-away IMAP servers on loopback: what they share, and pymap and Cyrus. Dovecot has its own file."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import count
from pathlib import Path

import trustme
from imapclient import IMAPClient

from foldwise.mailboxes.imap.credentials import Credentials, save_credentials
from foldwise.mailboxes.imap.location import parse_location

PASSWORD = "correct-horse"


@cache
def authority():
    return trustme.CA()


@cache
def certificate():
    return authority().issue_cert("localhost", "127.0.0.1")


@cache
def server_context():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate().configure_cert(context)
    return context


def write_ca_file(directory):
    directory.mkdir(parents=True, exist_ok=True)
    authority().cert_pem.write_to_path(directory / "ca.pem")
    return directory / "ca.pem"


def save_login(directory, location):
    """Leaves in `directory` what signing in would."""
    ca_file = str(write_ca_file(directory))
    save_credentials(directory, Credentials(parse_location(location), ca_file, f"echo {PASSWORD}"))
    return directory


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.01)
    return result


class ServerProcess:
    """A context manager. `port` takes logins without TLS, for the test's own client and the proxy."""

    def __init__(self):
        # Socket paths must be short, so this is not under pytest's temporary folder.
        self.directory = Path(tempfile.mkdtemp(prefix="imap-"))
        self.directory.chmod(0o755)
        self.port = free_port()
        owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.owner, self.group = owner.pw_name, grp.getgrgid(owner.pw_gid).gr_name
        self._numbers = count()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.directory, ignore_errors=True)

    def start(self):
        self.process = self._spawn()
        wait_until(self._greets)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def new_user(self):
        """An account with no mail, whose password is PASSWORD."""
        return f"user{next(self._numbers)}"

    def client(self, user):
        """Another mail client, as the person would use."""
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=60)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client._imap.debug = 0
        client.normalise_times = False
        client.login(user, PASSWORD)
        return client

    def hand_over(self, path):
        """Gives files that the test wrote to the user that the server runs as."""
        for each in [path, *path.rglob("*")] if os.geteuid() == 0 else []:
            shutil.chown(each, self.owner, self.group)

    def _unprivileged(self):
        return {"user": self.owner, "group": self.group, "extra_groups": []} if os.geteuid() == 0 else {}

    def _greets(self):
        assert self.process.poll() is None, f"the server ended with status {self.process.returncode}"
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=10) as probe:
                return probe.recv(4) == b"* OK"
        except OSError:
            return False


class Pymap(ServerProcess):
    """Has MOVE, UIDPLUS and OBJECTID; lacks NAMESPACE, CONDSTORE and LIST-STATUS."""

    def new_user(self):
        """It has one account, which is emptied."""
        with self.client("alice") as client:
            for _, _, name in sorted(client.list_folders(), key=lambda listed: -len(listed[2])):
                if name != "INBOX" and client.folder_exists(name):
                    client.delete_folder(name)
            client.select_folder("INBOX")
            client.delete_messages(client.search())
            client.expunge()
        return "alice"

    def _spawn(self):
        options = f"--no-service managesieve --host 127.0.0.1 --port {self.port} --no-tls"
        backend = f"dict --demo-user alice --demo-password {PASSWORD}"
        program = [sys.executable, "-c", "from pymap.main import main; main()"]
        return subprocess.Popen([*program, *options.split(), *backend.split()], stderr=subprocess.DEVNULL)


CYRUS_SETTINGS = """\
configdirectory: {d}/conf
defaultpartition: default
partition-default: {d}/part
sievedir: {d}/sieve
idlesocket: {d}/conf/socket/idle
notifysocket: {d}/conf/socket/notify
cyrus_user: {owner}
cyrus_group: {group}
servername: localhost
admins: admin
allowplaintext: yes
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN LOGIN
altnamespace: no
unixhierarchysep: no
"""
CYRUS_SERVICES = """\
START {{
 recover cmd="{bin}/ctl_cyrusdb -C {d}/imapd.conf -r"
}}
SERVICES {{
 imap cmd="{bin}/imapd -C {d}/imapd.conf" listen="127.0.0.1:{port}" proto="tcp4" prefork=0
}}
DAEMON {{
 idled cmd="{bin}/idled -C {d}/imapd.conf"
}}
"""


class Cyrus(ServerProcess):
    """Runs from Debian packages unpacked under `root`, since they conflict with Dovecot's."""

    def __init__(self, root):
        super().__init__()
        self._root = Path(root)

    def new_user(self):
        user = super().new_user()
        with self.client("admin") as admin:
            admin.create_folder(f"user.{user}")
        return user

    def _spawn(self):
        d, programs = self.directory, self._root / "usr/lib/cyrus/bin"
        for name in ("conf/db", "conf/socket", "conf/proc", "conf/lock", "part", "sieve"):
            (d / name).mkdir(parents=True, exist_ok=True)
        (d / "imapd.conf").write_text(CYRUS_SETTINGS.format(d=d, owner=self.owner, group=self.group))
        (d / "cyrus.conf").write_text(CYRUS_SERVICES.format(d=d, bin=programs, port=self.port))
        self.hand_over(d)
        libraries = [*self._root.glob("**/lib/*-linux-gnu"), self._root / "usr/lib/cyrus"]
        return subprocess.Popen(
            [programs / "master", "-C", d / "imapd.conf", "-M", d / "cyrus.conf", "-p", d / "pid", "-D"],
            env={"CYRUS_USER": self.owner, "LD_LIBRARY_PATH": ":".join(map(str, libraries))},
            stderr=subprocess.DEVNULL,
            cwd=d,
            **self._unprivileged(),
        )
