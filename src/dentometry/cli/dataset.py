"""`dataset check` and `dataset convert`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from dentometry.cli.messages import REFUSED, plain_errors, say

app = Typer(help="Check and convert labelled data.", no_args_is_help=True)
Folder = Annotated[
    Path,
    Argument(metavar="DIR", help="A data set, in any known layout.", exists=True, file_okay=False),
]


class Target(StrEnum):
    COCO = "coco"
    YOLO_POSE = "yolo-pose"


@app.command()
def check(folder: Folder) -> None:
    """Name what in a data set will hurt training or its figures. Exits with 1 if anything does."""
    with plain_errors():
        from dentometry.datasets.selection import credits_for, layout_of, sets_in
        from dentometry.evaluation import set_check

        hurts = False
        for one in sets_in(folder):
            checked = set_check.check(one)
            for remark in checked.remarks:
                text = remark.text.removeprefix(f"{remark.place}: ")
                say(f"{remark.place}: {text}{'' if remark.hurts else ' (no fault)'}")
            faults = sum(remark.hurts for remark in checked.remarks)
            sizes = Counter(split for sample in checked.samples for split in sample.splits)
            splits = ", ".join(f"{split} {size}" for split, size in sorted(sizes.items()))
            say(f"{one} is laid out as {layout_of(one)}. Images: {splits or 'none'}.")
            for credit in credits_for(checked.samples):
                say(f"Copies and models will credit: {credit}")
            if unspaced := sum(sample.spacing_mm is None for sample in checked.samples):
                say(f"With no spacing, and so no figures in millimetres: {unspaced}.")
            say(f"Faults: {faults or 'none'}.")
            hurts |= faults > 0
    if hurts:
        raise Exit(REFUSED)


@app.command()
def convert(
    folder: Folder,
    to: Annotated[Target, Option(help="The layout to write.", case_sensitive=False)],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.", file_okay=False)],
    splits: Annotated[
        list[str] | None, Option("--split", metavar="SPLIT", help="By default, all the images.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Only N images, spread over the devices.")
    ] = None,
) -> None:
    """Write a copy of a data set, with its images, in another layout."""
    with plain_errors():
        from dentometry.datasets.converting import write_copy

        written = write_copy(folder, to.value, out, splits or (), limit)
        say(f"Images written to {out}: {len(written)}")
