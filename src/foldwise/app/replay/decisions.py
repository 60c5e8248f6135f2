"""A replay as CSV: a row for each message."""

import csv
from typing import TextIO

from foldwise.app.replay.run import Replayed
from foldwise.app.replay.scoring import timestamp
from foldwise.app.spreadsheet import inert


def write_decisions(replayed: Replayed, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(("source", "time", "folder", "guess", "confidence", "filed"))
    writer.writerows(
        (
            inert(each.mail.location),
            timestamp(each),
            inert(each.folder),
            inert(each.guess),
            f"{each.confidence:.6f}",
            "true" if each.filed else "false",
        )
        for each in replayed.outcomes
    )
