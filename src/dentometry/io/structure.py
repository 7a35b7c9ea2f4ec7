"""Finds a cut from a file's structure. A decoder would first spend seconds on what is there."""

import os
import re
import struct
from math import ceil
from typing import BinaryIO

from PIL import ImageFile, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from dentometry.io.limits import DAMAGED, UnreadableError, check_image

_BLOCK_BYTES = 2**18
_END_OF_IMAGE = re.compile(b"\xff\xd9")  # Three times as fast as `in`.
_UNCOMPRESSED = 1


def check_reaches(file: BinaryIO, end: int) -> None:
    file.seek(end - 1)
    if not file.read(1):
        raise UnreadableError(DAMAGED)


def check_end_marker(file: BinaryIO, start: int, end: int) -> None:
    """JPEG, JPEG-LS and JPEG 2000 end alike, and anything may follow."""
    for top in range(end, start, -_BLOCK_BYTES):
        bottom = file.seek(max(start, top - _BLOCK_BYTES - 1))
        if _END_OF_IMAGE.search(file.read(top - bottom)):
            return
    raise UnreadableError(DAMAGED)


def check_raster(file: BinaryIO, image: ImageFile.ImageFile) -> None:
    """For an image that Pillow has opened, and not yet loaded."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        check_reaches(file, _tiff_end(image))
    elif image.format == "PNG":
        check_reaches(file, _png_end(file))
    elif image.format == "BMP":
        check_reaches(file, _bmp_end(file, image))
    elif image.format in ("JPEG", "MPO"):
        # Pillow has read up to the first scan, and so past any thumbnail's end marker.
        check_end_marker(file, file.tell(), file.seek(0, os.SEEK_END))


def check_webp(file: BinaryIO) -> None:
    """Pillow holds a WebP file in memory twice before it tells anything about it."""
    end = 8 + _unpack(file, 4, "<I")[0]
    check_reaches(file, end)
    at, frames = 12, 0
    while at + 8 <= end and frames < 2:
        kind, length = _unpack(file, at, "<II")
        name = kind.to_bytes(4, "little")
        frames += name == b"ANMF"
        if name == b"VP8 ":
            width, height = _unpack(file, at + 14, "<HH")
            check_image(width % 2**14, height % 2**14, frames)
        elif name == b"VP8L":
            (bits,) = _unpack(file, at + 9, "<I")
            check_image(bits % 2**14 + 1, (bits >> 14) % 2**14 + 1, frames)
        at += 8 + length + length % 2
    check_image(0, 0, frames)


def _tiff_end(image: TiffImagePlugin.TiffImageFile) -> int:
    tags = image.tag_v2
    starts: tuple[int, ...] = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets) or (1,)
    counts: tuple[int, ...] = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts) or ()
    if tags.get(Tag.Compression, _UNCOMPRESSED) == _UNCOMPRESSED:
        # Without compression nothing needs the counts, and some writers get them wrong.
        bits: int = sum(tags.get(Tag.BitsPerSample, (1,)))
        return max(max(starts), min(starts) + ceil(image.width * image.height * bits / 8))
    return max(map(sum, zip(starts, counts, strict=False)), default=max(starts))


def _png_end(file: BinaryIO) -> int:
    at = 8
    while True:
        length, kind = _unpack(file, at, ">II")
        name = kind.to_bytes(4)
        if name == b"IEND":
            return at + 8
        if not name.isalpha():  # An interrupted copy may leave zeros in place of the rest.
            raise UnreadableError(DAMAGED)
        at += 12 + length


def _bmp_end(file: BinaryIO, image: ImageFile.ImageFile) -> int:
    decoder, _, start, arguments = image.tile[0]
    if decoder != "raw":
        return start + _unpack(file, 34, "<I")[0]
    assert isinstance(arguments, tuple)
    stride: int = arguments[1]
    return start + stride * image.height - 3  # The last row's padding may be left out.


def _unpack(file: BinaryIO, at: int, layout: str) -> tuple[int, ...]:
    file.seek(at)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
