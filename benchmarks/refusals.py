"""Times `dentometry analyze` on large files that it must refuse, and weighs its memory.

It needs an idle Linux or macOS machine, 3 GB of memory and 1 GB of temporary space.
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from pydicom import dcmread, dcmwrite, uid
from pydicom.encaps import encapsulate, get_frame
from speed import COLD_RUNS, HERE, machine

from dentometry.cli.messages import REFUSED
from dentometry.samples import SAMPLES

LARGE, OVERSIZED, FRAME = 11_800, 12_600, 2_000  # 139, 159 and 4 megapixels.
KEPT = 0.95

Writer = Callable[[Path], object]


@cache
def picture(side: int, bits: int) -> np.ndarray:
    """A ramp with noise, so that it compresses no better than a radiograph."""
    dtype = np.uint8 if bits == 8 else np.uint16
    noise = np.random.default_rng(0).integers(0, 2 ** (bits - 5), (side, side), dtype)
    return noise + np.linspace(0, 0.9 * 2**bits, side).astype(dtype)


def raster(file_format: str, side=LARGE, bits=8, mode=None, frames=1, **options) -> Writer:
    def write(path: Path) -> None:
        image = Image.fromarray(picture(side, bits)).convert(mode)
        more = [image.rotate(n) for n in range(1, frames)]
        several = {"save_all": True, "append_images": more} if more else {}
        image.save(path, file_format, **options, **several)

    return write


def dicom(syntax: uid.UID, side: int = LARGE, frames: int = 1, **tags: object) -> Writer:
    def write(path: Path) -> None:
        dataset = dcmread(SAMPLES["ceph"])
        dataset.update({"Rows": side, "Columns": side, **tags})
        dataset.BitsAllocated, dataset.BitsStored, dataset.HighBit = 16, 12, 11
        dataset.file_meta.TransferSyntaxUID = syntax
        data = picture(side, 12).tobytes()
        if syntax.is_compressed:
            # Encoding would take minutes, and a refusal must not look past the stream's start.
            data = encapsulate([b"\xff\xd8\xff\xc3" + data + b"\xff\xd9"] * frames, has_bot=False)
        else:
            data *= frames
        dataset.add_new("PixelData", "OB" if syntax.is_compressed else "OW", data)
        dataset["PixelData"].is_undefined_length = syntax.is_compressed
        encoding = {"implicit_vr": syntax.is_implicit_VR, "little_endian": syntax.is_little_endian}
        dcmwrite(path, dataset, force_encoding=True, **encoding)

    return write


def cut(write: Writer, path: Path) -> None:
    write(path)
    os.truncate(path, int(KEPT * path.stat().st_size))


def cut_tiff_with_header_first(path: Path) -> None:
    """libtiff writes its header last, where any cut removes it. Other writers put it first."""
    raster("TIFF", bits=12, compression="tiff_lzw")(path)
    with Image.open(path) as image, path.open("r+b") as file:
        header = image.tag_v2
        size = path.stat().st_size
        file.seek(8)
        file.write(header.tobytes(8))
        file.seek(4)
        file.write(struct.pack("<I", 8))
    os.truncate(path, int(KEPT * size))


def cut_frame(path: Path) -> None:
    dicom(uid.JPEGLSLossless)(path)
    dataset = dcmread(path)
    frame = get_frame(dataset.PixelData, 0).replace(b"\xff\xd9", b"\0\0")
    dataset.PixelData = encapsulate([frame])
    dataset.save_as(path)


def gigapixel_header(path: Path) -> None:
    raster("JPEG", FRAME)(path)
    sizes = (struct.pack(">HH", side, side) for side in (FRAME, 65_000))
    path.write_bytes(path.read_bytes().replace(*sizes, 1))


def too_many_bytes(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(600_000_000)


DEFLATED = uid.DeflatedExplicitVRLittleEndian
CUT: dict[str, Writer] = {
    "JPEG": raster("JPEG", quality=98),
    "PNG, 16 bits": raster("PNG", bits=12, compress_level=1),
    "TIFF, 16 bits": raster("TIFF", bits=12),
    "BMP, RGB": raster("BMP", mode="RGB"),
    "WebP": raster("WEBP", lossless=True, quality=0, method=0),
    "DICOM, implicit": dicom(uid.ImplicitVRLittleEndian),
    "DICOM, explicit": dicom(uid.ExplicitVRLittleEndian),
    "DICOM, big endian": dicom(uid.ExplicitVRBigEndian),
    "DICOM, deflated": dicom(DEFLATED),
    "DICOM, RLE": dicom(uid.RLELossless),
    "DICOM, lossy JPEG": dicom(uid.JPEGExtended12Bit),
    "DICOM, lossless JPEG": dicom(uid.JPEGLosslessSV1),
    "DICOM, JPEG-LS": dicom(uid.JPEGLSLossless),
    "DICOM, JPEG 2000": dicom(uid.JPEG2000Lossless),
}
# By the cause that the refusal must give.
CASES: dict[str, dict[str, Writer]] = {
    "empty": {"any": Path.touch},
    "truncated": {
        **{name: partial(cut, write) for name, write in CUT.items()},
        "TIFF, LZW": cut_tiff_with_header_first,
        "DICOM, whole around a cut frame": cut_frame,
    },
    "multi-frame": {
        "TIFF": raster("TIFF", FRAME, frames=100),
        "PNG": raster("PNG", FRAME, frames=20, compress_level=1),
        "WebP": raster("WEBP", FRAME, frames=50, lossless=True, quality=0, method=0),
        "DICOM": dicom(uid.ExplicitVRLittleEndian, FRAME, 50, NumberOfFrames=50),
        "DICOM, undeclared": dicom(uid.ExplicitVRLittleEndian, FRAME, 50),
        "DICOM, undeclared, deflated": dicom(DEFLATED, FRAME, 20),
        "DICOM, undeclared, JPEG": dicom(uid.JPEGLosslessSV1, FRAME, 50),
    },
    "too large": {
        "600 MB": too_many_bytes,
        "JPEG that claims 4 gigapixels": gigapixel_header,
        "PNG": raster("PNG", OVERSIZED, compress_level=1),
        "WebP": raster("WEBP", OVERSIZED, lossless=True, quality=0, method=0),
        "DICOM, deflated": dicom(DEFLATED, OVERSIZED),
    },
}


def refuse(path: Path, cause: str) -> tuple[float, int]:
    command = [sys.executable, "-m", "dentometry", "analyze", path, "--out", path.parent]
    run = subprocess.run(
        [sys.executable, HERE / "peak.py", *command], capture_output=True, text=True
    )
    if (
        run.returncode != REFUSED
        or not run.stderr.startswith(f"{path}: ")
        or cause not in run.stderr
    ):
        sys.exit(f"not refused as {cause}: {run.stderr}")
    seconds, peak = run.stdout.split()
    return float(seconds), int(peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows that hold this text")
    only = parser.parse_args().only
    print(machine(), end="\n\n")
    print("| cause | file | size, MB | median, s | peak memory, MB |\n|---|---|--:|--:|--:|")
    for cause, writers in CASES.items():
        for name, write in writers.items():
            if only not in (row := f"| {cause} | {name} |"):
                continue
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, "scan"))
                seconds, peaks = zip(*(refuse(path, cause) for _ in range(COLD_RUNS)), strict=True)
                size = path.stat().st_size / 1e6
            print(
                f"{row} {size:.0f} | {median(seconds):.2f} | {max(peaks) / 1e6:.0f} |", flush=True
            )


if __name__ == "__main__":
    Image.MAX_IMAGE_PIXELS = None
    main()
