"""Options that several commands take."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from dentometry.core.errors import UsageError

DEFAULT_OUT = Path("dentometry-results")


class Numbers(StrEnum):
    FDI = "fdi"
    UNIVERSAL = "universal"


class Mode(StrEnum):
    NONE = "none"
    PAPER = "paper"
    GUARDED = "guarded"


Out = Annotated[Path, Option(metavar="DIR", help="Where the results go.", file_okay=False)]
Spacing = Annotated[
    float | None, Option(metavar="MM", help="Millimetres per pixel; overrides the file.")
]
Model = Annotated[
    str | None, Option(metavar="NAME|DIR", help="A bundled model or a bundle's folder.")
]
Postprocess = Annotated[
    Mode | None,
    Option(
        help="Move a periapical's keypoints onto the tooth's edge; by default as the model says.",
        case_sensitive=False,
    ),
]
Norms = Annotated[Path | None, Option(metavar="FILE", help="Your own cephalometric norms.")]
Data = Annotated[
    Path,
    Option(
        metavar="DIR",
        envvar="DENTOMETRY_DATA",
        help="The folder that holds the data sets.",
        exists=True,
        file_okay=False,
    ),
]
Numbering = Annotated[Numbers, Option(help="How reports name the teeth.", case_sensitive=False)]


def formats_in(listed: str, known: Sequence[str]) -> set[str]:
    wanted = set(listed.lower().replace(",", " ").split())
    if not wanted or not wanted <= set(known):
        raise UsageError(f"--format takes any of {','.join(known)}, not '{listed}'")
    return wanted
