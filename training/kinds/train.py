"""Makes the classifier's weights: `python -m training.kinds.train DATA WORK`, after `teacher`.

It fits twice. The first fit leaves out a fifth of the phrases and of the real senders. They, and the messages
of `development.txt`, set the confidence and the threshold of urgency. The second fit is the one that ships.
"""

import argparse
from email.utils import parseaddr
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from bench.kinds.measures import kind_figures, urgency_figures
from foldwise.kinds.classifier import KINDS, WEIGHTS
from foldwise.kinds.kind import Classified, Kind
from foldwise.mail.message import Message
from training.kinds.examples import ALARMS, Example, lines_of, thin_out
from training.kinds.fitting import Fit
from training.kinds.public_mail import labelled_mail
from training.kinds.trainer import Trainer

DEVELOPMENT = Path(__file__).with_name("development.txt")
FALSE_ALARMS = 0.025  # Of the held-out invented routine mail, much of which is written to sound urgent.


def is_held_out(phrase_or_sender: str) -> bool:
    return crc32(phrase_or_sender.encode()) % 5 == 0


def development_mail() -> list[Example]:
    examples = []
    for line in lines_of(DEVELOPMENT):
        label, sender, subject, text = line.split(" | ")
        kind, _, alarm = label.partition(" !")
        name, address = parseaddr(sender)
        message = Message("", 0, address.lower(), name, subject=subject, text=text)
        examples.append(Example(message, Kind(kind), alarm, ""))
    return examples


def sharpness(scores: np.ndarray, examples: list[Example]) -> float:
    """The factor on the kinds' scores that makes their chances truest (temperature scaling)."""
    truth = np.arange(len(examples)), [KINDS.index(example.kind) for example in examples]
    return minimize_scalar(lambda by: -log_softmax(by * scores, axis=1)[truth].mean(), (0.5, 2)).x


def calibrated(fitted: Fit, factor: float, threshold: float) -> Fit:
    factors = np.array([factor] * len(KINDS) + [1] * len(ALARMS))
    return Fit(
        fitted.weights * factors,
        fitted.biases * factors - threshold * (np.arange(len(factors)) >= len(KINDS)),
    )


def report(name: str, scores: np.ndarray, examples: list[Example]) -> None:
    chances = np.exp(log_softmax(scores[:, : len(KINDS)], axis=1))
    marks = scores[:, len(KINDS) :].max(axis=1) > 0
    found = [
        Classified(KINDS[row.argmax()], row.max(), mark) for row, mark in zip(chances, marks, strict=True)
    ]
    known = [
        (bool(each.alarm), one) for each, one in zip(examples, found, strict=True) if each.alarm is not None
    ]
    print(f"{name}: {kind_figures([each.kind for each in examples], found)}\n  {urgency_figures(known)}")


def calibration(trainer: Trainer, real: list[Example]) -> tuple[float, float]:
    """The factor on the kinds' scores, and the threshold on the alarms'."""
    kept = [each for each in real if not is_held_out(each.source)]
    keys, fitted = trainer.fit(kept + thin_out(trainer.invent(kept, lambda phrase: not is_held_out(phrase))))
    real = [each for each in real if is_held_out(each.source)]
    invented, whole = trainer.invent(real, is_held_out), development_mail()
    # Invented mail is easier than mail from the world, so it has no say in the confidence.
    factor = sharpness(trainer.scores(keys, fitted, real + whole)[:, : len(KINDS)], real + whole)
    routine = trainer.scores(keys, fitted, [each for each in invented if not each.alarm])
    threshold = np.quantile(routine[:, len(KINDS) :].max(axis=1), 1 - FALSE_ALARMS)
    print(f"factor {factor:.2f}, threshold {threshold:.2f}")
    for name, examples in {
        "held-out senders": real,
        "held-out phrases": invented,
        "development": whole,
    }.items():
        report(name, trainer.scores(keys, calibrated(fitted, factor, threshold), examples), examples)
    return factor, threshold


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds inboxes/, whole/ and the rest")
    parser.add_argument("work", type=Path, help="the folder that holds the teacher's words.npz")
    chosen = parser.parse_args()
    trainer, real = Trainer(chosen.work / "words.npz"), labelled_mail(chosen.data)
    factor, threshold = calibration(trainer, real)
    examples = real + thin_out(trainer.invent(real, lambda phrase: True))
    keys, fitted = trainer.fit(examples)
    trainer.save(keys, calibrated(fitted, factor, threshold), WEIGHTS)
    print(f"{len(real)} real and {len(examples) - len(real)} invented messages, {len(keys)} features")
