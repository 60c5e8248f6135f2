"""Users and categories are text inside. Forecasts give them back in the types that the table had."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import polars as pl

IDS = ("user", "category")

IdTypes: TypeAlias = Mapping[str, pl.DataType]


def types_of(batch: pl.DataFrame, written: bool) -> IdTypes:
    """`written` values have no type of their own. They are integers if that changes none, as it would 007."""
    return {
        name: pl.Int64() if written and _holds(pl.Int64(), batch[name]) else batch.schema[name]
        for name in IDS
    }


def common_types(each: Iterable[IdTypes]) -> IdTypes:
    seen = list(each)
    return {name: _common({types[name] for types in seen}) for name in IDS}


def _common(types: set[pl.DataType]) -> pl.DataType:
    if len(types) == 1:
        return types.pop()
    return pl.Int64() if all(each.is_integer() and each != pl.UInt64 for each in types) else pl.String()


def typed(names: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Text where the type cannot hold them all, as when a model brings categories of its own."""
    return names.cast(dtype) if _holds(dtype, names) else names


def _holds(dtype: pl.DataType, names: pl.Series) -> bool:
    try:
        return names.cast(dtype, strict=False).cast(pl.String).equals(names)
    except pl.exceptions.PolarsError:
        return False
