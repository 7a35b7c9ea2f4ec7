"""`report`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dentometry.cli.messages import REFUSED, plain_errors, say
from dentometry.cli.options import Numbering, Numbers, formats_in
from dentometry.core.errors import RefusedError

FORMATS = ("png", "csv", "pdf", "sr")


def report(
    paths: Annotated[
        list[Path],
        Argument(metavar="RESULT...", help="Result files, and folders of them.", readable=False),
    ],
    formats: Annotated[
        str, Option("--format", metavar="LIST", help=f"Any of {','.join(FORMATS)}.")
    ] = "pdf",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="By default, beside the results.", file_okay=False),
    ] = None,
    numbering: Numbering = Numbers.FDI,
) -> None:
    """Write outputs again from result files, with their corrections."""
    from dentometry.batch.inputs import gather, is_current_result
    from dentometry.batch.names import output_path
    from dentometry.batch.outputs import result_of
    from dentometry.batch.stored import Stored
    from dentometry.cli.writing import Run, stopping_plainly

    with plain_errors(), stopping_plainly():
        run = Run(formats_in(formats, FORMATS))
        names = gather(paths, is_current_result).names
        if not names:
            raise RefusedError(f"{', '.join(map(str, paths))}: holds no result. Check the path.")
        folders = [path.absolute() if path.is_dir() else path.absolute().parent for path in paths]
        folder = out or Path(os.path.commonpath(folders))
        with run.into(folder, keeps_other_rows=True):
            for path, name in names.items():
                stem = (out / name if out else path.absolute()).with_suffix("")
                with run.attempt(path, stem):
                    stored = Stored.open(path).numbered(numbering.value)
                    beside = output_path(stem, "json")
                    if beside.exists() and not result_of(beside, stored.result.source.sha256):
                        raise RefusedError(
                            f"{path}: {beside} is another image's result. Choose another --out."
                        )
                    run.exports.add(stored, stem, stem.relative_to(folder))

    written = len(names) - run.refused
    where = f" Outputs are in {folder.absolute()}" if written else ""
    say(f"{written} written, {run.refused} refused.{where}")
    if run.refused:
        raise typer.Exit(REFUSED)
