import struct
import subprocess
import sys
from io import BytesIO

import cv2
import numpy as np
import pytest
from dicom_files import change_frame, write_dicom
from PIL import Image, ImageFile
from pydicom import uid

from dentometry.core.errors import RefusedError
from dentometry.io.reader import is_radiograph_file, read

NOISE = np.random.default_rng(0).integers(0, 256, (40, 48), np.uint8)


def raster(file_format, **options):
    return lambda path: Image.fromarray(NOISE).save(path, file_format, **options)


def dicom(syntax):
    tags = {"PixelSpacing": [0.1, 0.1], "WindowCenter": 128, "WindowWidth": 256}
    return lambda path: write_dicom(
        path,
        NOISE,
        syntax=syntax,
        SOPInstanceUID="1.2.3",
        StudyInstanceUID="1.2",
        SeriesInstanceUID="1.3",
        **tags,
    )


def deep_colour(suffix):
    stored = np.dstack([NOISE.astype(np.uint16) * 16] * 3)
    return lambda path: path.write_bytes(cv2.imencode(suffix, stored)[1].tobytes())


WRITERS = {
    **{name: raster(name) for name in ("JPEG", "PNG", "TIFF", "BMP", "WEBP")},
    "LZW": raster("TIFF", compression="tiff_lzw"),
    "48-bit PNG": deep_colour(".png"),
    "48-bit TIFF": deep_colour(".tif"),
    "implicit": dicom(uid.ImplicitVRLittleEndian),
    "explicit": dicom(uid.ExplicitVRLittleEndian),
    "deflated": dicom(uid.DeflatedExplicitVRLittleEndian),
    "RLE": dicom(uid.RLELossless),
    "baseline": dicom(uid.JPEGBaseline8Bit),
    "JPEG-LS": dicom(uid.JPEGLSLossless),
    "JPEG 2000": dicom(uid.JPEG2000Lossless),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan"


def assert_refused(path, cause):
    with pytest.raises(RefusedError) as refusal:
        read(path)
    name, reason = str(refusal.value).split(": ")
    assert name == str(path) and cause in reason.split(". ")[0] and "\n" not in reason


def test_what_is_no_image_is_refused(path):
    assert_refused(path, "no such file")
    assert_refused(path.parent, "not a file")
    path.touch()
    assert_refused(path, "empty")
    path.write_text("BMI and other notes on the patient")
    assert_refused(path, "not an image")


@pytest.mark.parametrize("encoding", WRITERS)
@pytest.mark.parametrize("kept", [0.1, 0.5, 0.9])
def test_a_truncated_file_is_refused(path, encoding, kept):
    WRITERS[encoding](path)
    data = path.read_bytes()
    path.write_bytes(data[: int(kept * len(data))])
    assert is_radiograph_file(path)
    assert_refused(path, "truncated")


@pytest.mark.parametrize(
    ("syntax", "ending"),
    [
        (uid.RLELossless, b""),
        (uid.JPEGBaseline8Bit, b""),
        (uid.JPEGBaseline8Bit, b"\xff\xd9"),
        (uid.JPEGExtended12Bit, b"\xff\xd9"),
        (uid.JPEGLosslessSV1, b""),
        (uid.JPEGLosslessSV1, b"\xff\xd9"),
        (uid.JPEGLSLossless, b""),
        (uid.JPEGLSLossless, b"\xff\xd9"),
        (uid.JPEG2000Lossless, b""),
        (uid.JPEG2000Lossless, b"\xff\xd9"),
    ],
)
def test_a_short_frame_in_a_whole_file_is_not_padded(path, syntax, ending):
    deep = syntax == uid.JPEGExtended12Bit
    write_dicom(path, NOISE * np.uint16(16) if deep else NOISE, syntax=syntax)
    assert read(path).size == (48, 40)
    change_frame(path, lambda frame: [frame[: len(frame) // 2] + ending])
    assert_refused(path, "truncated")


def jpeg_2000(**options):
    stream = BytesIO()
    Image.fromarray(NOISE).save(stream, "JPEG2000", **options)
    return stream.getvalue()


def test_a_missing_jpeg_2000_tile_is_not_padded(path):
    tiled = jpeg_2000(tile_size=(32, 32), no_jp2=True)
    change_frame(WRITERS["JPEG 2000"](path), lambda _: [tiled])
    assert np.array_equal(read(path).pixels, NOISE)
    change_frame(path, lambda _: [tiled[: tiled.rindex(b"\xff\x90")] + b"\xff\xd9"])
    assert_refused(path, "truncated")


def test_a_damaged_jp2_wrapper_does_not_hang(path):
    change_frame(WRITERS["JPEG 2000"](path), lambda _: [jpeg_2000().replace(b"jp2c", b"jp2b")])
    assert np.array_equal(read(path).pixels, NOISE)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}])
@pytest.mark.parametrize("resumed", [-2, -300], ids=["given an end", "without its middle"])
def test_a_jpeg_that_lacks_data_is_not_padded(path, options, resumed):
    raster("JPEG", quality=95, **options)(path)
    data = path.read_bytes()
    path.write_bytes(data[:-700] + data[resumed:])
    assert_refused(path, "truncated")


@pytest.mark.parametrize("encoding", ["JPEG", "PNG", "TIFF", "BMP", "WEBP"])
def test_a_cut_is_found_without_decoding(path, encoding, monkeypatch):
    WRITERS[encoding](path)
    path.write_bytes(path.read_bytes()[:-30])
    monkeypatch.setattr("dentometry.io.raster._decode", lambda *_: pytest.fail("decoded"))
    assert_refused(path, "truncated")


@pytest.mark.parametrize("encoding", ["JPEG", "PNG", "JPEG-LS"])
def test_an_interrupted_copy_that_ends_in_zeros_is_refused(path, encoding):
    WRITERS[encoding](path)
    path.write_bytes(path.read_bytes()[:-400] + bytes(400))
    assert_refused(path, "truncated")


def test_a_cut_is_refused_in_a_program_that_lets_pillow_pad(path, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    WRITERS["PNG"](path)
    path.write_bytes(path.read_bytes()[:-200])
    assert_refused(path, "damaged")


@pytest.mark.parametrize("file_format", ["TIFF", "PNG", "WEBP"])
def test_several_raster_frames_are_refused(path, file_format):
    raster(file_format, save_all=True, append_images=[Image.fromarray(255 - NOISE)])(path)
    assert_refused(path, "multi-frame")


def test_several_dicom_frames_are_refused_declared_or_not(path):
    assert_refused(write_dicom(path, NOISE, NumberOfFrames=2), "multi-frame")
    assert_refused(write_dicom(path, NOISE, Rows=20), "multi-frame")


@pytest.mark.parametrize("encoding", ["RLE", "baseline", "JPEG-LS", "JPEG 2000"])
@pytest.mark.parametrize("has_offsets", [True, False])
def test_several_compressed_frames_are_refused_undeclared(path, encoding, has_offsets):
    change_frame(WRITERS[encoding](path), lambda frame: [frame, frame], has_bot=has_offsets)
    assert_refused(path, "multi-frame")


@pytest.mark.parametrize("side", [12_500, 60_000])
def test_too_many_pixels_are_refused_on_the_header(path, side):
    assert_refused(write_dicom(path, NOISE, Rows=side, Columns=side), "150 megapixels")
    small, large = struct.pack(">HH", *NOISE.shape), struct.pack(">HH", side, side)
    write_dicom(path, NOISE, syntax=uid.JPEGLSLossless)
    change_frame(path, lambda frame: [frame.replace(small, large, 1)])
    assert_refused(path, "150 megapixels")
    WRITERS["JPEG"](path)
    path.write_bytes(path.read_bytes().replace(small, large, 1))
    assert_refused(path, "150 megapixels")


def test_too_many_bytes_are_refused(path):
    with path.open("wb") as file:
        file.truncate(500_000_001)
    assert_refused(path, "500 MB")


def test_a_deflated_file_may_not_inflate_past_the_limit(path, monkeypatch):
    syntax = uid.DeflatedExplicitVRLittleEndian
    write_dicom(path, np.zeros((400, 400), np.uint8), syntax=syntax)
    monkeypatch.setattr("dentometry.io.inflating.MAX_BYTES", 100_000)
    assert_refused(path, "too large")


def test_an_unsupported_compression_is_named(path):
    data = WRITERS["JPEG 2000"](path).read_bytes()
    path.write_bytes(data.replace(uid.JPEG2000Lossless.encode(), uid.JPEG2000MC.encode()))
    assert_refused(path, "compression")


def test_a_plain_script_outlives_a_decoder_crash(tmp_path):
    WRITERS["JPEG"](tmp_path / "good.jpg")
    broken = write_dicom(tmp_path / "broken.dcm", NOISE, syntax=uid.JPEGLosslessSV1)
    # GDCM crashes on a sample precision that it has no decoder for.
    change_frame(broken, lambda frame: [frame[:6] + b"\x48" + frame[7:]])
    (tmp_path / "script.py").write_text(
        "import sys\n"
        "from dentometry.io.reader import read\n"
        "print(read('good.jpg').size, 'pydicom' in sys.modules)\n"
        "try:\n"
        "    read('broken.dcm')\n"
        "except ValueError as refusal:\n"
        "    print(refusal)\n"
    )
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.startswith("(48, 40) False\nbroken.dcm: the file is truncated or damaged.")
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("Thumbs.db", b"\xd0\xcf\x11\xe0" + bytes(200), False),
        ("notes.txt", b"BMI and other notes on the patient", False),
        ("._scan.jpg", b"\x00\x05\x16\x07" + bytes(200), False),
        ("scan.JPG", b"", True),
        ("scan.dcm", b"not found", True),
        ("scan.heic", bytes(200), True),
        ("scan.txt", b"\x89PNG", True),
    ],
)
def test_which_files_a_folder_walk_reads(tmp_path, name, content, wanted):
    (tmp_path / name).write_bytes(content)
    assert is_radiograph_file(tmp_path / name) is wanted


@pytest.mark.parametrize(
    "sop_class", [uid.MediaStorageDirectoryStorage, uid.ComprehensiveSRStorage]
)
def test_other_dicom_objects_are_passed_over(tmp_path, sop_class):
    path = write_dicom(tmp_path / "object.dcm", NOISE, SOPClassUID=sop_class, Rows=None)
    assert not is_radiograph_file(path)
    assert_refused(path, "not an image")
