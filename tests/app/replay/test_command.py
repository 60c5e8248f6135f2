import csv
import json
import re

import pytest
from click.testing import CliRunner
from pytest import approx

from foldwise.app.reading import source as reading
from foldwise.app.replay.curves import calibration, error_hesitation
from foldwise.app.replay.run import Outcome
from foldwise.app.replay.scoring import FolderScore, Score, folder_scores, score
from foldwise.cli.main import main
from foldwise.mailboxes.local import open_source
from tests.support.mail import DAY, START, put, raw_message

LEARNERS = ["ranker", "blend", "bayes", "centroid"]


def run(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


def decisions(root, *options):
    path = root.parent / "decisions.csv"
    assert run(root, "--decisions", path, *options).exit_code == 0
    return list(csv.DictReader(path.read_text().splitlines()))


def alternate(root, bodies, count=60, headers=b""):
    """One sender and one subject: only the bodies tell the folders apart."""
    for day in range(count):
        folder = list(bodies)[day * day // 3 % len(bodies)]
        head = raw_message("News", at=START + day * DAY).partition(b"\n\n")[0]
        put(root, folder, headers + head + b"\n\n" + bodies[folder], at=START + 999 * DAY)
    return root


@pytest.fixture
def root(tmp_path):
    return tmp_path / "mail"


@pytest.fixture
def mail(root):
    return alternate(root, {"Bills": b"invoice amount due", "Travel": b"flight gate seat"})


@pytest.mark.parametrize("learner", LEARNERS)
def test_unspaced_text_is_told_apart_past_odd_messages(root, learner):
    bodies = {"Bills": "您的發票已經開出請付款".encode("gbk"), "Travel": "航班起飛時間登機口".encode("gbk")}
    alternate(root, bodies, headers=b"Content-Type: text/plain; charset=gb2312\n")
    put(root, "Bills", b"\0\1\2")
    assert all(row["guess"] == row["folder"] for row in decisions(root, "--learner", learner)[-20:])
    assert "1 unreadable message" in run(root, "--learner", learner).output


def test_html_only_mail_is_told_apart(root):
    bodies = {"Receipts": b"<p>Order total paid by card</p>", "Adverts": b"<p>Big summer sale ends soon</p>"}
    alternate(root, bodies, headers=b"Content-Type: text/html\n")
    assert all(row["guess"] == row["folder"] for row in decisions(root)[-20:])


def test_a_migrated_mailbox_replays_in_arrival_order_and_is_not_changed(mail):
    before = {path: path.stat().st_mtime for path in mail.rglob("*")}
    rows = decisions(mail)
    assert list(rows[0]) == ["source", "time", "folder", "guess", "confidence", "filed"]
    assert [row["time"] for row in rows[:2]] == ["2026-01-01T00:00:00+00:00", "2026-01-02T00:00:00+00:00"]
    assert {row["source"] for row in rows} == {str(path) for path in before if path.is_file()}
    assert {path: path.stat().st_mtime for path in mail.rglob("*")} == before


def test_nothing_is_known_before_its_delay(mail):
    assert {row["guess"] for row in decisions(mail, "--delay", "100d")} == {""}


def test_only_received_mail_is_replayed_and_only_own_folders_are_choices(root):
    for day, folder in enumerate(["INBOX", "Archive/2025", "Bills", "Sent", "Papierkorb", "Junk", "Drafts"]):
        put(root, folder, raw_message(at=START + day * DAY), at=START + day * DAY)
    put(root, "INBOX", raw_message(at=START + 2 * DAY), at=START + 2 * DAY)  # A copy of the bill.
    assert [row["folder"] for row in decisions(root)] == ["", "", "Bills"]


def test_the_json_agrees_with_the_decisions(mail):
    rows = decisions(mail, "--learner", "bayes")
    figures = json.loads(run(mail, "--learner", "bayes", "--json").output)
    assert figures["filed"] == sum(row["filed"] == "true" for row in rows) > 0
    changes = sum(rows[n]["folder"] != rows[n - 1]["folder"] for n in range(1, len(rows)))
    assert (figures["sender_rule"]["filed"], figures["sender_rule"]["misfiled"]) == (59, changes)


def test_folder_names_stay_text_in_the_page_and_the_spreadsheet(root):
    alternate(root, {"=1+<script>": b"invoice", "Travel": b"flight"})
    page = root.parent / "report.html"
    assert decisions(root, "--report", page)[0]["folder"] == "'=1+<script>"
    html = page.read_text()
    assert html.count("<svg") == 3 and "=1+&lt;script&gt;" in html
    assert not re.search(r'<script|<link|(?:src|href)="[^#]', html)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--alpha", "0.9"], "not a setting"), (["--report", "absent/r.html"], "does not exist")],
)
def test_mistakes_are_named(mail, options, cause):
    result = run(mail, *options)
    assert result.exit_code == 2 and cause in result.output


def test_an_output_never_replaces_mail(root):
    path = put(root, "Bills", raw_message())
    assert run(root, "--decisions", path).exit_code == 2
    assert path.read_bytes() == raw_message()


def test_a_source_without_mail_is_a_mistake(tmp_path):
    result = run(tmp_path)
    assert result.exit_code == 2 and "no mail" in result.output


def test_workers_read_what_one_process_reads(mail, monkeypatch):
    alone = reading.read_mail(open_source(mail), repr)
    monkeypatch.setattr("foldwise.app.reading.workers.WORTH_WORKERS", 1)
    assert reading.read_mail(open_source(mail), repr) == alone


def test_mail_that_had_lain_is_counted_apart_and_is_no_misfile(root):
    for day in range(200):
        folder, sender = [("Bills", "a@water.example"), ("Travel", "b@rail.example")][day % 2]
        raw = raw_message(folder, sender=sender, at=START + day * DAY)
        put(root, folder if day % 9 else "INBOX", raw, at=START + day * DAY)
    figures = json.loads(run(root, "--json").output)
    assert figures["right"] + figures["had_lain"] == figures["filed"] > 140
    assert (figures["misfiles"], figures["misfile_rate"], figures["holdback"]) == ([], 0, None)
    assert f"0 to a wrong folder (0.0%), and {figures['had_lain']} that had lain" in run(root).output


@pytest.mark.parametrize("learner", ["ranker", "bayes"])
def test_a_mailbox_without_folders_gets_the_next_step_and_no_accuracy(root, learner):
    output = run(alternate(root, {"INBOX": b"hello"}), "--learner", learner).output
    assert "foldwise tidy" in output and "%" not in output


def test_scores_and_curves():
    rows = [("A", "A", 0.99, True), ("", "A", 0.97, True), ("B", "A", 0.95, True)]
    outcomes = [Outcome(None, *row) for row in (*rows, ("B", "B", 0.6, False), ("B", "", 0.6, False))]
    assert score(outcomes) == Score(5, 4, 3, right=1, misfiled=1, had_lain=1, hesitated=2, guessed_right=2)
    assert folder_scores(outcomes) == [FolderScore("B", 3, 0, 0, 0, 2), FolderScore("A", 1, 3, 1, 1, 0)]
    assert error_hesitation(outcomes) == [(0.8, 0), (0.6, 0), (0.6, 0), (0.4, 0.2), (0.2, 0.2)]
    assert calibration(outcomes) == [(0.6, 0.5), (approx(0.97), 0.5)]


def test_urgent_mail_and_the_pile_for_tidy_are_counted(root):
    for day in range(120):
        urgent = day >= 117
        subject = "Your payment was declined" if urgent else "Your monthly statement"
        body = "Your card was declined. Update it now." if urgent else "Your monthly statement is ready."
        at = START + day * DAY
        put(root, "Bills", raw_message(subject, sender="a@bank.example", text=body, at=at), at=at)
    for day, folder in enumerate(["INBOX", "INBOX", "Archive"]):
        at, body = START + day * DAY, "Your parcel has shipped. Track your package."
        put(
            root,
            folder,
            raw_message("Your parcel is on its way", sender="b@post.example", text=body, at=at),
            at=at,
        )
    figures = json.loads(run(root, "--json").output)
    assert (figures["urgent"], figures["for_tidy"]) == (3, 2)
    assert "until you read it: 3 of those filed." in run(root).output
