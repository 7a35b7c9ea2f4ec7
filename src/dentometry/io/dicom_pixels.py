"""The stored values of a DICOM image, whole or not at all."""

import pickle
import re
import struct
import subprocess
import sys
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from dentometry.io import jpeg
from dentometry.io.dicom_file import DicomFile
from dentometry.io.dicom_tags import number, text
from dentometry.io.greyscale import Stored
from dentometry.io.limits import DAMAGED, UnreadableError, check_image

_JPEG_PROGRESSIVE = uid.UID("1.2.840.10008.1.2.4.55")
_JPEG = {*uid.JPEGTransferSyntaxes, _JPEG_PROGRESSIVE}
_JPEG_2000 = {
    uid.JPEG2000Lossless,
    uid.JPEG2000,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.HTJ2K,
}
_LOSSLESS = (
    uid.ExplicitVRLittleEndian,
    *uid.UncompressedTransferSyntaxes,
    uid.RLELossless,
    uid.JPEGLSLossless,
    uid.JPEG2000Lossless,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.JPEGLosslessSV1,
    uid.JPEGLossless,
)
SYNTAXES = tuple(dict.fromkeys([*_LOSSLESS, uid.JPEGLSNearLossless, *sorted(_JPEG_2000 | _JPEG)]))
"""All that can be read. Those that lose nothing come first."""
_CODESTREAM = b"\xff\x4f\xff\x51"
_TILE_NUMBER = re.compile(rb"\xff\x90\0\x0a(..)", re.DOTALL)
_CHILD = Path(__file__).with_name("dicom_child.py")
_CHILD_TIMEOUT_S = 60

Options = dict[str, Any]


def decode(dicom: DicomFile) -> Stored:
    """One value for each pixel. Colour is reduced to its brightness."""
    if dicom.syntax not in SYNTAXES:
        raise UnreadableError(
            "its DICOM compression is not supported. Export it uncompressed or as lossless JPEG."
        )
    frame = dicom.read_frame()
    options = _options(dicom.header)
    if dicom.syntax in uid.UncompressedTransferSyntaxes:
        stored, photometric = _unpack(dicom, frame, options)
    else:
        stored, photometric = _decompress(dicom.syntax, frame, options)
    if photometric == "PALETTE COLOR":
        indices = np.arange(int(stored.max()) + 1, dtype=stored.dtype)
        greys: Stored = _brightness(apply_color_lut(indices[None], dicom.header))[0]
        return greys[stored]
    if photometric.startswith("YBR") and stored.ndim == 3:
        return stored[..., 0]
    return _brightness(stored) if stored.ndim == 3 else stored


def _options(header: Dataset) -> Options:
    """pydicom's own choice of these fails on any that is malformed, needed or not."""
    allocated = int(number(header, "BitsAllocated"))
    return {
        "rows": int(number(header, "Rows")),
        "columns": int(number(header, "Columns")),
        "number_of_frames": 1,
        "samples_per_pixel": int(number(header, "SamplesPerPixel", 1)),
        "planar_configuration": int(number(header, "PlanarConfiguration", 0) == 1),
        "photometric_interpretation": text(header, "PhotometricInterpretation"),
        "bits_allocated": allocated,
        "bits_stored": min(int(number(header, "BitsStored", 0)) or allocated, allocated),
        "pixel_representation": int(number(header, "PixelRepresentation", 0)),
        "pixel_keyword": "PixelData",
    }


def _unpack(dicom: DicomFile, frame: bytes, options: Options) -> tuple[Stored, str]:
    # pydicom takes the stored bits to be the lowest; old devices put them at the top.
    unused_low_bits = 0
    high_bit = number(dicom.header, "HighBit")
    if options["bits_stored"] <= high_bit < options["bits_allocated"]:
        unused_low_bits = int(high_bit) + 1 - options["bits_stored"]
        options["bits_stored"] += unused_low_bits
    options["pixel_vr"] = dicom.pixel_data and dicom.pixel_data.vr
    stored, photometric = _decode_here(dicom.syntax, frame, options)
    if unused_low_bits:
        stored >>= unused_low_bits
    return stored, photometric


def _decompress(syntax: uid.UID, frame: bytes, options: Options) -> tuple[Stored, str]:
    """Each decoder is named: left to choose, pydicom tries GDCM first for every kind of JPEG."""
    run = _decode_here
    if syntax == uid.RLELossless:
        plugin = "pydicom"
    elif syntax in _JPEG_2000:
        # DICOM forbids a JP2 wrapper, and pydicom loops for ever in a damaged one.
        frame = frame[frame.index(_CODESTREAM) :]
        _check_jpeg_2000(frame, options)
        plugin = "pylibjpeg"
    else:
        width, height, is_plain = jpeg.read_frame_header(frame)
        _check_size(width, height, options)
        if syntax not in _JPEG:
            plugin = "pyjpegls"
        elif is_plain:
            grey = jpeg.decode_whole(frame, width, height)
            photometric = options["photometric_interpretation"]
            # Only DICOM knows whether a stream's bytes are signed, or its colours not YCbCr.
            if grey is not None and photometric != "RGB" and not options["pixel_representation"]:
                return grey, photometric
            syntax, plugin = uid.JPEGBaseline8Bit, "pillow"
        else:
            # GDCM goes by the stream, and reads 12-bit lossy JPEG if pydicom is not told of it.
            # One flipped byte can crash it, and the interpreter with it.
            syntax, plugin, run = uid.JPEGLossless, "gdcm", _decode_in_child
    return run(syntax, encapsulate([frame]), options | {"decoding_plugin": plugin})


def _check_size(width: int, height: int, options: Options) -> None:
    """Decoders allocate whatever size a stream's own header claims."""
    check_image(width, height, frames=1)
    if (width, height) != (options["columns"], options["rows"]):
        raise UnreadableError(DAMAGED)


def _check_jpeg_2000(frame: bytes, options: Options) -> None:
    right, bottom, left, top, width, height, x, y = struct.unpack_from(">8I", frame, 8)
    _check_size(right - left, bottom - top, options)
    # OpenJPEG leaves a missing tile blank.
    tiles = ceil((right - x) / width) * ceil((bottom - y) / height)
    if len(set(_TILE_NUMBER.findall(frame))) < tiles:
        raise UnreadableError(DAMAGED)


def _brightness(rgb: Stored) -> Stored:
    if rgb.dtype == np.uint8:
        return np.asarray(Image.fromarray(rgb).convert("L"))
    return rgb[..., 1]


def _decode_here(syntax: uid.UID, data: bytes, options: Options) -> tuple[Stored, str]:
    stored, found = get_decoder(syntax).as_array(data, raw=True, **options)
    return stored, str(found["photometric_interpretation"])


def _decode_in_child(syntax: uid.UID, data: bytes, options: Options) -> tuple[Stored, str]:
    """Not multiprocessing: its children run the user's script again, or fork its threads."""
    child = subprocess.run(
        [sys.executable, "-P", _CHILD],
        input=pickle.dumps((syntax, data, options)),
        capture_output=True,
        timeout=_CHILD_TIMEOUT_S,
    )
    # GDCM fills in what a stream lacks, and says so only on standard error.
    if child.returncode or jpeg.DATA_IS_LOST.search(child.stderr.decode(errors="replace")):
        raise UnreadableError(DAMAGED)
    return np.load(BytesIO(child.stdout)), options["photometric_interpretation"]
