"""Every way to store one picture. Each writer takes a path and eight-bit grey pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from dicom_files import lut, write_dicom
from PIL import Image
from pydicom import Dataset, dcmread, uid

# What to store so that each EXIF orientation shows the picture upright.
STORED = {
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).T,
    8: lambda pixels: np.rot90(pixels, -1),
}
MARGIN = 60
FAST = {"PNG": {"compress_level": 1}, "JPEG": {"quality": 95}, "WEBP": {"quality": 95, "method": 0}}
# Fixed, so that a seeded test damages the same bytes on every run.
UIDS = {"SOPInstanceUID": "1.2.3", "StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.3"}


@dataclass(frozen=True)
class Encoding:
    write: Callable
    margin: int = 0
    """The pixels that it adds on each side."""


def same(grey):
    return grey


def twelve(grey):
    return grey * np.uint16(16)


def sixteen(grey):
    return grey * np.uint16(257)


def negative(grey):
    return 4095 - twelve(grey)


def signed(grey):
    return twelve(grey).astype(np.int16) - 2048


def colour(grey):
    return np.dstack([grey] * 3)


def mode(name):
    return lambda grey: Image.fromarray(grey).convert(name)


def shuffled_palette(grey):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(order[grey])
    image.putpalette(np.argsort(order).repeat(3).tolist())
    return image


def hidden_junk(grey):
    rgba = np.random.default_rng(0).integers(0, 256, (*np.add(grey.shape, 2 * MARGIN), 4), np.uint8)
    rgba[..., 3] = 0
    rgba[MARGIN:-MARGIN, MARGIN:-MARGIN] = mode("RGBA")(grey)
    return rgba


def labelled(grey):
    ink = cv2.putText(np.zeros_like(grey), "R 73 kV", (20, 70), cv2.FONT_HERSHEY_SIMPLEX, 2, 255, 5)
    return np.maximum(twelve(grey), sixteen(ink))


def framed(grey):
    return np.pad(twelve(grey), MARGIN, constant_values=65535)


def raster(file_format, store=same, margin=0, **options):
    def write(path, grey):
        stored = store(grey)
        image = stored if isinstance(stored, Image.Image) else Image.fromarray(stored)
        image.save(path, file_format, **FAST.get(file_format, {}) | options)

    return Encoding(write, margin)


def oriented(file_format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return raster(file_format, STORED[orientation], exif=exif)


def deep_colour(suffix):
    return Encoding(
        lambda path, grey: path.write_bytes(cv2.imencode(suffix, colour(twelve(grey)))[1])
    )


def dicom(store=twelve, **tags):
    return Encoding(lambda path, grey: write_dicom(path, store(grey), **UIDS, **tags))


def with_extras(path, grey):
    """An icon, an overlay in a group of its own and one in the high bits, and padding."""
    icon = Dataset()
    icon.Rows = icon.Columns = icon.BitsAllocated = 8
    icon.add_new("PixelData", "OB", bytes(64))
    stored = twelve(grey)
    stored[::7] |= 0x8000
    dataset = dcmread(write_dicom(path, stored, BitsStored=12, IconImageSequence=[icon], **UIDS))
    dataset.add_new(0x60000010, "US", grey.shape[0])
    dataset.add_new(0x60000011, "US", grey.shape[1])
    dataset.add_new(0x60003000, "OW", b"\x55\x55" * (grey.size // 16 + 1))
    dataset.DataSetTrailingPadding = bytes(1000)
    dataset.save_as(path)


WINDOW = {"WindowCenter": 2048, "WindowWidth": 4096}
SYNTAXES = {
    "implicit": uid.ImplicitVRLittleEndian,
    "explicit": uid.ExplicitVRLittleEndian,
    "big endian": uid.ExplicitVRBigEndian,
    "deflated": uid.DeflatedExplicitVRLittleEndian,
    "RLE": uid.RLELossless,
    "12-bit JPEG": uid.JPEGExtended12Bit,
    "lossless JPEG": uid.JPEGLosslessSV1,
    "JPEG-LS": uid.JPEGLSLossless,
    "JPEG 2000": uid.JPEG2000Lossless,
}
CLASSES = {
    "IO": uid.DigitalIntraOralXRayImageStorageForPresentation,
    "CR": uid.ComputedRadiographyImageStorage,
    "OT": uid.SecondaryCaptureImageStorage,
}
RASTERS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")

# One for each decoder and container.
FORMATS = {
    **{name: raster(name) for name in RASTERS},
    "JPEG progressive RGB": raster("JPEG", colour, progressive=True),
    "PNG 16 bits": raster("PNG", sixteen),
    "PNG 48 bits": deep_colour(".png"),
    "TIFF 12 bits LZW": raster("TIFF", twelve, compression="tiff_lzw"),
    "TIFF 48 bits": deep_colour(".tif"),
    "WEBP lossless": raster("WEBP", lossless=True, quality=0),
    **{
        f"DICOM {name}": dicom(syntax=syntax, BitsStored=12, **WINDOW)
        for name, syntax in SYNTAXES.items()
    },
    "DICOM baseline JPEG": dicom(same, syntax=uid.JPEGBaseline8Bit),
    "DICOM no preamble": dicom(syntax=uid.ImplicitVRLittleEndian, preamble=False),
    "DICOM icon, overlays and padding": Encoding(with_extras),
}
ENCODINGS = {
    **FORMATS,
    **{f"{name} RGB": raster(name, colour) for name in RASTERS},
    **{f"{name} RGBA": raster(name, mode("RGBA")) for name in RASTERS[1:]},
    **{f"{name} LA": raster(name, mode("LA")) for name in ("PNG", "TIFF")},
    **{f"{name} palette": raster(name, shuffled_palette) for name in ("PNG", "TIFF", "BMP")},
    **{
        f"{name} transparent margin": raster(name, hidden_junk, MARGIN, exact=True)
        for name in ("PNG", "TIFF", "WEBP")
    },
    **{
        f"{name} orientation {orientation}": oriented(name, orientation)
        for name in ("JPEG", "PNG", "TIFF", "WEBP")
        for orientation in STORED
    },
    "JPEG with DPI": raster("JPEG", dpi=(72, 300)),
    "PNG 12 bits": raster("PNG", twelve),
    "PNG 12 bits labelled": raster("PNG", labelled),
    "TIFF 16 bits": raster("TIFF", sixteen),
    "TIFF 12 bits framed": raster("TIFF", framed, MARGIN),
    **{f"DICOM {name}": dicom(SOPClassUID=sop, Modality=name) for name, sop in CLASSES.items()},
    **{
        f"DICOM {name} signed": dicom(signed, syntax=SYNTAXES[name], BitsStored=12)
        for name in ("implicit", "RLE", "lossless JPEG", "JPEG-LS", "JPEG 2000")
    },
    "DICOM RGB": dicom(colour),
    "DICOM baseline JPEG YBR": dicom(
        colour, syntax=uid.JPEGBaseline8Bit, PhotometricInterpretation="YBR_FULL_422"
    ),
    "DICOM labelled": dicom(labelled),
    "DICOM slope": dicom(RescaleSlope=2.5, RescaleIntercept=-1000),
    "DICOM negative slope": dicom(negative, RescaleSlope=-1, RescaleIntercept=0),
    "DICOM negative slope and window": dicom(
        negative, RescaleSlope=-1, RescaleIntercept=4095, **WINDOW
    ),
    "DICOM two windows": dicom(WindowCenter=[2100, 500], WindowWidth=[3800, 300]),
    "DICOM sigmoid": dicom(VOILUTFunction="SIGMOID", **WINDOW),
    "DICOM nonsense window": dicom(WindowCenter=128, WindowWidth=256),
    "DICOM VOI LUT": dicom(
        lambda grey: np.rint(np.sqrt(grey / 255) * 4095).astype(np.uint16),
        VOILUTSequence=lut(0, np.arange(4096) ** 2 // 4095),
    ),
    "DICOM modality LUT": dicom(negative, ModalityLUTSequence=lut(0, np.arange(4096)[::-1])),
    "DICOM MONOCHROME1": dicom(negative, PhotometricInterpretation="MONOCHROME1", **WINDOW),
    "DICOM MONOCHROME1 INVERSE": dicom(
        negative, PhotometricInterpretation="MONOCHROME1", PresentationLUTShape="INVERSE"
    ),
    "DICOM malformed tags": dicom(
        PatientAge=b"ANON", KVP=b"73,5", PixelSpacing=b"0.1", WindowCenter=b"", RescaleSlope=b"1,0"
    ),
}
