"""Which forecaster to train, and how. One set of defaults serves every table."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from foldwise.durations import DAY, as_seconds
from foldwise.errors import FoldwiseError

# Each model, with the settings that only it takes.
MODELS = {
    "blend": (),
    "frequency": ("half_life",),
    "markov": ("k",),
    "mlp": ("k", "layers", "dropout", "epochs", "time_features"),
    "lstm": ("layers", "dropout", "epochs", "memory", "time_features"),
}
LONGEST_WINDOW = 366 * DAY
MOST_K = 50
MOST_LAYERS = 8
WIDEST_LAYER = 1024


@dataclass(frozen=True)
class Settings:
    """Durations are kept as seconds, and may be given like "7d".

    None means the model's own default; for `markov`, the best k on validation.
    """

    model: str = "blend"
    window: float = 3.0 * DAY
    seed: int = 0
    half_life: float = 30.0 * DAY
    k: int | None = None
    layers: tuple[int, ...] | None = None
    dropout: float | None = None
    epochs: int = 10
    memory: bool = True
    time_features: bool = True

    def __post_init__(self) -> None:
        for name in ("window", "half_life"):
            object.__setattr__(self, name, as_seconds(getattr(self, name)))
        for name in ("seed", "k", "epochs"):
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, Integral):
                    raise FoldwiseError(f"--{name} must be a whole number, not {value!r}.")
                object.__setattr__(self, name, int(value))  # NumPy's would not go into the model's file.
        if self.layers is not None:
            object.__setattr__(self, "layers", tuple(map(int, self.layers)))
        layers = (1,) if self.layers is None else self.layers
        demands = {
            f"The model must be one of {', '.join(MODELS)}.": self.model in MODELS,
            "The window must be from a second to 366 days.": 1 <= self.window <= LONGEST_WINDOW,
            "The seed must be from 0 to 2147483647.": 0 <= self.seed < 2**31,
            "The half-life must be above zero.": self.half_life > 0,
            f"k must be from 1 to {MOST_K}.": self.k is None or 1 <= self.k <= MOST_K,
            f"There must be 1 to {MOST_LAYERS} layers, each 1 to {WIDEST_LAYER} wide.": (
                1 <= len(layers) <= MOST_LAYERS and all(1 <= width <= WIDEST_LAYER for width in layers)
            ),
            "Dropout must be at least 0 and below 1.": 0 <= (self.dropout or 0) < 1,
            "There must be at least one epoch.": self.epochs >= 1,
        }
        for demand, met in demands.items():
            if not met:
                raise FoldwiseError(demand)


def settings_of(given: Mapping[str, Any]) -> Settings:
    """Refuses a setting that the chosen model would ignore."""
    settings = Settings(**given)
    for name in given:
        takers = [model for model, takes in MODELS.items() if name in takes]
        if takers and "model" in given and settings.model not in takers:
            raise FoldwiseError(f"--{name.replace('_', '-')} is for --model {' or '.join(takers)}.")
    return settings
