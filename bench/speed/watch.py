"""The memory of `watch`, on 50,000 simulated messages in 100 folders: `python -m bench.speed.watch WORK`.

It needs Linux. The account is built in WORK once, and used again.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path

import psutil

from bench.speed.commands import FOLDWISE
from bench.speed.simulated import write_maildir
from foldwise.app.watch.notifier import ROUND_SECONDS
from tests.support.mail import raw_message
from tests.support.servers import free_port, wait_until

MESSAGES, FOLDERS = 50_000, 100
IDLE_SECONDS = 15


def measure(label: str, inbox: Path, *options: str) -> None:
    """New mail waits for it, so that it loads the sorter."""
    (inbox / "new" / f"{time.time_ns()}.bench").write_bytes(raw_message(label, at=time.time()))
    with psutil.Popen([FOLDWISE, "watch", *options], stdout=subprocess.DEVNULL) as watch:
        try:
            time.sleep(ROUND_SECONDS + 5)
            wait_until(lambda: watch.cpu_percent(interval=3) < 5, seconds=300)
            start = sum(watch.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            idle = (sum(watch.cpu_times()[:2]) - start) / IDLE_SECONDS
            status = Path(f"/proc/{watch.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
            resident = watch.memory_info().rss / 2**20
            print(f"{label}: {resident:.0f} MB, at its peak {peak:.0f} MB; {idle:.2%} of a core while idle")
        finally:
            watch.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    os.environ["FOLDWISE_HOME"] = str(work / "state")
    mail = write_maildir(work / "mail", MESSAGES, FOLDERS + 1)
    subprocess.run([FOLDWISE, "add", "bench", mail], check=True, stdout=subprocess.DEVNULL)
    monitored = ["--health-port", "0", "--notify", f"json://127.0.0.1:{free_port()}"]
    measure("alone", mail / "INBOX")
    measure("with health and notifications", mail / "INBOX", *monitored)
    measure("with the page too", mail / "INBOX", *monitored, "--web")
