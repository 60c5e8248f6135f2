import copy
import doctest
import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from foldwise import kernels
from foldwise.errors import FoldwiseError
from foldwise.sorting import ranker
from foldwise.sorting.constants import FIRST_BIAS, MAX_TOKENS, OUTPUT, SECOND, SECOND_BIAS, SIGNALS, UNIT
from foldwise.sorting.signals import CHOICE
from foldwise.sorting.sorter import Sorter

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", kernels.kernel_sources(), ids=lambda source: source.stem)
def test_a_kernel_is_compiled_and_its_examples_run(source):
    module = import_module(f"foldwise.{source.parent.name}.{source.stem}")
    assert Path(module.__file__).suffix != ".py"
    assert doctest.testmod(module).failed == 0


@pytest.mark.parametrize("changed", ["sorting/ranker.py", "sorting/index.pxd", "sorting/constants.py"])
def test_kernels_older_than_their_source_are_refused(changed, tmp_path):
    package = shutil.copytree(kernels.PACKAGE, tmp_path / "foldwise", ignore=shutil.ignore_patterns("*.pyc"))
    command = [sys.executable, "-c", "import foldwise.kernels as k; k.refuse_stale_kernels()"]
    subprocess.run(command, cwd=tmp_path, check=True)
    with (package / changed).open("a") as file:
        file.write("SOME = 1\n")
    refusal = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert FoldwiseError.__name__ in refusal
    assert "pip install" in refusal


def reference_probabilities(weights, rows):
    first = np.maximum(rows @ weights[:SIGNALS] + weights[FIRST_BIAS], 0)
    second = np.maximum(first @ weights[SECOND:SECOND_BIAS] + weights[SECOND_BIAS], 0)
    odds = np.exp(second @ weights[OUTPUT])
    return odds / odds.sum()


def test_the_ranker_and_its_gradient_agree_with_numpy():
    rng = np.random.default_rng(0)
    weights, rows = (
        rng.normal(0, 0.1, ranker.SHAPE).astype("f4"),
        rng.integers(UNIT, size=(5, SIGNALS)) / UNIT,
    )
    choices = np.zeros(len(rows), CHOICE)
    choices["signals"] = rows * UNIT
    choices["folder"] = range(len(rows))
    folders, probabilities = zip(*ranker.rank(weights, choices), strict=True)
    expected = reference_probabilities(weights, rows)[:-1]  # The last is "none of these".
    assert list(folders) == np.argsort(-expected).tolist()[:3]
    assert probabilities == pytest.approx(sorted(expected, reverse=True)[:3], rel=1e-4)

    stepped = weights.copy()
    ranker.descend(stepped, choices, 2, 1e-4)
    direction = rng.normal(size=ranker.SHAPE)
    ahead, behind = (np.log(reference_probabilities(weights + h * direction, rows)[2]) for h in (1e-7, -1e-7))
    assert ((stepped - weights) / 1e-4 * direction).sum() == pytest.approx((ahead - behind) / 2e-7, rel=0.02)


@pytest.mark.parametrize(
    "weights", [np.zeros(ranker.SHAPE), np.zeros(ranker.SHAPE, "f4", order="F"), np.zeros((3, 64), "f4")]
)
def test_an_array_of_another_layout_is_refused_on_every_call(weights):
    choices = np.zeros(3, CHOICE)
    ranker.rank(ranker.shipped_weights(), choices)
    with pytest.raises((TypeError, ValueError), match=r"contiguous array of float32|shape"):
        ranker.rank(weights, choices)


@pytest.mark.parametrize("count", [0, MAX_TOKENS + 1])
def test_features_that_the_kernels_have_no_room_for_are_refused(count, post):
    features = post.mail(0, "bill", "Bills").features._replace(packed_tokens=bytes(4 * count))
    with pytest.raises(ValueError, match="tokens"):
        Sorter().decide(features, 0)


def test_a_copied_sorter_has_arrays_of_its_own(post):
    sorter, first, second = Sorter(), post.mail(0, "bill", "Bills"), post.mail(1, "bill", "Bills")
    sorter.learn(first.features, ("Bills",), 0)
    before, other = sorter.decide(second.features, 0), copy.deepcopy(sorter)
    assert other.decide(second.features, 0) == before
    other.learn(first.features, ("Trips",), 0)
    assert sorter.decide(second.features, 0) == before


def test_kernels_keep_inside_their_arrays_and_agree_with_plain_python():
    compiled, plain = (
        json.loads(
            subprocess.check_output([sys.executable, "-m", "tests.sorting.shuffled_calls", mode], cwd=ROOT)
        )
        for mode in ("compiled", "plain")
    )
    assert len(set(plain)) > 15
    assert compiled == pytest.approx(plain, abs=0.005)
