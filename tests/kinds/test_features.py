from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest

from foldwise.kinds.features import find_features, is_of_ideas, key_of
from foldwise.kinds.table import Table

IDEAS = {"if": 1, "password": 2, "de_passe": 2, "*passwort": 2, "chang*": 3, "modifié": 3, "geändert": 3}
LEXICON = Table(np.array([*map(key_of, IDEAS)], np.uint32), np.array([*IDEAS.values()], np.int8)[:, None])


def features(text):
    return set(find_features("", "", text, "", [], LEXICON)[0].tolist())


def ideas(text):
    keys = np.array([*features(text)], np.uint32)
    return set(keys[is_of_ideas(keys)].tolist())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Déjà reçu", "DEJA RECU"),
        ("déjà reçu", "de\u0301ja\u0300 rec\u0327u"),
        ("code 123456", "code 907711"),
        ("ref AB12C9", "ref 7XY41K"),
        ("see https://a.example/reset?password=1 now", "see now"),
    ],
)
def test_spellings_that_mean_the_same_give_the_same_features(one, other):
    assert features(one) == features(other) != set()


def test_ideas_are_the_same_in_every_language():
    assert ideas("password changed") == ideas("mot de passe modifié") == ideas("Kundenpasswort geändert")
    assert ideas("password changed") > ideas("password") | ideas("changed")


@pytest.mark.parametrize("between", [". ", " and so on" * 3 + " "])
def test_distant_ideas_make_no_pair(between):
    assert ideas(f"password{between}changed") == ideas("password") | ideas("changed")


def test_a_possibility_is_not_a_fact_until_its_sentence_ends():
    assert not ideas("if your password changed") & ideas("password changed")
    assert ideas("if so. Password changed") == ideas("password changed")


def test_features_stop_where_their_room_does():
    text = " ".join(f"chang{a}{b}passwort" for a, b in product(ascii_lowercase, repeat=2))
    parts = [text.replace("pass", f"{letter}pass") for letter in "abcd"]
    keys, values = find_features(*parts, [a + b for a, b in product(ascii_lowercase, repeat=2)], LEXICON)
    assert len(set(keys.tolist())) == len(values) == 2048


def test_a_table_agrees_with_numpy():
    dice = np.random.default_rng(0)
    keys = np.unique([*dice.integers(1, 2**32, 50_000), *range(2**32 - 9, 2**32)]).astype(np.uint32)
    rows = dice.integers(-127, 128, (len(keys), 18), np.int8)
    values = dice.random(len(keys), np.float32)
    known = np.arange(len(keys)) % 7 > 0
    total = Table(keys[known], rows[known]).total(keys, values)
    assert total == pytest.approx(values[known].astype(float) @ rows[known], abs=1)
