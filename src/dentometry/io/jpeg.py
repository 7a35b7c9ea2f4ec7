"""A JPEG stream, in a file of its own or within DICOM. libjpeg pads one that lacks data."""

import re
import struct
from typing import NamedTuple

import numpy as np
import simplejpeg

from dentometry.core.radiograph import Pixels
from dentometry.io.limits import DAMAGED, UnreadableError

# The warnings of libjpeg after which it makes pixels up. Markers D0 to D7 are restarts.
DATA_IS_LOST = re.compile(
    "premature end|instead of RST|before marker 0xd[0-7]|bad (huffman|arithmetic) code", re.I
)
_MARKER = re.compile(rb"\xff[^\0\xff]")
_LOSSLESS = 0xC3
_START_OF_FRAME = {0xC0, 0xC1, 0xC2, _LOSSLESS, 0xF7}


class Frame(NamedTuple):
    width: int
    height: int
    is_plain: bool
    """Lossy and of eight bits, which is all that Pillow is sure to read."""


def read_frame_header(stream: bytes) -> Frame:
    """Of JPEG or JPEG-LS, at any depth."""
    at = 2
    while marker := _MARKER.search(stream, at):
        length, bits, height, width = struct.unpack_from(">HBHH", stream, marker.end())
        if (kind := marker[0][1]) in _START_OF_FRAME:
            return Frame(width, height, is_plain=bits == 8 and kind != _LOSSLESS)
        at = marker.end() + length
    raise UnreadableError(DAMAGED)


def decode_whole(stream: bytes, width: int, height: int) -> Pixels | None:
    """The brightness of a plain JPEG, or None if it has a harmless quirk and needs Pillow.

    Pillow hides libjpeg's warnings, and simplejpeg stops at the first, whatever it is about.
    """
    room = np.empty(width * height, np.uint8)  # The size that was checked, and no more.
    try:
        pixels: Pixels = simplejpeg.decode_jpeg(stream, "GRAY", buffer=room, strict=True)
    except ValueError as complaint:
        if DATA_IS_LOST.search(str(complaint)):
            raise UnreadableError(DAMAGED) from None
        return None
    return pixels[..., 0]
