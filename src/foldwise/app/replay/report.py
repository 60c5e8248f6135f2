"""A replay as one HTML page that loads nothing else."""

from collections.abc import Sequence
from importlib.resources import files
from math import floor, log10
from typing import Literal, NamedTuple, TextIO

from jinja2 import Environment

from foldwise.app.replay.curves import calibration, error_hesitation, learning_curve
from foldwise.app.replay.run import Replayed
from foldwise.app.replay.scoring import in_words, score, summary

BLUE, ORANGE, GREY = "#1f63b5", "#c8550a", "#666666"
MOST_STEPS = 5  # Along an axis.


class Series(NamedTuple):
    label: str
    colour: str
    points: Sequence[tuple[float, float]]
    line: Literal["solid", "dashed", None] = "solid"
    mark: Literal["dot", "square", None] = None


class Axis(NamedTuple):
    """It starts at zero, and ends at its last tick."""

    label: str
    ticks: list[tuple[float, str]]

    @property
    def end(self) -> float:
        return self.ticks[-1][0]


class Chart(NamedTuple):
    x: Axis
    y: Axis
    series: list[Series]


def write_report(replayed: Replayed, file: TextIO) -> None:
    template = Environment(autoescape=True).from_string(
        files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    )
    drawings = {"trade_off": _trade_off, "calibration": _calibration, "learning": _learning}
    charts = {name: draw(replayed) for name, draw in drawings.items()}
    file.write(template.render(lines=in_words(replayed), charts=charts, **summary(replayed)))


def _round_steps(highest: float) -> list[int]:
    """From zero to at least `highest`.

    >>> _round_steps(2489), _round_steps(100), _round_steps(0)
    ([0, 500, 1000, 1500, 2000, 2500], [0, 20, 40, 60, 80, 100], [0, 1, 2, 3, 4, 5])
    """
    highest = max(highest, MOST_STEPS)
    power = 10 ** floor(log10(highest / MOST_STEPS))
    step = next(power * times for times in (1, 2, 5, 10) if power * times * MOST_STEPS >= highest)
    return [step * count for count in range(MOST_STEPS + 1) if step * (count - 1) < highest]


def _shares(label: str, highest: float = 1) -> Axis:
    return Axis(label, [(step / 1000, f"{step / 10:g}%") for step in _round_steps(highest * 1000)])


def _trade_off(replayed: Replayed) -> Chart:
    own, rule = (
        (shares["hesitation"], shares["error"])
        for shares in (score(replayed.outcomes).shares(), score(replayed.sender_rule).shares())
    )
    series = [
        Series("every threshold", BLUE, error_hesitation(replayed.outcomes)),
        Series("this replay", ORANGE, [own], None, "dot"),
        Series("sender's last folder", GREY, [rule], None, "square"),
    ]
    left, misfiled = zip(*(point for each in series for point in each.points), strict=True)
    return Chart(_shares("Left for you to file", max(left)), _shares("Misfiled", max(misfiled)), series)


def _calibration(replayed: Replayed) -> Chart:
    series = [
        Series("perfect", GREY, [(0, 0), (1, 1)], "dashed"),
        Series("measured", BLUE, calibration(replayed.outcomes), mark="dot"),
    ]
    return Chart(_shares("Confidence"), _shares("Right"), series)


def _learning(replayed: Replayed) -> Chart:
    stages = [(seen, result.shares()) for seen, result in learning_curve(replayed.outcomes)]
    series = [
        Series("first guess right", BLUE, [(seen, shares["top1"]) for seen, shares in stages], mark="dot"),
        Series("filed", ORANGE, [(seen, shares["filed_share"]) for seen, shares in stages], mark="square"),
    ]
    messages = Axis("Messages so far", [(step, f"{step:,}") for step in _round_steps(len(replayed.outcomes))])
    return Chart(messages, _shares("Share of the stretch"), series)
