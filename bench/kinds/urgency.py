"""The urgent mark on messages that were written apart from the examples: `python -m bench.kinds.urgency`."""

import csv
from collections import defaultdict
from pathlib import Path

from bench.kinds.measures import urgency_figures
from foldwise.kinds.classifier import classify_kind
from foldwise.mail.parsing import parse_message

MESSAGES = Path(__file__).with_name("urgent_apart.tsv")  # Model-written. Only ever score on them.

if __name__ == "__main__":
    groups = defaultdict(list)
    with MESSAGES.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE):
            message = parse_message("From: {sender}\nSubject: {subject}\n\n{text}".format(**row).encode(), 0)
            for group in ("all", row["language"]):
                groups[group].append((row["urgent"] == "1", classify_kind(message)))
    for group, pairs in groups.items():
        print(f"{group}: {urgency_figures(pairs)}")
