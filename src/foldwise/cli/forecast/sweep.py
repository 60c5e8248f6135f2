from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from foldwise.cli.forecast.options import (
    PATH,
    epochs_option,
    label,
    log_from,
    seed_option,
    settings_from,
    table_options,
    window_option,
)
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, progress, say


@click.command("sweep")
@click.option(
    "-o", "--output", "--report", type=PATH, default="sweep.html", show_default=True, help="The page."
)
@click.option("--only", multiple=True, metavar="NAME", help="Run just this experiment; may be repeated.")
@click.option("--quick", is_flag=True, help="Try only the two ends of each range.")
@click.option(
    "--replications",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    help="Seeds for the comparison and its test.",
)
@click.option(
    "--seeds", type=click.IntRange(1, 1000), default=1, show_default=True, help="Seeds for the rest."
)
@window_option
@seed_option
@epochs_option
@table_options
@json_option
def command(
    output: Path,
    only: tuple[str, ...],
    quick: bool,
    replications: int,
    seeds: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the experiments of Zhang et al. (2017) on EVENTS, into one HTML page.

    They are: comparison, k, sizes, depth, dropout, window, time-features and curves.
    """
    import foldwise.forecasting.neural  # noqa: F401  Says now if JAX is missing.
    from foldwise.forecasting.sweep.experiments import EXPERIMENTS, Sweep
    from foldwise.forecasting.sweep.page import page
    from foldwise.forecasting.tables.writing import check_writable, replacing

    if unknown := set(only) - set(EXPERIMENTS):
        raise click.BadParameter(
            f"{min(unknown)!r} is not one of {', '.join(EXPERIMENTS)}.", param_hint="--only"
        )
    settings = settings_from(options)
    check_writable(output)
    with progress() as report, log_from(options, report, output) as log:
        grids = Sweep(log, settings, seeds, replications, quick).run(only, report)
    with replacing(output) as draft:
        draft.write_text(page(options["events"].name, log, settings.window, grids), "utf-8")
    if as_json:
        print_json({"output": str(output), "simulated": log.simulated, "tables": list(map(asdict, grids))})
    else:
        say(f"Wrote {len(grids)} tables{label(log.simulated)} to {output}.")
