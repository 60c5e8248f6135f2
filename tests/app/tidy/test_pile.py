"""The plan, its edits, carrying it out and undoing it."""

import pytest

from foldwise.app.folders import set_mode
from foldwise.app.rules import add_rule
from foldwise.app.tidy.choices import Edits
from foldwise.app.tidy.editing import drop_row, keep_sender, rename_row, unkeep_sender
from foldwise.app.tidy.filing import Stay
from foldwise.app.tidy.never_opened import never_opened
from foldwise.app.tidy.offer import would_help
from foldwise.app.tidy.running import undo_tidy
from foldwise.errors import FoldwiseError
from foldwise.store.profile import Mode
from tests.support.heap import FOLDER_OF
from tests.support.kinds import urgent_mail
from tests.support.mail import DAY, raw_message
from tests.support.person import everything


def test_the_pile_goes_where_the_plan_says_and_is_unchanged(heap):
    piles = {kind: heap.pile(kind) for kind in FOLDER_OF}
    before, plan = everything(heap.person), heap.plan()
    counts = {row.folder: len(row.mails) for row in plan.rows}
    assert counts == {"Newsletters": 3, "Lists": 3, "Orders": 6, "Money": 3, "Travel": 3, "Notifications": 6}
    assert plan.staying == [(Stay.OTHER_KIND, 6), (Stay.PERSON, 3)]
    assert heap.person.folders() == ["INBOX"]

    assert heap.tidy().moved == counts
    assert {kind: heap.where(*raws) for kind, raws in piles.items()} == {k: {f} for k, f in FOLDER_OF.items()}
    assert everything(heap.person) == before
    assert heap.account.profile.modes == {"Money": Mode.AFTER_READ, "Travel": Mode.AFTER_READ}


def test_senders_come_largest_first_and_a_list_is_not_named_after_a_poster(heap):
    heap.pile("list", 2, firm="plots", sender="Ann <ann@example.org>")
    heap.pile("list", 5, firm="maps", sender="Bo <bo@example.org>")
    [row] = heap.plan().rows
    assert [(each.name, each.count) for each in row.senders] == [
        ("maps.lists.example", 5),
        ("plots.lists.example", 2),
    ]
    assert all(subject.startswith("[maps]") for subject in row.senders[0].examples)


def test_what_must_stay_stays(heap):
    own = raw_message("Roots", "Why?", sender="me@example.net", to="news@friend.example", message_id="<1@me>")
    heap.person.put("Sent", own, read=True)
    heap.person.put("INBOX", urgent := urgent_mail("payment", sender="billing@acme.example"))
    staying = [
        urgent,
        *heap.pile("newsletter", flagged=True),
        *heap.pile("newsletter", firm="friend"),
        *heap.pile("list", in_reply_to="<1@me>"),
        *heap.pile("money", read=False),
        *heap.pile("parcel", firm="ruled"),
    ]
    heap.person.put("INBOX", twin := heap.pile("notice", 1)[0])
    moving = heap.pile("newsletter", read=False)
    add_rule(heap.add().account, "sender", "ruled.example", "")
    plan = heap.plan()
    assert sum(count for _, count in plan.staying) == len(staying) + 1
    assert heap.tidy().moved.total() == plan.moving == len(moving)
    assert heap.where(*staying, twin) == {"INBOX"}


def test_edits_hold_for_the_pile_for_new_mail_and_for_the_next_plan(heap):
    news, kept = heap.pile("newsletter"), heap.pile("newsletter", firm="club")
    orders, posts = heap.pile("purchase"), heap.pile("list")
    heap.person.create_folder("Büro")
    plan = heap.plan(rename_row(heap.plan(), "newsletters", " Reading / Later "))
    plan = heap.plan(rename_row(plan, "Orders", "BÜRO"))
    plan = heap.plan(drop_row(plan, "2"))
    plan = heap.plan(keep_sender(plan, "Club <News@club.example>"))
    assert dict(plan.staying) == {Stay.KEPT: 3, Stay.DROPPED: 3}
    heap.tidy(plan.edits)
    assert heap.tidy().batch is None
    assert heap.where(*news, heap.receive("newsletter")) == {"Reading/Later"}
    assert heap.where(*orders, heap.receive("purchase")) == {"Büro"}
    assert heap.where(*kept, *posts, heap.receive("list"), heap.receive("newsletter", firm="club")) == {
        "INBOX"
    }
    assert "Lists" not in heap.person.folders()

    heap.tidy(unkeep_sender(heap.plan(), "club.example"))
    assert heap.where(*kept) == {"Reading/Later"}


@pytest.mark.parametrize(
    "typed", ["hello@mail.club.example", "@Club.example", "the club", "weekly@club.example"]
)
def test_a_sender_is_kept_by_any_name_that_the_person_knows(heap, typed):
    heap.pile("newsletter", sender="The Club <hello@mail.club.example>", list_id="<weekly.club.example>")
    heap.pile("newsletter", firm="otherclub")
    assert keep_sender(heap.plan(), typed).kept == {"weekly.club.example"}


@pytest.mark.parametrize("name", ["Trash", "inbox", "Papierkorb/Old", "Archive 2020", " / "])
def test_a_special_folder_is_refused(heap, name):
    news = heap.pile("newsletter")
    with pytest.raises(FoldwiseError):
        heap.add().tidy(Edits({"Newsletters": name}))
    assert (heap.where(*news), heap.person.folders()) == ({"INBOX"}, ["INBOX"])


def test_a_name_that_the_mailbox_refuses_leaves_no_other_folder_behind(heap):
    pile = heap.pile("newsletter") + heap.pile("purchase")
    with pytest.raises(FoldwiseError, match="cannot hold"):
        heap.add().tidy(Edits({"Orders": "a.b"}))
    assert (heap.where(*pile, heap.receive("newsletter")), heap.person.folders()) == ({"INBOX"}, ["INBOX"])


def test_a_folder_that_the_person_has_is_used_with_its_mode(heap):
    heap.person.create_folder("newsletter")
    heap.person.create_folder("Orders")
    news, orders = heap.pile("newsletter"), heap.pile("purchase")
    set_mode(heap.add().account, "Orders", Mode.OFF)
    heap.tidy()
    assert (heap.where(*news), heap.where(*orders)) == ({"newsletter"}, {"INBOX"})


def test_the_folder_where_such_mail_usually_goes_is_proposed(heap):
    for firm in "abc":
        heap.pile("purchase", folder="Receipts", firm=firm)
    heap.pile("travel", folder="Acme")
    heap.pile("parcel", firm="d")
    heap.pile("travel", firm="d")
    assert [(row.folder, row.exists) for row in heap.plan().rows] == [("Receipts", True), ("Travel", False)]


def test_a_folder_that_has_become_the_tray_is_not_proposed_again(heap):
    heap.pile("newsletter")
    heap.tidy()
    set_mode(heap.account, "Newsletters", Mode.TRAY)
    assert [row.folder for row in heap.plan(heap.plan().edits).rows] == ["Newsletters 2"]


def test_a_stream_that_is_filed_in_part_goes_on_to_its_folder(heap):
    heap.pile("money", 4, folder="Bills")
    lying, others = heap.pile("money", 8), heap.pile("money", firm="bank")
    heap.pile("newsletter", folder="Work")
    heap.pile("newsletter", folder="Home")
    varied = heap.pile("newsletter")
    assert [row.note for row in heap.plan().rows] == ["", "4 of 12 went to Bills, and none elsewhere"]
    heap.tidy()
    assert heap.where(*lying, heap.receive("money")) == {"Bills"}
    assert (heap.where(*others), heap.where(*varied)) == ({"Money"}, {"INBOX"})


def test_what_the_person_does_while_reading_the_plan_stands(heap):
    trashed, flagged, moving = heap.pile("newsletter")
    edits = heap.plan().edits
    heap.person.move("INBOX", trashed, "Trash")
    heap.person.flag("INBOX", flagged)
    assert heap.tidy(edits).moved == {"Newsletters": 1}
    assert [heap.where(raw) for raw in (trashed, flagged, moving)] == [{"Trash"}, {"INBOX"}, {"Newsletters"}]


@pytest.mark.parametrize("by_name", [True, False])
def test_undo_returns_the_pile_and_stops_the_filing_until_the_next_tidy(heap, by_name):
    pile = heap.pile("newsletter") + heap.pile("money")
    edits = heap.plan().edits
    heap.tidy(edits)
    heap.tidy(edits)  # A double click.
    if by_name:
        heap.receive("newsletter")
    undone = undo_tidy(heap.account, heap.now) if by_name else heap.undo()
    assert len(undone.returned) == len(pile)
    assert heap.where(*pile, heap.receive("newsletter")) == {"INBOX"}
    assert heap.account.profile.modes == {}

    heap.tidy(rename_row(heap.plan(), "Money", "Bills"))
    assert heap.where(*pile) == {"Newsletters", "Bills"}


def test_a_message_that_was_undone_alone_stays_and_the_filing_goes_on(heap):
    heap.pile("newsletter")
    heap.tidy()
    heap.undo(move_ids=[heap.account.store.journal.moves()[0].id])
    assert heap.plan().staying == [(Stay.PUT_THERE, 1)]
    assert heap.where(heap.receive("newsletter")) == {"Newsletters"}


def test_tidy_is_offered_for_a_heap_and_only_once(heap):
    heap.pile("person", 25)
    heap.pile("money", 25, read=False)
    assert would_help(heap.add().account) == 0
    heap.pile("newsletter", 25)
    heap.plan()
    assert would_help(heap.account) == 25
    heap.tidy(drop_row(heap.plan(), "1"))
    assert would_help(heap.account) == 0


def test_bulk_senders_that_are_never_opened_are_listed_with_their_link(heap):
    heap.pile("newsletter", 9, read=False)
    heap.pile("newsletter", 9, read=False, firm="liked")
    heap.pile("newsletter", 1, firm="liked")
    heap.pile("newsletter", 2, read=False, firm="new")
    heap.pile("person", 9, read=False)
    heap.tidy()
    [sender] = never_opened(heap.account, heap.now + DAY)
    assert (sender.key, sender.count, sender.link) == ("news@acme.example", 9, "https://acme.example/leave")
