"""The paper's learners, against examples worked out by arithmetic."""

from math import sqrt

import pytest
from pytest import approx

from foldwise.mail.message import Message
from foldwise.sorting.decision import LEAVE
from foldwise.sorting.paper.bayes import Bayes
from foldwise.sorting.paper.centroid import Centroid
from foldwise.sorting.paper.tokeniser import Tokenised, tokenise

LESSONS = [("pay pay due", "Bills"), ("pay now", "Bills"), ("fly now", "Travel")]


def taught(learner, lessons=LESSONS):
    for tokens, folder in lessons:
        learner.learn(Tokenised("", 0, "", tokens), (folder,), 0)
    return learner


def decision(learner, tokens):
    return learner.decide(Tokenised("", 0, "", tokens), 0)


def test_tokens_are_stems_people_and_domains_without_the_quoted_reply():
    text = "Paying at http://pay.example/1\n> quoted\nbills\n-----Original Message-----\nolder"
    message = Message("", 0, sender="a@b.example", to=("c@d.example",), subject="Invoices", text=text)
    assert (
        tokenise(message).tokens == "invoic FROM_a@b.example TO_c@d.example pay at HTTPADDR_pay.example bill"
    )


def test_bayes_with_laplace_smoothing():
    # Four tokens are known. Bills has five occurrences and two messages; the rest has two and one.
    odds = 3 / 2 * ((4 / 9) / (1 / 6)) * ((2 / 9) / (2 / 6))
    result = decision(taught(Bayes(relevant_tokens=0)), "pay now unknown")
    assert (result.guess, result.confidence, result.filed) == ("Bills", approx(odds / (1 + odds)), False)


def test_bayes_keeps_each_folders_most_relevant_tokens():
    # Relevance to Bills: pay 8/3, due 4/3, now 2/3. To Travel: fly 3, now 3/2. Odds: 3/2 * 8/3, and 2/3.
    result = decision(taught(Bayes(relevant_tokens=1)), "pay due now")
    assert [each.probability for each in result.candidates] == approx([4 / 5, 2 / 5])


@pytest.mark.parametrize(
    ("tokens", "filed"), [("pay " * 3, False), ("pay " * 4, True), ("pay " * 4 + "fly", False)]
)
def test_bayes_files_above_alpha_with_all_others_below_beta(tokens, filed):
    # Bills: 0.966 after three and 0.987 after four. "fly" lifts Travel from 0.4 to 2/3.
    assert decision(taught(Bayes(relevant_tokens=1)), tokens).filed == filed


def test_unfiled_mail_counts_against_a_folder_and_is_never_the_guess():
    result = decision(taught(Bayes(relevant_tokens=0), [("pay", "Bills"), ("hi", LEAVE)]), "hi")
    assert (result.guess, result.confidence) == ("Bills", approx(1 / 3))


def test_relevant_tokens_wait_for_the_refresh():
    learner = taught(Bayes(refresh=2))
    guesses = [decision(learner, "hotel hotel").guess]
    for _ in range(2):
        guesses.append(decision(taught(learner, [("hotel hotel", "Travel")]), "hotel hotel").confidence)
    assert guesses[:2] == ["Bills", approx(1 / 2)]  # The priors alone.
    odds = 4 / 3 * ((5 / 11) / (1 / 10)) ** 2
    assert guesses[2] == approx(odds / (1 + odds))


# Over pay, due, now, fly: Bills is (1, 1/2, 1/2, 0), Travel (0, 0, 1, 1), and the message (1, 0, 1, 0).
@pytest.mark.parametrize(
    ("settings", "ratio"),
    [
        ({}, 1.5 / 1),
        ({"metric": "l2"}, sqrt(2) / sqrt(1 / 2)),
        ({"recency": 0.5}, (1 + 2 / 3) / 1),  # The two bills weigh 1/3 and 2/3.
    ],
)
def test_centroid_ratio(settings, ratio):
    settings = {"relevant_tokens": 0} | settings
    result = decision(taught(Centroid(ratio=ratio - 0.01, **settings)), "pay pay now unknown")
    assert (result.guess, result.confidence, result.filed) == ("Bills", approx(ratio / (1 + ratio)), True)
    assert not decision(taught(Centroid(ratio=ratio + 0.01, **settings)), "pay now").filed


def test_centroid_relevance_leaves_out_shared_tokens():
    assert decision(taught(Centroid(relevant_tokens=0)), "now due pay fly").confidence == approx(1 / 2)
    # With two tokens each, "now" is relevant to Travel. With one each, only pay and fly are left.
    assert decision(taught(Centroid(relevant_tokens=2)), "now").guess == "Travel"
    assert decision(taught(Centroid(relevant_tokens=1, metric="l2")), "now pay").confidence == approx(
        1, abs=1e-4
    )
