"""JPEG, PNG, TIFF, BMP and WebP."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, ImageSequence
from PIL.ExifTags import Base as Tag

from dentometry.core.radiograph import Pixels, Radiograph
from dentometry.io import jpeg, structure
from dentometry.io.greyscale import Histogram, Stored, render
from dentometry.io.limits import DAMAGED, TOO_MANY_PIXELS, UnreadableError, check_image

Mask = NDArray[np.bool_]

_WHITE_IS_ZERO = 0
_UNSIGNED = 1
_PLANES = 2
_MAX_PAGES = 16
_PLAIN_TYPES = {"I;16": "<u2", "I;16B": ">u2"}
_STDERR_LOCK = threading.Lock()

# Without a handler, Python prints what Pillow logs about a damaged TIFF.
logging.getLogger("PIL").addHandler(logging.NullHandler())


def read_raster(file: BinaryIO, file_format: str) -> Radiograph:
    """Read an image in the format that Pillow knows by this name. Its DPI is no spacing."""
    if file_format == "WEBP":
        structure.check_webp(file)
    try:
        image = Image.open(file, formats=[file_format])
    except Image.DecompressionBombError:
        raise UnreadableError(TOO_MANY_PIXELS) from None
    frames = _select_frame(image)
    check_image(*image.size, frames)
    structure.check_raster(file, image)
    return Radiograph(_decode(file, image))


def _select_frame(image: ImageFile.ImageFile) -> int:
    """Go to the picture itself, and count the frames that are not previews of it."""
    if image.format == "MPO":
        return 1
    if image.format != "TIFF":
        return getattr(image, "n_frames", 1)
    pages = [
        page.tell()
        for page in islice(ImageSequence.Iterator(image), _MAX_PAGES)
        if not page.getexif().get(Tag.NewSubfileType, 0) & 1
    ]
    image.seek(pages[0] if pages else 0)
    return len(pages)


def _decode(file: BinaryIO, image: ImageFile.ImageFile) -> Pixels:
    tiff = dict(image.getexif()) if image.format == "TIFF" else {}
    if _is_deep_colour(image, tiff):
        hidden = _hidden(_load(image)) if "A" in image.getbands() else None
        return _stretch(_decode_deep_colour(file), hidden)

    if image.format in ("JPEG", "MPO"):
        image.draft("L", None)
        file.seek(0)
        grey = jpeg.decode_whole(file.read(), *image.size)
        if grey is not None and image.mode == "L" and not _is_turned(image):
            return grey

    if image.mode.startswith(("I", "F")):
        stored = _read_plain(file, image)
        if stored is None:
            stored = np.asarray(_load(image))
        # Pillow takes 32-bit integers for signed, and inverts white-is-zero only up to eight bits.
        if stored.dtype == np.int32 and tiff.get(Tag.SampleFormat, _UNSIGNED) == _UNSIGNED:
            stored = stored.view(np.uint32)
        invert = tiff.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
        return render(stored, Histogram(stored).stretch(), invert=invert)

    loaded = _load(image)
    if loaded.mode == "P" and loaded.has_transparency_data:
        loaded = loaded.convert("RGBA")
    pixels = np.asarray(loaded if loaded.mode == "L" else loaded.convert("L"))
    hidden = _hidden(loaded)
    return pixels if hidden is None else pixels * ~hidden


def _read_plain(file: BinaryIO, image: ImageFile.ImageFile) -> Stored | None:
    """A 16-bit TIFF whose rows lie in the file as they are shown. Pillow would copy them thrice."""
    dtype = _PLAIN_TYPES.get(image.mode)
    if image.format != "TIFF" or dtype is None or _is_turned(image):
        return None
    (width, height), start, rows = image.size, image.tile[0].offset, 0
    for decoder, box, offset, arguments in image.tile:
        in_place = box and box[:3] == (0, rows, width) and offset == start + 2 * width * rows
        if not (box and in_place and decoder == "raw" and arguments == (image.mode, 0, 1)):
            return None
        rows = box[3]
    if rows != height:
        return None
    file.seek(start)
    return np.fromfile(file, dtype, width * height).reshape(height, width)


def _load(image: ImageFile.ImageFile) -> Image.Image:
    """Decoded, and turned as its EXIF says."""
    with _muted_stderr() if image.format == "TIFF" else nullcontext():
        image.load()
    with suppress(Exception):  # Broken EXIF leaves the picture as it is stored.
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _is_turned(image: Image.Image) -> bool:
    with suppress(Exception):
        return bool(image.getexif().get(Tag.Orientation, 1) != 1)
    return False


def _hidden(image: Image.Image) -> Mask | None:
    """Where the picture is transparent, and its colour may be anything."""
    if "A" not in image.getbands():
        return None
    alpha = np.asarray(image.getchannel("A"))
    # Against the most opaque pixel, since screenshots often have an alpha of zero throughout.
    hidden: Mask = alpha < alpha.max() // 2
    return hidden if hidden.any() else None


def _stretch(stored: Stored, hidden: Mask | None) -> Pixels:
    if hidden is None:
        return render(stored, Histogram(stored).stretch())
    return render(stored, Histogram(stored[~hidden][None]).stretch()) * ~hidden


def _is_deep_colour(image: ImageFile.ImageFile, tiff: dict[int, Any]) -> bool:
    if len(image.getbands()) == 1:
        return False
    if image.format == "PNG":
        return ";16" in str(image.tile[0].args)
    is_deep = bool(np.max(tiff.get(Tag.BitsPerSample, 8)) > 8)
    if is_deep and tiff.get(Tag.PlanarConfiguration) == _PLANES:  # Both decoders scramble it.
        raise UnreadableError(
            "16-bit colour TIFF in separate planes is not supported. Export it as grey."
        )
    return is_deep


def _decode_deep_colour(file: BinaryIO) -> Stored:
    """Pillow keeps the high byte of 16-bit colour, which leaves 12-bit data 16 grey levels."""
    import cv2

    file.seek(0)
    with _muted_stderr():
        stored = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_ANYDEPTH)
    if stored is None:
        raise UnreadableError(DAMAGED)
    return stored


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """libtiff and libpng write their complaints straight to the file descriptor."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
