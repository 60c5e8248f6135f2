"""A simulated Maildir of any size, for timing alone: its words are random, so its accuracy means nothing."""

import base64
import random
import time
from email.utils import formatdate
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

HTML_SHARE = 0.2  # About 20 KB each.
ATTACHMENT_SHARE = 0.01  # About 270 KB each.
MESSAGES_A_DAY = 100


def zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def write_maildir(root: Path, messages: int, folders: int) -> Path:
    """In the nested layout. A Maildir that an earlier run finished is used again."""
    if (root / ".finished").exists():
        return root
    rng = random.Random(messages)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(3, 10))) for _ in range(200_000)]
    word_odds, folder_odds = zipf(len(words)), zipf(folders)
    names = ["INBOX", *(f"{rng.choice(words).title()}{number}" for number in range(1, folders))]
    topics = {name: rng.sample(words, 300) for name in names}
    senders = {
        name: [f"{rng.choice(words)}@{rng.choice(words)}.example" for _ in range(20)] for name in names
    }
    attachment = base64.encodebytes(rng.randbytes(200_000)).decode()
    for name in names:
        for part in ("cur", "new", "tmp"):
            (root / name / part).mkdir(parents=True, exist_ok=True)

    start = time.time() - messages / MESSAGES_A_DAY * 86400
    for number in range(messages):
        folder, other = rng.choices(names, cum_weights=folder_odds, k=2)
        arrived = start + number / MESSAGES_A_DAY * 86400
        text = rng.choices(words, cum_weights=word_odds, k=rng.randint(30, 400)) + rng.sample(
            topics[folder], 15
        )
        rng.shuffle(text)
        body, kind = " ".join(text), rng.random()
        if kind < HTML_SHARE:
            cell = '<tr><td style="padding:4px;font-family:Arial,sans-serif;color:#333">{}</td></tr>\n'
            part = f"Content-Type: text/html\n\n<html><table>{''.join(map(cell.format, text))}</table></html>"
        elif kind < HTML_SHARE + ATTACHMENT_SHARE:
            part = (
                f"Content-Type: multipart/mixed; boundary=cut\n\n--cut\n\n{body}\n--cut\n"
                f"Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n{attachment}--cut--"
            )
        else:
            part = f"\n{body}"
        (root / folder / "cur" / f"{int(arrived)}.M{number}.bench:2,S").write_text(
            f"From: {rng.choice(senders[folder if rng.random() < 0.8 else other])}\nTo: me@home.example\n"
            f"Subject: {' '.join(text[:5])}\nDate: {formatdate(arrived)}\n"
            f"Message-ID: <{number}@bench.example>\n{part}\n"
        )
    (root / ".finished").touch()
    return root
