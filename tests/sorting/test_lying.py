"""Mail that was not filed is not mail that is kept."""

import pytest

from foldwise.sorting.decision import LEAVE, Reason, Teacher
from foldwise.sorting.holdback import Holdback
from foldwise.sorting.replay import replay
from foldwise.sorting.sorter import Sorter
from tests.sorting.conftest import DAY, START, decide, lying, taught

TOPICS = ("bills", "apollo", "club")


def next_filed(sorter, post, day, topics=TOPICS, **more):
    decisions = [decide(sorter, post.mail(day, topic, LEAVE, **more)) for topic in topics]
    return [decision.guess for decision in decisions if decision.filed]


@pytest.mark.parametrize("share", [0.05, 0.1, 0.3, 0.5])
def test_a_little_mail_left_lying_does_not_stop_filing(post, share):
    sorter = taught(lying(each) if post.rng.random() < share else each for each in post.history(days=100))
    assert next_filed(sorter, post, 101, (*TOPICS, "friend")) == ["Bills", "Apollo", "Club"]


def test_filing_goes_on_after_weeks_in_which_all_mail_lay(post):
    def is_away(example):
        return 60 < (example.features.arrived - START) / DAY < 81

    sorter = taught(lying(each) if is_away(each) else each for each in post.history(days=85))
    assert next_filed(sorter, post, 86) == ["Bills", "Apollo", "Club"]


def test_a_sender_who_is_never_filed_is_kept_though_the_topic_has_a_folder(post):
    boss = [post.mail(day, "apollo", LEAVE, sender="boss@apollo.example") for day in range(40, 60, 4)]
    sorter = taught(post.history() + boss)
    mail = post.mail(61, "apollo", LEAVE, sender="boss@apollo.example")
    assert decide(sorter, mail).reason is Reason.USUALLY_LEFT
    assert decide(sorter, mail, wanted=True).guess == "Apollo"


def test_one_senders_receipts_are_filed_and_its_adverts_kept(post):
    shop = [
        post.mail(day + post.rng.random(), topic, folder, sender="post@shop.example")
        for day in range(60)
        for topic, folder in (("receipt", "Orders"), ("advert", LEAVE))
    ]
    sorter = taught(post.history() + shop)
    assert next_filed(sorter, post, 61, ("receipt", "advert"), sender="post@shop.example") == ["Orders"]


def test_a_habit_that_is_given_up_ends(post):
    later = [each for each in post.history(days=90) if each.features.arrived > START + 60 * DAY]
    sorter = taught(post.history() + [lying(each) if each.folders == ("Club",) else each for each in later])
    assert next_filed(sorter, post, 91) == ["Bills", "Apollo"]


@pytest.mark.parametrize(
    ("teacher", "filed"), [(Teacher.IGNORED, ["Bills"]), (Teacher.KEPT, []), (Teacher.CORRECTED, [])]
)
def test_what_the_person_says_weighs_more_than_what_they_never_read(sorter, post, teacher, filed):
    for day in (60.2, 60.4, 60.6):
        features = post.mail(day, "bills", LEAVE).features
        sorter.learn(features, (LEAVE,), features.arrived, teacher)
    assert next_filed(sorter, post, 61, ["bills"]) == filed


def test_old_mail_that_lay_is_offered_unless_the_person_kept_it(sorter, post):
    lay, kept = (post.mail(day, "bills", LEAVE).features for day in (20, 30))
    sorter.learn(lay, (LEAVE,), START + 27 * DAY)
    sorter.learn(kept, (LEAVE,), START + 37 * DAY, Teacher.KEPT)
    assert [sorter.decide(each, START + 61 * DAY).filed for each in (lay, kept)] == [True, False]


@pytest.mark.parametrize("sorts", [("news",), ("news", "shop", "forum")])
@pytest.mark.parametrize("has_folders", [False, True])
def test_a_new_habit_takes_at_once_and_then_covers_the_pile(post, sorts, has_folders):
    piles = {topic: [post.mail(day / 5, topic, LEAVE) for day in range(300)] for topic in (*sorts, "aunt")}
    sorter = taught([each for pile in piles.values() for each in pile] + post.history(60 * has_folders))
    now = START + 61 * DAY
    for topic in sorts:
        for example in piles[topic][-20:]:
            sorter.learn(example.features, (topic.title(),), now)
    assert next_filed(sorter, post, 61, (*sorts, "aunt", "stranger")) == [topic.title() for topic in sorts]
    for topic, pile in piles.items():
        offered = sum(sorter.decide(each.features, now).filed for each in pile[:-20])
        assert offered == 0 if topic == "aunt" else offered > 250


def test_a_new_habit_for_a_sort_of_many_senders_takes_too(post):
    def from_any(day, topic):
        return post.mail(day, topic, LEAVE, sender=f"{topic}@firm{topic}{post.rng.randrange(12)}.example")

    sorts = ("news", "shop", "forum", "travel")
    piles = {topic: [from_any(day / 5, topic) for day in range(300)] for topic in (*sorts, "aunt")}
    sorter = taught(each for pile in piles.values() for each in pile)
    for topic in sorts:
        for example in piles[topic][-50:]:
            sorter.learn(example.features, (topic.title(),), START + 61 * DAY)
    later = [
        from_any(61 + day / 2, topic)._replace(folders=(topic.title(),))
        for day in range(25)
        for topic in sorts
    ]
    moves = [
        (example.folders[0], each.guess) for example, each in replay(sorter, later, 30 * DAY) if each.filed
    ]
    assert not any(decide(sorter, from_any(62, "aunt")).filed for _ in range(20))
    assert len(moves) >= 85
    assert all(folder == guess for folder, guess in moves)


def test_wanted_mail_has_its_own_budget_and_no_limit_on_bursts(sorter, post):
    for _ in range(10):
        mail = post.mail(61, "bills", "Bills")
        sorter.note(mail.features, decide(sorter, mail), mail.features.arrived, moved=True)
    mail = post.mail(61, "bills", "Bills")
    assert decide(sorter, mail).reason is Reason.AT_STAKE
    assert decide(sorter, mail, wanted=True).filed
    stranger = post.mail(61, "bills", "Bills", sender="new@else.example")
    filed = [decide(sorter, stranger, wanted=True, budget=budget).filed for budget in (0.001, 0.1)]
    assert filed == [False, True]


def test_the_largest_cause_of_little_filing_is_named(post):
    def mixed_up(example):
        return example._replace(folders=(post.rng.choice("ABC"),))

    heap = [post.mail(60 * post.rng.random(), "aunt", LEAVE) for _ in range(900)]
    assert Sorter().holdback() is taught(heap).holdback() is Holdback.NO_FOLDERS
    assert taught(post.history(days=5)).holdback() is Holdback.FEW_FILED
    assert taught(post.history() + heap).holdback() is Holdback.MOSTLY_KEPT
    assert taught(map(mixed_up, post.history())).holdback() is Holdback.UNCLEAR_FOLDERS
    assert taught(post.history()).holdback() is None


def test_the_curve_counts_no_kept_mail_and_no_held_folder_as_filed(sorter):
    every, some = (sorter.curve(held)[-1] for held in ((), ("Bills", "Nowhere")))
    assert (every.filed, some.filed) == (pytest.approx(0.72, abs=0.04), pytest.approx(0.48, abs=0.03))
    assert every.messages == 240


def test_mail_that_is_hardly_ever_filed_stays(post):
    mail = [post.mail(day / 5, "bills", "Bills" if day % 7 == 0 else LEAVE) for day in range(900)]
    assert not any(decision.filed for _, decision in replay(Sorter(), mail, DAY))
