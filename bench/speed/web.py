"""The page in Chromium, on 50,000 simulated messages in 100 folders: `python -m bench.speed.web WORK`.

The account is built in WORK once, and used again. Each answer that is timed is then undone.
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

from bench.speed.commands import FOLDWISE
from bench.speed.simulated import MESSAGES_A_DAY, write_maildir
from foldwise.app.accounts import create_account
from foldwise.app.folders import own_folders
from foldwise.app.moving import file_by_hand
from foldwise.app.sort import sort_inbox
from tests.support.browser import chromium, press, settle

MESSAGES, FOLDERS = 50_000, 100
SORTED_DAYS = 30  # Their mail passes through the inbox, so that History has thousands of moves.
CORRECTIONS = 50
VISITS, KEYS = 10, 30
PAGES = (
    "review?tab=recent",
    "review?tab=older",
    "tidy",
    "history",
    "history?q=nowhere",
    "history?outcome=corrected",
    "folders",
    "outlook",
)
LOADED = "performance.getEntriesByType('navigation')[0].loadEventEnd"
# From the key to the frame that shows the next message, and to the one that shows its fresh guesses.
STOPWATCH = """() => {
  const letter = document.querySelector(".letter"), main = document.querySelector("main");
  const until = (holds) => new Promise((done) => {
    const look = () => holds() ? done(performance.now()) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
  window.laps = new Promise((done) => addEventListener("keydown", async ({ timeStamp }) => {
    const ends = [until(() => !letter.isConnected), until(() => !main.ariaBusy)];
    done((await Promise.all(ends)).map((end) => end - timeStamp));
  }, { once: true, capture: true }));
}"""


def build(work: Path) -> None:
    if (work / "built").exists():
        return
    shutil.rmtree(work / "state", ignore_errors=True)
    mail, held = write_maildir(work / "mail", MESSAGES, FOLDERS + 1), work / "held"
    held.mkdir(exist_ok=True)
    latest = sorted(mail.glob("*/cur/*"), key=lambda path: path.name)[-SORTED_DAYS * MESSAGES_A_DAY :]
    latest = [path.rename(held / path.name) for path in latest]
    with create_account("bench", str(mail), budget=0.2) as account:
        for start in range(0, len(latest), MESSAGES_A_DAY):
            day = latest[start : start + MESSAGES_A_DAY]
            for path in day:
                path.rename(mail / "INBOX" / "cur" / path.name)
            sort_inbox(account, float(day[-1].name.partition(".")[0]))
        for move in account.store.journal.moves(limit=CORRECTIONS):
            other = next(folder for folder in own_folders(account) if folder != move.target)
            file_by_hand(account, account.store.messages.find(move.identity), other, time.time())
        (work / "built").write_text(f"{len(account.store.journal.moves()):,} moves in History")


def report(what: str, milliseconds: list[float], remark: str = "") -> None:
    print(f"{what:34} median {median(milliseconds):5.0f} ms  worst {max(milliseconds):5.0f} ms  {remark}")


class Cpu:
    """CPU time of the server, and of the browser with its driver. A busy machine distorts it less."""

    def __init__(self, server: psutil.Process) -> None:
        self._groups = [server], [each for each in psutil.Process().children(True) if each.pid != server.pid]
        self._start = self._spent()

    def each_of(self, count: int) -> str:
        server, browser = (
            1000 * (now - then) / count for now, then in zip(self._spent(), self._start, strict=True)
        )
        return f"CPU: server {server:3.0f} ms, browser {browser:3.0f} ms"

    def _spent(self) -> list[float]:
        return [sum(sum(each.cpu_times()[:2]) for each in group) for group in self._groups]


def time_pages(page, base: str, server: psutil.Process) -> None:
    for address in PAGES:
        page.goto(f"{base}/{address}")
        page.wait_for_selector("[data-pending], [data-working]", state="detached", timeout=0)
        laps, cpu = [], Cpu(server)
        for _ in range(VISITS):
            assert page.goto(f"{base}/{address}").ok
            laps.append(page.wait_for_function(LOADED).json_value())
        report(address, laps, cpu.each_of(VISITS))


def time_keys(page, base: str, server: psutil.Process) -> None:
    page.goto(f"{base}/review?tab=older")
    laps, cpu = [], Cpu(server)
    for _ in range(KEYS):
        settle(page)
        page.evaluate(STOPWATCH)
        page.keyboard.press("1")
        laps.append(page.evaluate("window.laps"))
        assert "Filed" in page.inner_text("#notice")
    report("key to the next message", [lap[0] for lap in laps])
    report("key to its fresh guesses", [lap[1] for lap in laps], cpu.each_of(KEYS))
    for _ in range(KEYS):
        press(page, "Backspace")


def main(work: Path) -> None:
    os.environ["FOLDWISE_HOME"] = str(work / "state")
    build(work)
    print(f"{MESSAGES:,} simulated messages, {FOLDERS} folders, {(work / 'built').read_text()}", flush=True)
    with psutil.Popen([FOLDWISE, "web"], stdout=subprocess.PIPE, text=True) as server, chromium() as browser:
        try:
            page = browser.new_page()
            page.goto(server.stdout.readline().split()[-1], timeout=0)
            base = page.url.rpartition("/")[0]
            page.goto(f"{base}/outlook")
            page.wait_for_selector("[data-pending], [data-working]", state="detached", timeout=0)
            print(f"from the start to the first outlook {time.time() - server.create_time():.1f} s")
            time_pages(page, base, server)
            time_keys(page, base, server)
            print(f"server memory {server.memory_info().rss / 2**20:.0f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    main(parser.parse_args().work.absolute())
