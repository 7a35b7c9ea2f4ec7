import hashlib

import cv2
import numpy as np
import pytest
from PIL import Image

from dentometry.core.errors import RefusedError
from dentometry.io.reader import read

GREY = np.linspace(0, 255, 48 * 64).round().astype(np.uint8).reshape(48, 64)
TWELVE_BITS = GREY.astype(np.uint16) * 16


def saved(tmp_path, image, file_format, **options):
    path = tmp_path / "scan.misnamed"
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(path, file_format, **options)
    return path


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize(
    ("file_format", "mode"),
    [(name, mode) for name in ("PNG", "TIFF", "BMP", "WEBP") for mode in ("L", "P", "RGB", "RGBA")]
    + [("PNG", "LA")],
)
def test_eight_bits_come_through_unchanged(tmp_path, file_format, mode):
    dim = GREY // 2 + 20
    path = saved(tmp_path, Image.fromarray(dim).convert(mode), file_format, lossless=True)
    assert np.array_equal(read(path).pixels, dim)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(tmp_path, mode):
    path = saved(tmp_path, Image.fromarray(GREY).convert(mode), "JPEG", quality=98)
    np.testing.assert_allclose(read(path).pixels, GREY, atol=2)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    "quirk",
    [
        lambda data: data,
        lambda data: data + b"a vendor's trailer" * 20_000,
        lambda data: data[:-2] + bytes(40) + data[-2:],
        lambda data: data.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
        lambda data: data.replace(b"JFIF\0\x01", b"JFIF\0\x07"),
    ],
    ids=["none", "trailer", "spare bytes at the end", "spare bytes in the header", "JFIF 7"],
)
def test_a_harmless_quirk_leaves_a_jpeg_as_pillow_decodes_it(tmp_path, mode, quirk):
    path = saved(tmp_path, Image.fromarray(GREY).convert(mode), "JPEG")
    with Image.open(path) as image:
        expected = np.asarray(image.convert("L"))
    path.write_bytes(quirk(path.read_bytes()))
    assert np.array_equal(read(path).pixels, expected)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("stored", [GREY, TWELVE_BITS], ids=["8 bits", "16 bits"])
def test_what_is_transparent_is_black(tmp_path, suffix, stored):
    most = np.iinfo(stored.dtype).max
    rgba = np.random.default_rng(0).integers(0, most, (68, 84, 4), stored.dtype)
    rgba[..., 3] = 0
    rgba[10:-10, 10:-10] = np.dstack([stored] * 3 + [np.full_like(stored, most)])
    cv2.imwrite(str(path := tmp_path / f"scan{suffix}"), rgba)
    np.testing.assert_allclose(read(path).pixels, np.pad(GREY, 10), atol=1)


def test_a_transparent_palette_entry_is_black(tmp_path):
    path = saved(tmp_path, Image.fromarray(GREY).convert("P"), "PNG", transparency=200)
    assert np.array_equal(read(path).pixels, np.where(GREY == 200, 0, GREY))


def test_an_alpha_of_zero_throughout_hides_nothing(tmp_path):
    path = saved(tmp_path, np.dstack([GREY] * 3 + [0 * GREY]), "PNG")
    assert np.array_equal(read(path).pixels, GREY)


def test_a_tiff_of_signed_or_unsigned_integers(tmp_path):
    path = saved(tmp_path, (GREY.astype(np.uint32) << 24).view(np.int32), "TIFF")
    sample_format = b"\x53\x01\x03\0\x01\0\0\0"
    path.write_bytes(path.read_bytes().replace(sample_format + b"\x02", sample_format + b"\x01"))
    np.testing.assert_allclose(read(path).pixels, GREY, atol=1)
    cv2.imwrite(str(path := tmp_path / "signed.tif"), TWELVE_BITS.astype(np.int16) - 2000)
    np.testing.assert_allclose(read(path).pixels, GREY, atol=1)


@pytest.mark.parametrize("order", ["<u2", ">u2"])
@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("strip_rows", [48, 5])
def test_a_plain_deep_tiff_reads_as_a_png_does(tmp_path, order, orientation, strip_rows):
    expected = read(saved(tmp_path, TWELVE_BITS, "PNG", exif=turned(orientation))).pixels
    tags = {0x0112: orientation, 0x0116: strip_rows}
    path = saved(tmp_path, TWELVE_BITS.astype(order), "TIFF", tiffinfo=tags)
    assert np.array_equal(read(path).pixels, expected)


def test_a_large_file_has_its_hash_too(tmp_path):
    path = saved(tmp_path, np.tile(TWELVE_BITS, (25, 25)), "TIFF")
    assert read(path).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_deep_colour_in_planes_is_refused_and_not_scrambled(tmp_path):
    cv2.imwrite(str(path := tmp_path / "scan.tif"), np.dstack([TWELVE_BITS] * 3))
    planes = b"\x1c\x01\x03\0\x01\0\0\0"
    path.write_bytes(path.read_bytes().replace(planes + b"\x01", planes + b"\x02"))
    with pytest.raises(RefusedError, match="separate planes"):
        read(path)


def test_a_file_is_identified_and_its_dpi_is_no_spacing(tmp_path):
    path = saved(tmp_path, GREY, "PNG", dpi=(300, 150))
    radiograph = read(str(path))
    assert radiograph.path == path
    assert radiograph.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (radiograph.spacings, radiograph.aspect) == ((), 1)


@pytest.mark.parametrize(
    ("file_format", "stored", "options"),
    [
        ("PNG", GREY.astype(np.uint16) * 257, {}),
        ("PNG", TWELVE_BITS, {}),
        ("TIFF", TWELVE_BITS + 30000, {"compression": "tiff_lzw"}),
        ("TIFF", TWELVE_BITS.astype(">u2"), {}),
        ("TIFF", 4095 - TWELVE_BITS, {"tiffinfo": {262: 0}}),
        ("TIFF", GREY.astype(np.int32) * 1000 - 70000, {}),
        ("TIFF", GREY.astype(np.float32) / 255, {}),
    ],
)
def test_deep_grey_fills_the_range(tmp_path, file_format, stored, options):
    path = saved(tmp_path, stored, file_format, **options)
    np.testing.assert_allclose(read(path).pixels, GREY, atol=1)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("alpha", [[], [np.full_like(TWELVE_BITS, 65535)]])
def test_deep_colour_keeps_its_low_bits(tmp_path, suffix, alpha):
    path = tmp_path / f"scan{suffix}"
    cv2.imwrite(str(path), np.dstack([TWELVE_BITS] * 3 + alpha))
    np.testing.assert_allclose(read(path).pixels, GREY, atol=1)


def test_hot_pixels_a_label_and_a_frame_do_not_flatten_the_anatomy(tmp_path):
    stored = np.pad(TWELVE_BITS + 8000, 20)
    stored[2:16, 5:70] = 60000
    stored[-1, :8] = np.arange(65528, 65536)
    pixels = read(saved(tmp_path, stored, "PNG")).pixels
    np.testing.assert_allclose(pixels[20:-20, 20:-20], GREY, atol=1)
    assert pixels[5, 10] == 255


def test_floats_that_are_not_numbers_spoil_only_themselves(tmp_path):
    stored = GREY.astype(np.float32)
    stored[24, :3] = np.nan, np.inf, -np.inf
    pixels = read(saved(tmp_path, stored, "TIFF")).pixels
    np.testing.assert_allclose(pixels[:, 3:], GREY[:, 3:], atol=1)
    assert pixels[24, :3].tolist() == [0, 255, 0]


def test_a_blank_deep_image_stays_blank(tmp_path):
    assert np.ptp(read(saved(tmp_path, np.full((9, 9), 900, np.uint16), "PNG")).pixels) == 0


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, -1)])
@pytest.mark.parametrize(
    ("file_format", "stored"),
    [("JPEG", GREY), ("WEBP", GREY), ("PNG", TWELVE_BITS), ("TIFF", GREY), ("TIFF", TWELVE_BITS)],
)
def test_exif_rotation_is_applied_once(tmp_path, file_format, stored, orientation, turns):
    options = {"exif": turned(orientation), "quality": 98, "lossless": True}
    if file_format == "TIFF":
        del options["quality"]
    path = saved(tmp_path, np.rot90(stored, turns), file_format, **options)
    np.testing.assert_allclose(read(path).pixels, GREY, atol=2)


def test_broken_exif_costs_nothing(tmp_path):
    assert read(saved(tmp_path, GREY, "JPEG", exif=b"Exif\0\0nonsense")).size == (64, 48)


def test_a_jpeg_preview_is_not_a_frame(tmp_path):
    preview = Image.new("L", (8, 6))
    assert read(saved(tmp_path, GREY, "MPO", save_all=True, append_images=[preview])).size == (
        64,
        48,
    )


def test_a_tiff_thumbnail_is_not_a_frame(tmp_path):
    thumbnail = Image.new("L", (8, 6))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    path = saved(tmp_path, GREY, "TIFF", save_all=True, append_images=[thumbnail])
    assert np.array_equal(read(path).pixels, GREY)
