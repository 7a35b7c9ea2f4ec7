"""What a data set's reader needs to know of an image, without decoding it where it can."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import Base as Tag

from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.geometry import Size
from dentometry.core.radiograph import Radiograph
from dentometry.io.reader import read

CORNER_ORIGIN = 0.5
"""To take from coordinates whose (0, 0) is the image's corner, not its first pixel's centre."""
SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "BMP": ".bmp"}


class Header(NamedTuple):
    size: Size
    suffix: str


def plain_header(path: Path) -> Header | None:
    """Only of a file that every program shows alike: eight bits, opaque, and not turned by EXIF."""
    with (
        suppress(Exception),  # Pillow raises anything at damage, and `read` will name it.
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=list(SUFFIXES)) as image,
    ):
        # A PNG's own `getexif` decodes all its pixels.
        turned = Image.Image.getexif(image).get(Tag.Orientation, 1) != 1
        if image.mode in ("L", "RGB") and ";16" not in str(image.tile[0].args) and not turned:
            return Header(image.size, SUFFIXES[image.format or ""])
    return None


def size_of(path: Path) -> Size:
    """As a viewer shows the image."""
    return (plain_header(path) or radiograph_of(path)).size


def radiograph_of(path: Path) -> Radiograph:
    try:
        return read(path)
    except RefusedError as error:
        raise UsageError(str(error)) from None
