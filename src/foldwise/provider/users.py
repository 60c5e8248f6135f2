"""A provider's users, and where their mail lies."""

import glob
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from foldwise.errors import FoldwiseError
from foldwise.extras import require
from foldwise.provider.dovecot.site import with_short_variables

VARIABLE = re.compile("%([und])")


class User(NamedTuple):
    name: str
    location: str


def find_users(where: str) -> list[User]:
    """`where` is a path with Dovecot's variables in it, or a Parquet table of `user` and `location`."""
    pattern = with_short_variables(where.split(":")[1] if where.startswith("maildir:") else where)
    users = _matching(pattern) if VARIABLE.search(pattern) else _listed(Path(where))
    if not users:
        raise FoldwiseError(f"No user's mail was found at {where}.")
    name, times = Counter(user.name for user in users).most_common(1)[0]
    if times > 1:
        raise FoldwiseError(f"{where} gives {times} places for the user {name}.")
    return sorted(users)


def _matching(pattern: str) -> list[User]:
    parts = VARIABLE.split(str(Path(pattern).expanduser().absolute()))
    literals, variables = parts[::2], parts[1::2]
    if set(variables) == {"d"}:
        raise FoldwiseError(f"{pattern} names no user. Add %u, or %n.")
    expression = re.compile("([^/]+)".join(map(re.escape, literals)))
    users = []
    for path in glob.iglob("*".join(map(glob.escape, literals))):  # noqa: PTH207 - the pattern is absolute.
        if (found := expression.fullmatch(path)) and not path.endswith("/lost+found"):
            values = dict(zip(variables, found.groups(), strict=True))
            name = values.get("u") or "@".join(values[part] for part in "nd" if part in values)
            users.append(User(name, path))
    return users


def _listed(path: Path) -> list[User]:
    files = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
    no_table = FoldwiseError(
        f"{path} is not a Parquet table with the columns user and location. "
        "To find Maildirs by their path, write it like /var/vmail/%d/%n/Maildir or /home/%u/Maildir."
    )
    if not any(map(Path.is_file, files)):
        raise no_table
    require("forecast", "Reading a Parquet table")
    import polars as pl

    try:
        table = (
            pl.scan_parquet(files, glob=False).select(pl.col("user", "location").cast(pl.String)).collect()
        )
    except (OSError, pl.exceptions.PolarsError) as error:
        raise no_table from error
    if any(table.null_count().row(0)):
        raise FoldwiseError(f"{path} has a row without a user or a location.")
    return [User(name, str(Path(location).absolute())) for name, location in table.iter_rows()]
