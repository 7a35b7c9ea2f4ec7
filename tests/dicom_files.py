"""Writes small DICOM files for tests."""

import struct
from io import BytesIO

import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, dcmread, dcmwrite, uid
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import RawDataElement
from pydicom.encaps import encapsulate, get_frame
from pydicom.filewriter import correct_ambiguous_vr
from pydicom.tag import Tag


def write_dicom(path, pixels, *, syntax=uid.ExplicitVRLittleEndian, preamble=True, **tags):
    """Write a DX image of grey or RGB pixels, and return its path.

    Tags are given by keyword. `None` leaves one out, and `bytes` are written as they are,
    which is how to make a malformed one. Without a preamble there is no meta header either.
    """
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = (
        uid.ExplicitVRLittleEndian if syntax.is_compressed else syntax
    )
    bits = tags.get("BitsStored") or 8 * pixels.itemsize
    tags = {
        "SOPClassUID": uid.DigitalXRayImageStorageForPresentation,
        "SOPInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "Modality": "DX",
        "Rows": pixels.shape[0],
        "Columns": pixels.shape[1],
        "SamplesPerPixel": 3 if pixels.ndim == 3 else 1,
        "PlanarConfiguration": 0 if pixels.ndim == 3 else None,
        "PhotometricInterpretation": "RGB" if pixels.ndim == 3 else "MONOCHROME2",
        "BitsAllocated": 8 * pixels.itemsize,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
    } | tags
    for keyword, value in tags.items():
        if value is not None and not isinstance(value, bytes):
            setattr(dataset, keyword, value)
    correct_ambiguous_vr(dataset, syntax.is_little_endian)
    for keyword, value in tags.items():
        if isinstance(value, bytes):
            value += b" " * (len(value) % 2)
            tag, vr = Tag(keyword), dictionary_VR(keyword)
            dataset[tag] = RawDataElement(tag, vr, len(value), value, 0, False, True)
    _add_pixels(dataset, pixels, syntax)

    # pydicom parses raw values before writing them, unless it believes that nothing changes.
    dataset.set_original_encoding(syntax.is_implicit_VR, syntax.is_little_endian, "iso8859")
    if not preamble:
        del dataset.file_meta
    dcmwrite(
        path,
        dataset,
        enforce_file_format=preamble,
        implicit_vr=syntax.is_implicit_VR,
        little_endian=syntax.is_little_endian,
    )
    return path


def lut(first, table, vr="OW"):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", [len(table), first, 16])
    item.add_new("LUTData", vr, table.astype("<u2").tobytes() if vr == "OW" else table.tolist())
    return [item]


def change_frame(path, change, **options):
    """Replace a compressed file's frame by the frames that `change` makes of it."""
    dataset = dcmread(path)
    dataset.PixelData = encapsulate(change(get_frame(dataset.PixelData, 0)), **options)
    dataset.save_as(path)


def _add_pixels(dataset, pixels, syntax):
    if not syntax.is_compressed:
        order = "<" if syntax.is_little_endian else ">"
        data = pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
        dataset.add_new("PixelData", "OB" if pixels.itemsize == 1 else "OW", data)
    elif syntax in uid.JPEGTransferSyntaxes:
        lossless = syntax in (uid.JPEGLossless, uid.JPEGLosslessSV1)
        frame = _lossless_jpeg(pixels, dataset.BitsStored) if lossless else _jpeg(pixels)
        dataset.add_new("PixelData", "OB", encapsulate([frame]))
        dataset.file_meta.TransferSyntaxUID = syntax
    else:
        dataset.compress(syntax, pixels, generate_instance_uid=False)


def _jpeg(pixels):
    """Twelve-bit pixels become an eight-bit stream whose steps are 16 times as large."""
    deep = pixels.itemsize > 1
    file = BytesIO()
    Image.fromarray((pixels >> 4).astype(np.uint8) if deep else pixels).save(
        file, "JPEG", quality=98
    )
    stream = bytearray(file.getvalue())
    if deep:
        steps, frame = stream.index(b"\xff\xdb") + 5, stream.index(b"\xff\xc0")
        stream[steps : steps + 64] = (16 * step for step in stream[steps : steps + 64])
        stream[frame + 1], stream[frame + 4] = 0xC1, 12
    return bytes(stream)


def _lossless_jpeg(pixels, precision):
    """ITU-T T.81 annex H, which pydicom cannot write: grey, predictor 1, five-bit codes."""
    values = pixels.astype(np.int32) % 2**precision
    predicted = np.roll(values, 1, axis=1)
    predicted[:, 0] = [1 << (precision - 1), *values[:-1, 0]]
    differences = ((values - predicted + 2**15) % 2**16 - 2**15).ravel()
    sizes = np.frexp(differences)[1]
    extra = sizes % 16
    codes = sizes << extra | (differences - (differences < 0)) % (1 << extra)
    bits = np.unpackbits(codes.astype(">u4").view(np.uint8)).reshape(-1, 32)
    bits = bits[np.arange(32) >= 27 - extra[:, None]]
    scan = np.packbits(np.pad(bits, (0, -len(bits) % 8), constant_values=1))
    scan = scan.tobytes().replace(b"\xff", b"\xff\x00")

    def segment(marker, body):
        return struct.pack(">HH", marker, len(body) + 2) + body

    return (
        b"\xff\xd8"
        + segment(0xFFC3, struct.pack(">BHH4B", precision, *pixels.shape, 1, 1, 0x11, 0))
        + segment(0xFFC4, bytes([0, 0, 0, 0, 0, 17, *[0] * 11, *range(17)]))
        + segment(0xFFDA, bytes([1, 1, 0, 1, 0, 0]))
        + scan
        + b"\xff\xd9"
    )
