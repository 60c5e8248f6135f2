"""Each file format as batches of `row`, `user`, `time` and `category`, with the values as they stand.

The batches of a table that has no user column have none either.
"""

import csv
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, TextIO

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.tables.id_types import IDS, typed
from foldwise.forecasting.tables.layout import COLUMNS, Layout

FORMATS = {
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".csv", ".tsv", ".txt"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
}
FRAME = "The frame"
SEPARATORS = ",;\t|"
TITLE_LINES = 50
BATCH_ROWS, BATCH_CHARACTERS = 200_000, 30_000_000
LONGEST_LINE = 1_000_000


@dataclass(frozen=True)
class Piece:
    """A share of the reading: a text file, or some rows of a Parquet file or a frame.

    `rows` is a guess for text.
    """

    source: Path | pl.DataFrame
    first: int
    rows: int

    @property
    def name(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else FRAME

    @property
    def format(self) -> str | None:
        return format_of(self.source) if isinstance(self.source, Path) else None


def format_of(path: Path) -> str | None:
    return FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def batches(piece: Piece, layout: Layout) -> Iterator[pl.DataFrame]:
    source = piece.source
    if isinstance(source, pl.DataFrame):
        yield _columns(source.lazy(), piece, layout)
    elif piece.format == "parquet":
        yield _columns(pl.scan_parquet(source, glob=False), piece, layout)
    else:
        opener = gzip.open if source.suffix.lower() == ".gz" else open
        with opener(source, "rt", encoding=layout.encoding) as file:
            read = _csv if piece.format == "csv" else _json_lines
            yield from read(source, _lines(source, file), layout)


def _columns(table: pl.LazyFrame, piece: Piece, layout: Layout) -> pl.DataFrame:
    """A frame's rows count from 0, as its library counts them, and a file's from 1."""
    places = layout.places(piece.name, table.collect_schema().names())
    chosen = table.select(pl.nth(place).alias(name) for name, place in places.items())
    first = piece.first + isinstance(piece.source, Path)
    return chosen.slice(piece.first, piece.rows).with_row_index("row", first).collect()


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number in count(1):
        line = file.readline(LONGEST_LINE + 1)
        if len(line.removesuffix("\n")) > LONGEST_LINE:
            raise FoldwiseError(f"{path}, line {number}: over {LONGEST_LINE:,} characters long.")
        if not line:
            return
        yield line.removeprefix("\ufeff")


def _csv(path: Path, lines: Iterator[str], layout: Layout) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    top = list(islice(lines, TITLE_LINES)) or [""]
    readings = (
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(top, 1)
        for separator in SEPARATORS
    )
    # The header is the first line that names most of the columns; a title may stand above it.
    header, separator, headings = max(
        readings, key=lambda reading: (sum(map(bool, layout.locate([*set(reading[2])]))), len(reading[2]))
    )
    places = layout.places(str(path), headings)
    user, time, category = places.get("user", 0), places["time"], places["category"]
    width = len(headings)
    reader = csv.reader(chain(top[header:], lines), delimiter=separator, skipinitialspace=True, strict=True)
    rows, size, number = [], 0, header
    try:
        for number, cells in enumerate(reader, header + 1):
            if len(cells) != width:
                if any(map(str.strip, cells[width:])):
                    raise FoldwiseError(
                        f"{path}, row {number}: {len(cells)} values under {width} headings. "
                        f"A value that holds {separator!r} needs quotation marks."
                    )
                cells += [""] * width
            rows.append((number, cells[user], cells[time], cells[category]))
            size += len(cells[user]) + len(cells[time]) + len(cells[category])
            if len(rows) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield _frame(rows, headings[time]).select("row", *places)
                rows, size = [], 0
    except csv.Error as error:
        raise FoldwiseError(
            f"{path}, row {number + 1}: a quotation mark is out of place ({error})."
        ) from error
    yield _frame(rows, headings[time]).select("row", *places)


def _frame(rows: Sequence[tuple[int, str, str, str]], time_heading: str) -> pl.DataFrame:
    schema = {"row": pl.Int64, **dict.fromkeys(COLUMNS, pl.String)}
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.filter(pl.col("time") != time_heading)  # Files that were joined repeat their header.


def _json_lines(path: Path, lines: Iterator[str], layout: Layout) -> Iterator[pl.DataFrame]:
    first = 1
    while batch := list(_a_batch_of(lines)):
        frame = pl.DataFrame({"line": batch}).with_row_index("row", first)
        frame = frame.filter(pl.col("line").str.strip_chars() != "")
        first += len(batch)
        if frame.is_empty():
            continue
        record = _record(path, *frame.row(0))
        keys = list(record)
        names = {column: keys[place] for column, place in layout.places(str(path), keys).items()}
        try:
            records = frame["line"].str.json_decode(pl.Struct(dict.fromkeys(names.values(), pl.String)))
        except pl.exceptions.PolarsError:
            for row, line in frame.iter_rows():
                _record(path, row, line)
            raise
        columns = {column: records.struct[name] for column, name in names.items()}
        for column in columns.keys() & IDS:
            if isinstance(record[names[column]], int):
                columns[column] = typed(columns[column], pl.Int64())
        yield frame.select("row", **columns)


def _a_batch_of(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, BATCH_ROWS):
        yield line
        size += len(line)
        if size > BATCH_CHARACTERS:
            return


def _record(path: Path, row: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_constant=int)  # NaN is no JSON, and polars refuses it.
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise FoldwiseError(f"{path}, row {row}: not a JSON object. JSON Lines has one object on each line.")
    return record
