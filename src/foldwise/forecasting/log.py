"""An event table dealt by user into Parquet parts on disk, each small enough for one worker's memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Events
from foldwise.forecasting.tables.formats import Piece
from foldwise.forecasting.tables.layout import Layout
from foldwise.forecasting.tables.reading import pieces, read
from foldwise.forecasting.tables.writing import replacing
from foldwise.forecasting.workers import Threads, Workers

PART_ROWS = 400_000
FEWEST_PARTS = 4
MOST_CATEGORIES = 1_000
SIMULATED_USER = "simulated-"  # The mark of an invented log, which survives any change of format.


@dataclass(frozen=True)
class Part:
    """All the events of some users."""

    number: int
    files: tuple[Path, ...]
    categories: tuple[str, ...]

    def load(self) -> Events:
        return Events.of(pl.read_parquet(list(self.files), glob=False), self.categories)

    def crowd(self) -> Crowd:
        return Crowd.counting(pl.scan_parquet(list(self.files), glob=False))


@dataclass(frozen=True)
class EventLog:
    """`start` and `end` are the first and the last event's time, in microseconds."""

    workers: Workers
    folder: Path
    parts: tuple[Part, ...]
    categories: tuple[str, ...]
    events: int
    start: int
    end: int
    simulated: bool

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd.join(self.workers.map("Counting", Part.crowd, self.parts))


@contextmanager
def open_log(
    source: Path, layout: Layout | None = None, workers: Workers | None = None, work_dir: Path | None = None
) -> Iterator[EventLog]:
    """Until the block ends, the parts live in a private folder in `work_dir`, which all workers must see."""
    workers = workers or Threads()
    shares = pieces(source.absolute())
    count = max(FEWEST_PARTS, sum(piece.rows for piece in shares) // PART_ROWS)
    try:
        scratch = TemporaryDirectory(prefix="foldwise-", dir=work_dir, ignore_cleanup_errors=True)
    except OSError as error:
        raise FoldwiseError(f"No working folder can be made in {work_dir}: {error.strerror}.") from error
    with scratch:
        folder = Path(scratch.name).absolute()
        deal = partial(_deal, layout or Layout(), folder, count)
        dealt = [
            frame for frames in workers.map("Reading", deal, list(enumerate(shares))) for frame in frames
        ]
        if not dealt:
            raise FoldwiseError(f"{source} holds no events.")
        summary = pl.concat(dealt)
        categories = _within_limit(source, summary["categories"].explode())
        files = summary.group_by("part").agg("file").sort("part").iter_rows()
        parts = tuple(Part(number, tuple(map(Path, names)), categories) for number, names in files)
        totals = summary.select(pl.sum("events"), pl.min("start"), pl.max("end"), pl.all("simulated"))
        yield EventLog(workers, folder, parts, categories, *totals.row(0))


def _deal(layout: Layout, folder: Path, count: int, numbered: tuple[int, Piece]) -> list[pl.DataFrame]:
    """Writes one piece's rows to their users' parts, and gives a line about each file."""
    if not folder.is_dir():
        raise FoldwiseError(f"A worker cannot see {folder}. Give a --work-dir that all machines share.")
    number, piece = numbered
    lines = []
    for batch, rows in enumerate(read(piece, layout)):
        _within_limit(piece.path, rows["category"])
        rows = rows.with_columns(part=pl.col("user").hash() % count)
        for (part,), share in rows.partition_by("part", as_dict=True, include_key=False).items():
            path = folder / f"{part}-{number}-{batch}.parquet"
            with replacing(path) as draft:
                share.write_parquet(draft, compression="lz4", statistics=False)
            time = pl.col("time").dt.epoch("us")
            line = share.select(
                part=pl.lit(part, pl.Int64),
                file=pl.lit(str(path)),
                categories=pl.col("category").unique().implode(),
                events=pl.len().cast(pl.Int64),
                start=time.min(),
                end=time.max(),
                simulated=pl.col("user").str.starts_with(SIMULATED_USER).all(),
            )
            lines.append(line)
    return lines


def _within_limit(source: Path, categories: pl.Series) -> tuple[str, ...]:
    names = categories.unique()
    if len(names) > MOST_CATEGORIES:
        raise FoldwiseError(
            f"{source} has over {MOST_CATEGORIES:,} categories, which is the limit. "
            "Is --category-column the right one?"
        )
    return tuple(names.sort())


def as_text(time: int) -> str:
    return f"{as_datetime(time):%Y-%m-%d %H:%M} UTC"


def as_datetime(time: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=time)
