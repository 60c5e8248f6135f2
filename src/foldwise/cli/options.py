"""Kinds of argument that several commands take."""

import re
from typing import Any

import click

from foldwise.durations import as_seconds
from foldwise.errors import FoldwiseError


class Duration(click.ParamType[float]):
    """`0`, `12h` or `3d`, as seconds."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return as_seconds(str(value))
        except FoldwiseError as error:
            self.fail(str(error), param, ctx)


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
