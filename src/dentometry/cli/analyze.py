"""`analyze` and `demo`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from dentometry.cli.messages import REFUSED, plain_errors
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

FORMATS = ("json", "png", "csv", "pdf", "sr")
SEXES = {"f": "female", "m": "male"}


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
    metadata: Annotated[
        Path | None,
        Option(metavar="CSV", help="A table of each file's spacing, age, sex and patient."),
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Cores to use; by default all.")
    ] = None,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or on a 'local' one."),
    ] = None,
) -> None:
    """Measure lateral cephalograms and periapicals, and write results and overlays."""
    from dentometry.analysis.pipeline import Options
    from dentometry.cli.archive import Request, analyze_all
    from dentometry.cli.writing import stopping_plainly

    options: dict[str, Any] = {
        "spacing": spacing,
        "kind": kind and kind.value,
        "model": model,
        "age": age,
        "sex": sex and SEXES.get(sex.lower(), sex.lower()),
        "norms": norms,
        "postprocess": postprocess and postprocess.value,
    }
    with plain_errors("cluster" if cluster else None), stopping_plainly():
        wanted = formats_in(formats, FORMATS)
        options["kind"] = Options(**options).check()
        request = Request(
            paths=paths,
            out=out,
            formats=wanted,
            numbering=numbering.value,
            options=Options(**options),
            metadata=metadata,
            jobs=jobs,
            cluster=cluster,
        )
        refused = analyze_all(request)
    if refused:
        raise typer.Exit(REFUSED)
