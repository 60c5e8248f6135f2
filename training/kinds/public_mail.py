"""The public mail that is trained on. `labels.tsv` names each file and its model-labelled kind."""

import csv
from pathlib import Path

from foldwise.kinds.kind import Kind
from foldwise.mail.parsing import parse_message
from training.kinds.examples import Example

LABELS = Path(__file__).with_name("labels.tsv")
# Urgency was not labelled, but for these kinds it follows.
ALARM = {Kind.SECURITY: "code"} | dict.fromkeys((Kind.PERSON, Kind.NEWSLETTER, Kind.LIST, Kind.BOUNCE), "")


def labelled_mail(data: Path, labels: Path = LABELS) -> list[Example]:
    examples = []
    with labels.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            message, kind = parse_message((data / row["file"]).read_bytes(), 0), Kind(row["kind"])
            examples.append(Example(message, kind, ALARM.get(kind), message.sender or "?"))
    return examples
