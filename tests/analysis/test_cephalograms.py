import numpy as np
import pytest
from dicom_files import write_dicom
from PIL import Image

import dentometry
from dentometry import Radiograph, RefusedError
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.samples import SAMPLES

PIXELS = dentometry.read(SAMPLES["ceph"]).pixels
HEIGHT, WIDTH = PIXELS.shape


@pytest.fixture(scope="module")
def plain():
    return dentometry.analyze(SAMPLES["ceph"])


def points(result):
    return np.array([landmark.point for landmark in result.landmarks.values()])


def test_the_average_face_has_every_point_and_average_measures(plain):
    assert (plain.kind, plain.image.spacing_source) == ("ceph", "PixelSpacing")
    assert list(plain.landmarks) == list(LANDMARKS)
    assert all(m.interval[0] < m.value < m.interval[1] for m in plain.measures.values())
    assert plain.measures["SNA"].value == pytest.approx(82, abs=3)
    assert plain.measures["ANB"].value == pytest.approx(3.5, abs=2.5)
    assert plain.norms["Steiner"]["SNA"].mean == 82


@pytest.mark.parametrize(
    ("pixels", "back"),
    [
        (PIXELS[:, ::-1], lambda x, y: (WIDTH - 1 - x, y)),
        (np.rot90(PIXELS), lambda x, y: (WIDTH - 1 - y, x)),
        (PIXELS.T, lambda x, y: (y, x)),
        (255 - PIXELS, lambda x, y: (x, y)),
        (np.pad(PIXELS, 150, constant_values=255), lambda x, y: (x - 150, y - 150)),
        (PIXELS.repeat(3, 0).repeat(3, 1), lambda x, y: ((x - 1) / 3, (y - 1) / 3)),
    ],
    ids=["mirrored", "turned", "transposed", "inverted", "framed", "enlarged"],
)
def test_points_come_back_in_the_files_own_frame(plain, pixels, back):
    result = dentometry.analyze(Radiograph(pixels))
    moved = np.column_stack(back(*points(result).T)) - points(plain)
    assert 0.2 * np.hypot(*moved.T).mean() < 0.3
    assert result.measures["ANB"].value == pytest.approx(plain.measures["ANB"].value, abs=0.5)


def test_pixels_that_are_not_square_give_the_same_measures(plain, tmp_path):
    wide = np.asarray(Image.fromarray(PIXELS).resize((WIDTH * 8 // 5, HEIGHT)))
    result = dentometry.analyze(write_dicom(tmp_path / "wide", wide, PixelSpacing=[0.2, 0.125]))
    assert result.image.spacing_mm == (0.125, 0.2)
    for key in ("SNA", "SN-GoGn", "MW"):
        assert result.measures[key].value == pytest.approx(plain.measures[key].value, abs=0.6)


def test_no_spacing_gives_no_millimetres():
    result = dentometry.analyze(Radiograph(PIXELS))
    assert result.image.spacing_mm is None
    assert all((m.value is None) == (m.unit == "mm") for m in result.measures.values())


def test_the_option_overrides_the_file(plain):
    result = dentometry.analyze(SAMPLES["ceph"], spacing=0.22)
    assert result.image.spacing_source == "option"
    assert result.measures["MW"].value == pytest.approx(1.1 * plain.measures["MW"].value)


def test_an_impossible_spacing_gives_way_to_the_next(tmp_path):
    tags = {"PixelSpacing": [0.1, 0.1], "NominalScannedPixelSpacing": [0.2, 0.2]}
    result = dentometry.analyze(write_dicom(tmp_path / "resized", PIXELS, **tags))
    assert result.image.spacing_source == "NominalScannedPixelSpacing"
    assert "S–N" in result.warnings[0]


def test_a_landmark_out_of_the_picture_is_left_out(plain):
    edge = int((plain.landmarks["Prn"].x + plain.landmarks["UL"].x) / 2)
    result = dentometry.analyze(Radiograph(PIXELS[:, :edge]), spacing=0.2)
    assert "Prn" not in result.landmarks
    assert result.measures["UL-E"].value is None
    assert result.measures["SNA"].value == pytest.approx(plain.measures["SNA"].value, abs=1)
    assert "Prn" in result.warnings[0]


def test_another_kind_than_expected_is_refused():
    with pytest.raises(RefusedError, match=r"ceph\.dcm: this looks like a cephalogram"):
        dentometry.analyze(SAMPLES["ceph"], kind="periapical")


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((600, 600), np.uint8),
        np.zeros((600, 500), np.uint8, order="F"),
        np.random.default_rng(0).integers(0, 256, (700, 900), np.uint8),
        np.hstack([PIXELS[:, :600], PIXELS[:, 600::-1]]),
        PIXELS[450:750, 400:720],
        PIXELS[::40, ::40],
        PIXELS[:1],
    ],
    ids=["blank", "blank by columns", "noise", "frontal", "fragment", "tiny", "one row"],
)
def test_a_wrong_picture_is_refused(pixels):
    with pytest.raises(RefusedError):
        dentometry.analyze(Radiograph(pixels))
