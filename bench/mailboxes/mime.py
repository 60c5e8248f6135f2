"""Sample messages against their expected results: `python -m bench.mailboxes.mime SAMPLES`.

A sample NAME.eml may have a NAME.json beside it, as stalwartlabs/mail-parser writes them.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from foldwise.mail.html import html_text
from foldwise.mail.parsing import Unreadable, parse_message


def words(text):
    """Parsers differ in white space, and in how many replacement marks stand for a bad byte."""
    return " ".join(re.sub("\ufffd+", " ", text).split())


def same_subject(read, expected):
    """Where raw bytes are expected as replacement marks, the letter of the declared charset agrees too."""
    return bool(re.fullmatch(".".join(map(re.escape, " ".join(expected.split()).split("\ufffd"))), read)) or (
        words(read) == words(expected)
    )


def agreement(message, expected):
    """The text agrees if it holds, whole, each part that a reader is expected to see."""
    headers = {str(header["name"]): header["value"] for header in expected["parts"][0]["headers"]}
    subject, people = (
        value if isinstance(value := headers.get(name), dict) else {} for name in ("subject", "from")
    )
    senders = people.get("Address", {}).get("List") or [{}]
    bodies = [expected["parts"][number]["body"] for number in expected["text_body"]]
    texts = [
        html_text(body["Html"]) if "Html" in body else body.get("Text", "")
        for body in bodies
        if isinstance(body, dict)
    ]
    return {
        "subject": same_subject(message.subject, subject.get("Text", "")),
        "sender": message.sender == (senders[0].get("address") or "").lower(),
        "text": all(words(text) in words(message.text) for text in texts),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    root = parser.parse_args().samples
    tried, passed = Counter(), Counter()
    for path in sorted([*root.rglob("*.eml"), *root.rglob("msg_*.txt"), *root.rglob("[cn][ue][rw]/*")]):
        try:
            message = parse_message(path.read_bytes(), 0)
        except Unreadable:
            checks = {"read": False}
        else:
            checks = {"read": True}
            if path.with_suffix(".json").exists():
                checks |= agreement(message, json.loads(path.with_suffix(".json").read_bytes()))
        for name, good in checks.items():
            tried[name] += 1
            passed[name] += good
            if not good:
                print(f"fails on {name}: {path.relative_to(root)}")
    print(", ".join(f"{name}: {passed[name]} of {count}" for name, count in tried.items()))


if __name__ == "__main__":
    main()
