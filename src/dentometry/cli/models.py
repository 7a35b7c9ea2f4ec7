"""`calibrate` and `evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import Data, Postprocess

Model = Annotated[str, Argument(metavar="MODEL", help="A bundled model or a bundle's folder.")]


def calibrate(
    model: Model,
    data: Data,
    splits: Annotated[
        list[str],
        Option("--split", metavar="SET/SPLIT", help="Images that the model has not seen."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the calibrated bundle goes.")],
    clinicians: Annotated[
        bool, Option("--clinicians", help="Clinicians placed these periapical points.")
    ] = False,
) -> None:
    """Size a model's regions and intervals so that they hold 95% of these labels."""
    with plain_errors(extra="evaluate"):
        from dentometry.evaluation import run
        from dentometry.models.bundle import open_bundle

        bundle = run.calibrate(open_bundle(model), data, splits, out, clinicians)
        say(f"Calibrated on {bundle.manifest.calibration.images} images, into {bundle.folder}")


def evaluate(
    model: Model,
    data: Data,
    splits: Annotated[
        list[str] | None,
        Option("--split", metavar="SET/SPLIT", help="By default the model's own, or a whole set."),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where figures and plots go.")] = Path(
        "dentometry-evaluation"
    ),
    postprocess: Postprocess = None,
) -> None:
    """Score a model on labelled images, from their files, and plot the figures."""
    with plain_errors(extra="evaluate"):
        from dentometry.evaluation import output, run
        from dentometry.models.bundle import open_bundle

        bundle = open_bundle(model)
        splits = splits or run.usual_splits(bundle, data)
        card = run.evaluate(bundle, data, splits, postprocess.value if postprocess else None)
        title = f"{bundle.manifest.name} on {' and '.join(splits)}"
        if postprocess:
            title += f", post-processing {postprocess.value}"
        output.print_scorecard(card, title)
        saved = output.save(card, title, out)
        say(f"Figures and plots are in {' and '.join(map(str, saved))}")
