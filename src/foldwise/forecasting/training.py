"""Training: every part gives what its users contribute, and one worker fits the model to that."""

from dataclasses import replace
from functools import partial
from typing import Any

from foldwise.forecasting.log import EventLog, Part
from foldwise.forecasting.model import Model, Weights, method
from foldwise.forecasting.scoring import score
from foldwise.forecasting.settings import Settings
from foldwise.forecasting.training_plan import Cut, TrainingPlan
from foldwise.progress import Report

K_TO_TRY = range(1, 9)


def train(log: EventLog, settings: Settings | None = None, cut: Cut | None = None) -> Model:
    """On the whole log, or on what lies before the cut."""
    settings, cut = settings or Settings(), cut or Cut(log.end + 1)
    log.refuse_strays(cut.until)
    if settings.model == "markov" and settings.k is None:
        settings = replace(settings, k=_best_k(log, settings, cut))
    return _fit(log, TrainingPlan.of(log, settings, cut))


def _fit(log: EventLog, plan: TrainingPlan) -> Model:
    weights = log.workers.combine("Gathering", partial(_gather, plan), log.parts, partial(_merge, plan))
    return Model(plan.settings, plan.categories, weights, log.simulated)


def _gather(plan: TrainingPlan, part: Part) -> Any:
    return method(plan.settings.model).gather(plan, plan.cut.training(part.load()))


def _merge(plan: TrainingPlan, gathered: list[Any], report: Report) -> Weights:
    return method(plan.settings.model).fit(plan, gathered, report)


def _best_k(log: EventLog, settings: Settings, cut: Cut) -> int:
    """By MRR on the last quarter of the training time."""
    trial = TrainingPlan.of(log, settings, replace(cut, until=cut.until - (cut.until - log.start) // 4))

    def validation_mrr(k: int) -> float:
        chain = _fit(log, replace(trial, settings=replace(settings, k=k)))
        return score(log, chain, trial.cut, cut.until - 1).figures()["mrr"] or 0.0

    return max(K_TO_TRY, key=validation_mrr)
