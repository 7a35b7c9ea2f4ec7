"""`train` and `cross-validate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import Data


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A bundled model's name, or a TOML file.")
    ],
    data: Data,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/NAME.")] = None,
    minutes: Annotated[
        float | None, Option(min=0.001, help="The time budget; by default the recipe's.")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on from this model's weights.")
    ] = None,
    threads: Annotated[int | None, Option(min=1, help="By default one for each core.")] = None,
) -> None:
    """Make a model bundle from a recipe. Run it again to resume."""
    with plain_errors(extra="train"):
        from dentometry.training import run
        from dentometry.training.recipe import load_recipe

        logging.basicConfig(format="%(message)s")
        logging.getLogger("dentometry").setLevel(logging.INFO)
        plan = load_recipe(recipe)
        if minutes:
            plan = plan.lasting(minutes)
        if start_from:
            plan = plan.model_copy(update={"start_from": start_from})
        bundle = run.train(plan, data, out or Path("runs") / plan.name, threads)
        say(f"The model is in {bundle.folder}")
