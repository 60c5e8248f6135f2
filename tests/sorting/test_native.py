import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from foldwise.sorting import ranker
from foldwise.sorting.arrays import Floats
from foldwise.sorting.native import kernel, loading
from foldwise.sorting.signals import CHOICE, SIGNALS, UNIT

ROOT = Path(__file__).parents[2]


def total(values: Floats, start: float) -> float:
    for value in values:
        start += value
    return start


def allocating(size: int) -> int:
    return np.argsort(np.arange(size))[0]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(
        loading, "_cache_folders", lambda: [tmp_path / "file" / "unwritable", tmp_path / "cache"]
    )
    return tmp_path / "cache"


def test_damaged_machine_code_is_compiled_again(cache):
    _, machine, recipe = loading._engine()
    code = loading._object_code(total, "total", machine, recipe)
    stored = cache / "total.o"
    stored.write_bytes(stored.read_bytes()[:-9])
    assert len(loading._object_code(total, "total", machine, recipe)) == len(code)
    assert len(stored.read_bytes()) == 32 + len(code)
    assert kernel(total)(np.arange(5, dtype=np.float32), 0.5) == 10.5


def test_a_kernel_that_allocates_is_refused(cache):
    with pytest.raises(TypeError, match="allocates"):
        kernel(allocating)(3)


def test_a_second_run_does_not_import_numba():
    script = (
        "import sys, foldwise.sorting.words as w; w.hash_words('a b', 0, 9); print('numba' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1] == "False\n"


def reference_probabilities(weights, rows):
    first = np.maximum(rows @ weights[:SIGNALS] + weights[ranker.FIRST_BIAS], 0)
    second = np.maximum(first @ weights[ranker.SECOND : ranker.SECOND_BIAS] + weights[ranker.SECOND_BIAS], 0)
    odds = np.exp(second @ weights[ranker.OUTPUT])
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
    assert list(folders) == np.argsort(-expected).tolist()
    assert probabilities == pytest.approx(sorted(expected, reverse=True), rel=1e-4)

    stepped = weights.copy()
    ranker.descend(stepped, choices, 2, 1e-4)
    direction = rng.normal(size=ranker.SHAPE)
    ahead, behind = (np.log(reference_probabilities(weights + h * direction, rows)[2]) for h in (1e-7, -1e-7))
    assert ((stepped - weights) / 1e-4 * direction).sum() == pytest.approx((ahead - behind) / 2e-7, rel=0.02)


@pytest.mark.parametrize("values", [np.zeros(4), np.zeros(4, np.float32)[::2]])
def test_an_array_of_another_layout_is_refused(values):
    with pytest.raises(TypeError, match="values of total"):
        kernel(total)(values, 0.0)


def test_kernels_keep_inside_their_arrays_and_agree_with_plain_python():
    compiled, plain = (
        json.loads(
            subprocess.check_output([sys.executable, "-m", "tests.sorting.shuffled_calls", mode], cwd=ROOT)
        )
        for mode in ("compiled", "plain")
    )
    assert len(set(plain)) > 15
    assert compiled == pytest.approx(plain, abs=0.005)
