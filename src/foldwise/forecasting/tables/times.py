"""Times as programs and spreadsheets write them. What cannot be read comes back as null."""

from datetime import date, datetime, timedelta
from numbers import Real

import polars as pl

from foldwise.errors import FoldwiseError
from foldwise.forecasting.events import DAY_US, SECOND_US, microseconds
from foldwise.forecasting.tables.layout import Layout

UTC = pl.Datetime("us", "UTC")
YEARS = (1900, 2199)
NUMBER = r"^-?\d+(?:[.,]\d+)?$"
CLOCK = (
    r"^(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?(?<date>.+?)"
    r"(?:(?:T|,? (?:AT )?)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?<half>[AP]M)? ?(?<utc>Z|UTC|GMT)? ?(?:(?<sign>[+-])(?<hours>[01]\d):?(?<minutes>[0-5]\d)?)?)?$"
)
EITHER_WAY = r"^(\d\d?)[/-](\d\d?)[/-]\d\d"
YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
DAY_FIRST = ("%d/%m/{}", "%d-%m-{}")
MONTH_FIRST = ("%m/%d/{}", "%m-%d-{}")
ONE_WAY = ("%d.%m.{}", "%d %b {}", "%d-%b-{}", "%d %B {}", "%b %d, {}", "%B %d, {}", "%b %d {}", "%B %d {}")
SPREADSHEET_EPOCH = -25_569 * DAY_US  # 30 December 1899.


def as_utc(values: pl.Series, layout: Layout) -> pl.Series:
    if values.dtype == pl.Date:
        values = values.cast(pl.Datetime("us"))
    if isinstance(values.dtype, pl.Datetime):
        times = values if values.dtype.time_zone else _localise(values, layout)
    else:
        times = _from_text(values.cast(pl.String).str.strip_chars(), layout)
    times = times.dt.convert_time_zone("UTC").cast(UTC)
    return times.set(~times.dt.year().is_between(*YEARS), None)


def as_moment(time: float | str | date, layout: Layout) -> int:
    """One time that a caller gave, in microseconds. A number is seconds since the epoch."""
    if isinstance(time, Real) and abs(float(time)) < 1e10:
        return microseconds(float(time))
    moment: int | None = as_utc(pl.Series([str(time)]), layout).dt.epoch("us").item()
    if moment is None:
        raise FoldwiseError(f"{time!r} is not a time; write it like 2024-03-31 14:05.")
    return moment


def as_text(time: int) -> str:
    return f"{as_datetime(time):%Y-%m-%d %H:%M} UTC"


def as_datetime(time: int) -> datetime:
    return datetime.fromisoformat("1970-01-01T00:00Z") + timedelta(microseconds=time)


def _localise(times: pl.Series, layout: Layout) -> pl.Series:
    local = times.dt.replace_time_zone(layout.timezone, ambiguous="earliest", non_existent="null")
    return local.dt.convert_time_zone("UTC").cast(UTC)


def _from_text(text: pl.Series, layout: Layout) -> pl.Series:
    times = text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", strict=False).cast(UTC)
    numeric = text.str.contains(NUMBER)
    for parse, wanted in ((_from_number, numeric), (_from_calendar, ~numeric & times.is_null())):
        if wanted.any():
            times = times.scatter(wanted.arg_true(), parse(text.filter(wanted), layout))
    return times


def _from_number(text: pl.Series, layout: Layout) -> pl.Series:
    exact = text.cast(pl.Int64, strict=False)
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64)
    if layout.time_unit == "spreadsheet":
        seconds = (number * (DAY_US / SECOND_US)).round()
        return _localise(_whole(seconds * SECOND_US + SPREADSHEET_EPOCH).cast(pl.Datetime("us")), layout)
    by_unit = {
        "s": _whole(number * SECOND_US),
        "ms": _whole(number * 1000),
        "us": _whole(number),
        "ns": (exact // 1000).fill_null(_whole(number / 1000)),
    }
    if layout.time_unit:
        return by_unit[layout.time_unit].cast(UTC)
    # From 1973 to 2199, the four units' numbers have different lengths.
    times = _localise(_date(text.set(text.str.len_bytes() != 8, None), "%Y%m%d"), layout)
    for power, values in enumerate(by_unit.values()):
        times = values.cast(UTC).zip_with(number >= 1e8 * 1000**power, times)
    return times


def _whole(number: pl.Series) -> pl.Series:
    return number.clip(-1e17, 1e17).round().cast(pl.Int64)


def _from_calendar(text: pl.Series, layout: Layout) -> pl.Series:
    parts = text.str.to_uppercase().str.replace_all(r"\s+", " ").str.extract_groups(CLOCK).struct.unnest()
    hour, minute, second, hours, minutes = (
        parts[name].str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    hour = hour.zip_with(
        parts["half"].is_null(), hour % 12 + 12 * parts["half"].eq_missing("PM").cast(pl.Int8)
    )
    ahead = (hours * 60 + minutes) * (1 - 2 * parts["sign"].eq_missing("-").cast(pl.Int8))
    clock = _whole(((hour * 60 + minute - ahead) * 60 + second) * SECOND_US).cast(pl.Duration("us"))

    days = parts["date"].unique().drop_nulls()
    slashed = {True: DAY_FIRST, False: MONTH_FIRST, None: ()}[layout.day_first]
    forms = [form.format(year) for form in (*ONE_WAY, *slashed) for year in ("%y", "%Y")]
    dates = pl.select(pl.coalesce(_date(days, form) for form in (*forms, *YEAR_FIRST))).to_series()
    times = parts["date"].replace_strict(days, dates, default=None) + clock
    zoned = parts["utc"].is_not_null() | parts["sign"].is_not_null()
    return times.dt.replace_time_zone("UTC").zip_with(zoned, _localise(times, layout))


def _date(text: pl.Series, form: str) -> pl.Series:
    dates = text.str.to_date(form, strict=False).cast(pl.Datetime("us"))
    return dates.set(dates.dt.year() < YEARS[0], None)  # %Y also takes two digits, as the first century.


def day_comes_first(text: pl.Series) -> bool | None:
    """What dates like 13/02/2024 among these show, if any does."""
    first, second = text.str.strip_chars().str.extract_groups(EITHER_WAY).struct.unnest().cast(pl.Int8)
    if (first > 12).any():
        return True
    return False if (second > 12).any() else None
