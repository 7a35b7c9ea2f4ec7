import numpy as np
import pytest
from dicom_files import change_frame, lut, write_dicom
from pydicom import Dataset, uid
from pydicom.data import get_testdata_file

from dentometry.io.reader import read

pytestmark = pytest.mark.filterwarnings("error")

GREY = np.linspace(0, 255, 48 * 64).round().astype(np.uint8).reshape(48, 64)
TWELVE_BITS = GREY.astype(np.uint16) * 16
UNCOMPRESSED = [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian]
COMPRESSED = [uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless]
CORRECTED = "ImagerPixelSpacing/EstimatedRadiographicMagnificationFactor"


@pytest.fixture
def through(tmp_path):
    return lambda pixels=GREY, **tags: read(write_dicom(tmp_path / "IM1", pixels, **tags))


@pytest.mark.parametrize(
    "syntax",
    [*UNCOMPRESSED, uid.DeflatedExplicitVRLittleEndian, *COMPRESSED, uid.JPEGLosslessSV1],
    ids=lambda syntax: syntax.keyword,
)
def test_lossless_encodings(through, syntax):
    assert np.array_equal(through(TWELVE_BITS, syntax=syntax, BitsStored=12).pixels, GREY)


@pytest.mark.parametrize("syntax", UNCOMPRESSED + COMPRESSED, ids=lambda syntax: syntax.keyword)
@pytest.mark.parametrize("channels", [1, 3])
def test_eight_bits_come_through_unchanged(through, syntax, channels):
    dim = GREY // 2 + 20
    assert np.array_equal(through(np.dstack([dim] * channels).squeeze(), syntax=syntax).pixels, dim)


@pytest.mark.parametrize(("channels", "photometric"), [(1, "MONOCHROME2"), (3, "YBR_FULL_422")])
def test_baseline_jpeg(through, channels, photometric):
    stored = np.dstack([GREY] * channels).squeeze()
    radiograph = through(stored, syntax=uid.JPEGBaseline8Bit, PhotometricInterpretation=photometric)
    np.testing.assert_allclose(radiograph.pixels, GREY, atol=2)


@pytest.mark.parametrize("syntax", UNCOMPRESSED, ids=lambda syntax: syntax.keyword)
def test_no_preamble(through, syntax):
    assert np.array_equal(through(TWELVE_BITS, syntax=syntax, preamble=False).pixels, GREY)


def test_twelve_bit_lossy_jpeg_from_another_encoder():
    lossy = read(get_testdata_file("JPGExtended.dcm", download=False))
    assert lossy.size == (256, 1024) and np.ptp(lossy.pixels) == 255


@pytest.mark.parametrize("syntax", [*COMPRESSED, uid.JPEGLosslessSV1], ids=lambda s: s.keyword)
def test_a_frame_in_fragments(tmp_path, syntax):
    path = write_dicom(tmp_path / "IM1", GREY, syntax=syntax)
    change_frame(path, lambda frame: [frame], fragments_per_frame=3, has_bot=False)
    assert np.array_equal(read(path).pixels, GREY)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEGLSLossless])
@pytest.mark.parametrize("tail", [bytes(5001), b"\x08\0\x40\x11SQ\0\0" + b"\xff" * 9])
def test_what_follows_the_pixels_costs_nothing(tmp_path, syntax, tail):
    path = write_dicom(tmp_path / "IM1", GREY, syntax=syntax)
    path.write_bytes(path.read_bytes() + tail)
    assert np.array_equal(read(path).pixels, GREY)


def test_a_preamble_that_looks_like_tiff(tmp_path):
    path = write_dicom(tmp_path / "scan.tif", GREY, PatientSex="F")
    path.write_bytes(b"II*\0" + path.read_bytes()[4:])
    assert read(path).sex == "female"


def test_palette(through):
    tags = {"PhotometricInterpretation": "PALETTE COLOR"}
    for colour in ("Red", "Green", "Blue"):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tags[f"{colour}PaletteColorLookupTableData"] = np.repeat(
            np.arange(256, dtype="u1")[::-1], 2
        ).tobytes()
    assert np.array_equal(through(255 - GREY, **tags).pixels, GREY)


@pytest.mark.parametrize(
    ("stored", "tags"),
    [
        (TWELVE_BITS.astype(np.int16) - 2000, {}),
        (TWELVE_BITS | 0x8000 * (GREY % 2).astype(np.uint16), {"BitsStored": 12}),
        (TWELVE_BITS << 4, {"BitsStored": 12, "HighBit": 15}),
        (255 - GREY, {"PhotometricInterpretation": "MONOCHROME1"}),
        (255 - GREY, {"PresentationLUTShape": "INVERSE"}),
        (
            4080 - TWELVE_BITS,
            {"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"},
        ),
        (255 - GREY, {"RescaleSlope": -1, "RescaleIntercept": 255}),
        (4080 - TWELVE_BITS, {"RescaleSlope": -2, "RescaleIntercept": 100}),
        (
            4080 - TWELVE_BITS,
            {"RescaleSlope": -1, "RescaleIntercept": 0, "WindowCenter": -2040, "WindowWidth": 4080},
        ),
        (255 - GREY, {"ModalityLUTSequence": lut(0, np.arange(256)[::-1] * 7)}),
        (TWELVE_BITS, {"RescaleSlope": 0, "WindowCenter": b"wide", "WindowWidth": 0}),
        (GREY, {"WindowCenter": 128, "WindowWidth": 256}),
        (GREY, {"VOILUTSequence": [Dataset()]}),
        (GREY, {"RescaleIntercept": -99, "VOILUTSequence": lut(2**16 - 99, np.arange(256))}),
    ],
)
def test_every_way_to_store_a_picture_shows_the_same(through, stored, tags):
    radiograph = through(stored, **tags)
    np.testing.assert_allclose(radiograph.pixels, GREY, atol=1)
    assert not radiograph.warnings


@pytest.mark.parametrize("function", [None, "LINEAR_EXACT", "SIGMOID"])
def test_the_first_window_is_applied(through, function):
    window = {"WindowCenter": [2000, 900], "WindowWidth": [3000, 900], "VOILUTFunction": function}
    offset = (TWELVE_BITS - 2000.0) / 3000
    shown = 1 / (1 + np.exp(-4 * offset)) if function == "SIGMOID" else np.clip(offset + 0.5, 0, 1)
    np.testing.assert_allclose(through(TWELVE_BITS, **window).pixels, 255 * shown, atol=1)


@pytest.mark.parametrize("vr", ["OW", "US"])
def test_a_voi_lut_comes_before_a_window(through, vr):
    table = (np.linspace(0, 1, 3001) ** 2 * 4095).astype(int)
    tags = {"VOILUTSequence": lut(500, table, vr), "WindowCenter": 2048, "WindowWidth": 4096}
    shown = np.clip((TWELVE_BITS - 500.0) / 3000, 0, 1) ** 2
    np.testing.assert_allclose(through(TWELVE_BITS, **tags).pixels, 255 * shown, atol=1)


@pytest.mark.parametrize(("centre", "width"), [(128, 256), (32768, 65536), (-9000, 99), (2000, 1)])
def test_a_nonsense_window_is_set_aside(through, centre, width):
    radiograph = through(TWELVE_BITS, WindowCenter=centre, WindowWidth=width)
    assert np.array_equal(radiograph.pixels, GREY)
    assert "window" in radiograph.warnings[0]


def test_spacings_are_ranked_and_rows_come_first(through):
    radiograph = through(
        PixelSpacing=[0.2, 0.1],
        ImagerPixelSpacing=[0.5, 0.25],
        EstimatedRadiographicMagnificationFactor=1.25,
        NominalScannedPixelSpacing=[0.6, 0.3],
        PixelAspectRatio=[1, 1],
    )
    assert [(spacing.x, spacing.y, spacing.source) for spacing in radiograph.spacings] == [
        (0.1, 0.2, "PixelSpacing"),
        (0.2, 0.4, CORRECTED),
        (0.25, 0.5, "ImagerPixelSpacing"),
        (0.3, 0.6, "NominalScannedPixelSpacing"),
    ]
    assert (radiograph.aspect, radiograph.warnings) == (2, ())


def test_a_copy_of_the_imager_spacing_is_not_calibrated(through):
    radiograph = through(PixelSpacing=b"0.100\\0.100", ImagerPixelSpacing=[0.1, 0.1])
    assert [spacing.source for spacing in radiograph.spacings] == ["ImagerPixelSpacing"]


@pytest.mark.parametrize(
    "value", [b"0\\0", b"-0.1\\0.1", b"0.1", b"0,1\\0,1", b"nan\\nan", b"0.1\\", b"0.1\\100"]
)
def test_a_bad_spacing_is_dropped_with_a_warning(through, value):
    radiograph = through(PixelSpacing=value, ImagerPixelSpacing=[0.1, 0.1])
    assert [spacing.source for spacing in radiograph.spacings] == ["ImagerPixelSpacing"]
    assert [warning.split()[0] for warning in radiograph.warnings] == ["PixelSpacing"]


def test_a_bad_magnification_leaves_the_detector_spacing(through):
    radiograph = through(ImagerPixelSpacing=[0.1, 0.1], EstimatedRadiographicMagnificationFactor=0)
    assert radiograph.spacing.source == "ImagerPixelSpacing"
    assert "Magnification" in radiograph.warnings[0]


@pytest.mark.parametrize(("ratio", "aspect"), [([3, 2], 1.5), ([0, 0], 1), (None, 1)])
def test_aspect_without_a_spacing(through, ratio, aspect):
    radiograph = through(PixelSpacing=b"", PixelAspectRatio=ratio)
    assert (radiograph.spacing, radiograph.aspect) == (None, aspect)


@pytest.mark.parametrize(
    ("stated", "born", "age"),
    [
        ("034Y", "20100101", 34),
        ("150M", None, 12.5),
        (None, "20100101", 14.5),
        (b"ANON", "20100101", 14.5),
        ("000Y", "19000101", None),
        (None, "20300101", None),
        (None, b"unknown", None),
    ],
)
def test_age(through, stated, born, age):
    assert through(PatientAge=stated, PatientBirthDate=born, StudyDate="20240701").age == age


@pytest.mark.parametrize(
    ("image", "series", "side"), [("L", "R", "left"), ("", "R", "right"), ("B", "R", None)]
)
def test_laterality(through, image, series, side):
    assert through(ImageLaterality=image, Laterality=series).laterality == side


def test_the_patient_is_described_but_not_named(through):
    radiograph = through(
        PatientName="Roe^Jane", PatientID="ID-77", PatientSex="M", SOPInstanceUID="1.2.3"
    )
    assert (radiograph.sex, radiograph.sop_instance_uid) == ("male", "1.2.3")
    assert "Roe" not in repr(radiograph) and "ID-77" not in repr(radiograph)


def test_malformed_tags_that_are_not_needed_cost_nothing(through, capfd):
    radiograph = through(PatientSex=b"?", KVP=b"high", NumberOfFrames=b"one", StudyDate=b"today")
    assert np.array_equal(radiograph.pixels, GREY)
    assert (radiograph.sex, radiograph.warnings, capfd.readouterr().err) == (None, (), "")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b"ISO_IR 100", b"ISO 8859-1"),
        (b"ISO_IR 100", b"\xff\xfe\0\\utf-8 "),
        (b"\x05\0CS", b"\x05\0US"),
        (b"\x10\0\x40\0CS", b"\x10\0\x40\0FD"),
        (b"\x10\0\x40\0CS", b"\x10\0\x40\0XX"),
        (b"\x28\0\x06\0US", b"\x28\0\x06\0UL"),
    ],
)
def test_a_wrong_character_set_or_vr_costs_nothing(tmp_path, good, bad):
    tags = {"SpecificCharacterSet": "ISO_IR 100", "PatientSex": "F", "PlanarConfiguration": 0}
    path = write_dicom(tmp_path / "IM1", GREY, PixelSpacing=[0.1, 0.1], **tags)
    before, after = path.read_bytes().split(good)
    path.write_bytes(before + bad + after)
    radiograph = read(path)
    assert np.array_equal(radiograph.pixels, GREY) and radiograph.spacing.x == 0.1
