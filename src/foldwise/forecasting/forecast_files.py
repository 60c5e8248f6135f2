"""Forecasts as a table of `user`, `time`, `category` and `probability`. Each worker writes its own parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import Array, Events, Moments
from foldwise.forecasting.tables.id_types import IdTypes, typed
from foldwise.forecasting.tables.times import UTC
from foldwise.forecasting.tables.writing import check_writable, format_to_write, replacing, write_table


def check_output(path: Path) -> None:
    if path.suffix:
        format_to_write(path)
    elif path.is_file():
        raise FoldwiseError(
            f"{path} has no suffix, so it should be a new folder. Name one, or a file like out.parquet."
        )
    check_writable(path)


@contextmanager
def collecting(path: Path | None, work_dir: Path) -> Iterator[Path | None]:
    """Gives a folder for the workers' files. It becomes `path`, or is streamed into one with a suffix."""
    if path is None:
        yield None
    elif path.suffix:
        with TemporaryDirectory(dir=work_dir, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
            write_table(pl.scan_parquet(sorted(Path(folder).glob("part-*")), glob=False), path)
    else:
        with replacing(path) as draft:
            draft.mkdir()
            yield draft
            for abandoned in draft.glob(".*"):  # By a worker that died while writing.
                abandoned.unlink()


def write_forecasts(
    folder: Path,
    id_types: IdTypes,
    part: int,
    batch: int,
    events: Events,
    moments: Moments,
    probability: Array,
) -> None:
    width = len(events.categories)
    categories = typed(pl.Series(events.categories), id_types["category"])
    rows = {
        "user": typed(events.users, id_types["user"]).gather(moments.user.repeat(width)),
        "time": pl.Series(moments.time.repeat(width)).cast(UTC),
        "category": categories.gather(np.tile(np.arange(width), len(moments))),
        "probability": probability.ravel(),
    }
    with replacing(folder / f"part-{part:05}-{batch:05}.parquet") as draft:
        pl.DataFrame(rows).write_parquet(draft, compression="lz4")
