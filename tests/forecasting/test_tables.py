import gzip
from datetime import UTC, date, datetime

import polars as pl
import pytest

from foldwise.errors import FoldwiseError
from foldwise.forecasting.log import open_log
from foldwise.forecasting.tables import formats, reading
from foldwise.forecasting.tables.layout import Layout
from foldwise.forecasting.tables.reading import pieces, read
from foldwise.forecasting.tables.writing import write_table

NOON = datetime(2024, 3, 25, 12, 5, tzinfo=UTC)
HEADER = "user,time,category\n"
ROW = "007,2024-03-25T12:05:00Z,Büro\n"
CLEAN = [("007", NOON, "Büro")]


def rows_of(path, **layout):
    return [
        row
        for piece in pieces(path)
        for batch in read(piece, Layout(**layout))
        for row in batch.rows.drop("row").rows()
    ]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="events.csv", **layout):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return rows_of(tmp_path / name, **layout)

    return save


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROW,
        "\ufeff" + (HEADER + ROW).replace("\n", "\r\n"),
        (HEADER + ROW).replace("\n", "\r"),
        "sep=;\n" + (HEADER + ROW).replace(",", ";"),
        (HEADER + ROW).replace(",", "\t"),
        (HEADER + ROW).replace(",", " , "),
        'Arrivals, "March",\n\n' + HEADER + "\n,,\n" + ROW + "\n \n" + HEADER,
        HEADER + ROW.replace("\n", ",,\n").replace("ü", "u\u0308"),
        'Note,CATEGORY,Time,User\n"two\nlines, and more","Büro",2024-03-25 12:05,007',
    ],
)
def test_a_csv_as_people_save_it(saved, text):
    assert saved(text) == CLEAN


@pytest.mark.parametrize(
    "time",
    [
        *(
            "2024-03-25 12:05",
            "2024-03-25T13:05:00+01:00",
            "2024-03-25 06:35:00.000 -0530",
            "2024/3/25 12:05 UTC",
        ),
        *(
            "25.03.2024 12:05",
            "25/03/24 12:05",
            "3/25/2024 12:05:00 PM",
            "25-Mar-24 12:05",
            "March 25, 2024 12:05 pm",
        ),
        *(
            "Mon, 25 Mar 2024 14:05:00 +0200",
            "1711368300",
            "1711368300.0",
            "1711368300000",
            "1711368300000000000",
        ),
    ],
)
def test_a_time_as_people_write_it(saved, time):
    assert saved(f'{HEADER}007,"{time}",Büro') == CLEAN


@pytest.mark.parametrize(
    ("time", "layout"),
    [
        ("2024-03-25 13:05", {"timezone": "Europe/Berlin"}),
        ("2024-03-25 12:05Z", {"timezone": "Europe/Berlin"}),
        ("45376.503472222", {"time_unit": "spreadsheet"}),
    ],
)
def test_a_time_with_a_hint(saved, time, layout):
    assert saved(f"{HEADER}007,{time},Büro", **layout) == CLEAN


def test_a_later_row_shows_whether_the_day_comes_first(saved, monkeypatch):
    monkeypatch.setattr(formats, "BATCH_ROWS", 1)
    for telling, month in (("13/02/2024", 2), ("02/13/2024", 1)):
        assert saved(f"{HEADER}a,01/02/2024,b\na,{telling},b")[0][1].month == month
    assert saved(f"{HEADER}a,01/02/2024,b", day_first=True)[0][1].month == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named 'time'"),
        ("who;time;category\n", "'who' may be it.*--user-column.*--one-user"),
        ("user,time,category,time\n", "more than one column named 'time'"),
        (HEADER + ROW + "\nann,,bill", "row 4: it has no time"),
        (HEADER + "ann,2024-02-30,bill", "row 2: '2024-02-30' is not a time"),
        (HEADER + "ann,01/02/2024,bill", "row 2.*--day-first or --month-first"),
        (HEADER + "ann,13/02/2024,bill\nann,02/13/2024,bill", "row 3.*with the day first"),
        (HEADER + "ann,45376,bill", "row 2.*--time-unit"),
        (HEADER + "ann,1.71E+09,bill", "row 2"),
        (HEADER + "ann,2024-01-01 12:00 PST,bill", "row 2"),
        (HEADER + "ann,2024-01-01,bills, paid", "row 2: 4 values under 3 headings"),
        (HEADER + 'ann,2024-01-01,"bill\n' + ROW, "row 2: a quotation mark"),
        ((HEADER + ROW).encode("cp1252"), "--encoding cp1252"),
        pytest.param("x" * 1_000_001, "line 1: over 1,000,000 characters", id="long line"),
    ],
)
def test_a_bad_csv_names_the_cause(saved, text, message):
    with pytest.raises(FoldwiseError, match=message):
        saved(text)


def test_a_line_as_long_as_the_limit_is_read(saved):
    line = ROW.replace("\n", ",").ljust(formats.LONGEST_LINE, "x")
    assert saved(f"user,time,category,body\n{line}\n") == CLEAN


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", HEADER + ROW * 6), ("a.jsonl", '{"user":"007","time":1711368300,"category":"Büro"}\n' * 6)],
)
def test_long_rows_make_short_batches(tmp_path, monkeypatch, name, text):
    monkeypatch.setattr(formats, "BATCH_CHARACTERS", 52)
    (tmp_path / name).write_text(text, "utf-8")
    [piece] = pieces(tmp_path / name)
    assert max(len(batch.rows) for batch in read(piece, Layout())) == 2
    assert rows_of(tmp_path / name) == CLEAN * 6


def test_other_headings_encodings_and_compression(saved):
    text = "Kunde,wann,Art\n" + ROW
    layout = {"user": "kunde", "time": "wann", "category": "Art", "encoding": "utf-16"}
    assert saved(gzip.compress(text.encode("utf-16")), "events.CSV.gz", **layout) == CLEAN


def test_json_lines(saved):
    line = '{"Time": 1711368300, "user": "007", "more": [1], "category": "B\\u00fcro"}\n'
    assert saved(f"\ufeff{line}\n{line}", "events.jsonl") == CLEAN * 2
    for bad, message in (
        ("{oops", "row 2: not a JSON"),
        ('{"user": NaN}', "row 2: not a JSON"),
        ("[" * 9999, "row 2"),
        ('{"user": 1}', "row 2: it has no time"),
    ):
        with pytest.raises(FoldwiseError, match=message):
            saved(line + bad, "events.jsonl")


@pytest.mark.parametrize(
    "times",
    [
        pl.Series([date(2024, 3, 25)]),
        pl.Series([datetime(2024, 3, 25)], dtype=pl.Datetime("ns")),
        pl.Series([datetime(2024, 3, 25, 9)]).dt.replace_time_zone("Asia/Tokyo"),
        pl.Series([1711324800]),
        pl.Series([20240325]),
    ],
)
def test_parquet_columns_of_any_fitting_type(tmp_path, times):
    frame = pl.DataFrame({"user": [7], "time": times, "category": pl.Series(["a"], dtype=pl.Categorical)})
    frame.write_parquet(tmp_path / "[x].parquet")
    assert rows_of(tmp_path / "[x].parquet") == [("7", datetime(2024, 3, 25, tzinfo=UTC), "a")]


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".tsv", ".jsonl"])
def test_what_is_written_reads_back_and_is_no_formula(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_ROWS", 1)
    rows = [("=1+1", NOON.replace(microsecond=1), '@a,"b"'), *CLEAN]
    write_table(pl.LazyFrame(rows, ["user", "time", "category"], orient="row"), tmp_path / f"a{suffix}")
    (tmp_path / "_SUCCESS").touch()
    assert rows_of(tmp_path) == rows
    assert suffix != ".csv" or "'=1+1" in (tmp_path / "a.csv").read_text()


def test_too_many_categories_and_no_events_are_refused(tmp_path):
    many = "".join(f"ann,2024-01-01,{number}\n" for number in range(1001))
    for text, message in ((many, "over 1,000 categories"), ("", "holds no events")):
        (tmp_path / "events.csv").write_text(HEADER + text)
        with pytest.raises(FoldwiseError, match=message), open_log(tmp_path / "events.csv"):
            pass
