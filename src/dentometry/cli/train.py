"""`train` and `cross-validate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import Data

DONORS = "yolov8-pose, deeppose, hrnet, rtmpose"
Threads = Annotated[int | None, Option(min=1, help="By default one for each core.")]
RecipeName = Annotated[
    str | None, Argument(metavar="[RECIPE]", help="A bundled recipe's name, or a TOML file.")
]


def train(
    data: Data,
    recipe: RecipeName = None,
    method: Annotated[
        str | None,
        Option(metavar="M", help=f"ceph-heatmaps, ceph-bayesian, periapical-heatmaps, {DONORS}."),
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on from this model's weights.")
    ] = None,
    splits: Annotated[
        list[str] | None, Option("--split", metavar="SET/SPLIT", help="The images to train on.")
    ] = None,
    calibrate_on: Annotated[
        list[str] | None, Option(metavar="SET/SPLIT", help="Other images, to size the regions.")
    ] = None,
    landmarks: Annotated[
        str | None, Option(metavar="LIST", help="Learn only these, named with commas between.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/NAME.")] = None,
    minutes: Annotated[
        float | None, Option(min=0.001, help="The time budget; by default the recipe's.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Make a model bundle from a recipe, a method or another model. Run it again to resume."""
    with plain_errors(extra="train"):
        _prepare(threads)
        from dentometry.training import plans, run

        chosen = plans.method_named(method) if method else None
        own = tuple(splits or ()), tuple(calibrate_on or ())
        names = dict.fromkeys(filter(None, map(str.strip, (landmarks or "").split(","))))
        plan = plans.plan(recipe, chosen, start_from, data, own, tuple(names))
        if minutes:
            plan = plan.lasting(minutes)
        if bundle := run.train(plan, data, out or Path("runs") / plan.name):
            say(f"The model is in {bundle.folder}")


def cross_validate(
    data: Data,
    recipe: RecipeName = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="M", help=f"By default {DONORS}. Also periapical-heatmaps."),
    ] = None,
    folds: Annotated[
        list[int] | None, Option("--fold", min=0, max=4, help="By default all five.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the models and tables go.")] = Path(
        "runs/cross-validation"
    ),
    minutes: Annotated[
        float | None, Option(min=0.001, help="For each network; by default the recipe's.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Rerun Banks et al.: train on five folds, and write their tables. Run it again to resume."""
    with plain_errors(extra="train"):
        _prepare(threads)
        from dentometry.training import cross_validation

        recipes = cross_validation.recipes_for(methods or (), recipe, minutes)
        for path in cross_validation.cross_validate(recipes, data, folds or range(5), out):
            say(f"Wrote {path}")


def _prepare(threads: int | None) -> None:
    from dentometry.training.loop import use_threads

    use_threads(threads)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dentometry").setLevel(logging.INFO)
