"""An event table dealt by user into Parquet parts on disk, each small enough for one worker's memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Events
from foldwise.forecasting.tables.formats import FRAME, Piece
from foldwise.forecasting.tables.id_types import IdTypes, common_types
from foldwise.forecasting.tables.layout import Layout
from foldwise.forecasting.tables.reading import pieces, read
from foldwise.forecasting.tables.spellings import plain, respellings
from foldwise.forecasting.tables.strays import Dates, by_day
from foldwise.forecasting.tables.times import as_text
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
    categories: tuple[str, ...] = ()
    respelled: Mapping[str, str] = field(default_factory=dict)

    def load(self) -> Events:
        return Events.of(self._rows().collect(), self.categories)

    def crowd(self) -> Crowd:
        return Crowd.counting(self._rows())

    def _rows(self) -> pl.LazyFrame:
        rows = pl.scan_parquet(list(self.files), glob=False)
        return rows.with_columns(pl.col("category").replace(self.respelled)) if self.respelled else rows


@dataclass(frozen=True)
class EventLog:
    """`start` and `end` are the first and the last event's time, in microseconds."""

    workers: Workers
    folder: Path
    layout: Layout
    parts: tuple[Part, ...]
    spellings: Mapping[str, int]  # The events of each category as it is written.
    id_types: IdTypes
    dates: Dates
    start: int
    end: int
    one_user: bool  # The table has no user column.
    simulated: bool

    @property
    def events(self) -> int:
        return sum(self.spellings.values())

    @property
    def categories(self) -> tuple[str, ...]:
        return self.parts[0].categories

    @property
    def respelled(self) -> Mapping[str, str]:
        return self.parts[0].respelled

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd.join(self.workers.map("Counting", Part.crowd, self.parts))

    def with_categories(self, vocabulary: Sequence[str] = ()) -> "EventLog":
        """With one spelling for each category, and a model's categories added in its own."""
        respelled = {} if self.layout.exact_categories else respellings(self.spellings, vocabulary)
        names = tuple(sorted({*vocabulary, *(respelled.get(name, name) for name in self.spellings)}))
        parts = tuple(replace(part, categories=names, respelled=respelled) for part in self.parts)
        return replace(self, parts=parts)

    def refuse_strays(self, until: int) -> None:
        """For work that reads the events up to that time."""
        met = [strays for strays in self.dates.strays if strays.earliest <= until]
        if met and self.layout.stray_dates == "refuse":
            rows = "; ".join(f"{each.table}, row {each.row} is dated {as_text(each.time)}" for each in met)
            count = sum(each.events for each in self.dates.strays)
            raise FoldwiseError(
                f"{rows}. All but {count:,} of the {self.events:,} rows lie between "
                f"{as_text(self.dates.start)} and {as_text(self.dates.end)}. Correct such dates, "
                "leave their rows out with --stray-dates drop, or trust them with --stray-dates keep."
            )


class Dealt(NamedTuple):
    """What became of one batch of rows."""

    files: dict[int, Path]  # By part.
    spellings: dict[str, int]
    days: pl.DataFrame
    id_types: IdTypes
    one_user: bool
    simulated: bool


@contextmanager
def open_log(
    source: Path | str | pl.DataFrame,
    layout: Layout | None = None,
    workers: Workers | None = None,
    work_dir: Path | str | None = None,
) -> Iterator[EventLog]:
    """Until the block ends, the parts live in a private folder in `work_dir`, which all workers must see."""
    layout, workers = layout or Layout(), workers or Threads()
    name = FRAME if isinstance(source, pl.DataFrame) else str(source)
    shares = pieces(source)
    count = max(FEWEST_PARTS, sum(piece.rows for piece in shares) // PART_ROWS)
    try:
        scratch = TemporaryDirectory(prefix="foldwise-", dir=work_dir, ignore_cleanup_errors=True)
    except OSError as error:
        raise FoldwiseError(f"No working folder can be made in {work_dir}: {error.strerror}.") from error
    with scratch:
        folder = Path(scratch.name).absolute()

        def deal(dates: Dates | None) -> list[Dealt]:
            task = partial(_deal, layout, dates, folder, count)
            return [each for some in workers.map("Reading", task, list(enumerate(shares))) for each in some]

        dealt = deal(None)
        if not dealt:
            raise FoldwiseError(f"{name} holds no events.")
        if len({each.one_user for each in dealt}) > 1:
            raise FoldwiseError(f"Only some files in {name} have a user column. Give all of them one.")
        dates = Dates.of(pl.concat(each.days for each in dealt))
        if dates.strays and layout.stray_dates == "drop":
            dealt = deal(dates)
        log = _log_of(dealt, workers, folder, layout, dates)
        _within_limit(name, log.spellings, layout)
        yield log.with_categories()


def _log_of(dealt: list[Dealt], workers: Workers, folder: Path, layout: Layout, dates: Dates) -> EventLog:
    spellings: Counter[str] = Counter()
    files: dict[int, list[Path]] = {}
    for each in dealt:
        spellings.update(each.spellings)
        for part, path in each.files.items():
            files.setdefault(part, []).append(path)
    start, end = pl.concat(each.days for each in dealt).select(pl.min("start"), pl.max("end")).row(0)
    return EventLog(
        workers,
        folder,
        layout,
        tuple(Part(number, tuple(files[number])) for number in sorted(files)),
        spellings,
        common_types(each.id_types for each in dealt),
        dates,
        start,
        end,
        dealt[0].one_user,
        all(each.simulated for each in dealt),
    )


def _deal(
    layout: Layout, dates: Dates | None, folder: Path, count: int, numbered: tuple[int, Piece]
) -> list[Dealt]:
    """Writes one piece's rows to their users' parts; with `dates`, only those within them."""
    if not folder.is_dir():
        raise FoldwiseError(f"A worker cannot see {folder}. Give a --work-dir that all machines share.")
    number, piece = numbered
    dealt = []
    for batch, (rows, id_types, one_user) in enumerate(read(piece, layout)):
        if dates:
            rows = rows.filter(pl.col("time").dt.epoch("us").is_between(dates.start, dates.end))
        if rows.is_empty():
            continue
        spellings = dict(rows["category"].value_counts().iter_rows())
        _within_limit(piece.name, spellings, layout)
        files = {}
        shares = rows.drop("row").with_columns(part=pl.col("user").hash() % count)
        for (part,), share in shares.partition_by("part", as_dict=True, include_key=False).items():
            files[part] = folder / f"{part}-{number}-{batch}.parquet"
            with replacing(files[part]) as draft:
                share.write_parquet(draft, compression="lz4", statistics=False)
        simulated = rows["user"].str.starts_with(SIMULATED_USER).all()
        dealt.append(Dealt(files, spellings, by_day(piece.name, rows), id_types, one_user, simulated))
    return dealt


def _within_limit(table: str, spellings: Iterable[str], layout: Layout) -> None:
    names = set()
    for name in spellings:
        names.add(name if layout.exact_categories else plain(name))
        if len(names) > MOST_CATEGORIES:
            raise FoldwiseError(
                f"{table} has over {MOST_CATEGORIES:,} categories, which is the limit. "
                "Is --category-column the right one?"
            )
