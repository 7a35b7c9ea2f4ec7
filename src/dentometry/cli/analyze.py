"""`analyze` and `demo`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from dentometry.cli.messages import REFUSED, plain_errors, say
from dentometry.cli.options import (
    DEFAULT_OUT,
    Model,
    Norms,
    Numbering,
    Numbers,
    Out,
    Postprocess,
    Spacing,
    formats_in,
)
from dentometry.core.errors import RefusedError

if TYPE_CHECKING:
    from dentometry.io.result import Result

FORMATS = ("json", "png", "csv", "pdf", "sr")
SEXES = {"f": "female", "m": "male"}
MOST_TABLES = 5


class Kind(StrEnum):
    CEPH = "ceph"
    PERIAPICAL = "periapical"


def demo(out: Out = DEFAULT_OUT) -> None:
    """Analyse the two built-in samples, which are averages of many radiographs."""
    from dentometry.samples import SAMPLES

    analyze(list(SAMPLES.values()), out)


def analyze(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Radiographs, and folders of them.", readable=False),
    ],
    out: Out = DEFAULT_OUT,
    formats: Annotated[
        str, Option("--format", metavar="LIST", help=f"Any of {','.join(FORMATS)}.")
    ] = "json,png,csv",
    spacing: Spacing = None,
    kind: Annotated[
        Kind | None, Option(help="Refuse any other kind.", case_sensitive=False)
    ] = None,
    model: Model = None,
    age: Annotated[
        float | None, Option(metavar="YEARS", help="For norms; by default from DICOM.")
    ] = None,
    sex: Annotated[
        str | None, Option(metavar="female|male", help="For norms; by default from DICOM.")
    ] = None,
    norms: Norms = None,
    numbering: Numbering = Numbers.FDI,
    postprocess: Postprocess = None,
) -> None:
    """Measure lateral cephalograms and periapicals, and write results and overlays."""
    from dentometry.analysis import pipeline
    from dentometry.batch.inputs import gather
    from dentometry.batch.outputs import process
    from dentometry.cli.writing import Run

    options: dict[str, Any] = {
        "spacing": spacing,
        "kind": kind and kind.value,
        "model": model,
        "age": age,
        "sex": sex and SEXES.get(sex.lower(), sex.lower()),
        "norms": norms,
        "postprocess": postprocess and postprocess.value,
    }
    with plain_errors():
        wanted = formats_in(formats, FORMATS)
        expected = pipeline.check_options(**options)
        inputs = gather(paths)
        if not inputs.names:
            raise RefusedError(f"{', '.join(map(str, paths))}: holds no image. Check the path.")
        analysis = partial(pipeline.analyze, **options)
        run = Run(wanted)
        with run.into(out):
            for path, name in inputs.names.items():
                with run.attempt(path, out / name):
                    outcome = process(path, out, name, wanted, analysis, expected)
                    stored = outcome.stored.numbered(numbering.value)
                    run.exports.add(stored, out / name, name)
                    _show(stored.result, name, in_full=len(inputs.names) <= MOST_TABLES)
                    for note in outcome.notes:
                        say(note)

    analysed = len(inputs.names) - run.refused
    where = f" Results are in {out.absolute()}" if analysed else ""
    say(f"{analysed} analysed, {run.refused} refused, {inputs.passed_over} passed over.{where}")
    if run.refused:
        raise typer.Exit(REFUSED)


def _show(result: "Result", name: Path, in_full: bool) -> None:
    from rich.console import Console

    from dentometry.report.table import tables

    if in_full:
        Console().print(tables(result, name.as_posix()), "")
    else:
        say(" ".join([f"{name}: {result.kind}.", *result.warnings]))
