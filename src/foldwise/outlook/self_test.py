"""How a forecaster would have fared in this mailbox, against the plain rate."""

from dataclasses import astuple, dataclass

import numpy as np

from foldwise.outlook.odds import Floats, outcomes

# The summed squared error by which a model may trail before it is dropped: about one wrong forecast.
BENEFIT_OF_DOUBT = 1.0


@dataclass(frozen=True)
class Score:
    """Past forecasts, one a day, each made before the mail that it was about."""

    forecasts: int = 0
    called: int = 0  # Those that gave mail a better than even chance,
    came: int = 0  # and how many of those were right.
    error: float = 0  # Summed squared errors.
    plain_error: float = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def hit_rate(self) -> float | None:
        return self.came / self.called if self.called else None

    @property
    def brier(self) -> float | None:
        return self.error / self.forecasts if self.forecasts else None

    @property
    def plain_brier(self) -> float | None:
        return self.plain_error / self.forecasts if self.forecasts else None


def self_test(
    times: Floats, moments: Floats, window: float, model: Floats, plain: Floats
) -> tuple[Score, bool]:
    """Scores what would have been said, fallback included, and says whether the model is trusted now."""
    truth = outcomes(times, moments, window)
    scored = (moments >= times[0]) & (moments + window <= moments[-1])
    lead = np.concatenate(([0], np.cumsum(scored * ((plain - truth) ** 2 - (model - truth) ** 2))))
    trusted = lead[np.searchsorted(moments + window, moments, "right")] > -BENEFIT_OF_DOUBT
    said, truth, plain = np.where(trusted, model, plain)[scored], truth[scored], plain[scored]
    score = Score(
        len(said),
        int((said > 0.5).sum()),
        int(truth[said > 0.5].sum()),
        float(((said - truth) ** 2).sum()),
        float(((plain - truth) ** 2).sum()),
    )
    return score, bool(trusted[-1])
