"""`foldwise serve` with many accounts: python -m bench.provider.daemon STATE [MAILBOX...]

Each MAILBOX, and invented mail, gives one account: its oldest 2,000 messages (`--learned`) are learned with
`provider learn`, and the next 200 are the ones classified. The accounts' state is then copied under 1,000
names (`--accounts`). All that is kept in the folder STATE (3 GB), and reused if it is there.
"""

import argparse
import os
import random
import shutil
import socket
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from statistics import median, quantiles

import psutil

from foldwise.app.demo.invented.year import invent_year
from foldwise.forecasting.workers import Threads
from foldwise.mail.parsing import Unreadable, parse_message
from foldwise.mailboxes.local import open_source
from foldwise.provider.bulk import learn_users
from foldwise.provider.users import User
from foldwise.store.files import account_directory
from foldwise.store.store import Store
from tests.support.mail import put
from tests.support.provider import Served

LEARNED, PROBES = 2000, 200
REQUESTS = 10_000
CLIENTS = 8
MEGABYTE = 1e6


def mail_of(mailbox):
    """Time, folder and bytes of each distinct message, oldest first."""
    source, found = open_source(mailbox), {}
    for folder in source.folders():
        for _, raw, stored_at in source.fetch(
            folder.name, [entry.key for entry in source.entries(folder.name)]
        ):
            try:
                message = parse_message(raw, stored_at)
            except Unreadable:
                continue
            name = "INBOX" if folder.role == "inbox" else folder.name.replace(".", "_")
            found[message.identity] = (message.arrived, name, raw)
    return sorted(found.values())


def build(state, mailboxes, accounts, size):
    letters = invent_year(1, time.time(), days=size // 4)
    invented = [(each.arrived, each.folder or "INBOX", each.raw) for each in letters]
    kinds = [invented, *map(mail_of, mailboxes)]
    for kind, mail in enumerate(kinds):
        assert len(mail) >= size + PROBES, f"mailbox {kind} has only {len(mail)} messages"
        with tempfile.TemporaryDirectory() as maildir:
            for at, folder, raw in mail[:size]:
                put(maildir, folder, raw, flags="S", at=at)
            started = time.process_time()
            learned = learn_users([User(f"user{kind}", maildir)], Threads(), time.time(), budget=0.02)
            print(f"learned {learned.messages} messages in {time.process_time() - started:.2f} s of CPU")
        probes = state / "probes" / str(kind)
        probes.mkdir(parents=True, exist_ok=True)
        for number, (_, _, raw) in enumerate(mail[size : size + PROBES]):
            (probes / str(number)).write_bytes(raw)
    for number in range(len(kinds), accounts):
        name = f"user{number}"
        shutil.copytree(account_directory(f"user{number % len(kinds)}"), account_directory(name))
        store = Store(account_directory(name))
        store.settings.set("profile", store.profile()._replace(name=name)._asdict())
        store.close()
    (state / "built").touch()


class Client:
    """Bare sockets, so that the load takes little of the two cores."""

    def __init__(self, path, probes):
        self.path, self.probes, self.dice = str(path), probes, random.Random(0)
        self.filed = Counter()

    def send(self, number):
        """On a new connection, as the hook does."""
        raw = self.dice.choice(self.probes[number % len(self.probes)])
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self.path)
        head = b"POST /classify?account=user%d HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % (number, len(raw))
        connection.sendall(head + raw)
        return connection

    def receive(self, connection):
        with connection:
            answer = b"".join(iter(lambda: connection.recv(65536), b""))
        assert answer.startswith(b"HTTP/1.1 200"), answer
        self.filed[b"\r\nfoldwise-folder:" in answer] += 1

    def latencies(self, numbers):
        times = []
        for number in numbers:
            started = time.perf_counter()
            self.receive(self.send(number))
            times.append(1000 * (time.perf_counter() - started))
        return f"median {median(times):.2f} ms, p99 {quantiles(times, n=100)[98]:.2f} ms"

    def rate(self, numbers):
        selector, started = DefaultSelector(), time.perf_counter()
        waiting = list(numbers)
        while waiting or selector.get_map():
            while waiting and len(selector.get_map()) < CLIENTS:
                selector.register(self.send(waiting.pop()), EVENT_READ)
            for key, _ in selector.select():
                selector.unregister(key.fileobj)
                self.receive(key.fileobj)
        return len(numbers) / (time.perf_counter() - started)


@contextmanager
def cpu_of(process, requests):
    before = sum(process.cpu_times()[:2])
    yield
    print(f"  {(sum(process.cpu_times()[:2]) - before) / requests * 1000:.2f} ms of the daemon's CPU each")


def size_on_disk(directory):
    return sum(path.stat().st_blocks * 512 for path in [directory, *directory.iterdir()])


def drop_from_page_cache(directory):
    for path in directory.iterdir():
        descriptor = os.open(path, os.O_RDONLY)
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        os.close(descriptor)


def peak_resident(process):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024


def main(state, mailboxes, accounts, learned):
    state = state.absolute()
    os.environ["FOLDWISE_HOME"] = str(state)
    if not (state / "built").exists():
        build(state, mailboxes, accounts, learned)
    probes = [
        [path.read_bytes() for path in sorted(kind.iterdir())]
        for kind in sorted((state / "probes").iterdir())
    ]
    directories = [account_directory(f"user{number}") for number in range(accounts)]
    os.sync()
    for directory in directories:
        drop_from_page_cache(directory)
    with tempfile.TemporaryDirectory() as run, Served("--socket", f"{run}/socket") as served:
        client, process = Client(served.address, probes), psutil.Process(served.process.pid)
        print(f"resident at the start: {process.memory_info().rss / MEGABYTE:.0f} MB")
        print(f"model on disk, not in the page cache: {client.latencies(range(accounts))}")
        with cpu_of(process, accounts):
            print(f"model on disk, second round: {client.latencies(range(accounts))}")
        loads, in_memory = (
            served.metric("foldwise_account_loads"),
            int(served.metric("foldwise_open_accounts")),
        )
        print(f"{loads:.0f} loads in {2 * accounts} requests; {in_memory} accounts stay in memory")
        warm = client.dice.choices(range(accounts - in_memory, accounts), k=REQUESTS)
        print(f"model in memory, one client: {client.latencies(warm)}")
        with cpu_of(process, REQUESTS):
            print(f"model in memory, {CLIENTS} clients: {client.rate(warm):.0f} a second")
        assert served.metric("foldwise_account_loads") == loads
        anyone = client.dice.choices(range(accounts), k=3 * accounts)
        print(f"any of the {accounts} accounts, {CLIENTS} clients: {client.rate(anyone):.0f} a second")
        print(f"resident at most: {peak_resident(process) / MEGABYTE:.0f} MB, with --memory 1024")
        print(f"answers that named a folder: {client.filed[True] / client.filed.total():.0%}")
        sizes = [size_on_disk(directory) / MEGABYTE for directory in directories]
        print(f"on disk: mean {sum(sizes) / accounts:.2f} MB an account, most {max(sizes):.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("state", type=Path)
    parser.add_argument("mailboxes", nargs="*")
    parser.add_argument("--accounts", type=int, default=1000)
    parser.add_argument("--learned", type=int, default=LEARNED)
    main(**vars(parser.parse_args()))
