"""Telling the person, once, of each thing that needs them."""

import threading
import time
from collections import Counter, defaultdict

from foldwise.app.accounts import account_names, open_account
from foldwise.app.health import STILL_LEARNING, find_problems
from foldwise.app.watch.alerts import Alert, mail_alerts, trouble_alert
from foldwise.app.watch.failures import describe_failure
from foldwise.app.watch.one_account import Stop, log
from foldwise.app.watch.pushing import notifications_directory, push
from foldwise.durations import DAY, HOUR, MINUTE
from foldwise.errors import FoldwiseError
from foldwise.mail.printable import printable
from foldwise.mailboxes.imap.files import read_private, write_private
from foldwise.store.files import exclusive, make_private_directory

ROUND_SECONDS = 15.0
TROUBLE_SECONDS = HOUR
GOOD_ROUNDS = 4  # Before trouble is over. Each pass clears a refused move's, until it is refused again.
SURVEY_SECONDS = 15 * MINUTE  # Or as soon as mail has come, or gone to Junk.
RETRY_SECONDS = 5 * MINUTE
REMEMBERED_SECONDS = 120 * DAY  # Longer than the outlook shows an alert.
MOST_LINES = 10


class Notifier:
    """What it has told is kept apart from the accounts, since a damaged one is news too."""

    def __init__(self, names: tuple[str, ...], address: str, *, subjects: bool) -> None:
        self._names, self._address, self._subjects = names, address, subjects
        self._good_rounds: Counter[str] = Counter()
        self._surveys: dict[str, tuple[object, list[Alert]]] = {}

    def start(self, stop: Stop) -> None:
        threading.Thread(target=self._run, args=(stop,), name="notifier", daemon=True).start()

    def tell_news(self, now: float) -> None:
        directory = notifications_directory()
        make_private_directory(directory)
        with exclusive(directory, "notifications", MINUTE):  # Two of `watch` may be running.
            path = directory / "told.json"
            before = read_private(path) or {"told": {}, "troubled": {}}
            told = {key: at for key, at in before["told"].items() if now - at < REMEMBERED_SECONDS}
            troubled = dict(before["troubled"])
            alerts = self._trouble_alerts(troubled, now) + self._mail_alerts(now)
            news = defaultdict(list)
            for alert in alerts:
                if alert.key not in told:
                    news[alert.title].append(alert)
                elif now - told[alert.key] > DAY:  # It is remembered for as long as it lasts.
                    told[alert.key] = now
            after = {"told": told, "troubled": troubled}
            # Before any push too: on a full disk, one that cannot be noted would be repeated without end.
            if news or after != before:
                write_private(path, after)
            for title, together in news.items():
                push(self._address, title, self._body(together))
                told.update((alert.key, now) for alert in together)
                write_private(path, after)

    def _run(self, stop: Stop) -> None:
        last_failure = None
        while not stop.wait(RETRY_SECONDS if last_failure else ROUND_SECONDS):
            failure = None
            try:
                self.tell_news(time.time())
            except Exception as error:
                failure = describe_failure(error)
            if failure and failure != last_failure:
                log.info("%s It will be tried again.", failure)
            last_failure = failure

    def _trouble_alerts(self, troubled: dict[str, float], now: float) -> list[Alert]:
        """Brings `troubled` up to date: since when each account has been."""
        problems = find_problems(self._names, now)
        problems = {name: text for name, text in problems.items() if text != STILL_LEARNING}
        for name in [*problems, *(troubled.keys() - problems.keys())]:
            if name in problems:
                troubled.setdefault(name, now)
                self._good_rounds[name] = 0
            elif name in self._names or not self._names:
                self._good_rounds[name] += 1
                if self._good_rounds[name] >= GOOD_ROUNDS:
                    del troubled[name]
        return [
            trouble_alert(name, problem, troubled[name])
            for name, problem in problems.items()
            if now - troubled[name] >= TROUBLE_SECONDS
        ]

    def _mail_alerts(self, now: float) -> list[Alert]:
        alerts = []
        for name in self._names or account_names():
            try:
                with open_account(name) as account:
                    messages, seen_at = account.store.messages, account.store.state.synced_at or now
                    edition = messages.count(), messages.count_kept(), seen_at // SURVEY_SECONDS
            except FoldwiseError:
                continue  # That is a trouble alert.
            if name not in self._surveys or self._surveys[name][0] != edition:
                self._surveys[name] = edition, _survey(name, now)
            alerts += self._surveys[name][1]
        return alerts

    def _body(self, alerts: list[Alert]) -> str:
        lines = list(dict.fromkeys(printable(one.full if self._subjects else one.plain) for one in alerts))
        more = [f"And {len(lines) - MOST_LINES:,} more."] if len(lines) > MOST_LINES else []
        return "\n".join(lines[:MOST_LINES] + more)


def _survey(name: str, now: float) -> list[Alert]:
    """One account's failure holds up no other's news."""
    try:
        return mail_alerts(name, now)
    except FoldwiseError as error:
        log.info("%s: Cannot look for overdue mail. %s", name, error)
        return []
