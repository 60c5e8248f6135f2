"""Kinds of argument that several commands take."""

import re
from typing import Any

import click

from foldwise.durations import DAY, HOUR, MINUTE, WEEK

SECONDS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}


class Duration(click.ParamType[float]):
    """`0`, `12h` or `3d`, as seconds."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip().lower()
        if text == "0":
            return 0.0
        match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", text)
        if not match:
            self.fail(f"{value!r} is not a duration; write it like 0, 30m, 12h, 3d or 2w.", param, ctx)
        return float(match[1]) * SECONDS[match[2]]


class Budget(click.ParamType[float]):
    """`0.02` or `2%`, as a share."""

    name = "budget"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", str(value).strip())
        share = float(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else 0.0
        if not 0 < share <= 0.5:
            self.fail(f"{value!r} is not a budget; write it like 0.02 or 2%, up to 50%.", param, ctx)
        return share


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is at this address."
)
