"""Corrections are local, they count for like mail, and they can be taken back."""

import pytest

from foldwise.sorting.decision import LEAVE, Reason, Teacher
from foldwise.sorting.sorter import Sorter
from tests.sorting.conftest import DAY, START, decide, taught

NOW = START + 61 * DAY


def arrive(sorter, example):
    decision = decide(sorter, example)
    sorter.note(example.features, decision, example.features.arrived, moved=decision.filed)
    return example.features


@pytest.mark.parametrize("teacher", [Teacher.CORRECTED, Teacher.CHOSEN])
@pytest.mark.parametrize("folder", ["Club", "New", LEAVE])
@pytest.mark.parametrize("list_id", ["", "maps.example"])
def test_a_change_of_mind_about_one_sender_does_not_spill_over(post, teacher, folder, list_id):
    sorter = taught(post.history() + [post.mail(day, "maps", "Maps", list_id=list_id) for day in range(60)])
    posts = [arrive(sorter, post.mail(60.5, "maps", folder, list_id=list_id)) for _ in range(16)]
    others = [post.mail(61, topic, LEAVE) for topic in ("bills", "apollo")]
    before = [decide(sorter, each).confidence for each in others]
    for features in posts:
        sorter.learn(features, (folder,), NOW, teacher)
    arrive(sorter, post.mail(61, "friend", LEAVE))
    assert all(decide(sorter, each).filed for each in others)
    assert [decide(sorter, each).confidence for each in others] == pytest.approx(before, abs=0.015)


@pytest.mark.parametrize("folder", ["Reading", "Bills", LEAVE])
def test_correcting_one_issue_counts_for_the_next_headline(sorter, post, folder):
    first, second = (
        post.mail(61, "club", folder, subject=each) for each in ("Otters return", "A new bridge")
    )
    assert decide(sorter, second).filed
    sorter.learn(arrive(sorter, first), (folder,), NOW, Teacher.CORRECTED)
    assert sorter.alike(first.features, second.features)
    for each in (sorter, Sorter.restore(sorter.snapshot())):
        assert not decide(each, second).filed or decide(each, second).guess == folder


def test_a_correction_spares_the_senders_recurring_mail_and_ends_after_two_filings(post):
    def order(day):
        return post.mail(day, "club", "Club", subject=f"Order {day} has shipped")

    sorter = taught(post.history() + [order(day) for day in range(0, 60, 3)])
    advert = post.mail(61, "club", LEAVE, subject="Last chance").features
    sorter.learn(advert, (LEAVE,), NOW, Teacher.CORRECTED)
    assert not sorter.alike(advert, order(62).features)
    assert decide(sorter, order(62)).filed
    for day in (62, 63):
        mail = post.mail(day, "club", "Club")
        assert decide(sorter, mail, wanted=True).reason is Reason.OVERRULED
        sorter.learn(mail.features, ("Club",), mail.features.arrived)
    assert decide(sorter, post.mail(64, "club", "Club")).filed


def test_mail_of_a_sender_with_two_sorts_is_alike_only_within_each(post):
    def shop(topic, day=61, folder=LEAVE):
        return post.mail(day, topic, folder, "post@shop.example", text=" ".join(post.words(topic, 90)))

    sorter = taught(
        shop(topic, day, folder) for day in range(9) for topic, folder in (("a", "A"), ("b", LEAVE))
    )
    assert sorter.alike(shop("a").features, shop("a").features)
    assert not sorter.alike(shop("a").features, shop("b").features)
    assert not sorter.alike(shop("a").features, post.mail(61, "a", "A").features)


@pytest.mark.parametrize("folders", [("Club",), ("New",), (LEAVE,), ("Club", "Apollo")])
@pytest.mark.parametrize("teacher", [Teacher.CORRECTED, Teacher.CHOSEN])
@pytest.mark.parametrize("newest_first", [True, False])
def test_unlearning_leaves_no_trace(post, folders, teacher, newest_first):
    sorter = taught(post.history(days=100))
    mail = [post.mail(100.5, "bills", "Bills", text=" ".join(post.words(f"new{n}", 60))) for n in range(3)]
    wrong, probes = [arrive(sorter, each) for each in mail], post.history(days=101)[-4:] + mail
    before = [decide(sorter, each) for each in probes]
    for features in wrong:
        sorter.learn(features, folders, NOW + 40 * DAY, teacher)
    assert [decide(sorter, each) for each in probes] != before
    sorter = Sorter.restore(sorter.snapshot())
    for features in wrong[:: -1 if newest_first else 1]:
        sorter.unlearn(features.identity)
    assert [decide(sorter, each) for each in probes] == before


@pytest.mark.parametrize("folders", [("Club",), ("New",), (LEAVE,)])
@pytest.mark.parametrize("which", [0, 100, 101, 102, 103, -1])
def test_teaching_the_earlier_lesson_again_takes_a_correction_back(post, folders, which):
    history, probes = post.history(), post.history(days=61)[-4:]
    sorter, (features, first, _) = taught(history), history[which]
    before = [decide(sorter, each) for each in probes], sorter.curve()
    sorter.learn(features, folders, NOW, Teacher.CORRECTED)
    sorter = Sorter.restore(sorter.snapshot())
    sorter.learn(features, first, NOW + 60)
    assert ([decide(sorter, each) for each in probes], sorter.curve()) == before


@pytest.mark.parametrize(
    ("folder", "written_to", "expected"),
    [("News", False, True), ("News", True, False), (LEAVE, False, False)],
)
def test_other_topics_are_alike_only_from_a_sender_like_a_newsletter(post, folder, written_to, expected):
    def mail(topic):
        return post.mail(1, topic, folder, "kim@work.example", text=" ".join(post.words(topic, 30)))

    sorter = taught(mail(f"topic{number}") for number in range(9))
    if written_to:
        sorter.learn_sent(post.mail(0, "sent", None, "me@home.example", to=("kim@work.example",)).features)
    assert sorter.alike(mail("roof").features, mail("lunch").features) == expected
