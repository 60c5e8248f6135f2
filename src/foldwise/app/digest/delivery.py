"""The digest as a message, and its delivery to the inbox."""

from datetime import datetime
from email.message import EmailMessage
from email.utils import formataddr, make_msgid
from textwrap import fill

from foldwise.app.accounts import Account
from foldwise.app.digest.sections import Digest, gather
from foldwise.app.outlook.account import account_outlook
from foldwise.durations import DAY
from foldwise.mail.own_mail import DIGEST_SENDER
from foldwise.mail.printable import printable
from foldwise.outlook.days import local_time, weekday

SCHEDULES = ("daily", "weekly", "off")
SCHEDULE, DELIVERED = "digest.schedule", "digest.delivered"
HOUR = 7  # Local; a weekly digest comes on Monday.
LONGEST_SECTION = 100


def make_digest(account: Account, now: float) -> Digest:
    return gather(account, account_outlook(account, now, 7 * DAY))


def as_message(digest: Digest, now: float) -> bytes:
    message = EmailMessage()
    message["From"] = formataddr(("Foldwise", DIGEST_SENDER))
    message["To"] = "undisclosed-recipients:;"
    message["Subject"] = digest.subject
    message["Date"] = datetime.fromtimestamp(now).astimezone()
    message["Message-ID"] = make_msgid(domain=DIGEST_SENDER.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(_body(digest), cte="8bit")
    return message.as_bytes()


def schedule_digest(account: Account, schedule: str) -> None:
    account.store.settings.set(SCHEDULE, schedule)


def deliver_digest(account: Account, now: float) -> None:
    account.mailbox.deliver(as_message(make_digest(account, now), now))


def deliver_if_due(account: Account, now: float) -> bool:
    """Call it after each good sync. It tries once in each day or week, whatever happens."""
    settings = account.store.settings
    schedule = settings.get(SCHEDULE, "off")
    if schedule == "off":
        return False
    day = int(local_time(now, None) - HOUR / 24)
    period = day - weekday(day) if schedule == "weekly" else day
    with account.lock():
        if settings.get(DELIVERED, 0) >= period:
            return False
        digest = make_digest(account, now)
        # Noted first: a delivery that is cut off may have happened, and the next digest repeats what matters.
        settings.set(DELIVERED, day)
        if not any(items for _, items in digest.sections()):
            return False
        account.mailbox.deliver(as_message(digest, now))
    return True


def _body(digest: Digest) -> str:
    lines = [_wrap(digest.stale, "", ""), ""] if digest.stale else []
    for heading, items in digest.sections():
        if items:
            lines += [f"{heading} ({len(items)})", ""]
            for item in items[:LONGEST_SECTION]:
                lines.append(_wrap(item.headline, "- ", "  "))
                lines += [_wrap(item.detail, "    ", "    ")] if item.detail else []
            if len(items) > LONGEST_SECTION:
                lines.append(f"... and {len(items) - LONGEST_SECTION:,} more")
            lines.append("")
    return "\n".join(lines) or "Nothing needs your attention."


def _wrap(text: str, first: str, later: str) -> str:
    return fill(printable(text), 76, initial_indent=first, subsequent_indent=later)
