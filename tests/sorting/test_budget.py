import random

import numpy as np
import pytest

from foldwise.sorting.budget import Ease
from foldwise.sorting.caution import caution_for
from foldwise.sorting.decision import Reason
from foldwise.sorting.guess_record import Guess, GuessRecord
from foldwise.sorting.memory import Memory
from foldwise.sorting.replay import Example, in_arrival_order, replay
from foldwise.sorting.safeguards import standing_of
from foldwise.sorting.signals import CHOICE
from foldwise.sorting.sorter import Sorter

DAY = 86400
BUDGETS = (0.01, 0.02, 0.05, 0.1)


def filed(examples, budget=0.02):
    return [
        (example, decision)
        for example, decision in replay(Sorter(budget), in_arrival_order(examples), DAY)
        if decision.filed
    ]


def misfiles(moves):
    return sum(decision.guess not in example.folders for example, decision in moves)


def record_of(*groups):
    record, message = GuessRecord(), 0
    for ease, confidence, right, wrong in groups:
        for outcome in [2] * right + [3] * wrong:
            message += 1
            record.enter(Guess(message, confidence, 2, ease))
            record.check(message, [outcome])
    return record


def test_clear_habits_are_filed_and_left_mail_is_left(post):
    moves = filed(post.history())
    assert len(moves) > 100
    assert misfiles(moves) == 0


def test_a_new_account_moves_nothing(post):
    assert filed(post.history(days=15)) == []


def test_a_new_folder_must_earn_its_moves(post):
    garden = [post.mail(60 + 2 * week, "garden", "Garden") for week in range(20)]
    moved = [example for example, _ in filed(post.history() + garden)]
    assert not any(example in moved for example in garden[:6])
    assert garden[-1] in moved


def test_nothing_is_filed_when_labels_are_shuffled(post):
    history = post.history(days=200)
    labels = post.rng.sample([example.folders for example in history], len(history))
    assert filed([Example(each.features, label) for each, label in zip(history, labels, strict=True)]) == []


@pytest.mark.parametrize("usual_a_day", [1, 12])
@pytest.mark.parametrize("marked_in", ["subject", "text"])
def test_a_sudden_new_project_costs_few_misfiles(post, usual_a_day, marked_in):
    busy = [post.mail(60 * post.rng.random(), "apollo", "Apollo") for _ in range(60 * (usual_a_day - 1))]
    # The worst case: but for one word, it reads just like the old project.
    burst = [
        post.mail(
            62 + n / 50, "apollo", "Falcon", **{marked_in: " ".join(["falcon", *post.words("apollo", 9)])}
        )
        for n in range(40)
    ]
    assert 0 < misfiles(filed(post.history() + busy + burst)) <= 5


def test_a_burst_with_no_new_word_is_limited_by_the_senders_usual_day(post):
    burst = [post.mail(62 + n / 50, "apollo", "Falcon") for n in range(40)]
    decisions = [decision for _, decision in replay(Sorter(), post.history() + burst, DAY)]
    assert sum(decision.filed for decision in decisions[-40:]) == 4
    assert decisions[-1].reason is Reason.AT_STAKE


def test_a_settled_list_may_have_a_busy_day(post):
    def from_list(day, topic):
        sender = f"member{post.rng.randrange(99)}@x.example"
        return post.mail(day, topic, "List", sender, list_id="talk.lists.example")

    quiet = [from_list(day, f"thread{day % 7}") for day in range(60)]
    busy = [from_list(62 + n / 50, "thread3") for n in range(40)]
    moved = [example for example, _ in filed(post.history() + quiet + busy)]
    assert all(example in moved for example in busy)


def test_strangers_are_not_filed_just_because_there_is_one_folder(post):
    only = [post.mail(day, f"topic{day}", "Everything") for day in range(200)]
    assert filed(only) == []


def test_easy_mail_buys_no_errors_on_hard_mail():
    record = record_of((Ease.VARIED, 0.98, 190, 10), (Ease.LISTED, 0.999, 1200, 0))
    assert record.threshold(caution_for(0.02), Ease.VARIED) > 0.98
    assert record.threshold(caution_for(0.02), Ease.LISTED) < 0.999


def test_the_threshold_follows_the_record_and_the_budget():
    good, bad = record_of((Ease.VARIED, 0.97, 995, 5)), record_of((Ease.VARIED, 0.97, 960, 40))
    assert (
        good.threshold(caution_for(0.02), Ease.VARIED) < 0.97 < bad.threshold(caution_for(0.02), Ease.VARIED)
    )
    assert bad.threshold(caution_for(0.05), Ease.VARIED) < 0.97


def test_guesses_that_nobody_checked_earn_nothing():
    record = GuessRecord()
    for message in range(500):
        record.enter(Guess(message, 0.999, 2))
    assert record.threshold(caution_for(0.02), Ease.VARIED) > 1
    assert not record.is_proven(caution_for(0.02), 2)


def test_filing_goes_on_after_a_long_silence(post):
    late = post.mail(400, "bills", "Bills")
    assert filed([*post.history(), late])[-1][0] == late


def test_fifty_right_guesses_earn_a_budget_of_one_in_fifty():
    assert record_of((Ease.VARIED, 0.993, 49, 0)).threshold(caution_for(0.02), Ease.VARIED) > 1
    assert record_of((Ease.VARIED, 0.993, 51, 0)).threshold(caution_for(0.02), Ease.VARIED) < 0.993


def test_the_running_record_agrees_with_one_counted_afresh():
    rng, record = random.Random(0), GuessRecord()
    for step in range(12_000):
        message = step if rng.random() < 0.8 else rng.randrange(step + 1)  # Some are guessed or taught again.
        confidence, flags = 1 - rng.random() ** 4 / 2, [rng.random() < 0.1 for _ in range(4)]
        record.enter(
            Guess(message, confidence, rng.choice([2, 3, 4]), rng.choice(list(Ease)), *flags, step % 7)
        )
        guess = record.guesses[record.guesses["message"] == message][0]
        is_right = rng.random() < guess["confidence"]
        record.check(message, [int(guess["folder"]) if is_right else 9])
        if rng.random() < 0.2:
            rng.choice([record.reopen, record.let_lie])(message)
        if step % 1000 == 999:
            afresh = GuessRecord.from_arrays({"guesses": record.guesses.copy()})
            assert afresh.curve(BUDGETS) == record.curve(BUDGETS)
            assert (afresh.fates == record.fates).all()
    assert len({point.filed for point in record.curve(BUDGETS)}) == len(BUDGETS)


def test_a_folder_loses_its_proof_with_the_guesses_that_gave_it():
    record = record_of((Ease.VARIED, 0.99, 5, 0))
    assert record.is_proven(caution_for(0.02), 2)
    record.merge_folders(2, 7)
    assert (record.is_proven(caution_for(0.02), 2), record.is_proven(caution_for(0.02), 7)) == (False, True)
    record.reopen(1)
    assert not record.is_proven(caution_for(0.02), 7)


def test_sure_guesses_that_are_often_wrong_stop_filing_whatever_the_others_do():
    record = record_of((Ease.VARIED, 0.8, 400, 100), (Ease.VARIED, 0.998, 90, 10))
    assert record.threshold(caution_for(0.02), Ease.VARIED) > 1


def test_a_folder_that_holds_all_mail_stays_suspect_when_lessons_are_taught_again(post):
    memory = Memory()
    for number in [*range(100), *range(50)]:
        tokens = post.mail(number, f"topic{number}", "All").features.tokens
        memory.shelve(number + 1)
        memory.add(number + 1, tokens, memory.numbers_of(("All",)), number, 1.0, np.zeros(0, CHOICE))
    assert standing_of(memory.past, post.mail(101, "new", "All").features, memory.numbers["All"]).by_default
