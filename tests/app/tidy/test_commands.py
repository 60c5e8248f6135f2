import csv
import time

import pytest

from tests.support.commands import ask, run
from tests.support.kinds import mail_of_kind, urgent_mail
from tests.support.mail import write_mbox


@pytest.fixture
def added(heap):
    heap.now = time.time()
    heap.news, heap.orders = heap.pile("newsletter", 25, read=False), heap.pile("purchase")
    heap.pile("person")
    heap.said = run("add", "me", heap.person.location).output
    return heap


def test_add_points_to_tidy_and_a_dry_run_shows_the_plan(added):
    assert "foldwise tidy" in added.said
    said = run("tidy", "--dry-run").output
    for part in ("1. Newsletters (new): 25 messages", "news@acme.example", "https://acme.example/leave"):
        assert part in said
    assert ask("tidy", "--dry-run")["staying"] == {"person": 3}
    assert added.person.folders() == ["INBOX"]


@pytest.mark.parametrize(("typed", "status"), [("\n", 0), ("no\n", 0), ("", 1), ("y please not\nn\n", 0)])
def test_without_a_yes_nothing_changes(added, typed, status):
    run("tidy", stdin=typed, status=status)
    assert added.person.folders() == ["INBOX"]


def test_the_plan_is_edited_at_the_prompt(added):
    said = run("tidy", stdin="rename 1 Trash\nrename 1 To read\ndrop 9\ndrop orders\ny\n").output
    assert "never filed" in said
    assert "no row 9" in said
    assert (added.where(*added.news), added.where(*added.orders)) == ({"To read"}, {"INBOX"})


def test_flags_edit_the_plan_and_undo_takes_it_back(added):
    done = ask("tidy", "me", "--yes", "--rename", "Orders=Shop", "--keep", "news@acme.example")
    assert done["moved"] == {"Shop": 3}
    assert ask("tidy", "--undo")["returned"] == 3
    assert added.where(*added.news, *added.orders) == {"INBOX"}


@pytest.mark.parametrize(
    "arguments",
    [["--json"], ["--yes", "--keep", "nobody"], ["--yes", "--rename", "1="], ["--undo", "--dry-run"]],
)
def test_a_mistake_moves_nothing(added, arguments):
    run("tidy", *arguments, status=2)
    assert added.person.folders() == ["INBOX"]


def test_a_subject_cannot_steer_the_terminal(heap):
    heap.person.put("INBOX", mail_of_kind("newsletter").replace(b"Subject: ", b"Subject: \x1b]0;x\x07"))
    run("add", "me", heap.person.location)
    said = run("tidy", "--dry-run").output
    assert "1 message" in said
    assert "\x1b" not in said


def test_kinds_agree_for_an_account_and_its_source(added, tmp_path):
    tables = []
    for source in ("me", added.person.location):
        counts = ask("kinds", source, "--decisions", tmp_path / "kinds.csv")["kinds"]
        assert {kind: count for kind, count in counts.items() if count} == {
            "newsletter": 25,
            "purchase": 3,
            "person": 3,
        }
        tables.append(sorted((tmp_path / "kinds.csv").read_text().splitlines()))
    assert tables[0] == tables[1]


def test_kinds_of_an_mbox_have_a_row_for_each_message(tmp_path):
    mbox = write_mbox(tmp_path / "mail.mbox", [mail_of_kind("parcel"), urgent_mail()])
    assert "2 messages, 1 of them urgent" in run("kinds", mbox, "--decisions", tmp_path / "out.csv").output
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert list(rows[0]) == ["source", "kind", "confidence", "urgent"]
    assert [(row["kind"], row["urgent"]) for row in rows] == [("parcel", "false"), ("security", "true")]
    run("kinds", mbox, "--decisions", mbox, status=2)
