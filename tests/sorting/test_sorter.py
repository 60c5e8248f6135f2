import numpy as np
import pytest

from foldwise.errors import FoldwiseError
from foldwise.mail.message import Message
from foldwise.sorting import snapshot
from foldwise.sorting.decision import LEAVE, Reason, Teacher
from foldwise.sorting.features import Features, extract_features
from foldwise.sorting.ranker import SHAPE
from foldwise.sorting.replay import replay
from foldwise.sorting.signals import CHOICE
from foldwise.sorting.sorter import Sorter
from tests.sorting.conftest import DAY, decide


def test_an_empty_sorter_and_an_empty_message_give_no_move(sorter):
    nothing = extract_features(Message("0" * 32, 1_760_000_000))
    assert Sorter().decide(nothing, nothing.arrived).reason is Reason.UNPROVEN
    assert not sorter.decide(nothing, nothing.arrived).filed
    assert Sorter.restore(Sorter().snapshot()).curve()[0].filed == 0


def test_deciding_changes_nothing(sorter, post):
    bill = post.mail(61, "bills", "Bills")
    first = decide(sorter, bill)
    decide(sorter, post.mail(61, "club", "Club"))
    assert decide(sorter, bill) == first


def test_later_mail_changes_no_earlier_decision(post):
    history = post.history()
    later = [post.mail(61 + day, "bills", "Elsewhere") for day in range(30)]
    assert list(replay(Sorter(), history + later, DAY))[: len(history)] == list(
        replay(Sorter(), history, DAY)
    )


def test_a_label_is_hidden_until_the_delay_has_passed(post):
    mail = [post.mail(day, "bills", "Bills") for day in (0, 0.5, 1)]
    assert [decision.guess for _, decision in replay(Sorter(), mail, DAY)] == [LEAVE, LEAVE, "Bills"]


def test_a_restored_sorter_goes_on_exactly_as_the_first_would(sorter, post):
    for n in range(3):
        waiting = post.mail(61 + n / 9, "bills", "Bills")
        sorter.note(waiting.features, decide(sorter, waiting), waiting.features.arrived, moved=True)
    sorter.unlearn(waiting.features.identity)
    restored = Sorter.restore(sorter.snapshot())
    later = [post.mail(61.5 + n / 9, topic, topic.title()) for n in range(150) for topic in ("bills", "new")]
    assert list(replay(restored, later, DAY)) == list(replay(sorter, later, DAY))


def test_a_damaged_or_foreign_snapshot_is_refused(sorter, monkeypatch):
    data = sorter.snapshot()
    flipped = bytearray(data)
    flipped[len(data) // 2] ^= 1
    reshaped = data.replace(b"(180,)", b"(080,)")
    for damaged in (b"", b"no model", data[:-99], bytes(flipped), reshaped, data.replace(b"}", b" ", 1)):
        with pytest.raises(FoldwiseError, match="damaged"):
            Sorter.restore(damaged)
    monkeypatch.setattr(snapshot, "VERSION", 1)
    with pytest.raises(FoldwiseError, match="format 2; this Foldwise reads up to 1"):
        Sorter.restore(data)


def test_damaged_workings_do_no_harm(sorter, post):
    for workings in (b"short", b"\xff" * 9 * CHOICE.itemsize, b"\x7f" * 9 * CHOICE.itemsize):
        bill = post.mail(61, "bills", "Bills").features
        decision = sorter.decide(bill, bill.arrived)
        sorter.note(bill, decision._replace(workings=workings), bill.arrived, moved=False)
        sorter.learn(bill, ("Bills",), bill.arrived)
    assert decide(sorter, post.mail(62, "bills", "Bills")).guess == "Bills"


def test_one_correction_stops_the_mistake_and_more_teach_the_new_folder(sorter, post):
    def report(day):
        return post.mail(day, "bills", "Reports", subject=f"Daily report {day}")

    assert decide(sorter, report(61)).filed
    for day in (61, 62, 63):
        wrong = report(day).features
        sorter.learn(wrong, ("Reports",), wrong.arrived + 60, Teacher.CORRECTED)
        assert not decide(sorter, report(day + 1)).filed
    assert decide(sorter, report(64)).guess == "Reports"


def test_a_lesson_is_replaced_not_added_to(sorter, post):
    features = post.mail(61, "garden", "Garden").features
    sorter.learn(features, ("Garden", "Club"), features.arrived)
    assert (sorter.records()["Garden"].lessons, sorter.records()["Club"].lessons) == (1, 61)
    sorter.learn(features, ("Bills",), features.arrived)
    assert [sorter.records()[name].lessons for name in ("Garden", "Club", "Bills")] == [0, 60, 61]
    sorter.unlearn(features.identity)
    assert sorter.records()["Bills"].lessons == 60
    assert "Garden" not in [each.folder for each in sorter.decide(features, features.arrived).candidates]


def test_learning_follows_a_rename_a_merge_and_a_drop(sorter, post):
    bill = post.mail(61, "bills", "Bills")
    sorter.rename_folder("Bills", "Money/Bills")
    assert (decide(sorter, bill).guess, decide(sorter, bill).filed) == ("Money/Bills", True)
    sorter.rename_folder("Money/Bills", "Club")
    assert decide(sorter, bill).guess == "Club"
    assert sorter.records()["Club"].lessons == 120
    sorter.drop_folder("Club")
    for each in (sorter, Sorter.restore(sorter.snapshot())):
        assert list(each.records()) == ["Apollo"]
        assert not decide(each, bill).filed


def test_decisions_explain_themselves(sorter, post):
    def why(example):
        return sorter.explain(example.features, decide(sorter, example))

    assert why(post.mail(61, "bills", "Bills")).startswith("The last 60 from this sender went to Bills.")
    assert why(post.mail(61, "friend", LEAVE)) == "The last 60 from this sender stayed in the inbox."


def test_a_larger_budget_files_no_less(sorter):
    shares = [point.filed for point in sorter.curve()]
    assert shares == sorted(shares)
    assert shares[-1] > 0.6


@pytest.mark.parametrize(
    ("first", "second"),
    [("本月电费账单已经生成请按时缴费", "周末登山活动集合时间通知"), ("счёт за свет", "поход в горы")],
)
def test_content_alone_tells_folders_apart_in_any_script(post, first, second):
    mail = [
        post.mail(day, "same", folder, subject="", text=text)
        for day in range(20)
        for folder, text in (("A", first), ("B", second))
    ]
    assert all(
        decision.guess in example.folders for example, decision in list(replay(Sorter(), mail, DAY))[-10:]
    )


def test_features_survive_packing(post):
    features = post.mail(
        0, "bills", "Bills", "zoë@example.org", subject="Re: \ud800", list_id="a.example"
    ).features
    assert Features.unpack(features.pack()) == features
    assert (features.reply, features.listed) == (True, True)


@pytest.mark.parametrize("end", [0, 20, 60, -1])
def test_features_that_are_cut_short_are_refused(post, end):
    with pytest.raises(FoldwiseError, match="damaged"):
        Features.unpack(post.mail(0, "bills", "Bills").features.pack()[:end])


@pytest.mark.parametrize("budget", [2, -1, 0, float("nan"), "2%", None])
def test_a_budget_that_is_no_share_is_refused(sorter, budget):
    with pytest.raises(FoldwiseError, match="A budget is a share"):
        Sorter(budget)
    with pytest.raises(FoldwiseError, match="A budget is a share"):
        sorter.budget = budget


@pytest.mark.parametrize("folders", ["Bills", "", (), None, (3,)])
def test_folders_that_are_no_tuple_of_names_are_refused(sorter, post, folders):
    before = sorter.snapshot()
    with pytest.raises(FoldwiseError, match="tuple of names"):
        sorter.learn(post.mail(61, "bills", "Bills").features, folders, 0)
    assert sorter.snapshot() == before


@pytest.mark.parametrize(
    "ranker", [np.zeros(SHAPE), np.zeros(3, "f4"), np.full(SHAPE, np.nan, "f4"), "x.npy"]
)
def test_a_ranker_of_another_kind_is_refused(ranker):
    with pytest.raises(FoldwiseError, match="float32"):
        Sorter(ranker=ranker)
