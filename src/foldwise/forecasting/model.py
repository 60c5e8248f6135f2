"""A trained model is plain data: settings, category names and arrays. Its file is a NumPy archive."""

import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias, cast
from zipfile import BadZipFile

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.forecasting.crowd import Crowd
from foldwise.forecasting.events import Array, Events, Moments, microseconds
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.tables.writing import replacing
from foldwise.forecasting.training_plan import TrainingPlan
from foldwise.progress import Report

FORMAT = 3
READABLE = (2, FORMAT)  # They differ only in the learners of a blend.
CELLS_A_BATCH = 250_000
MODULES = {
    "blend": "blend.mixing",
    "frequency": "frequency",
    "markov": "markov",
    "mlp": "neural.mlp",
    "lstm": "neural.lstm",
}

Weights: TypeAlias = dict[str, Array]
Predictor: TypeAlias = Callable[[Moments], Array]


@dataclass(frozen=True)
class Model:
    settings: Settings
    categories: tuple[str, ...]  # Those seen in training, commonest first.
    weights: Weights
    simulated: bool = False

    @property
    def window(self) -> int:
        return microseconds(self.settings.window)

    def forecast(self, events: Events, moments: Moments, crowd: Crowd) -> Iterator[tuple[Moments, Array]]:
        """The moments in batches, each with a probability for every moment and category of `events`.

        `crowd` counts the whole table, of which `events` may be a part.
        """
        if len(moments):
            predictor = method(self.settings.model).predictor(self, events, crowd)
            for batch in moments.batches(CELLS_A_BATCH // max(len(events.categories), 16)):
                yield batch, predictor(batch).astype(np.float32)

    def save(self, path: Path | str) -> None:
        header = {
            "format": FORMAT,
            "settings": asdict(self.settings),
            "categories": self.categories,
            "simulated": self.simulated,
        }
        with replacing(Path(path)) as draft, draft.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, foldwise=json.dumps(header), **self.weights)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(str(archive["foldwise"]))
                if header["format"] not in READABLE:
                    raise FoldwiseError(
                        f"{path} has format {header['format']}, and this Foldwise reads 2 and {FORMAT}. "
                        "Upgrade Foldwise, or train the model again."
                    )
                weights = {name: archive[name] for name in archive.files if name != "foldwise"}
            settings = Settings(**header["settings"])
            return cls(settings, tuple(header["categories"]), weights, header["simulated"])
        except OSError as error:
            raise FoldwiseError(f"{path} cannot be read: {error.strerror}.") from error
        except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise FoldwiseError(f"{path} is damaged, or is not a model from `forecast train`.") from error


class Method(Protocol):
    """What the module of each kind of model provides."""

    def gather(self, plan: TrainingPlan, events: Events) -> Any:
        """What `fit` needs from one part's training events."""

    def fit(self, plan: TrainingPlan, gathered: list[Any], report: Report) -> Weights:
        """Must not depend on how the users were dealt into parts."""

    def predictor(self, model: Model, events: Events, crowd: Crowd) -> Predictor:
        """`crowd` counts the whole table; no forecast may read an hour that ends after its moment."""


def method(name: str) -> Method:
    return cast(Method, import_module(f"foldwise.forecasting.{MODULES[name]}"))


def within(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}/{name}": array for name, array in weights.items()}


def under(prefix: str, weights: Weights) -> Weights:
    """
    >>> under("a", within("a", {"x": 1}) | within("b", {"x": 2}))
    {'x': 1}
    """
    return {name.split("/", 1)[1]: array for name, array in weights.items() if name.startswith(f"{prefix}/")}
