import polars as pl
from click.testing import CliRunner

from foldwise.cli.main import main
from tests.support.commands import run
from tests.support.event_tables import forecast_json
from tests.support.kinds import mail_of_kind
from tests.support.mail import DAY, START, folder_path, put, raw_message


def test_an_export_holds_times_and_folders_and_no_content(tmp_path):
    for day, folder in enumerate(["INBOX", "Bills", "Junk", "Sent"]):
        for part in ("cur", "new", "tmp"):
            (folder_path(tmp_path / "mail", folder) / part).mkdir(parents=True, exist_ok=True)
        raw = raw_message("Secret", "Private words.", at=START + day * DAY)
        (folder_path(tmp_path / "mail", folder) / "cur" / f"{day}:2,S").write_bytes(raw)
    assert CliRunner().invoke(main, ["add", "home", str(tmp_path / "mail")]).exit_code == 0

    assert forecast_json("export", "home", "-o", tmp_path / "events.parquet")["events"] == 2
    events = pl.read_parquet(tmp_path / "events.parquet").with_columns(pl.col("time").dt.epoch("s"))
    assert events.rows() == [("home", START, "INBOX"), ("home", START + DAY, "Bills")]


def test_events_by_kind_are_the_same_for_everyone(tmp_path):
    for user, folder in (("ann", "Shopping"), ("bo", "INBOX")):
        put(tmp_path / "users" / user, "INBOX", mail_of_kind("person"))
        put(tmp_path / "users" / user, folder, mail_of_kind("parcel", at=START + DAY))
        put(tmp_path / "users" / user, "Junk", mail_of_kind("newsletter"))
    run("provider", "learn", tmp_path / "users/%u", "--events", tmp_path / "events", "--by", "kind")
    events = pl.read_parquet(tmp_path / "events").select("user", "category").rows()
    assert sorted(events) == [(user, kind) for user in ("ann", "bo") for kind in ("parcel", "person")]

    forecast_json("export", "ann", "--by", "kind", "-o", tmp_path / "ann.csv")
    assert pl.read_csv(tmp_path / "ann.csv")["category"].to_list() == ["person", "parcel"]
