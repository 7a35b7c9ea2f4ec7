"""`compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import DEFAULT_OUT, Out, formats_in
from dentometry.core.errors import RefusedError, UsageError

FORMATS = ("json", "png", "csv", "pdf")
INPUT = "A radiograph or a result file."


def compare(
    before: Annotated[Path, Argument(metavar="BEFORE", help=INPUT, readable=False)],
    after: Annotated[Path, Argument(metavar="AFTER", help=INPUT, readable=False)],
    out: Out = DEFAULT_OUT,
    formats: Annotated[
        str, Option("--format", metavar="LIST", help=f"Any of {','.join(FORMATS)}.")
    ] = "json,png,csv",
    spacing: Annotated[
        list[float] | None,
        Option(metavar="MM", help="Millimetres per pixel: once for both, or twice for each."),
    ] = None,
) -> None:
    """Superimpose two cephalograms, or pair the teeth of two periapicals, and list the changes."""
    from rich.console import Console

    from dentometry.analysis.pipeline import Options
    from dentometry.batch import comparing
    from dentometry.report.comparison import terminal

    with plain_errors():
        wanted = formats_in(formats, FORMATS)
        spacings: list[float | None] = [*spacing] if spacing else [None]
        if len(spacings) > 2:
            raise UsageError("give --spacing once for both images, or twice for each")
        for one in spacings:
            Options(spacing=one).check()
        first, first_note = comparing.open_input(before, out, spacings[0])
        second, second_note = comparing.open_input(after, out, spacings[-1])
        for note in filter(None, (first_note, second_note)):
            say(note)
        comparison = comparing.compare(first, second, (before, after))
        try:
            written = comparing.write(comparison, out, wanted)
        except OSError as error:
            raise RefusedError(
                f"{out}: the comparison cannot be written ({error.strerror}). Check the folder."
            ) from None
    Console().print(terminal.render(comparison))
    for path in written.values():
        say(f"Wrote {path.absolute()}")
