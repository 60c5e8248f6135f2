"""Writing tables and other results, whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.tables.formats import FORMATS

FORMULA = r"[=+\-@]"  # A spreadsheet runs a cell that starts with one of these.


def _draft(path: Path) -> Path:
    return path.absolute().parent / f".{uuid4().hex}.draft"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name to make a file or folder under; it becomes `path` once the block has ended well."""
    draft = _draft(path)
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise FoldwiseError(f"{path} cannot be written: {error.strerror or error}.") from error
    except pl.exceptions.ComputeError as error:  # How the Parquet writer reports a full disk.
        raise FoldwiseError(f"{path} cannot be written: {str(error).rpartition('error: ')[2]}.") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def check_writable(path: Path) -> None:
    """Fails now, rather than after a long run."""
    if path.is_dir() and any(path.iterdir()):
        raise FoldwiseError(f"{path} is a folder that is not empty. Name another place.")
    probe = _draft(path)
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise FoldwiseError(f"{path} cannot be written: {error.strerror}.") from error


def format_to_write(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise FoldwiseError(f"{path} names no format. End it in .parquet, .csv, .tsv or .jsonl.")
    return FORMATS[path.suffix.lower()]


def write_table(table: pl.LazyFrame, path: Path) -> None:
    """Streams a table of `user`, `time`, `category` and any numbers to the format that the name ends in."""
    kind = format_to_write(path)
    as_text = table.with_columns(pl.col("time").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"))
    with replacing(path) as draft:
        if kind == "parquet":
            table.sink_parquet(draft)
        elif kind == "jsonl":
            as_text.sink_ndjson(draft)
        else:
            inert = as_text.with_columns(
                pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String).str.replace(f"^({FORMULA})", "'$1")
            )
            inert.sink_csv(draft, separator="\t" if path.suffix.lower() == ".tsv" else ",")
