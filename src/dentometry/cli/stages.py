"""`stages`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import Model
from dentometry.core.errors import UsageError


class MovingMode(StrEnum):
    PAPER = "paper"
    GUARDED = "guarded"


def stages(
    image: Annotated[Path, Argument(metavar="IMAGE", help="A periapical.", readable=False)],
    out: Annotated[Path, Option(metavar="FILE.png", help="The figure.", dir_okay=False)],
    model: Model = None,
    postprocess: Annotated[
        MovingMode, Option(help="As the paper has it, or with guards.", case_sensitive=False)
    ] = MovingMode.PAPER,
) -> None:
    """Draw each stage of the post-processing that moves keypoints onto the tooth's edge."""
    from dentometry.analysis.stages import stages_of
    from dentometry.io.files import write_atomically
    from dentometry.io.reader import read
    from dentometry.models.bundle import open_bundle
    from dentometry.report.png import is_overlay
    from dentometry.report.stages import SOFTWARE, render

    with plain_errors():
        if out.suffix.lower() != ".png":
            raise UsageError(f"the figure is a PNG, so --out must end in .png, unlike {out}")
        if out.exists() and (out.resolve() == image.resolve() or not is_overlay(out, SOFTWARE)):
            raise UsageError(f"{out} would be overwritten; choose another name with --out")
        bundle = None if model is None else open_bundle(model)
        radiograph = read(image)
        write_atomically(out, render(stages_of(radiograph, bundle, postprocess.value), radiograph))
        say(f"The figure is {out.absolute()}")
