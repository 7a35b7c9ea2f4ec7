"""Pictures that must get no measure. Training uses neither these sources nor this code."""

import gzip
import textwrap
from importlib.metadata import distribution
from itertools import cycle, product
from pathlib import Path

import cv2
import nibabel
import numpy as np
import pydicom
from PIL import Image, ImageDraw, ImageFont
from pydicom.pixels import apply_color_lut, pixel_array

# So that no picture is refused merely for its size.
SHORTEST_SIDE = 512

SCIKIT_IMAGE = {
    "photograph": "astronaut brick camera chelsea clock_motion coffee coins grass gravel"
    " hubble_deep_field moon motorcycle_left retina rocket",
    "microscopy": "cell ihc microaneurysms",
    "text": "page text",
    "drawing": "color horse logo phantom",
}
# One file of each picture: the packages hold most of them in several encodings.
PYDICOM_DATA = {
    "radiograph": "RG1_UNCR RG3_UNCR",
    "ct": "693_UNCR bad_sequence eCT_Supplemental explicit_VR-UN",
    "mr": "MR-SIEMENS-DICOM-WithOverlays MR2_UNCR emri_small",
    "ultrasound": "JPGLosslessP14SV1_1s_1f_8b OBXXXX1A US1_UNCR color-pl color3d_jpeg_baseline"
    " gdcm-US-ALOKA-16",
    "scintigram": "JPEG-LL",
    "drawing": "vlut_04",
}
PYDICOM = {"ct": "CT_small J2K_pixelrep_mismatch", "mr": "MR_small", "text": "GDCMJ2K_TextGBR"}
NIBABEL = ["anatomical.nii", "example4d.nii.gz", "scaled+tlrc.HEAD"]


def from_packages():
    """Yield (name, pixels) for the sample data that installs with the test packages."""
    for name, pixels in _samples():
        yield name, _enlarged(_windowed(pixels))
        category = name.split("/")[0]
        if category == "radiograph":
            # Bone at close range is the nearest thing here to a periapical.
            cuts, columns = 4, (1, 2)
        elif category in ("photograph", "microscopy", "ct", "mr") and min(pixels.shape) >= 300:
            cuts, columns = 2, (0, 1)
        else:
            continue
        height, width = np.array(pixels.shape) // cuts
        for row, column in product(range(cuts), columns):
            part = pixels[row * height :, column * width :][:height, :width]
            yield f"{name}-part-{row}-{column}", _enlarged(_windowed(part))


def made_from(cephalograms, periapicals):
    """Yield (name, pixels) for noise, blanks, text, and real radiographs shuffled or cut up."""
    rng = np.random.default_rng(0)
    for shape in (900, 700), (600, 820), (1400, 1200):
        for name, pixels in _patterns(shape, rng):
            yield f"{name}-{shape[1]}x{shape[0]}", np.clip(pixels, 0, 255).astype(np.uint8)
    for size in range(12, 52, 4):
        yield f"text/page-{size}", _page(size, rng)
    cephalograms, periapicals = cycle(cephalograms), cycle(periapicals)
    for tiles, take in product(range(3, 11), range(3)):
        yield f"tiles/cephalogram-{tiles}-{take}", _shuffled(next(cephalograms), tiles, rng)
    # A coarser tile could hold a whole tooth, which may rightly be measured.
    for tiles, take in product(range(5, 11), range(4)):
        yield f"tiles/periapical-{tiles}-{take}", _shuffled(next(periapicals), tiles, rng)
    for take in range(20):
        yield f"fragment/anywhere-{take}", _fragment(next(cephalograms), rng.random(2), rng)
    for take in range(36):
        # Where the teeth are when the face looks right.
        centre = rng.uniform((0.58, 0.6), (0.75, 0.78))
        yield f"fragment/jaws-{take}", _fragment(next(cephalograms), centre, rng)


def _installed(package, path):
    # Not through the packages' loaders, which download what they do not find.
    return Path(distribution(package).locate_file(path))


def _listed(table):
    return [(category, stem) for category, stems in table.items() for stem in stems.split()]


def _samples():
    folder = _installed("scikit-image", "skimage/data")
    for category, stem in _listed(SCIKIT_IMAGE):
        yield f"{category}/{stem}", _grey(next(folder.glob(f"{stem}.*")))
    for index, face in enumerate(np.load(folder / "lfw_subset.npy")[:20]):
        yield f"photograph/lfw_subset-{index}", face

    for stem in "aero", "ascent":
        with np.load(_installed("pywavelets", f"pywt/data/{stem}.npz")) as arrays:
            yield f"photograph/{stem}", arrays["data"]

    folder = _installed("matplotlib", "matplotlib/mpl-data/sample_data")
    yield "photograph/grace_hopper", _grey(folder / "grace_hopper.jpg")
    head = gzip.decompress((folder / "s1045.ima.gz").read_bytes())
    yield "mr/s1045", np.frombuffer(head, ">u2").reshape(256, 256)

    for table, folder in (
        (PYDICOM_DATA, _installed("pydicom-data", "data_store/data")),
        (PYDICOM, _installed("pydicom", "pydicom/data/test_files")),
    ):
        for category, stem in _listed(table):
            for index, frame in _frames(folder / f"{stem}.dcm"):
                yield f"{category}/{stem}-{index}", frame

    for file in NIBABEL:
        volume = nibabel.load(_installed("nibabel", f"nibabel/tests/data/{file}")).get_fdata()
        volume = volume.reshape(*volume.shape[:3], -1)[..., 0]
        for axis, share in product(range(3), (0.35, 0.5, 0.65)):
            index = int(share * volume.shape[axis])
            yield f"mr/{file.split('.')[0]}-{axis}-{index}", np.rot90(volume.take(index, axis))


def _grey(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))


def _frames(path):
    header = pydicom.dcmread(path, stop_before_pixels=True)
    count = int(header.get("NumberOfFrames", 1))
    for index in sorted({0, count // 3, 2 * count // 3}):
        frame = pixel_array(path, index=index)
        if header.PhotometricInterpretation == "PALETTE COLOR":
            frame = apply_color_lut(frame, header)
        if header.PhotometricInterpretation == "MONOCHROME1":
            frame = frame.max() - frame
        yield index, frame.mean(axis=2) if frame.ndim == 3 else frame


def _windowed(pixels):
    if pixels.dtype == np.uint8:
        return pixels
    low, high = np.percentile(pixels, (0.5, 99.5))
    return np.clip((pixels - low) * 255 / (high - low), 0, 255).astype(np.uint8)


def _enlarged(pixels):
    scale = max(1, SHORTEST_SIDE / min(pixels.shape))
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def _patterns(shape, rng):
    def blobs(rows, columns):
        coarse = rng.normal(size=(rows, columns))
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)

    yield "noise/uniform", rng.integers(0, 256, shape)
    yield "noise/gaussian", rng.normal(128, 25, shape)
    yield "noise/specks", 255 * (rng.random(shape) < 0.05)
    yield "noise/blobs", 128 + 50 * blobs(20, 20)
    yield "noise/streaks", 128 + 50 * blobs(3, 14) + rng.normal(0, 6, shape)
    yield "noise/clouds", 128 + sum(80 * blobs(n, n) / n**0.6 for n in (3, 6, 12, 24, 48, 96, 192))
    for level in 0, 128, 255:
        yield f"blank/level-{level}", np.full(shape, level)
    down, across = np.mgrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    angle = rng.uniform(0, 2 * np.pi)
    yield "blank/ramp", 128 + 110 * (down * np.sin(angle) + across * np.cos(angle))
    yield "blank/vignette", 230 - 110 * (down**2 + across**2)


def _page(size, rng):
    words = ["Dear", "colleague,", "the", "patient", "was", "seen", "for", "a", "molar", "12.5"]
    lines = textwrap.wrap(" ".join(rng.choice(words, 2000)), 1500 // size)[: 800 // size]
    paper = 255 if size % 8 else 0
    page = Image.new("L", (850, 1100), paper)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(page).multiline_text((50, 50), "\n".join(lines), 255 - paper, font)
    return np.array(page)


def _shuffled(pixels, tiles, rng):
    height, width = np.array(pixels.shape) // tiles
    grid = pixels[: tiles * height, : tiles * width].reshape(tiles, height, tiles, width)
    pieces = rng.permutation(grid.swapaxes(1, 2).reshape(-1, height, width))
    return pieces.reshape(tiles, tiles, height, width).swapaxes(1, 2).reshape(tiles * height, -1)


def _fragment(pixels, centre, rng):
    shape = np.array(pixels.shape)
    size = (shape * rng.uniform(0.2, 0.5, 2)).astype(int)
    top, left = np.clip(centre * shape - size / 2, 0, shape - size).astype(int)
    return _enlarged(pixels[top : top + size[0], left : left + size[1]])
