"""The classifier on real mail that it was not trained on: `python -m bench.kinds.accuracy DATA`."""

import argparse
import re
from pathlib import Path

from bench.kinds.measures import kind_figures, share, urgency_figures
from foldwise.kinds.classifier import classify_kind
from foldwise.kinds.kind import Kind
from foldwise.mail.message import Message
from foldwise.mail.parsing import parse_message
from training.kinds.public_mail import labelled_mail

ENRON_LABELS = Path(__file__).with_name("enron_labels.tsv")
WRITERS = ("arnold-j", "mcconnell-m", "presto-k")  # No folder of theirs is trained on.
FORWARD = re.compile(r"(?i)\s*\[?fwd?:")


def messages_in(folder: Path) -> list[Message]:
    return [parse_message(path.read_bytes(), 0) for path in sorted(folder.iterdir())]


def is_forward(message: Message) -> bool:
    return bool(FORWARD.match(message.subject)) or "- Forwarded by" in message.text[:200]


def print_kinds(name: str, labelled: list[tuple[Kind, Message]]) -> None:
    found = [classify_kind(message) for _, message in labelled]
    print(f"{name}: {kind_figures([kind for kind, _ in labelled], found)}")
    # Urgency has no labels here, but security mail is urgent and most other mail is not.
    marks = [(kind is Kind.SECURITY, one) for (kind, _), one in zip(labelled, found, strict=True)]
    print(f"  if just security is urgent: {urgency_figures(marks)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds kinds/, inboxes/ and whole/")
    data = parser.parse_args().data
    print_kinds("modern", [(kind, each) for kind in Kind for each in messages_in(data / "kinds" / kind)])
    print_kinds("Enron", [(each.kind, each.message) for each in labelled_mail(data, ENRON_LABELS)])
    sent = [each for name in WRITERS for each in messages_in(data / "whole" / name / "Sent")]
    own = [classify_kind(message) for message in sent if not is_forward(message)]
    print(f"people's own mail: moved {share(sum(one.may_move for one in own), len(own))}")
    print(f"  marked urgent {share(sum(one.urgent for one in own), len(own))}")
