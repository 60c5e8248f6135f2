"""Each experiment runs some backtests and gives a grid of results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jax

from foldwise.durations import DAY
from foldwise.forecasting.backtest import Backtest, backtest
from foldwise.forecasting.events import SECOND_US
from foldwise.forecasting.log import EventLog
from foldwise.forecasting.metrics import FIGURES
from foldwise.forecasting.settings import Settings
from foldwise.progress import Report, quiet

SPLITS = {"later time": False, "later time, new users": True}
PAPER_FIGURES = ("mrr", "sr1", "sr2", "sr3")
# The rows of tables 3 and 4 of Zhang et al. (2017).
CONFIGURATIONS: dict[str, dict[str, Any]] = {
    "Markov chain (k = 1)": {"model": "markov", "k": 1},
    "Markov chain (best k)": {"model": "markov"},
    "MLP (k = 1)": {"model": "mlp", "k": 1},
    "MLP (k = 10)": {"model": "mlp"},
    "LSTM (no memory)": {"model": "lstm", "memory": False},
    "LSTM": {"model": "lstm"},
}


@dataclass(frozen=True)
class Cell:
    mean: float | None
    spread: float | None = None


@dataclass(frozen=True)
class Grid:
    """Where the columns are the values of one quantity, `across` names it, and rows are drawn as lines."""

    title: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    across: str = ""
    measure: str = "MRR"
    note: str = ""


@dataclass
class Sweep:
    """`seeds` is for the grids of settings, `replications` for the comparison. `quick` tries fewer values."""

    log: EventLog
    base: Settings = field(default_factory=Settings)
    seeds: int = 1
    replications: int = 10
    quick: bool = False
    _done: dict[tuple[Settings, bool], Backtest] = field(default_factory=dict)

    def run(self, names: Iterable[str] = (), report: Report = quiet) -> list[Grid]:
        chosen = [name for name in EXPERIMENTS if not names or name in names]
        grids: list[Grid] = []
        for done, name in enumerate(chosen):
            report("Experiments", done, len(chosen))
            grids += EXPERIMENTS[name](self)
            # Each shape of network leaves tens of megabytes of compiled code.
            jax.clear_caches()  # type: ignore[no-untyped-call]
        return grids

    def result(self, changes: dict[str, Any], new_users: bool = False, seeds: int | None = None) -> Backtest:
        """Experiments share the backtests that they have in common."""
        settings = replace(self.base, **changes)
        runs = []
        for seed in range(settings.seed, settings.seed + (seeds or self.seeds)):
            key = replace(settings, seed=seed), new_users
            if key not in self._done:
                self._done[key] = backtest(self.log, key[0], new_users=new_users)
            runs += self._done[key].runs
        return Backtest(runs)

    def mrr(self, new_users: bool = False, **changes: Any) -> Cell:
        return _cell(self.result(changes, new_users), "mrr")

    def values(self, *every: Any) -> Sequence[Any]:
        return (every[0], every[-1]) if self.quick else every


def _cell(result: Backtest, figure: str) -> Cell:
    return Cell(result.mean(figure), result.spread(figure))


def _comparison(sweep: Sweep) -> Iterator[Grid]:
    figures = (*PAPER_FIGURES, "map")
    for split, new_users in SPLITS.items():
        results = {
            name: sweep.result(changes, new_users, sweep.replications)
            for name, changes in CONFIGURATIONS.items()
        }
        results |= {name: sweep.result({"model": name}, new_users) for name in ("frequency", "blend")}
        yield Grid(
            f"The models, with and without memory: {split}",
            [FIGURES[figure] for figure in figures],
            {name: [_cell(result, figure) for figure in figures] for name, result in results.items()},
            measure=f"Mean ± std over {sweep.replications} seeds; {sweep.seeds} for the last two rows",
            note=significance(results["LSTM"].values("mrr"), results["MLP (k = 10)"].values("mrr")),
        )


def significance(lstm: list[float], mlp: list[float]) -> str:
    """Runs with one seed share their split of the users, so the test is paired.

    >>> significance([0.92, 0.93, 0.94], [0.91, 0.91, 0.91])
    'LSTM less MLP: +0.0200 MRR, p = 0.074 (two-sided paired t-test, 3 seeds). Not significant at 5%.'
    """
    from scipy.stats import ttest_1samp

    gains = [ours - theirs for ours, theirs in zip(lstm, mlp, strict=True)]
    if len(set(gains)) < 2:
        return "LSTM against MLP: no test, as it needs replications that differ."
    p = ttest_1samp(gains, 0).pvalue
    return (
        f"LSTM less MLP: {sum(gains) / len(gains):+.4f} MRR, p = {p:.2g} (two-sided paired t-test, "
        f"{len(gains)} seeds). {'Significant' if p < 0.05 else 'Not significant'} at 5%."
    )


def _k(sweep: Sweep) -> Iterator[Grid]:
    ks = sweep.values(*range(1, 9))
    for split, new_users in SPLITS.items():
        results = [sweep.result({"model": "markov", "k": k}, new_users) for k in ks]
        rows = {FIGURES[figure]: [_cell(result, figure) for result in results] for figure in PAPER_FIGURES}
        yield Grid(f"Markov chain by k: {split}", list(map(str, ks)), rows, "k", "Score")
    ks = sweep.values(1, 2, 4, 6, 10)
    rows = {
        f"first layer {width}": [sweep.mrr(True, model="mlp", k=k, layers=(width, 256)) for k in ks]
        for width in sweep.values(8, 32, 256)
    }
    yield Grid("MLP by k, with a second layer of 256: new users", list(map(str, ks)), rows, "k")


def _sizes(sweep: Sweep) -> Iterator[Grid]:
    widths = sweep.values(8, 16, 32, 64, 128, 256)
    rows = {
        f"second layer {second}": [
            sweep.mrr(True, model="mlp", k=1, layers=(first, second)) for first in widths
        ]
        for second in widths
    }
    yield Grid("MLP by layer sizes, k = 1: new users", list(map(str, widths)), rows, "first layer")
    widths = sweep.values(16, 32, 64, 128)
    rows = {"LSTM": [sweep.mrr(model="lstm", layers=(width,)) for width in widths]}
    yield Grid("LSTM by width", list(map(str, widths)), rows, "width")


def _depth(sweep: Sweep) -> Iterator[Grid]:
    depths = sweep.values(1, 2, 3)
    rows = {
        model.upper(): [sweep.mrr(model=model, layers=(64,) * depth) for depth in depths]
        for model in ("mlp", "lstm")
    }
    yield Grid("By depth, with layers of 64", list(map(str, depths)), rows, "layers")


def _dropout(sweep: Sweep) -> Iterator[Grid]:
    ratios = sweep.values(0.0, 0.1, 0.3, 0.5)
    rows = {
        f"depth {depth}": [sweep.mrr(model="lstm", layers=(64,) * depth, dropout=ratio) for ratio in ratios]
        for depth in sweep.values(1, 2, 3)
    }
    yield Grid("LSTM by dropout", list(map(str, ratios)), rows, "dropout ratio")


def _window(sweep: Sweep) -> Iterator[Grid]:
    room = (sweep.log.end - sweep.log.start) / SECOND_US / 4
    windows = [
        window for share in sweep.values(1, 2, 3, 5, 7) if (window := sweep.base.window * share / 3) <= room
    ]
    rows = {
        name: [sweep.mrr(**changes, window=window) for window in windows]
        for name, changes in CONFIGURATIONS.items()
    }
    yield Grid("By window size", [f"{window / DAY:.3g}" for window in windows], rows, "window, days")


def _time_features(sweep: Sweep) -> Iterator[Grid]:
    rows = {
        model.upper(): [sweep.mrr(model=model), sweep.mrr(model=model, time_features=False)]
        for model in ("mlp", "lstm")
    }
    rows["Markov chain (k = 1)"] = [Cell(None), sweep.mrr(model="markov", k=1)]
    yield Grid("With and without the time features", ["with", "without"], rows)


def _curves(sweep: Sweep) -> Iterator[Grid]:
    for model in ("mlp", "lstm"):
        curve = sweep.result({"model": model}).runs[0].curve
        training, validation, accuracy = (
            [Cell(value) for value in column] for column in zip(*curve, strict=True)
        )
        epochs = [str(epoch + 1) for epoch in range(len(curve))]
        losses = {"training": training, "validation": validation}
        yield Grid(f"{model.upper()} loss in training", epochs, losses, "epoch", "Perplexity")
        yield Grid(
            f"{model.upper()} accuracy in training",
            epochs,
            {"validation": accuracy},
            "epoch",
            "Next category right",
        )


EXPERIMENTS: dict[str, Callable[[Sweep], Iterator[Grid]]] = {
    "comparison": _comparison,
    "k": _k,
    "sizes": _sizes,
    "depth": _depth,
    "dropout": _dropout,
    "window": _window,
    "time-features": _time_features,
    "curves": _curves,
}
