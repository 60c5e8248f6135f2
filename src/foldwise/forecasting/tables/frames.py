"""Between a caller's frame and polars. polars' own conversions would make a pandas user install pyarrow."""

import os
import sys
from pathlib import Path
from typing import Any

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.tables.formats import FRAME
from foldwise.forecasting.tables.id_types import IDS
from foldwise.forecasting.tables.layout import Layout
from foldwise.forecasting.tables.reading import clean_names


def as_source(events: Any, layout: Layout) -> pl.DataFrame | Path:
    if isinstance(events, str | os.PathLike):
        return Path(events)
    if isinstance(events, pl.DataFrame | pl.LazyFrame):
        return events.lazy().collect()
    if not _is_pandas(events):
        raise FoldwiseError(f"Give a polars or pandas frame, or a path; not a {type(events).__name__}.")
    return pl.DataFrame([_from_pandas(column) for column in _columns(events, layout).values()])


def like(events: Any, rows: pl.DataFrame, layout: Layout) -> Any:
    """`rows` in the library of `events`, with the very ids that it has."""
    if not _is_pandas(events):
        return rows.lazy() if isinstance(events, pl.LazyFrame) else rows
    pandas = sys.modules["pandas"]
    frame = pandas.DataFrame({column.name: column.to_numpy() for column in rows})
    if "time" in frame:
        frame["time"] = frame["time"].dt.tz_localize("UTC")
    for name, column in _columns(events, layout).items():
        if name in IDS and name in frame:
            frame[name] = _as_given(rows[name], column)
    return frame


def _is_pandas(events: Any) -> bool:
    return "pandas" in sys.modules and isinstance(events, sys.modules["pandas"].DataFrame)


def _columns(frame: Any, layout: Layout) -> dict[str, Any]:
    """A named index counts as columns."""
    if levels := [name for name in frame.index.names if name and name not in frame]:
        frame = frame.reset_index(levels)
    places = layout.places(FRAME, list(map(str, frame.columns)))
    return {name: frame.iloc[:, place] for name, place in places.items()}


def _from_pandas(column: Any) -> pl.Series:
    name = str(column.name)
    if getattr(column.dtype, "tz", None):
        return pl.Series(name, column.dt.tz_convert(None).to_numpy("datetime64[us]")).dt.replace_time_zone(
            "UTC"
        )
    if column.dtype.kind == "M":
        return pl.Series(name, column.to_numpy("datetime64[us]"))
    if (values := column.to_numpy()).dtype.kind in "iuf":
        return pl.Series(name, values, nan_to_null=True)
    codes, distinct = column.factorize()
    return pl.Series(name, [*map(str, distinct), None], pl.String).gather(codes)  # The code of a gap is -1.


def _as_given(ids: pl.Series, column: Any) -> Any:
    """A category that only the model knows takes the column's type if it can."""
    pandas, given = sys.modules["pandas"], column.dropna().drop_duplicates()
    names = _from_pandas(given).to_frame("id").select(clean_names(pl.col("id"))).to_series()
    own = dict(zip(names, given, strict=True))
    wanted = ids.unique()
    values = [own.get(name, value) for name, value in zip(wanted.cast(pl.String), wanted, strict=True)]
    dtype = column.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        more = [value for value in values if value not in dtype.categories]
        dtype = column.cat.add_categories(more).dtype if more else dtype
    elif dtype.kind in "iuf" and not ids.dtype.is_numeric():
        dtype = object
    places = ids.replace_strict(wanted, range(len(wanted)), return_dtype=pl.Int64).to_numpy()
    return pandas.Series(values, dtype=dtype).iloc[places].reset_index(drop=True)
