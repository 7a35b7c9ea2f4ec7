"""`review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import DEFAULT_OUT, Model, Norms, Out, Spacing
from dentometry.core.errors import RefusedError


def review(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[PATH...]",
            help="Radiographs, result files and folders. By default, all that is in --out.",
            readable=False,
            show_default=False,
        ),
    ] = None,
    out: Out = DEFAULT_OUT,
    spacing: Spacing = None,
    model: Model = None,
    norms: Norms = None,
    port: Annotated[
        int, Option(min=0, max=65535, help="By default a free one.", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in the default browser.")] = True,
) -> None:
    """Check, correct and approve results in the browser, and export their reports."""
    from dentometry.review.opening import Options
    from dentometry.review.server import Server
    from dentometry.review.workspace import Workspace

    with plain_errors():
        options = Options(out.absolute(), spacing, model, norms)
        for path in paths or ():
            if not path.exists():
                raise RefusedError(f"{path}: there is no such file or folder. Check the path.")
        server = Server(Workspace(paths or (), options), port)
        say(f"The page is at {server.url}")
        say("Every change is saved at once. Press Ctrl+C to stop.")
        server.run(open_browser=browser)
