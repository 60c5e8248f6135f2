"""An account's arrivals as an event table: when mail came and its category, and nothing of what it said."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import polars as pl

from foldwise.app.accounts import Account, open_account
from foldwise.app.tidy.census import stored_kinds
from foldwise.forecasting.events import microseconds
from foldwise.forecasting.tables.times import UTC
from foldwise.forecasting.tables.writing import write_table
from foldwise.store.arrivals import arrivals

UNFILED = "INBOX"

By = Literal["folder", "kind"]


def write_events(names: Sequence[str], by: By, path: Path) -> int:
    """Of these accounts, in one table. Gives the number of events."""
    tables = []
    for name in names:
        with open_account(name) as account:
            tables.append(events_of(account, by))
    write_table(pl.concat(tables).lazy(), path)
    return sum(map(len, tables))


def events_of(account: Account, by: By = "folder") -> pl.DataFrame:
    """The user is the account's name. Junk is left out."""
    if by == "kind":
        events = [(mail.arrived, str(classified.kind)) for mail, classified in stored_kinds(account)]
    else:
        events = [
            (each.arrived, each.folder or UNFILED) for each in arrivals(account.store.db) if not each.junk
        ]
    rows = [(account.name, microseconds(time), category) for time, category in events]
    schema = {"user": pl.String, "time": pl.Int64, "category": pl.String}
    return pl.DataFrame(rows, schema, orient="row").cast({"time": UTC}).sort("time", "category")
