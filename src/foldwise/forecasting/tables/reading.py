"""From a file, or a folder of files, to clean batches of `user`, `time` and `category`."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.tables.formats import Piece, batches, format_of
from foldwise.forecasting.tables.id_types import IDS, IdTypes, types_of
from foldwise.forecasting.tables.layout import COLUMNS, ONLY_USER, Layout
from foldwise.forecasting.tables.times import EITHER_WAY, NUMBER, YEARS, as_utc, day_comes_first
from foldwise.forecasting.tables.writing import FORMULA

PIECE_ROWS = 2_000_000


class Batch(NamedTuple):
    rows: pl.DataFrame
    id_types: IdTypes
    one_user: bool


def pieces(source: Path | str | pl.DataFrame) -> list[Piece]:
    if isinstance(source, pl.DataFrame):
        return _slices(source, len(source))
    source = Path(source).expanduser().absolute()
    if not source.exists():
        raise FoldwiseError(f"{source} does not exist.")
    files = [source]
    if source.is_dir():
        # Spark and its like keep their own files under names that start with these characters.
        files = [
            path
            for path in sorted(source.rglob("*"))
            if path.is_file() and not any(part[0] in "._" for part in path.relative_to(source).parts)
        ]
    files = [path for path in files if format_of(path)]
    if not files:
        raise FoldwiseError(f"{source} is not a .parquet, .csv, .tsv or .jsonl table, or a folder of them.")
    return [piece for path in files for piece in _pieces_of(path)]


def _pieces_of(path: Path) -> list[Piece]:
    with _explained(str(path)):
        if format_of(path) != "parquet":
            return [Piece(path, 0, path.stat().st_size // (8 if path.suffix == ".gz" else 40))]
        return _slices(path, pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())


def _slices(source: Path | pl.DataFrame, rows: int) -> list[Piece]:
    return [Piece(source, first, min(PIECE_ROWS, rows - first)) for first in range(0, rows, PIECE_ROWS)]


def read(piece: Piece, layout: Layout) -> Iterator[Batch]:
    with _explained(piece.name):
        for batch in batches(piece, layout):
            owner = None if "user" in batch else _owner(piece, layout)
            rows = _filled(piece.name, batch)
            if owner:
                batch, rows = (each.with_columns(user=pl.lit(owner)) for each in (batch, rows))
            times = as_utc(rows["time"], layout)
            if times.has_nulls() and rows.schema["time"] == pl.String and layout.day_first is None:
                shown = (day_comes_first(other["time"]) for other in batches(piece, layout))
                layout = replace(layout, day_first=next((way for way in shown if way is not None), None))
                times = as_utc(rows["time"], layout)
            if times.has_nulls():
                row, value = rows.filter(times.is_null()).select("row", pl.col("time").cast(pl.String)).row(0)
                raise FoldwiseError(f"{piece.name}, row {row}: {value[:60]!r} {_fault(value, layout)}")
            types = types_of(rows, written=True) if piece.format == "csv" else types_of(batch, written=False)
            yield Batch(
                rows.select("row", "user", times.alias("time"), "category"), types, owner == ONLY_USER
            )


def _owner(piece: Piece, layout: Layout) -> str:
    """Of a table with no user column. A writer that partitions by user moves it into a folder's name."""
    for folder in piece.source.parents if isinstance(piece.source, Path) and not layout.one_user else ():
        heading, _, value = folder.name.partition("=")
        if value and layout.locate([heading])[0]:
            return unquote(value)
    return ONLY_USER


def clean_names(ids: pl.Expr) -> pl.Expr:
    return _trimmed(ids.cast(pl.String)).str.normalize("NFC").str.replace(f"^'({FORMULA})", "$1")


def _trimmed(text: pl.Expr) -> pl.Expr:
    text = text.str.strip_chars().str.strip_chars("\0\u200b\u200e\u200f\ufeff").str.strip_chars()
    return pl.when(text != "").then(text)


def _filled(table: str, batch: pl.DataFrame) -> pl.DataFrame:
    """The batch without its empty rows, with names as clean text."""
    columns = [name for name in COLUMNS if name in batch]
    batch = batch.with_columns(pl.col(pl.Float32, pl.Float64).fill_nan(None))
    batch = batch.with_columns(
        clean_names(pl.col(name)) if name in IDS else _trimmed(pl.col(name))
        for name in columns
        if name in IDS or batch.schema[name] == pl.String
    )
    batch = batch.filter(pl.any_horizontal(pl.col(columns).is_not_null()))
    gaps = batch.filter(pl.any_horizontal(pl.col(columns).is_null()))
    if not gaps.is_empty():
        values = gaps.row(0, named=True)
        missing = " or ".join(name for name in columns if values[name] is None)
        raise FoldwiseError(
            f"{table}, row {values['row']}: it has no {missing}. Fill it in or delete the row."
        )
    return batch


def _fault(value: str, layout: Layout) -> str:
    text = pl.Series([value])
    if layout.day_first is None and text.str.contains(EITHER_WAY).item():
        return "could have its day or its month first. Say which with --day-first or --month-first."
    if layout.time_unit is None and text.str.contains(NUMBER).item():
        return "is a number of no clear unit. Name the unit with --time-unit."
    order = {True: " with the day first", False: " with the month first", None: ""}[layout.day_first]
    return (
        f"is not a time{order} in {layout.timezone} from {YEARS[0]} to {YEARS[1]}. "
        "Write it like 2024-03-31 14:05:00+02:00."
    )


@contextmanager
def _explained(table: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise FoldwiseError(
            f"{table} is in another encoding. Save it as UTF-8, or name its own, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except (OSError, EOFError, csv.Error, zlib.error, pl.exceptions.PolarsError) as error:
        raise FoldwiseError(f"{table} cannot be read: {str(error).splitlines()[0]}") from error
