"""An account's arrivals as an event table: when mail came and where it went, and nothing of what it said."""

import polars as pl

from foldwise.app.accounts import Account
from foldwise.forecasting.events import microseconds
from foldwise.forecasting.tables.times import UTC
from foldwise.store.arrivals import arrivals

UNFILED = "INBOX"


def events_of(account: Account) -> pl.DataFrame:
    """The user is the account's name and the category the folder. Junk is left out."""
    rows = [
        (account.name, microseconds(arrival.arrived), arrival.folder or UNFILED)
        for arrival in arrivals(account.store.db)
        if not arrival.junk
    ]
    schema = {"user": pl.String, "time": pl.Int64, "category": pl.String}
    return pl.DataFrame(rows, schema, orient="row").cast({"time": UTC}).sort("time", "category")
